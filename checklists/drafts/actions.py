"""Saving the draft."""

from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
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
    before, after = draft.card, edit(draft.card)
    return _store(draft, after_editing(before, after) if after.evidence == before.evidence else after, by)


@transaction.atomic
def replace_draft(*, checklist_id: UUID, card: Card, by: Actor, revision: int | None = None) -> Draft:
    """Make the draft a copy of a whole card. `revision` is the draft's as its replacer saw it."""
    lock_as_admin(checklist_id, by)
    draft = Draft.objects.get(pk=checklist_id)
    if revision not in (None, draft.revision):
        raise Refused(_("Someone has changed the draft since you opened this page. Look at it first."))
    return _store(draft, card, by)


def _store(draft: Draft, card: Card, by: Actor) -> Draft:
    if (after := changed(card, version=None)) == draft.card:
        return draft
    draft.text = write_card(mark_if_adapted(after))
    draft.revision += 1
    draft.saved_at, draft.saved_by = timezone.now(), user_behind(by)
    draft.save()
    audit.record("draft.saved", target=draft, by=by, scope=draft.pk, revision=draft.revision)
    return draft
