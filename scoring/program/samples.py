"""For each item that a person answers, a few answers that between them reach every outcome on the card."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.card import Condition, Item, Numeric, PerUnit, Ranges, Text
from scoring.card.wording import precision
from scoring.errors import BadInput
from scoring.program import text
from scoring.program.fields import BLANK, fields_of, special_field

MOST_COMBINATIONS = 300_000


def samples(item: Item, tests: Sequence[Condition]) -> dict[str, NDArray[Any]]:
    """Field name -> one value per sample. `tests` are the conditions that read this item."""
    withheld = item.withholding_codes
    picks = [position for position, option in enumerate(item.options) if option.code not in withheld]
    if isinstance(item, Text):
        return {item.key: np.array(_texts(item, tests), dtype=object)}
    if not isinstance(item, Numeric):
        return {item.key: np.array(picks, dtype=np.int16)}
    numbers = _numbers(item, tests)
    columns = {field.name: field.blank(len(numbers) + len(picks)) for field in fields_of(item)}
    columns[item.key][: len(numbers)] = numbers
    if item.special:
        columns[special_field(item.key)][:] = [BLANK] * len(numbers) + picks
    return columns


def _numbers(item: Numeric, tests: Sequence[Condition]) -> list[float]:
    """One number from each stretch between edges; both of its ends where points vary within it."""
    cuts = [(edge, sign in (">", "<=")) for test in tests for sign, edge in test.bounds]
    if isinstance(item, Ranges):
        cuts += [(r.edge, r.below is None) for _, levels in item.scales for r in levels if r.edge is not None]
    marks = [edge for edge, _ in cuts] + list(item.valid or ()) + list(getattr(item, "counts", ()))
    low, high = item.valid or (-math.inf, math.inf)
    near = {number for mark in marks or [0] for number in _around(mark, precision(item))}
    stretches: dict[tuple[bool, ...], list[float]] = {}
    for number in sorted(number for number in near if low <= number <= high):
        side = tuple(number <= edge if closed else number < edge for edge, closed in cuts)
        stretches.setdefault(side, []).append(number)
    if not stretches:
        raise BadInput(f"Item “{item.label}”: no number is both plausible and of the stated precision.")
    if isinstance(item, PerUnit):
        return sorted({number for stretch in stretches.values() for number in (stretch[0], stretch[-1])})
    return [min(stretch, key=lambda number: len(repr(number))) for stretch in stretches.values()]


def _around(mark: float, decimals: int | None) -> list[float]:
    if decimals is None:
        return [mark - 1, math.nextafter(mark, -math.inf), mark, math.nextafter(mark, math.inf), mark + 1]
    return [round(round(mark, decimals) + steps * 10.0**-decimals, decimals) for steps in (-1, 0, 1)]


def _texts(item: Text, tests: Sequence[Condition]) -> list[str]:
    """One text for each combination of tests that a text can pass."""
    searches = list(dict.fromkeys(map(text.search_for, tests)))

    def passes(sample: str) -> int:
        return sum(bool(text.found(search, sample)) << bit for bit, search in enumerate(searches))

    pieces = {passes(needle): needle for search in searches for needle in search.needles}
    # The filler matches nothing, and keeps neighbouring pieces from reading as one phrase.
    reached = {0: "\u2063"}
    for passed, piece in pieces.items():
        reached = {
            before | passed: f"{sample} {piece} \u2063" for before, sample in reached.items()
        } | reached
        if len(reached) > MOST_COMBINATIONS:
            raise BadInput(f"Too many items read “{item.label}”. Merge some of their keyword lists.")
    return list(reached.values())
