"""The API's tokens."""

import uuid
from datetime import UTC, datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from checklists.access import Delegate
from checklists.models import Member, Role


class ApiToken(models.Model):
    """Acts for the member who made it, and goes when that member does."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    member = models.ForeignKey(Member, models.CASCADE, related_name="api_tokens")
    name = models.CharField(_("What will use it"), max_length=100)
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The minute of its last use, counted from 1970, and its requests in that minute.
    minute = models.BigIntegerField(default=0)
    requests = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    @property
    def used_at(self) -> datetime | None:
        return datetime.fromtimestamp(self.minute * 60, UTC) if self.minute else None

    @property
    def role_now(self) -> Role:
        """Its own role, or its member's if that has become the lower one."""
        own, members = Role(self.role), Role(self.member.role)
        return own if members.covers(own) else members

    @property
    def delegate(self) -> Delegate:
        return Delegate(f"token:{self.pk}", self.member.user, self.member.checklist_id, self.role_now)
