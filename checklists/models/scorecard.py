"""The draft and the scorecards of a checklist. Each stores a card file as text."""

import functools
import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from checklists.models.checklist import Checklist
from scoring.card import Card, read_card
from scoring.program import Program, compile_card


# Keyed by the text itself, so no process can hold a stale card.
@functools.lru_cache(maxsize=256)
def card_in(text: str) -> Card:
    return read_card(text)


@functools.lru_cache(maxsize=256)
def program_in(text: str) -> Program:
    return compile_card(card_in(text))


class Draft(models.Model):
    checklist = models.OneToOneField(Checklist, models.CASCADE, primary_key=True)
    text = models.TextField()
    # Rises with each save. A save names the revision that it started from.
    revision = models.PositiveIntegerField(default=1)
    saved_at = models.DateTimeField(default=timezone.now)
    saved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Draft, revision {self.revision}"

    @property
    def card(self) -> Card:
        return card_in(self.text)


class Scorecard(models.Model):
    """Proposed until it has a version, and frozen from then on."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="scorecards")
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    text = models.TextField()
    revision = models.PositiveIntegerField(default=1)
    # The path of the page that shows the round or run behind the points, if there is one.
    source_path = models.CharField(max_length=300, blank=True)
    # Sentences that an admin must accept, one by one, to publish it.
    cautions = models.JSONField(default=list)
    proposed_at = models.DateTimeField(default=timezone.now)
    proposed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    discarded_at = models.DateTimeField(null=True)
    version = models.PositiveIntegerField(null=True)
    published_at = models.DateTimeField(null=True)
    published_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["checklist", "version"], name="one_card_per_version"),
            models.CheckConstraint(
                condition=models.Q(version=None, published_at=None)
                | models.Q(version__isnull=False, published_at__isnull=False, discarded_at=None),
                name="published_cards_have_a_version",
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.version}" if self.version else "Proposed card"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding and Scorecard.objects.filter(pk=self.pk, version__isnull=False).exists():
            raise TypeError("A published card never changes.")
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("checklists:card", args=[self.checklist_id, self.pk])

    @property
    def card(self) -> Card:
        return card_in(self.text)

    @property
    def program(self) -> Program:
        return program_in(self.text)
