"""One stored, repeatable analysis."""

import json
import uuid
from functools import cached_property
from typing import Any

from django.conf import settings as site_settings
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse
from django.utils import timezone

from checklists.models import Checklist, Scorecard
from checklists.models.scorecard import card_in
from outcomes.models.dataset import DataSet
from outcomes.models.job import Job
from scoring.card import Card

LEFT_OUT = "left-out.parquet"


class Run(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=60)
    job = models.OneToOneField(Job, models.RESTRICT)
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(site_settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    # The inputs. The card is copied, because a proposal can still be edited.
    data = models.ForeignKey(DataSet, models.RESTRICT, related_name="runs")
    scorecard = models.ForeignKey(Scorecard, models.RESTRICT, null=True, related_name="runs")
    card_text = models.TextField(blank=True)
    settings = models.JSONField()
    seed = models.PositiveIntegerField()
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # False once its data have been deleted, or have lost a case to erasure.
    is_repeatable = models.BooleanField(default=True)

    # The outputs. Lists read only the summary; the rest is in stored files, by name.
    summary = models.JSONField(default=dict)
    files = models.JSONField(default=dict)
    digest = models.CharField(max_length=64, blank=True)

    class Meta:
        indexes = [models.Index(fields=["checklist", "created_at"])]

    def __str__(self) -> str:
        return self.job.title

    def get_absolute_url(self) -> str:
        return reverse("outcomes:run", args=[self.checklist_id, self.pk])

    @property
    def card(self) -> Card:
        return card_in(self.card_text)

    @property
    def has_left_out(self) -> bool:
        return LEFT_OUT in self.files

    @cached_property
    def result(self) -> dict[str, Any]:
        return json.loads(self.read("result.json"))

    @cached_property
    def document(self) -> Any:
        return json.loads(self.read("document.json"))

    def made(self, name: str) -> Card | None:
        """The card that the run made under this name, if it did."""
        return card_in(self.read(f"card-{name}.json").decode()) if f"card-{name}.json" in self.files else None

    def read(self, name: str) -> bytes:
        with default_storage.open(self.files[name]) as stored:
            return stored.read()
