"""Sending items back to the panel, with what the outcomes say about them."""

from collections.abc import Mapping
from uuid import UUID

from django.db import transaction

from accounts.audit import Actor
from checklists.access import lock_as_admin
from scoring.card import Card, write_card
from voting.kinds import sheet_of
from voting.kinds.review import Review
from voting.models import FEWEST, Expert, Round
from voting.rounds.actions import open_round, prepare_round


@transaction.atomic
def send_back(*, checklist_id: UUID, card: Card, evidence: Mapping[str, str], by: Actor) -> Round:
    """A round in which the experts re-weigh the items in `evidence`, each shown with its sentence.

    The card that it gives keeps `card.evidence.seen`. It opens at once if there are enough experts.
    Asking again before it closes gives the same round.
    """
    checklist = lock_as_admin(checklist_id, by)
    rules = {"evidence": dict(evidence)}
    waiting = checklist.rounds.filter(kind=Review.name, closed_at=None, text=write_card(card))
    if same := next((each for each in waiting if each.rules["evidence"] == rules["evidence"]), None):
        return same
    round_ = prepare_round(checklist_id=checklist_id, kind=Review.name, card=card, rules=rules, by=by)
    sheet_of(round_).check()
    if Expert.objects.filter(panel=checklist_id).serving().count() >= FEWEST:
        open_round(round_=round_, by=by)
    return round_
