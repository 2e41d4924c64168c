"""Starting a checklist and changing its settings."""

from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction

from accounts import audit
from accounts.audit import Actor
from accounts.models import User
from checklists.access import lock_as_admin, may_start_checklists
from checklists.models import Checklist, Draft, Member, Role
from scoring.card import Card, changed, write_card


@transaction.atomic
def create_checklist(*, card: Card, by: User) -> Checklist:
    """A checklist named after the card, with the card as its draft and `by` as its admin."""
    if not may_start_checklists(by):
        raise PermissionDenied
    checklist = Checklist.objects.create(name=card.title[:200])
    Member.objects.create(checklist=checklist, user=by, role=Role.ADMIN)
    Draft.objects.create(checklist=checklist, text=write_card(changed(card, version=None)), saved_by=by)
    audit.record("checklist.created", target=checklist, by=by, scope=checklist.pk)
    return checklist


@transaction.atomic
def change_settings(*, checklist_id: UUID, by: Actor, **settings: Any) -> None:
    checklist = lock_as_admin(checklist_id, by)
    different = {name: value for name, value in settings.items() if getattr(checklist, name) != value}
    if different:
        Checklist.objects.filter(pk=checklist_id).update(**different)
        switches = {
            name: value if isinstance(value, bool) else "changed" for name, value in different.items()
        }
        audit.record("settings.changed", target=checklist, by=by, scope=checklist_id, **switches)
