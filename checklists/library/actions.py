"""Making a library card one's own."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import User
from checklists.actions import change_settings, create_checklist
from checklists.cards.actions import propose_card, publish_card
from checklists.models import Checklist
from scoring.card import Card


@transaction.atomic
def adopt_card(*, card: Card, by: User) -> Checklist:
    """A new checklist with the card as it stands as its version 1."""
    checklist = create_checklist(card=card, by=by)
    publish_card(scorecard=propose_card(checklist_id=checklist.pk, card=card, by=by), by=by)
    return checklist


@transaction.atomic
def adopt_for_vote(*, card: Card, by: User) -> Checklist:
    """A new checklist with the card as its draft. A vote will change it, so it is named as adapted."""
    checklist = create_checklist(card=card, by=by)
    change_settings(checklist_id=checklist.pk, by=by, name=_("Adapted from %s") % card.title)
    return checklist
