"""Numbers in a column, whose cells between them settle whether 1,234 is more than a thousand."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.numbers import Floats
from scoring.tables.reading import Reading

_GAPS = " \u00a0\u202f\u2009'’"
_GROUPED = r"[1-9][0-9]{0,2}"
# A number at the start of a cell, then whatever follows it, such as a unit.
_PARTS = rf"(?s)^([+\-−]?)({_GROUPED}(?:[{_GAPS}][0-9]{{3}})+(?:[.,][0-9]+)?|[0-9.,]*[0-9])([^0-9.,].*)?$"
_MARKS = {"point": (".", ","), "comma": (",", ".")}


class Unsettled(Exception):
    def __init__(self, row: int, digits: str) -> None:
        whole, decimal = digits.replace(",", "").replace(".", ""), digits.replace(",", ".")
        self.row = row
        self.question = f"“{digits}” could mean {whole} or {decimal}."
        self.choices = {
            name: f"{digits} is {decimal if mark in digits else whole} (decimal {name})"
            for name, (mark, _) in _MARKS.items()
        }


def _fits(digits: pl.Series, name: str) -> pl.Series:
    """Which numbers are well written with this decimal mark."""
    mark, group = _MARKS[name]
    return digits.str.contains(rf"^(?:[0-9]*|{_GROUPED}(?:[{group}][0-9]{{3}})+)(?:[{mark}][0-9]+)?$")


def _marks_shown(digits: pl.Series) -> set[str]:
    point, comma = _fits(digits, "point"), _fits(digits, "comma")
    return {name for name, only in (("point", point & ~comma), ("comma", comma & ~point)) if only.any()}


def may_group_with_points(cells: pl.DataFrame, separator: str) -> bool:
    """Whether the file may come from a country where 1.234 is more than a thousand."""
    sample = pl.concat(cells.head(50_000 // cells.width + 1).get_columns()).unique().str.strip_chars("+-− ")
    shown = _marks_shown(sample)
    return "comma" in shown or (separator == ";" and not shown)


def split(
    cells: pl.Series, reading: Reading, codes: tuple[str, ...], doubts_points: bool, separator: str
) -> tuple[Floats, NDArray[np.intp], pl.Series]:
    """See `Table.plain_numbers`."""
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    odd = ~np.isfinite(values)
    if cells.null_count():
        odd &= cells.is_not_null().to_numpy()
    if reserved := [*codes, *reading.missing]:
        odd |= np.isin(values, pl.Series(reserved).cast(pl.Float64, strict=False).to_numpy())
    has_commas = bool(odd.any()) and bool(cells.filter(odd).str.contains(",", literal=True).any())
    if doubts_points or has_commas or reading.decimal == "comma" or _groups_twice(cells, odd):
        odd |= cells.str.contains(".", literal=True).fill_null(False).to_numpy()
    rows = np.flatnonzero(odd)
    values[rows] = np.nan
    rest = cells.gather(rows).str.strip_chars()
    if not rows.size:
        return values, rows, rest
    distinct = rest.unique(maintain_order=True)
    distinct = distinct.filter(~distinct.is_in(reserved)) if reserved else distinct
    sign, digits, after = distinct.str.extract_groups(_PARTS).struct.unnest()
    digits = digits.str.replace_all(f"[{_GAPS}]", "")
    point, comma = _fits(digits, "point"), _fits(digits, "comma")
    either = (point & comma & digits.str.contains("[.,]")).fill_null(False)
    mark = reading.decimal
    if mark is None and either.any():
        dotted = digits.filter(either).str.contains(".", literal=True)
        shown = _marks_shown(digits)
        if not (has_commas or doubts_points or shown):
            shown = {"point"}
        # A workbook or a frame writes its true numbers with a point, whatever its text cells use.
        if len(shown) != 1 or (shown == {"comma"} and dotted.any() and not separator):
            first = int(either.arg_true()[0])
            raise Unsettled(int(rows[(rest == distinct[first]).arg_true()[0]]), digits[first])
        mark = shown.pop()
    as_comma = (comma & ~point) | (either & (mark == "comma"))
    plain = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    plain = plain.zip_with(as_comma.fill_null(False), digits.str.replace_all(",", "", literal=True))
    respelt = sign.str.replace("−", "-") + plain + after.fill_null("")
    readable = (point | comma).fill_null(False)
    return values, rows, rest.replace(distinct.filter(readable), respelt.filter(readable))


def _groups_twice(cells: pl.Series, odd: NDArray[np.bool_]) -> bool:
    return bool(odd.any()) and bool(cells.filter(odd).str.contains(r"\.[0-9]{3}\.[0-9]{3}").any())
