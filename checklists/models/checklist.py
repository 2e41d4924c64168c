"""A checklist and the people who belong to it."""

import uuid
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from checklists.models.scorecard import Scorecard


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = "viewer", _("Viewer")
    ASSESSOR = "assessor", _("Assessor")
    ADMIN = "admin", _("Admin")

    def covers(self, needed: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(needed)


class Checklist(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(_("name"), max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    # The latest published card.
    current = models.ForeignKey("Scorecard", models.PROTECT, null=True, related_name="+")
    own_cases_only = models.BooleanField(_("Assessors see only their own cases"), default=False)
    asks_estimate = models.BooleanField(
        _("Ask for the clinician's own estimate before showing the score"), default=False
    )
    # The secret part of the public calculator's address. Empty while that is switched off.
    public_token = models.CharField(max_length=64, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("home", args=[self.pk])

    def waiting_proposals(self) -> "models.QuerySet[Scorecard]":
        """Newest first. One that a later card was built on, as after a cut-off round, waits no longer."""
        kept = self.scorecards.filter(discarded_at=None)
        built_on = kept.exclude(parent=None).values("parent")
        return kept.filter(version=None).exclude(pk__in=built_on).defer("text").order_by("-proposed_at")


class Member(models.Model):
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["checklist", "user"], name="one_membership_each")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def can_assess(self) -> bool:
        return Role(self.role).covers(Role.ASSESSOR)


class MemberInvitation(models.Model):
    """A link that makes one person a member."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="member_invitations")
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=200, blank=True)
    token_digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.note
