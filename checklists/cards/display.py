"""A card laid out for its tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from checklists.templatetags.figures import points
from scoring.card import Card, Item, PerUnit
from scoring.card.compare import item_notes
from scoring.card.wording import answer_rows, band_ranges
from scoring.errors import BadInput
from scoring.program import Program, compile_card
from scoring.program.ladder import ladder


def item_rows(card: Card, items: Iterable[Item] | None = None) -> list[dict[str, Any]]:
    by_key = card.by_key
    return [
        {
            "item": item,
            "notes": list(item_notes(item, by_key)),
            # A per-unit rule states its own points.
            "answers": [
                (answer, "" if value is None or (isinstance(item, PerUnit) and at == 0) else points(value))
                for at, (answer, value) in enumerate(answer_rows(item, by_key))
            ],
            "awaits_vote": None in item.slots,
        }
        for item in (card.items if items is None else items)
    ]


def band_rows(card: Card, program: Program | None = None) -> list[dict[str, Any]]:
    """Each band with what it covers. Given the program, it also says which no total can reach."""
    first, last = 0, len(card.bands)
    if program and card.bands:
        first, last = program.at(np.array([program.lowest, program.highest]))["band"]
    return [
        {"band": band, "covers": covers, "out_of_reach": not first <= at <= last}
        for at, (band, covers) in enumerate(zip(card.bands, band_ranges(card), strict=True))
    ]


def reach_of(card: Card) -> Program | str:
    """The card's program, or the sentence that says why it has no totals yet."""
    try:
        return compile_card(card)
    except BadInput as reason:
        return str(reason)


def ladder_rows(program: Program) -> list[dict[str, Any]]:
    """The score-to-risk table, or its like for an estimate. Empty for a card with neither."""
    card = program.card
    if not (card.risk or card.estimate):
        return []
    totals = ladder(program)
    run = program.at(totals)
    bands = [card.bands[int(at)] for at in run["band"]] if card.bands else [None] * len(totals)
    values = run["risk" if card.risk else "estimate"]
    return [
        {"total": total, "band": band, "value": value}
        for total, band, value in zip(totals, bands, values, strict=True)
    ]
