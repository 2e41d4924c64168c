"""Reads a table's columns into a card's fields. Each distinct text is read once, as a form would read it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.card import Item, Numeric
from scoring.card.base import fold
from scoring.cases.answers import Meaning, find_option, meaning_of
from scoring.cases.matching import Matching, foreign_units
from scoring.errors import BadInput
from scoring.formats.names import plain_codes
from scoring.numbers import read_number
from scoring.program import BLANK, Field, Program
from scoring.program.fields import BLANKS, DTYPES, fields_of, picks_field, unit_field
from scoring.tables import Table
from scoring.tables.distinct import distinct
from scoring.tables.spelling import MISSING, MISSING_FIGURE

T = TypeVar("T")

_WORTH_THREADS = 100_000


class Columns:
    """The answers of many cases, while they are being read."""

    def __init__(self, program: Program, count: int) -> None:
        self.count = count
        self.answers = {name: box.blank(count) for name, box in program.fields.items()}
        # Item key -> per case, why its answer could not be read, or null.
        self.errors: dict[str, pl.Series] = {}
        # Field name -> each text that could not be read -> how often.
        self.unknown: dict[str, dict[str, int]] = {}

    def fill(
        self, box: Field, meanings: Mapping[str, Meaning], which: NDArray[Any], rows: Any = slice(None)
    ) -> None:
        """Give each of the rows the meaning at its position in `which`. One past the last is a blank."""
        given, errors = zip(*meanings.values(), ({}, None), strict=True)
        for name in {name for fields in given for name in fields}:
            kind = box.kind if name == box.name else "choice"
            values = np.array([fields.get(name, BLANKS[kind]) for fields in given], dtype=DTYPES[kind]).take(
                which
            )
            answers = self.answers[name]
            answers[rows] = values if name == box.name else np.where(values == BLANK, answers[rows], values)
        if any(errors):
            positions = np.full(self.count, len(meanings), dtype=np.uint32)
            positions[rows] = which
            found = pl.Series(errors, dtype=pl.String).gather(positions)
            self.errors[box.item.key] = found.fill_null(self.errors.get(box.item.key, found))
            counts = np.bincount(which, minlength=len(errors))
            self.unknown[box.name] = {text: int(counts[at]) for at, text in enumerate(meanings) if errors[at]}


def boxes_of(item: Item) -> list[Field]:
    """The number comes last, since a unit written after it outranks the unit's own box."""
    return fields_of(item)[::-1]


def each(work: Callable[[T], None], parts: Iterable[T], cases: int) -> None:
    """Do independent parts, side by side if they are large: polars and numpy release the interpreter."""
    if cases < _WORTH_THREADS:
        list(map(work, parts))
        return
    with ThreadPoolExecutor(min(pl.thread_pool_size(), 4)) as pool:
        list(pool.map(work, parts))


def read_columns(program: Program, table: Table, matching: Matching) -> Columns:
    read = Columns(program, len(table))

    def read_item(item: Item) -> None:
        for box in boxes_of(item):
            if column := matching.columns.get(box.name):
                _read_column(read, box, table, column, matching.values.get(box.name, {}))
        if isinstance(item, Numeric) and item.other_units and item.key in matching.units:
            units = read.answers[unit_field(item.key)]
            units[units == BLANK] = item.units.index(matching.units[item.key])
        for column, foreign in foreign_units(item, table, matching).items():
            _refuse_units(read, item, table.texts(column), foreign)
        _fill_blanks(read, item)

    each(read_item, program.card.items, len(table))
    return read


def _refuse_units(read: Columns, item: Item, cells: pl.Series, units: Sequence[str]) -> None:
    numbers = read.answers[item.key]
    wrong = cells.is_in(units).fill_null(False).to_numpy() & ~np.isnan(numbers)
    if isinstance(item, Numeric) and wrong.any():
        numbers[wrong] = math.inf
        remedy = f"Convert the number to {item.unit}, or if that is the same unit, spell it so."
        words = {unit: f"“{cells.name}” says {unit[:40]}. {remedy}" for unit in units}
        found = cells.replace_strict(words, default=None, return_dtype=pl.String).set(pl.Series(~wrong), None)
        read.errors[item.key] = found.fill_null(read.errors.get(item.key, found))


def _fill_blanks(read: Columns, item: Item) -> None:
    for position, special in enumerate(item.special, len(item.options) - len(item.special)):
        if special.blank:
            picks = read.answers[picks_field(item)]
            unanswered = np.isnan(read.answers[item.key]) if isinstance(item, Numeric) else True
            picks[(picks == BLANK) & unanswered] = position


def _read_column(read: Columns, box: Field, table: Table, column: str, recoded: Mapping[str, str]) -> None:
    rows: Any = slice(None)
    cells = table.raw[column]
    if box.kind == "number":
        codes = (*recoded, *(name for o in box.item.options for name in (o.code, o.label, *o.matches)))
        read.answers[box.name], rows, cells = table.plain_numbers(column, codes)
    if len(cells):
        texts, which = distinct(cells)
        read.fill(box, _cell_meanings(box, texts.to_list(), recoded, table.reading.missing), which, rows)


def _cell_meanings(
    box: Field, cells: Sequence[str], recoded: Mapping[str, str], codes: Sequence[str]
) -> dict[str, Meaning]:
    """Beyond what a form takes, a table has codes of its own and spellings of a missing value."""
    answers = {_code(text): answer for text, answer in recoded.items()}
    missing = set(map(_code, codes))
    options = box.item.options if box.role == "answer" else box.options
    exported = {stand_in: code for code, stand_in in plain_codes(box).items()}
    spellings = MISSING_FIGURE if box.kind == "number" else MISSING
    meanings: dict[str, Meaning] = {}
    for cell in cells:
        text = (answers.get(_code(cell), cell) if answers else cell).strip()
        meaning = meaning_of(box, exported.get(text, text))
        # A code for "no answer" outranks a number, but never an answer that the card declares.
        if (missing and _code(text) in missing and find_option(options, text) is None) or (
            meaning[1] and fold(text) in spellings
        ):
            meaning = {}, None
        meanings[cell] = meaning
    return meanings


def _code(text: str) -> str | float:
    try:
        return read_number(text)
    except BadInput:
        return fold(text)
