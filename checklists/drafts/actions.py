"""Saving the draft."""

from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.audit import Actor
from checklists.access import lock_as_admin, user_behind
from checklists.models import Draft
from scoring.card import Card, changed, write_card
from scoring.library import mark_if_adapted
from scoring.program.edits import after_editing


@transaction.atomic
def edit_draft(*, checklist_id: UUID, edit: Callable[[Card], Card], by: Actor) -> Draft:
    """Apply `edit` to the draft as it is now, under the checklist's lock.

    An edit that rests on what its author saw earlier must check that this is still there, and refuse if not.
    """
    lock_as_admin(checklist_id, by)
    draft = Draft.objects.get(pk=checklist_id)
    before, after = draft.card, changed(edit(draft.card), version=None)
    if after == before:
        return draft
    if after.evidence == before.evidence:
        after = after_editing(before, after)
    draft.text = write_card(mark_if_adapted(after))
    draft.revision += 1
    draft.saved_at, draft.saved_by = timezone.now(), user_behind(by)
    draft.save()
    audit.record("draft.saved", target=draft, by=by, scope=checklist_id, revision=draft.revision)
    return draft
