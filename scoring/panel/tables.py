"""Ballots and ratings from a table with a row for each expert and a column for each item."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.panel.ballots import LARGEST_NUMBER, UNABLE, Ballot, Ratings, check_ballot
from scoring.panel.swings import Swing, Weighing
from scoring.tables import Table
from scoring.tables.spelling import name_key

EXPERT, GROUP = "expert", "group"
# Not plain "weight", which is the name of an item on many a checklist.
EXPERT_WEIGHT = ("expert weight", "expert_weight")
MOST_EXPERTS = 10_000
MOST_COLUMNS = 5_000
_SUMMARIES = {"total", "totals", "sum", "mean", "average", "median"}


def read_ballots(table: Table, weighing: Weighing) -> list[Ballot]:
    """Weights on any scale, with X for "cannot judge". A column "Item: Level" places a middle level."""
    columns = _ballot_columns(table, weighing)
    voices = _voices(table, taken=columns.values())
    table = _without_percent_signs(table, [columns[swing.key] for swing in weighing.swings])
    weights, positions = {}, {}
    for swing in weighing.swings:
        values, unable = _numbers(table, column := columns[swing.key], "a weight")
        blank = np.isnan(values) & ~unable
        _refuse(
            table,
            column,
            blank,
            "there is no weight. Write a number, 0 for no weight, or X for “cannot judge”",
        )
        _refuse(
            table,
            column,
            (values < 0) | (values > LARGEST_NUMBER),
            "“{}” is not a weight. Write a number from 0 up, even for an item that takes points away",
        )
        weights[swing.key] = np.where(unable, None, values).tolist()  # type: ignore[call-overload]
    for middle in (middle for middle in weighing.middles if middle.key in columns):
        values, _ = _numbers(table, column := columns[middle.key], "a place from 0 to 100")
        _refuse(table, column, (values < 0) | (values > 100), "“{}” is not a place from 0 to 100")
        positions[middle.key] = values
    ballots = [
        Ballot(
            {key: own[row] for key, own in weights.items()},
            {key: float(own[row]) for key, own in positions.items() if not np.isnan(own[row])},
            **voice,
        )
        for row, voice in enumerate(voices)
    ]
    for ballot, line in zip(ballots, table.lines, strict=True):
        try:
            check_ballot(weighing, ballot)
        except BadInput as error:
            raise BadInput(f"{table.name}, row {line}: {error}") from None
    return ballots


def unused_columns(table: Table, weighing: Weighing) -> list[str]:
    """The columns that `read_ballots` passes over, which whoever gave the table should be told."""
    used = {*_ballot_columns(table, weighing).values(), *map(table.find, (EXPERT, GROUP, *EXPERT_WEIGHT))}
    return [column for column in table.columns if column not in used]


def read_ratings(table: Table, scale: int) -> tuple[dict[str, str], list[Ratings]]:
    """The items (key -> label, both the column's name) and the ratings. A blank is a skipped item."""
    voices = _voices(table, taken=())
    own = set(map(table.find, (EXPERT, GROUP, *EXPERT_WEIGHT)))
    items = [column for column in table.columns if column not in own]
    if not items:
        raise BadInput(f"{table.name} has no ratings. Give each item a column beside “{EXPERT}”.")
    answers: list[dict[str, int | Literal["X"]]] = [{} for _ in voices]
    wanted = f"a rating from 1 to {scale}"
    for item in items:
        values, unable = _numbers(table, item, wanted)
        rated = ~np.isnan(values)
        wrong = rated & ~np.isin(values, range(1, scale + 1))
        _refuse(table, item, wrong, f"“{{}}” is not {wanted}. Check the scale, or write X for “cannot judge”")
        for row in np.flatnonzero(rated | unable).tolist():
            answers[row][item] = UNABLE if unable[row] else int(values[row])
    return {item: item for item in items}, [
        Ratings(a, **voice) for a, voice in zip(answers, voices, strict=True)
    ]


def _without_percent_signs(table: Table, columns: list[str]) -> Table:
    """A ballot's scale does not matter, but 50% beside 0.3 could mean either of two, so such a row stays."""
    cells = [pl.col(column).str.strip_chars() for column in columns]
    marked = ((cell.str.ends_with("%") | ~cell.str.contains("[1-9]")).fill_null(True) for cell in cells)
    # Worked out here, or polars would do so again for each column.
    percent = table.raw.select(pl.all_horizontal(marked)).to_series()
    bare = [
        pl.when(percent).then(cell.str.replace(r"([0-9])\s*%$", "${1}")).otherwise(cell) for cell in cells
    ]
    return replace(table, raw=table.raw.with_columns(bare))


def _ballot_columns(table: Table, weighing: Weighing) -> dict[str, str]:
    """Swing or middle key -> its column."""
    keys = {name_key(swing.key) for swing in weighing.swings}
    columns: dict[str, str] = {}
    for swing in weighing.swings:
        # One item's key outranks another's label.
        names = [swing.key, *[swing.label] * (name_key(swing.label) not in keys)]
        _check_weighed_as_one(table, weighing, swing)
        if len(swing.items) > 1:
            names.append(weighing.card.by_key[swing.key].label)
        if (column := _find(table, names)) is None:
            raise BadInput(f"{table.name} has no column for “{swing.label}”. Add one called “{swing.key}”.")
        if column in columns.values():
            raise BadInput(f"{table.name}: “{column}” fits two items. Name the columns by the items' keys.")
        columns[swing.key] = column
        for middle in swing.middles:
            spelt = [f"{name}{colon}{middle.label}" for name in names for colon in (": ", ":")]
            if found := _find(table, [middle.key, *spelt]):
                columns[middle.key] = found
    return columns


def _check_weighed_as_one(table: Table, weighing: Weighing, swing: Swing) -> None:
    for key in swing.items[1:]:
        if column := table.find(key) or table.find(weighing.card.by_key[key].label):
            raise BadInput(
                f"{table.name}: “{column}” has no weight of its own, since “{swing.label}” depend on each "
                f"other. Remove the column, and weigh them together under “{swing.key}”."
            )


def _find(table: Table, names: Iterable[str]) -> str | None:
    found = list(dict.fromkeys(filter(None, map(table.find, names))))
    if len(found) > 1:
        raise BadInput(
            f"{table.name}: “{found[0]}” and “{found[1]}” are columns for the same thing. Keep one."
        )
    return found[0] if found else None


def _voices(table: Table, taken: Iterable[str]) -> list[dict[str, Any]]:
    """Each row's group and weight. A column that an item has `taken` is neither."""
    if len(table) > MOST_EXPERTS or len(table.columns) > MOST_COLUMNS:
        raise BadInput(
            f"{table.name}: a panel's table is limited to {MOST_EXPERTS:,} rows and {MOST_COLUMNS:,} columns."
        )
    expert = table.column(EXPERT)
    if not len(table):
        raise BadInput(f"{table.name} has no rows. Give each expert one.")
    names = [name_key(name or "") for name in table.frame[expert]]
    first = {name: row for row, name in reversed(list(enumerate(names)))}
    _refuse(
        table,
        expert,
        [not name for name in names],
        "there is no expert. Name or number them, or remove the row",
    )
    _refuse(
        table,
        expert,
        [name in _SUMMARIES for name in names],
        "“{}” is a summary, not an expert. Remove the row",
    )
    _refuse(
        table,
        expert,
        [first[name] != row for row, name in enumerate(names)],
        "“{}” has an earlier row too. Keep one row for each expert",
    )
    groups = [""] * len(table)
    if (column := table.find(GROUP)) and column not in taken:
        spelt: dict[str, str] = {}
        groups = [spelt.setdefault(name_key(group), group) for group in table.frame[column].fill_null("")]
    weights = np.ones(len(table))
    if column := _find(table, EXPERT_WEIGHT):
        weights = table.numbers(column)
        _refuse(
            table,
            column,
            ~((weights >= 1e-6) & (weights <= 1e6)),
            "each expert needs a weight above zero, such as 1",
        )
    return [
        {"group": group, "weight": weight} for group, weight in zip(groups, weights.tolist(), strict=True)
    ]


def _numbers(table: Table, column: str, wanted: str) -> tuple[Floats, NDArray[np.bool_]]:
    """A column's numbers, with NaN for the rest, and which of those say "cannot judge"."""
    values, unread = table.try_numbers(column)
    unable = table.frame[column].str.to_lowercase().is_in(["x", "cannot judge"]).fill_null(False).to_numpy()
    remedy = "Correct it, write X for “cannot judge”, or remove a column that is no item"
    _refuse(table, column, unread & ~unable, f"“{{}}” is not {wanted}. {remedy}")
    return values, unable


def _refuse(table: Table, column: str, wrong: Any, fault: str) -> None:
    """Name the first wrong cell, whose text takes the place of {} in `fault`."""
    for row in np.flatnonzero(wrong)[:1].tolist():
        raise BadInput(f"{table.where(row, column)}: {fault.format((table.frame[column][row] or '')[:40])}.")
