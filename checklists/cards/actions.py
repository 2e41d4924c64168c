"""Proposing and publishing. A round, a run and the draft all end by proposing a card."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin, user_behind
from checklists.models import Scorecard
from scoring.card import Card, changed, write_card
from scoring.library import mark_if_adapted
from scoring.program import compile_card


@transaction.atomic
def propose_card(
    *,
    checklist_id: UUID,
    card: Card,
    by: Actor,
    parent: Scorecard | None = None,
    source_path: str = "",
    cautions: Sequence[str] = (),
) -> Scorecard:
    """Put a card up for publication. Proposing the very same card again gives the open proposal."""
    checklist = lock_as_admin(checklist_id, by)
    compile_card(card)
    text = write_card(mark_if_adapted(changed(card, version=None)))
    same = checklist.scorecards.filter(version=None, discarded_at=None, text=text, source_path=source_path)
    if scorecard := next((each for each in same if each.cautions == list(cautions)), None):
        return scorecard
    scorecard = checklist.scorecards.create(
        text=text,
        parent_id=parent.pk if parent else checklist.current_id,
        source_path=source_path,
        cautions=list(cautions),
        proposed_by=user_behind(by),
    )
    audit.record("card.proposed", target=scorecard, by=by, scope=checklist_id, origin=card.evidence.origin)
    return scorecard


@transaction.atomic
def publish_card(*, scorecard: Scorecard, by: Actor, accepted: Collection[str] = ()) -> Scorecard:
    """Freeze the proposal, as the admin saw it, as the next version."""
    checklist = lock_as_admin(scorecard.checklist_id, by)
    proposal = _still_as_seen(scorecard)
    if waiting := [caution for caution in proposal.cautions if caution not in accepted]:
        raise Refused(_("Accept this before publishing: %s") % waiting[0])
    proposal.version = (checklist.current.version or 0) + 1 if checklist.current else 1
    proposal.text = write_card(changed(proposal.card, version=proposal.version))
    proposal.published_at, proposal.published_by = timezone.now(), user_behind(by)
    proposal.save()
    checklist.current = proposal
    checklist.save(update_fields=["current"])
    audit.record("card.published", target=proposal, by=by, scope=checklist.pk, version=proposal.version)
    return proposal


def _still_as_seen(seen: Scorecard) -> Scorecard:
    now = Scorecard.objects.get(pk=seen.pk)
    if now.version:
        raise Refused(_("This card is already published, as version %d.") % now.version)
    if now.discarded_at:
        raise Refused(_("This proposal was discarded."))
    if now.revision != seen.revision:
        raise Refused(_("Someone changed this proposal after you opened it. Look at it again first."))
    return now
