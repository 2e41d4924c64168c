"""The form on which a user confirms which column answers which item, and what odd values mean."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import polars as pl
from django.utils.translation import gettext as _

from scoring.cases.columns import read_columns
from scoring.cases.matching import (
    Matching,
    match_columns,
    still_fitting,
    suggest_answer,
    suggest_columns,
    unmatched,
)
from scoring.program import Field, Program
from scoring.tables import Table

# Neither can be a column's name or an answer's code, which never start with a space.
NO_COLUMN = " none"
NO_ANSWER = " blank"
_MOST_VALUES = 25
_MOST_OPTIONS = 5_000


@dataclass
class Value:
    name: str
    text: str
    rows: int
    chosen: str
    suggested: bool


@dataclass
class Row:
    box: Field
    name: str
    label: str
    column: str
    suggested: bool
    lacking: bool
    examples: str
    units: tuple[str, ...]
    unit: str
    unit_name: str
    answers: list[tuple[str, str]]
    values: list[Value] = field(default_factory=list)
    more_values: int = 0

    @property
    def needs_a_look(self) -> bool:
        absent = not self.column and self.box.role == "answer"
        return self.suggested or absent or bool(self.values) or len(self.units) > 1


class MatchingForm:
    """For `checklists/uploads/matching.html`, which goes inside the page's own form.

    It is no Django form because its fields depend on each other: a column brings the values to ask about.
    `matching` is always what the page shows. `is_valid()` holds once the user has sent exactly that.
    Building it reads the columns, which can raise `Ambiguous`.
    """

    def __init__(
        self,
        program: Program,
        table: Table,
        data: Mapping[str, str] | None = None,
        remembered: Matching | None = None,
    ) -> None:
        self.program, self.table = program, table
        self.data = data if data and "matching" in data else {}
        start = match_columns(program, table, still_fitting(program, table, remembered or Matching()))
        self._suggested = suggest_columns(program, table, start)
        columns = {name: self._column(name, start) for name in program.fields}
        self._suggested = {} if self.data else self._suggested
        chosen = Matching({name: None if c == NO_COLUMN else c for name, c in columns.items() if c})
        self._lacking = {item.key for item in unmatched(program, chosen)}
        # Every field is named, so that a column which the user took away is not matched again.
        named = match_columns(program, table, Matching(dict.fromkeys(program.fields) | dict(chosen.columns)))
        self._unseen = False
        unknown = read_columns(program, table, named).unknown
        self.rows = [
            self._row(box, columns[name], named, start, unknown.get(name, {}))
            for name, box in program.fields.items()
        ]
        self.matching = replace(
            named,
            units={row.box.name: row.unit for row in self.rows if row.unit},
            values={row.box.name: found for row in self.rows if (found := _recoded(row))},
        )

    def is_valid(self) -> bool:
        return bool(self.data) and not self._lacking and not self._unseen

    @property
    def groups(self) -> tuple[list[Row], list[Row]]:
        """The rows that need a look, and the plain matches."""
        rows = self.rows
        return [row for row in rows if row.needs_a_look], [row for row in rows if not row.needs_a_look]

    @property
    def lacking(self) -> int:
        return len(self._lacking)

    @property
    def is_large(self) -> bool:
        """Whether a list of all columns for each item would make the page too heavy."""
        return len(self.rows) * len(self.table.columns) > _MOST_OPTIONS

    def _column(self, name: str, start: Matching) -> str:
        first = start.columns.get(name) or self._suggested.get(name, "")
        column = self.data.get(_control(name), first)
        return column if column == NO_COLUMN else (column and self.table.find(column)) or ""

    def _row(self, box: Field, column: str, named: Matching, start: Matching, unknown: dict[str, int]) -> Row:
        item, found = box.item, named.columns[box.name]
        units = item.named_units if box.role == "answer" else ()
        # The names of these controls include the column, so a choice made for another column is dropped.
        control = _control(box.name, column, "unit")
        remembered = start.units.get(box.name) if found == start.columns.get(box.name) else None
        unit = self.data.get(control, remembered or named.units.get(box.name, ""))
        self._unseen |= bool(found) and len(units) > 1 and control not in self.data
        options = item.options if box.role == "answer" else box.options
        cells = (
            self.table.raw[found].head(200).drop_nulls().unique(maintain_order=True) if found else pl.Series()
        )
        labels = {"answer": "{}", "unit": _("{}: unit, row by row"), "special": _("{}: other answer")}
        row = Row(
            box=box,
            name=_control(box.name),
            label=labels[box.role].format(item.label),
            column=column,
            suggested=box.name in self._suggested,
            lacking=box.name in self._lacking,
            examples=" · ".join(cell[:24] for cell in cells[:4]),
            units=units if found else (),
            unit=unit if unit in units else "",
            unit_name=control,
            answers=[(NO_ANSWER, _("No answer")), *((option.code, option.label) for option in options)],
            more_values=max(0, len(unknown) - _MOST_VALUES),
        )
        for text in sorted(unknown, key=lambda text: -unknown[text])[:_MOST_VALUES]:
            row.values.append(self._value(row, text, unknown[text], start.values.get(box.name, {})))
        return row

    def _value(self, row: Row, text: str, rows: int, remembered: Mapping[str, str]) -> Value:
        name = _control(row.box.name, row.column, "value", text)
        self._unseen |= name not in self.data
        suggestion = None if name in self.data or text in remembered else suggest_answer(row.box, text)
        first = remembered.get(text, suggestion)
        chosen = self.data.get(name, "" if first is None else first or NO_ANSWER)
        return Value(name, text, rows, chosen if chosen in dict(row.answers) else "", suggestion is not None)


def _recoded(row: Row) -> dict[str, str]:
    return {each.text: "" if each.chosen == NO_ANSWER else each.chosen for each in row.values if each.chosen}


def _control(*parts: str) -> str:
    return "match-" + hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
