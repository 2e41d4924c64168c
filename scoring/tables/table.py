"""A table of text, and its columns as levels, numbers or dates."""

import difflib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.tables import dates, figures
from scoring.tables.reading import Ambiguous, Reading
from scoring.tables.spelling import MISSING, MISSING_FIGURE, name_key


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    raw: pl.DataFrame  # the cells as they were written
    lines: NDArray[np.int64]  # each row's number in the file
    reading: Reading
    notes: tuple[str, ...]  # what was left out or chosen, in sentences
    separator: str
    sheet: str | None
    repeated: frozenset[str]

    def __len__(self) -> int:
        return self.raw.height

    @property
    def columns(self) -> list[str]:
        return self.raw.columns

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The cells without outer spaces, and blanks as null. "NA" is still text here: see `texts`."""
        return self.raw.select(pl.all().str.strip_chars().replace("", None))

    def take(self, rows: Any) -> "Table":
        """Some rows, by mask or position. Fewer rows settle less, so read columns first if you can."""
        positions = np.arange(len(self))[np.asarray(rows)]
        return replace(self, raw=self.raw[positions], lines=self.lines[positions])

    def find(self, name: str) -> str | None:
        """The column of that name, ignoring case and spaces."""
        if name_key(name) in self.repeated:
            raise BadInput(f"{self.name}: several columns are called “{name}”. Rename or remove the others.")
        return self._by_key.get(name_key(name))

    def column(self, name: str) -> str:
        """As `find`, for a column that must be there."""
        if (found := self.find(name)) is not None:
            return found
        near = difflib.get_close_matches(name_key(name), self._by_key, n=1)
        listed = ", ".join(column[:40] for column in self.columns[:15]) + ", …" * (len(self.columns) > 15)
        hint = f"Did you mean “{self._by_key[near[0]]}”?" if near else f"It has: {listed}."
        raise BadInput(f"{self.name} has no column “{name}”. {hint}")

    def where(self, row: int, column: str) -> str:
        """A cell's place, to begin a message with. `row` counts from 0."""
        return f"{self.name}, row {self.lines[row]}, column “{column}”"

    def texts(self, name: str) -> pl.Series:
        """A column with every spelling of a missing value as null."""
        return self._without(self.raw[self.column(name)], MISSING)

    def numbers(self, name: str) -> Floats:
        """A column as numbers, with NaN where one is missing. Anything else, such as "<5", is refused."""
        values, unread = self.try_numbers(name)
        for row in np.flatnonzero(unread)[:1]:
            cell = self.raw[self.column(name)][int(row)].strip()[:40]
            raise BadInput(
                f"{self.where(row, self.column(name))}: “{cell}” is not a number. "
                "Write a number, or leave the cell blank."
            )
        return values

    def try_numbers(self, name: str) -> tuple[Floats, NDArray[np.bool_]]:
        """As `numbers`, but with NaN for what is no number, and a mask of those cells."""
        values, rows, rest = self.plain_numbers(name)
        unread = np.zeros(len(self), dtype=bool)
        unread[rows] = self._without(rest, MISSING_FIGURE).is_not_null().to_numpy()
        return values, unread

    def plain_numbers(
        self, name: str, codes: tuple[str, ...] = ()
    ) -> tuple[Floats, NDArray[np.intp], pl.Series]:
        """The cells that are plain numbers, then the rows and texts of the others that are not blank.

        A number that starts such a text is respelt with a decimal point and no grouping. `codes`, and the
        codes for missing values, are never taken for numbers.
        """
        column = self.column(name)
        try:
            return figures.split(self.raw[column], self.reading, codes, self._doubts_points, self.separator)
        except figures.Unsettled as doubt:
            question = f"{self.where(doubt.row, column)}: {doubt.question}"
            raise Ambiguous(question, "decimal", doubt.choices) from None

    def dates(self, name: str) -> pl.Series:
        """A column as dates, with null where one is missing."""
        return self.moments(name).dt.date()

    def moments(self, name: str) -> pl.Series:
        """A column as dates with times. A time with an offset becomes UTC, and none is midnight."""
        column = self.column(name)
        cells = self._without(self.raw[column], MISSING_FIGURE)
        return dates.read_moments(cells, self.reading.dates, lambda row: self.where(row, column))

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(column): column for column in self.columns}

    @cached_property
    def _doubts_points(self) -> bool:
        return bool(self.separator) and figures.may_group_with_points(self.raw, self.separator)

    def _without(self, cells: pl.Series, spellings: tuple[str, ...]) -> pl.Series:
        cells = cells.str.strip_chars()
        distinct = cells.unique().drop_nulls()
        codes = pl.Series([code.strip().lower() for code in self.reading.missing], dtype=pl.String)
        missing = distinct.str.to_lowercase().is_in([*spellings, *codes])
        numeric = codes.cast(pl.Float64, strict=False).drop_nulls().to_list()
        missing |= distinct.cast(pl.Float64, strict=False).is_in(numeric).fill_null(False)
        return cells.set(cells.is_in(distinct.filter(missing).to_list()).fill_null(False), None)
