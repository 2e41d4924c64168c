"""Why rows of a table have no total, in the words that a form would use."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.card import Item, Numeric, Text
from scoring.card.model import keys_read
from scoring.cases.answers import explain_number
from scoring.program import BLANK, Program
from scoring.program.evaluate import Run
from scoring.program.fields import special_given, unit_field

# A row with several problems is counted under the first of these.
REASONS = {
    "unreadable": "an answer that the card does not know",
    "implausible": "an implausible number",
    "not_assessable": "an answer that withholds the total",
    "missing": "a missing answer",
}
Mask = NDArray[np.bool_]


def applies(item: Item, run: Run) -> Any:
    return run[f"applies:{item.key}"] if item.when else np.True_


def explain(program: Program, run: Run, errors: Mapping[str, pl.Series], count: int) -> pl.DataFrame:
    """`problem` and `reason` for `count` cases that have no total."""
    needed = _needed(program, run, count)
    rank = np.full(count, len(REASONS) - 1)
    found, lacking = [], []
    for item in program.card.items:
        if not item.is_asked:
            continue
        open_ = np.broadcast_to(applies(item, run), count).copy()
        for reason, mask, words in _faults(item, run, errors.get(item.key), open_):
            if mask.any():
                found.append(pl.DataFrame({"row": np.flatnonzero(mask), "text": f"{item.key}: " + words}))
                rank[mask] = np.minimum(rank[mask], list(REASONS).index(reason))
                open_ &= ~mask
        if (rows := np.flatnonzero(open_ & needed[item.key] & _is_blank(item, run))).size:
            lacking.append(pl.DataFrame({"row": rows}).with_columns(text=pl.lit(item.key)))
    if lacking:
        found.append(_joined(lacking, ", ").with_columns(text="No answer for " + pl.col("text") + "."))
    problems = pl.Series("problem", [None], dtype=pl.String).new_from_index(0, count)
    if found:
        joined = _joined(found, " ")
        problems = problems.scatter(joined["row"], joined["text"])
    return pl.DataFrame([problems, pl.Series("reason", list(REASONS)).gather(rank)])


def _joined(parts: list[pl.DataFrame], between: str) -> pl.DataFrame:
    return pl.concat(parts).group_by("row").agg(pl.col("text").str.join(between)).sort("row")


def _needed(program: Program, run: Run, count: int) -> dict[str, Mask]:
    """Where each item is scored, or read by a condition that counts."""
    needed = {item.key: np.full(count, item.is_scored) for item in program.card.items}
    for item in reversed(program.card.dependency_order()):
        for key in keys_read([item.when] if item.when else []):
            needed[key] |= needed[item.key]
        for key in keys_read(item.rules):
            needed[key] |= needed[item.key] & applies(item, run)
    return needed


def _is_blank(item: Item, run: Run) -> Mask:
    if isinstance(item, Numeric):
        return np.isnan(run.answers[item.key]) & (special_given(item, run.answers) < 0)
    if isinstance(item, Text):
        return (run.answers[item.key] == "") & (not item.optional)
    return run.answers[item.key] == BLANK


def _faults(item: Item, run: Run, errors: pl.Series | None, open_: Mask) -> Iterator[tuple[str, Mask, Any]]:
    """Each kind of fault, its rows and their sentences. The caller narrows `open_` as it goes."""
    if errors is not None:
        mask = open_ & errors.is_not_null().to_numpy()
        yield "unreadable", mask, errors.filter(mask)
    for position, special in enumerate(item.special):
        chosen = special_given(item, run.answers) == position
        if isinstance(item, Numeric):
            both = open_ & chosen & ~np.isnan(run.answers[item.key])
            yield "unreadable", both, f"Give either a number or “{special.label}”, not both."
        if special.withholds:
            yield "not_assessable", open_ & chosen, f"“{special.label}” leaves the case without a total."
    if isinstance(item, Numeric):
        mask = open_ & ~np.isnan(run.answers[item.key]) & ~run[f"has:{item.key}"]
        if mask.any():
            yield "implausible", mask, _implausible(item, run, mask)


def _implausible(item: Numeric, run: Run, mask: Mask) -> pl.Series:
    units = np.broadcast_to(run.answers.get(unit_field(item.key), 0), mask.shape)[mask].clip(0)
    # One complex number per value and unit, so that each distinct pair is put into words once.
    pairs, which = np.unique(run.answers[item.key][mask] + 1j * units, return_inverse=True)
    return pl.Series([explain_number(item, float(pair.real), int(pair.imag)) for pair in pairs]).gather(which)
