"""Finds the table among the rows of a file: its header, and the rows and columns that hold no data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.tables.spelling import is_number, name_key

# How many rows from the top are searched for the header.
TOP_ROWS = 100

_SUMMARIES = {"total": "sum", "totals": "sum", "grand total": "sum", "sum": "sum"} | {
    "mean": "mean",
    "average": "mean",
    "median": "median",
}
# REDCap's labelled exports end each form with this column, and repeat labels freely.
_REDCAP_STATUS = "complete?"


@dataclass(frozen=True)
class Grid:
    """A header and the text cells below it, as a file holds them."""

    header: Sequence[str | None]
    cells: pl.DataFrame
    lines: NDArray[np.int64]
    notes: tuple[str, ...] = ()
    separator: str = ""
    sheet: str | None = None


def filled(row: Sequence[str | None]) -> list[str]:
    return [text for cell in row if cell and (text := cell.strip())]


def find_header(rows: Sequence[tuple[int, Sequence[str | None]]], chosen: int | None) -> int:
    """The position of the header among the first rows, each given with its number in the file."""
    used = [(at, cells) for at, (_, row) in enumerate(rows) if (cells := filled(row))]
    if chosen is not None:
        if found := [at for at, _ in used if rows[at][0] == chosen]:
            return found[0]
        raise BadInput(f"Row {chosen} is empty, so it cannot hold the column names.")
    if not used:
        raise BadInput("The file is empty.")
    used = [(at, cells) for at, cells in used if not _is_comment(cells)] or used
    # The median, so that one ragged row does not make the header look like a title.
    usual = sorted(len(cells) for _, cells in used)[len(used) // 2]
    for (at, cells), (_, below) in zip(used, [*used[1:], (0, [])], strict=True):
        names_below = len(below) > len(cells) and not any(map(is_number, below))
        lacks_only_first = len(below) == len(cells) + 1 and not filled(rows[at][1][:1])
        if len(cells) * 2 > usual and not (len(cells) <= 2 and names_below and not lacks_only_first):
            return used[0][0] if all(map(is_number, cells)) else at
    return used[0][0]


def above_header(rows: Sequence[tuple[int, Sequence[str | None]]], at: int) -> tuple[str, ...]:
    if not any(filled(row) for _, row in rows[:at]):
        return ()
    return (f"The column names are in row {rows[at][0]}. The rows above it were left out.",)


def _is_comment(cells: Sequence[str]) -> bool:
    return len(cells) == 1 and re.match(r"#\s|sep=|```", cells[0]) is not None


def tidy(grid: Grid, *, keep_rows: bool) -> tuple[Grid, frozenset[str]]:
    """The grid with named columns and only rows of data, and the names that REDCap repeated."""
    header = [" ".join((name or "").split()) for name in grid.header]
    # Polars would take these names for patterns.
    header = [
        f"{name} [{at + 1}]" if re.fullmatch(r"\*|\^.*\$", name) else name for at, name in enumerate(header)
    ]
    kept = [at for at, name in enumerate(header) if name or not _blank(grid.cells.to_series(at)).all()]
    names, repeated = _distinct([header[at] or f"Column {at + 1}" for at in kept])
    if not names:
        raise BadInput("The table is empty.")
    cells = pl.DataFrame([grid.cells.to_series(at).alias(name) for at, name in zip(kept, names, strict=True)])
    lines, notes = grid.lines, grid.notes
    if not keep_rows and (empty := _empty_rows(cells)).size:
        keep = np.ones(cells.height, dtype=bool)
        keep[empty] = False
        cells, lines = cells.filter(keep), lines[keep]
    while not keep_rows and (label := _summary_label(cells)):
        notes += (f"Row {lines[-1]}, “{label}”, sums up the rows above it and was left out.",)
        cells, lines = cells.head(-1), lines[:-1]
    return Grid(names, cells, lines, notes, grid.separator, grid.sheet), repeated


def _blank(cells: pl.Series) -> pl.Series:
    return (cells.str.strip_chars() == "").fill_null(True)


def _empty_rows(cells: pl.DataFrame) -> NDArray[np.intp]:
    rows = np.flatnonzero(_blank(cells.to_series()).to_numpy())
    for column in cells.get_columns()[1:]:
        if not rows.size:
            break
        rows = rows[_blank(column.gather(rows)).to_numpy()]
    return rows


def _distinct(names: Sequence[str]) -> tuple[list[str], frozenset[str]]:
    keys = [name_key(name) for name in names]
    repeated = frozenset(key for key, count in Counter(keys).items() if count > 1)
    if not repeated:
        return list(names), repeated
    numbered = [f"{names[at]} [{at + 1}]" if key in repeated else names[at] for at, key in enumerate(keys)]
    if _REDCAP_STATUS in keys and len(set(numbered)) == len(numbered):
        return numbered, repeated
    first, second, *_ = (at for at, key in enumerate(keys) if key == min(repeated, key=keys.index))
    raise BadInput(
        f"Columns {first + 1} and {second + 1} are both called “{names[first][:60]}”. Rename or remove one."
    )


def _summary_label(cells: pl.DataFrame) -> str | None:
    """The label of the last row, if its figures show it to be a total or an average of the others."""
    if cells.height < 3:
        return None
    last = {name: cell.strip() for name, cell in cells.row(-1, named=True).items() if filled([cell])}
    words = [name for name, cell in last.items() if not is_number(cell)]
    if len(words) != 1 or not (measure := _SUMMARIES.get(last[words[0]].lower().rstrip(":"))):
        return None
    label = last.pop(words[0])
    above = cells.filter(
        ~cells[words[0]].str.to_lowercase().str.strip_chars(": ").is_in(list(_SUMMARIES)).fill_null(False)
    )
    if cells[words[0]].str.strip_chars().eq(label).sum() > 1:
        return None
    for name, cell in last.items():
        figures = above[name].str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        shown = pl.Series([cell.replace(",", ".")]).cast(pl.Float64, strict=False)[0]
        places = len(cell.replace(",", ".").partition(".")[2])
        if shown and figures.count() > 1 and abs(getattr(figures, measure)() - shown) <= 0.51 / 10**places:
            return label
    return None
