"""Ballots or ratings that were collected elsewhere. They become a round that is closed at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from scoring.card import Card, changed
from scoring.card.base import fold
from scoring.panel.ballots import Voice
from scoring.panel.tables import read_ballots, read_ratings, unused_columns
from scoring.tables import Table
from voting.kinds.base import Plain
from voting.kinds.ratings import ItemRatings
from voting.kinds.swing import Swings
from voting.models import FEWEST, Ballot, Round
from voting.rounds.actions import prepare_round
from voting.rounds.closing import close_round


@dataclass(frozen=True)
class Imported:
    kind: str
    card: Card
    rules: Plain
    ballots: Sequence[tuple[Voice, Plain]]
    # What the admin should know before confirming.
    notes: list[str]


def read_weights(table: Table, draft: Card, rules: Plain) -> Imported:
    sheet = Swings(draft, rules, 0)
    sheet.check()
    ballots = [(b, {"votes": b.weights, "middles": b.middles}) for b in read_ballots(table, sheet.weighing)]
    unused = unused_columns(table, sheet.weighing)
    notes = [_("These columns match no item, and are left out: %s.") % ", ".join(unused)] if unused else []
    return Imported(Swings.name, draft, rules, ballots, notes)


def read_item_ratings(table: Table, draft: Card, rules: Plain) -> Imported:
    """A column that matches no item of the draft is a new candidate, which joins it if it is accepted."""
    columns, ratings = read_ratings(table, ItemRatings(draft, rules, 0).rule.scale)
    scored = [item for item in draft.items if item.is_scored]
    known = {fold(item.label): item.key for item in scored} | {fold(item.key): item.key for item in scored}
    keys = {column: known.get(fold(column)) or column.replace("#", "")[:100] for column in columns}
    if len(set(keys.values())) < len(keys):
        raise Refused(_("Two columns stand for the same item. Keep one."))
    new = [
        {"key": key, "label": column, "kind": "yes_no"}
        for column, key in keys.items()
        if fold(column) not in known
    ]
    ballots = [(each, {"votes": {keys[c]: vote for c, vote in each.answers.items()}}) for each in ratings]
    notes = [
        _("%d of the columns are not in the draft. Those that the panel accepted can be added to it.")
        % len(new)
    ]
    card = changed(draft, items=[*draft.items, *new])
    return Imported(
        ItemRatings.name, card, rules | {"only": list(keys.values())}, ballots, notes if new else []
    )


READERS = {Swings.name: read_weights, ItemRatings.name: read_item_ratings}


@transaction.atomic
def import_round(*, checklist_id: UUID, imported: Imported, small_panel: bool, by: Actor) -> Round:
    """No name from the table is kept."""
    if len(imported.ballots) < FEWEST and not small_panel:
        raise Refused(
            _("Fewer than three ballots cannot be anonymous. Confirm that these experts were told so.")
        )
    now, weighted = timezone.now(), len({voice.weight for voice, _cast in imported.ballots}) > 1
    round_ = prepare_round(
        checklist_id=checklist_id,
        kind=imported.kind,
        card=imported.card,
        rules=imported.rules,
        weighting=Round.Weighting.CHAIR if weighted else Round.Weighting.EQUAL,
        small_panel=small_panel,
        imported=True,
        opened_at=now,
        by=by,
    )
    Ballot.objects.bulk_create(
        Ballot(
            round=round_,
            group=voice.group[:100],
            weight=voice.weight,
            cast=cast,
            started_at=now,
            finished_at=now,
        )
        for voice, cast in imported.ballots
    )
    audit.record("ballots.imported", target=round_, by=by, scope=checklist_id, count=len(imported.ballots))
    close_round(round_=round_, by=by)
    return round_
