"""The kinds of round. To add one, write a `Sheet` with its templates and list it here."""

import functools
import json
from uuid import UUID

from checklists.models import Draft
from checklists.models.scorecard import card_in
from voting.kinds.base import Sheet
from voting.kinds.budget import Budget
from voting.kinds.cutoffs import CutoffCases
from voting.kinds.ratings import ItemRatings
from voting.kinds.review import Review
from voting.kinds.swing import Swings
from voting.kinds.tradeoffs import TradeOffs
from voting.models import Round

KINDS: dict[str, type[Sheet]] = {
    kind.name: kind for kind in (Swings, Budget, TradeOffs, ItemRatings, CutoffCases, Review)
}


def text_of(round_: Round) -> str:
    """The round's card file, which until the opening may be the draft as it is now."""
    follows = round_.from_draft and not round_.opened_at
    return Draft.objects.get(pk=round_.checklist_id).text if follows else round_.text


def sheet_of(round_: Round, **other_rules: object) -> Sheet:
    return _sheet(round_.kind, text_of(round_), json.dumps(round_.rules | other_rules), seed_of(round_.pk))


@functools.lru_cache(maxsize=64)
def open_sheet(round_id: UUID, revision: int) -> Sheet:
    """An opened round's sheet, without reading its card again. The revision keeps it from going stale."""
    return sheet_of(Round.objects.get(pk=round_id))


def seed_of(key: UUID) -> int:
    return key.int % 1_000_000


@functools.lru_cache(maxsize=64)
def _sheet(kind: str, text: str, rules: str, seed: int) -> Sheet:
    return KINDS[kind](card_in(text), json.loads(rules), seed)
