"""Cases and their assessments. Every personal value hangs from a case, and goes when that is erased."""

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from checklists.models.checklist import Checklist
from checklists.models.scorecard import Scorecard


class Case(models.Model):
    """Whoever or whatever is assessed, once or many times."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="cases", db_index=False)
    reference = models.CharField(max_length=100)
    # The reference as it is compared: `scoring.card.base.fold(reference)`, which can lengthen it.
    key = models.CharField(max_length=300)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["checklist", "key"], name="one_case_per_reference"),
        ]
        indexes = [
            # PostgreSQL needs this operator class to search by the start of a text.
            models.Index(
                fields=["checklist", "key"], name="case_search", opclasses=["uuid_ops", "varchar_pattern_ops"]
            ),
        ]

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return reverse("checklists:case", args=[self.checklist_id, self.pk])


class Assessment(models.Model):
    """One filled-in checklist as it stands now. Its earlier values are in its amendments."""

    # Chosen by the sender, so that sending it twice saves it once.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # A digest of what was first sent, which tells a repeat from another use of the same id.
    fingerprint = models.CharField(max_length=32)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="assessments", db_index=False)
    scorecard = models.ForeignKey(Scorecard, models.PROTECT, related_name="assessments", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="assessments")
    occasion = models.CharField(max_length=100, blank=True)
    assessed_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(default=timezone.now)
    assessor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # Field name -> the text typed or the code picked. Blanks and items that did not apply are left out.
    answers = models.JSONField()

    # The result that was shown. Without a total, the band is filled only if it was already certain.
    total = models.FloatField(null=True)
    score = models.PositiveSmallIntegerField(null=True)
    band = models.TextField(blank=True)
    risk = models.FloatField(null=True)
    estimate = models.FloatField(null=True)
    flags = models.JSONField(default=list)

    # Given before the score was revealed: the chance (0-1) of the card's outcome, or of the unwanted event
    # if it names none. On a card with an `estimate`, a value in that estimate's unit.
    own_estimate = models.FloatField(null=True)
    override_band = models.TextField(blank=True)
    override_reason = models.TextField(blank=True)

    is_void = models.BooleanField(default=False)
    # Whether it is its case's most recent assessment that is not void.
    is_latest = models.BooleanField(default=False)
    # Rises with each amendment. An amendment names the revision that it started from.
    revision = models.PositiveIntegerField(default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["case"], condition=models.Q(is_latest=True), name="one_latest_per_case"
            ),
        ]
        indexes = [
            models.Index(fields=["checklist", "assessed_at", "id"], name="assessment_list"),
            models.Index(fields=["scorecard", "assessed_at", "id"], name="assessment_by_card"),
            models.Index(fields=["checklist", "assessor", "assessed_at", "id"], name="assessment_own"),
            models.Index(
                fields=["scorecard", "assessor", "assessed_at", "id"], name="assessment_own_by_card"
            ),
            models.Index(
                fields=["scorecard", "total", "id"], condition=models.Q(is_latest=True), name="worklist"
            ),
            models.Index(
                fields=["scorecard", "assessor", "total", "id"],
                condition=models.Q(is_latest=True),
                name="worklist_own",
            ),
        ]

    def __str__(self) -> str:
        return f"Assessment {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("checklists:assessment", args=[self.checklist_id, self.pk])


class Amendment(models.Model):
    """One change to an assessment, with its reason and the values that it replaced."""

    class Kind(models.TextChoices):
        AMENDED = "amended", _("Amended")
        OVERRIDDEN = "overridden", _("Override")
        VOIDED = "voided", _("Voided")

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="amendments")
    kind = models.CharField(max_length=10, choices=Kind)
    reason = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # The case is a link and not a copy of its reference, so that erasing it leaves no trace here.
    earlier_case = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="+")
    earlier_assessed_at = models.DateTimeField()
    # The assessment's other changeable fields, by name.
    earlier = models.JSONField()

    def __str__(self) -> str:
        return self.get_kind_display()


class Tally(models.Model):
    """How many assessments have one total, so that no page has to count a million rows."""

    scorecard = models.ForeignKey(Scorecard, models.CASCADE, related_name="tallies", db_index=False)
    total = models.FloatField(null=True)
    # Those that are not void, and those among them that are their case's latest.
    assessments = models.PositiveIntegerField(default=0)
    cases = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scorecard", "total"], name="one_tally_per_total")]

    def __str__(self) -> str:
        return f"{self.assessments} at {self.total}"
