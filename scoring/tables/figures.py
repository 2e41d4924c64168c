"""Numbers in a column, whose cells between them settle whether 1,234 is more than a thousand."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.numbers import Floats
from scoring.tables.distinct import distinct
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
        small = f"between {whole[:-3]} and {int(whole[:-3]) + 1}"
        self.choices = {
            name: f"{digits} is {small if mark in digits else whole} (decimal {name})"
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
    """See `Table.plain_numbers`. A workbook or a frame has no separator."""
    reserved = pl.Series([*codes, *reading.missing], dtype=pl.String)
    present = cells.is_not_null().to_numpy()
    values = _plain(cells, reserved)
    odd = np.isnan(values) & present
    others = cells.filter(odd).unique()
    doubts_points |= reading.decimal == "comma" or bool(
        others.str.contains(r"[0-9],[0-9]|\.[0-9]{3}\.").any()
    )
    if doubts_points:
        odd |= cells.str.contains(".", literal=True).fill_null(False).to_numpy()
    rows = np.flatnonzero(odd)
    if not rows.size:
        return values, rows, others
    texts, which = distinct(cells.filter(odd))
    texts = texts.str.strip_chars()
    sign, digits, after = (
        texts.set(texts.is_in(reserved.to_list()), None).str.extract_groups(_PARTS).struct.unnest()
    )
    digits = digits.str.replace_all(f"[{_GAPS}]", "")
    point, comma = _fits(digits, "point"), _fits(digits, "comma")
    either = point & comma & digits.str.contains("[.,]")
    mark = reading.decimal
    if mark is None and either.any():
        mark = _settled(digits, either, doubts_points, separator)
        if mark is None:
            first = int(either.arg_true()[0])
            raise Unsettled(int(rows[np.argmax(which == first)]), digits[first])
    from_commas = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    from_points = digits.str.replace_all(",", "", literal=True)
    plain = from_commas.zip_with((comma & (~point | (mark == "comma"))).fill_null(False), from_points)
    respelt = sign.str.replace("−", "-") + plain + after.fill_null("")
    texts = respelt.zip_with((point | comma).fill_null(False), texts)
    values[rows] = _plain(texts, reserved)[which]
    left = np.isnan(values[rows])
    return values, rows[left], texts.gather(which[left])


def _plain(cells: pl.Series, reserved: pl.Series) -> Floats:
    """The finite numbers that are no code, and NaN for the rest."""
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    codes = reserved.cast(pl.Float64, strict=False).drop_nulls().to_numpy()
    values[np.isinf(values) | np.isin(values, codes)] = np.nan
    return values


def _settled(digits: pl.Series, either: pl.Series, doubts_points: bool, separator: str) -> str | None:
    shown = _marks_shown(digits)
    if not shown and not doubts_points:
        return "point"
    if (
        shown == {"comma"}
        and separator != ";"
        and digits.filter(either).str.contains(".", literal=True).any()
    ):
        # One stray 2,5 must not multiply 1.234 by a thousand. A workbook's true numbers always have a point.
        grouped = digits.filter(~either).str.contains(".", literal=True).any()
        return "comma" if grouped and separator else None
    return shown.pop() if len(shown) == 1 else None
