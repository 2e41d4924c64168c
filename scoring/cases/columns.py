"""Reads a table's columns into a card's fields. Each distinct text is read once, as a form would read it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.card import Numeric
from scoring.card.base import fold
from scoring.cases.answers import find_option, read_answer
from scoring.cases.matching import Matching
from scoring.errors import BadInput
from scoring.numbers import read_number
from scoring.program import BLANK, UNREADABLE, Field, Program
from scoring.program.fields import BLANKS, DTYPES, special_field, unit_field
from scoring.tables import Table
from scoring.tables.distinct import distinct
from scoring.tables.spelling import MISSING, MISSING_FIGURE


@dataclass
class Columns:
    answers: dict[str, NDArray[Any]]
    # Item key -> per row, why its cell could not be read, or null.
    errors: dict[str, pl.Series] = field(default_factory=dict)
    # Item key -> each text that could not be read -> in how many rows.
    unknown: dict[str, dict[str, int]] = field(default_factory=dict)


def read_columns(program: Program, table: Table, matching: Matching) -> Columns:
    read = Columns({name: box.blank(len(table)) for name, box in program.fields.items()})
    # A unit written after the number outranks the unit's column, and that outranks the header.
    for name, box in sorted(program.fields.items(), key=lambda pair: pair[1].role == "answer"):
        if column := matching.columns.get(name):
            _read_column(read, box, table, column, matching.values.get(name, {}))
    for key, unit in matching.units.items():
        if (box := program.fields.get(unit_field(key))) is not None:
            units = read.answers[box.name]
            units[units == BLANK] = [option.code for option in box.options].index(unit)
    for item in program.card.items:
        for position, special in enumerate(item.special, len(item.options) - len(item.special)):
            if special.blank:
                picks = read.answers[special_field(item.key) if isinstance(item, Numeric) else item.key]
                unanswered = np.isnan(read.answers[item.key]) if isinstance(item, Numeric) else True
                picks[(picks == BLANK) & unanswered] = position
    return read


def _read_column(read: Columns, box: Field, table: Table, column: str, recoded: Mapping[str, str]) -> None:
    rows: Any = slice(None)
    cells = table.raw[column]
    if box.kind == "number":
        codes = (*recoded, *(name for o in box.item.options for name in (o.code, o.label, *o.matches)))
        read.answers[box.name], rows, cells = table.plain_numbers(column, codes)
        if not len(cells):
            return
    found, which = distinct(cells)
    texts = found.to_list()
    meanings, errors = zip(*_meanings(box, texts, recoded, table.reading.missing), strict=True)
    for name in {name for meaning in meanings for name in meaning}:
        answers = read.answers[name]
        kind = box.kind if name == box.name else "choice"
        values = np.array([meaning.get(name, BLANKS[kind]) for meaning in meanings], dtype=DTYPES[kind])[
            which
        ]
        answers[rows] = values if name == box.name else np.where(values == BLANK, answers[rows], values)
    if any(errors):
        positions = np.full(len(table), len(texts), dtype=np.uint32)
        positions[rows] = which
        found = pl.Series(errors, dtype=pl.String).gather(positions)
        read.errors[box.item.key] = found.fill_null(read.errors.get(box.item.key, found))
        counts = np.bincount(which, minlength=len(errors))
        read.unknown[box.name] = {text: int(counts[at]) for at, text in enumerate(texts) if errors[at]}


def _meanings(
    box: Field, texts: list[str], recoded: Mapping[str, str], codes: tuple[str, ...]
) -> Iterator[tuple[dict[str, Any], str | None]]:
    """For each text and then for null: the values that it gives to fields, and why it is unreadable."""
    recoded = {_code(text): answer for text, answer in recoded.items()}
    missing = set(map(_code, codes))
    for cell in texts:
        text = (recoded.get(_code(cell), cell) if recoded else cell).strip()
        try:
            # A code that the user declares outranks a number, but never a level of the card.
            declared = missing and _code(text) in missing and find_option(_options(box), text) is None
            yield {} if declared or not text else _meaning(box, text), None
        except BadInput as error:
            if fold(text) in (MISSING_FIGURE if box.kind == "number" else MISSING):
                yield {}, None
            else:
                yield {box.name: {"choice": UNREADABLE, "number": math.inf, "text": ""}[box.kind]}, str(error)
    yield {}, None


def _options(box: Field) -> Any:
    return box.item.options if box.role == "answer" else box.options


def _code(text: str) -> str | float:
    try:
        return read_number(text)
    except BadInput:
        return fold(text)


def _meaning(box: Field, text: str) -> dict[str, Any]:
    if box.role == "answer":
        return read_answer(box.item, text)
    if (position := find_option(box.options, text)) is None:
        raise BadInput(f"“{text[:40]}” is not one of: {', '.join(option.code for option in box.options)}.")
    return {box.name: position}
