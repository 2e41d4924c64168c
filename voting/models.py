"""Panels, rounds, ballots and what a closed round leaves behind."""

import uuid
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from checklists.models import Checklist, Scorecard
from checklists.models.scorecard import card_in
from scoring.card import Card

# No figure describes fewer experts than this, unless they were told so before voting.
FEWEST = 3


class Panel(models.Model):
    """A checklist's experts, and the room in which they may meet."""

    checklist = models.OneToOneField(Checklist, models.CASCADE, primary_key=True)
    information = models.TextField(blank=True)
    # Both are empty while no room is open. The code is typed; the token is in the QR code.
    join_code = models.CharField(max_length=10, blank=True, db_index=True)
    join_token = models.CharField(max_length=64, blank=True, db_index=True)
    # The key of the question that the room is discussing.
    focus = models.CharField(max_length=100, blank=True)
    # Rises whenever phones should show something else.
    beat = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Panel of {self.pk}"


class ExpertQuerySet(models.QuerySet):
    def serving(self) -> "ExpertQuerySet":
        return self.filter(admitted=True, left="")


class Expert(models.Model):
    class Left(models.TextChoices):
        REVOKED = "revoked", _("Link revoked")
        WITHDREW = "withdrew", _("Withdrew")
        ERASED = "erased", _("Erased")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    panel = models.ForeignKey(Panel, models.CASCADE, related_name="experts")
    number = models.PositiveIntegerField()
    name = models.CharField(_("name"), max_length=150, blank=True)
    email = models.EmailField(_("e-mail address"), blank=True)
    group = models.CharField(_("group"), max_length=100, blank=True)
    weight = models.FloatField(_("weight"), default=1)
    conflicts = models.TextField(blank=True)
    # The keys of the items that they do not vote on.
    recused = models.JSONField(default=list)
    # False while someone who came with the join code waits for the chair.
    admitted = models.BooleanField(default=True)
    left = models.CharField(max_length=10, choices=Left, blank=True)
    # Rises with each new invitation, which ends the earlier links.
    issue = models.PositiveIntegerField(default=1)
    consented_at = models.DateTimeField(null=True)
    # Both are empty until this issue's invitation is claimed.
    link_digest = models.CharField(max_length=64, blank=True, db_index=True)
    device_digest = models.CharField(max_length=64, blank=True)
    # Confirmed by the expert. No admin can change it, so the private link may be sent there.
    private_email = models.EmailField(blank=True)
    link_mailed_at = models.DateTimeField(null=True)

    objects = ExpertQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["panel", "number"], name="one_expert_per_number")]

    def __str__(self) -> str:
        return self.name or self.email or _("Expert %d") % self.number

    @property
    def actor_id(self) -> str:
        return f"expert:{self.pk}"


class Round(models.Model):
    """Prepared, then open, then closed. Its items lock at opening; its rules change only by amendment."""

    class Weighting(models.TextChoices):
        EQUAL = "equal", _("Every expert counts equally")
        GROUPS = "groups", _("Every group counts equally")
        CHAIR = "chair", _("By the weights set on the panel page")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=20)
    text = models.TextField()
    # Until it opens, such a round follows the draft.
    from_draft = models.BooleanField(default=False)
    # The scorecard that the text was copied from, if any.
    source = models.ForeignKey(Scorecard, models.PROTECT, null=True, related_name="+")
    # The settings that belong to its kind.
    rules = models.JSONField(default=dict)
    # Rises when the text or the rules change.
    revision = models.PositiveIntegerField(default=1)
    # The round whose results its experts see as they vote.
    previous = models.ForeignKey("self", models.PROTECT, null=True, related_name="sequels")
    instructions = models.TextField(blank=True)
    weighting = models.CharField(max_length=10, choices=Weighting, default=Weighting.EQUAL)
    # Its experts are told that results will be shown even if their answers can be worked out from them.
    small_panel = models.BooleanField(default=False)
    real_time = models.BooleanField(default=False)
    imported = models.BooleanField(default=False)
    deadline = models.DateTimeField(null=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    # When the chair showed the results to the experts.
    revealed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["checklist", "number"], name="one_round_per_number"),
            models.CheckConstraint(
                condition=models.Q(closed_at=None) | models.Q(opened_at__isnull=False),
                name="rounds_open_before_they_close",
            ),
            models.CheckConstraint(
                condition=models.Q(revealed_at=None) | models.Q(closed_at__isnull=False),
                name="rounds_close_before_the_reveal",
            ),
        ]

    def __str__(self) -> str:
        return _("Round %d") % self.number

    def get_absolute_url(self) -> str:
        return reverse("voting:round", args=[self.checklist_id, self.pk])

    @property
    def card(self) -> Card:
        return card_in(self.text)

    @property
    def state(self) -> str:
        return "closed" if self.closed_at else "open" if self.opened_at else "prepared"

    @property
    def is_overdue(self) -> bool:
        return self.deadline is not None and self.deadline <= timezone.now()

    @property
    def deadline_text(self) -> str:
        return in_zone(self.deadline, self.time_zone)


def in_zone(moment: datetime | None, zone: str) -> str:
    if moment is None:
        return ""
    local = moment.astimezone(ZoneInfo(zone))
    return f"{local.day} {local:%B %Y, %H:%M} ({zone.replace('_', ' ')})"


class BallotQuerySet(models.QuerySet):
    def counted(self) -> "BallotQuerySet":
        return self.filter(finished_at__isnull=False, excluded=False)


class Ballot(models.Model):
    """One expert's place in a round. It is made empty at opening, so that saving only ever updates."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    round = models.ForeignKey(Round, models.CASCADE, related_name="ballots")
    # None if it came from a table.
    expert = models.ForeignKey(Expert, models.CASCADE, null=True, related_name="ballots")
    # Copies of the expert's, so that later changes to the panel leave the round as it was.
    group = models.CharField(max_length=100, blank=True)
    weight = models.FloatField(default=1)
    recused = models.JSONField(default=list)
    link_digest = models.CharField(max_length=64, blank=True, db_index=True)
    # Field name -> [what was typed, when, in milliseconds]. Reissuing the invitation empties it.
    answers = models.JSONField(default=dict)
    # The last complete state since the expert finished. This is what counts.
    cast = models.JSONField(null=True)
    # In a real-time round, the state that the feedback includes.
    shown = models.JSONField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    # It was cast through an earlier invitation, so whoever holds the new one may not see it.
    sealed = models.BooleanField(default=False)
    # Its expert left while the round was open.
    excluded = models.BooleanField(default=False)
    # Set at closing. A save locks only this row, so savers wait for the close but not for each other.
    closed = models.BooleanField(default=False)
    mail_due = models.BooleanField(default=False)
    mails_sent = models.PositiveIntegerField(default=0)
    mail_fault = models.CharField(max_length=200, blank=True)

    objects = BallotQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["expert", "round"], name="one_ballot_each")]

    def __str__(self) -> str:
        return f"Ballot {self.pk}"

    @property
    def typed(self) -> dict[str, str]:
        return typed_in(self.answers)


def typed_in(answers: dict[str, Any]) -> dict[str, str]:
    return {name: text for name, (text, _at) in answers.items() if text}


class Result(models.Model):
    """Computed once, at closing."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True)
    # How many were invited, consented, started, finished and withdrew.
    flow = models.JSONField()
    # Why there are no figures, if there are none.
    withheld = models.TextField(blank=True)
    figures = models.JSONField(null=True)
    # The keys of the questions whose votes are left out of the figures, since they would give someone's away.
    veiled = models.JSONField(default=list)
    stability = models.JSONField(null=True)
    dropouts = models.JSONField(null=True)
    # The card that the round gives, if its kind gives one.
    text = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Result of {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A result never changes.")
        super().save(*args, **kwargs)

    @property
    def card(self) -> Card | None:
        return card_in(self.text) if self.text else None


class Batch(models.Model):
    """The feedback that a real-time round showed from one moment on."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="batches")
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    at = models.DateTimeField(default=timezone.now)
    experts = models.PositiveIntegerField()
    figures = models.JSONField()

    def __str__(self) -> str:
        return f"Feedback from {self.experts} experts"


class Comment(models.Model):
    """Copied from a ballot at closing, with no link back and in no order."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    round = models.ForeignKey(Round, models.CASCADE, related_name="comments")
    # The question that it is about. Empty for a suggested item.
    key = models.CharField(max_length=100, blank=True)
    text = models.TextField()
    # The moderator's wording, if it differs.
    edited = models.TextField(blank=True)
    # A comment is shown to the experts, and a suggestion has been added to the draft.
    shown = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.edited or self.text


class Amendment(models.Model):
    """A dated change to a round after its opening."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="amendments")
    at = models.DateTimeField(default=timezone.now)
    what = models.TextField()
    reason = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.what


class ItemChange(models.Model):
    """What happened to an item after a round of ratings."""

    class Change(models.TextChoices):
        REWORDED = "reworded", _("Reworded")
        MERGED = "merged", _("Merged")
        ADDED = "added", _("Added")
        REMOVED = "removed", _("Removed")

    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="item_changes")
    round = models.ForeignKey(Round, models.CASCADE, related_name="item_changes")
    at = models.DateTimeField(default=timezone.now)
    change = models.CharField(max_length=10, choices=Change)
    key = models.CharField(max_length=100)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.key} {self.change}"
