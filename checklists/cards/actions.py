"""Proposing and publishing. A round, a run and the draft all end by proposing a card."""

from collections.abc import Callable, Collection, Sequence
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin, user_behind
from checklists.models import Checklist, Scorecard
from checklists.models.scorecard import program_in
from scoring.card import Card, changed, write_card
from scoring.library import mark_if_adapted
from scoring.recalibration.cautions import cautions_for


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
    text = write_card(mark_if_adapted(changed(card, version=None)))
    # This refuses a card that gives no totals, and leaves the program ready for the proposal's page.
    program_in(text)
    if parent and not parent.version:
        # Nobody has accepted these yet, and the new card rests on the same evidence.
        cautions = list(dict.fromkeys([*parent.cautions, *cautions]))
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
def edit_proposal(*, scorecard: Scorecard, edit: Callable[[Card], Card], by: Actor) -> None:
    """Change a proposal's bands or text. Its points stay those that its round or run gave."""
    lock_as_admin(scorecard.checklist_id, by)
    proposal = _still_open(scorecard)
    edited = edit(proposal.card)
    card = changed(proposal.card, bands=edited.bands, title=edited.title, about=edited.about)
    if card != proposal.card:
        proposal.text = write_card(mark_if_adapted(card))
        proposal.revision += 1
        proposal.save()
        audit.record("proposal.edited", target=proposal, by=by, scope=proposal.checklist_id)


@transaction.atomic
def discard_proposal(*, scorecard: Scorecard, by: Actor) -> None:
    lock_as_admin(scorecard.checklist_id, by)
    proposal = _still_open(scorecard)
    proposal.discarded_at = timezone.now()
    proposal.save()
    audit.record("proposal.discarded", target=proposal, by=by, scope=proposal.checklist_id)


def to_accept(proposal: Scorecard, current: Scorecard | None) -> list[str]:
    """What an admin must accept for this proposal to replace the current card."""
    return list(
        dict.fromkeys([*proposal.cautions, *cautions_for(current.card if current else None, proposal.card)])
    )


@transaction.atomic
def publish_card(
    *, scorecard: Scorecard, by: Actor, accepted: Collection[str] = (), as_version: int | None = None
) -> Scorecard:
    """Freeze the proposal, as the admin saw it, as the next version. `as_version` is the one they expect."""
    checklist = lock_as_admin(scorecard.checklist_id, by)
    proposal = _still_open(scorecard)
    if proposal.revision != scorecard.revision:
        raise Refused(_("Someone changed this proposal after you opened it. Look at it again first."))
    if as_version not in (None, next_version(checklist)):
        raise Refused(_("Another card was published after you opened this one. Compare them again first."))
    if waiting := [caution for caution in to_accept(proposal, checklist.current) if caution not in accepted]:
        raise Refused(_("Accept this before publishing: %s") % waiting[0])
    proposal.cautions = to_accept(proposal, checklist.current)
    proposal.version = next_version(checklist)
    proposal.text = write_card(changed(proposal.card, version=proposal.version))
    proposal.published_at, proposal.published_by = timezone.now(), user_behind(by)
    proposal.save()
    checklist.current = proposal
    checklist.save(update_fields=["current"])
    audit.record("card.published", target=proposal, by=by, scope=checklist.pk, version=proposal.version)
    return proposal


def next_version(checklist: Checklist) -> int:
    return (checklist.current.version or 0) + 1 if checklist.current else 1


def _still_open(seen: Scorecard) -> Scorecard:
    now = Scorecard.objects.get(pk=seen.pk)
    if now.version:
        raise Refused(_("This card is already published, as version %d.") % now.version)
    if now.discarded_at:
        raise Refused(_("This proposal was discarded."))
    return now
