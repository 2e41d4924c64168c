"""A table of cases: its answers, its results, and why some rows have none."""

from dataclasses import dataclass

import polars as pl

from scoring.card import Numeric
from scoring.cases.columns import read_columns
from scoring.cases.matching import Matching, match_columns, names_of, require_columns
from scoring.cases.outcome import Outcome, read_outcome
from scoring.cases.problems import REASONS
from scoring.cases.results import Scored, score_columns
from scoring.errors import BadInput
from scoring.program import Program
from scoring.tables import Table
from scoring.tables.spelling import name_key

__all__ = [
    "REASONS", "Cases", "Matching", "Outcome", "match_columns", "names_of", "read_cases", "read_outcome",
    "score_table",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Cases(Scored):
    table: Table
    matching: Matching

    @property
    def notes(self) -> list[str]:
        """Sentences on the items that could do without a column, and have none."""
        asked = [item for item in self.program.card.items if item.is_asked]
        absent = [item for item in asked if item.key not in self.matching.columns]
        return [f"There is no column for “{item.key}”, so it is blank in every row." for item in absent]

    def scored(self) -> pl.DataFrame:
        """The table as it was written, then the results."""
        results = self.results()
        return self.table.raw.rename(renamed_inputs(self.table.columns, results.columns)).hstack(results)


def read_cases(program: Program, table: Table, matching: Matching | None = None) -> Cases:
    """Refuses a table that lacks a needed column. A row that cannot be scored only gets a problem."""
    matching = match_columns(program, table, matching)
    require_columns(program, table, matching)
    _refuse_unit_row(program, table, matching)
    scored = score_columns(program, read_columns(program, table, matching))
    return Cases(**vars(scored), table=table, matching=matching)


def _refuse_unit_row(program: Program, table: Table, matching: Matching) -> None:
    """Passing over such a row would score the numbers below it in the wrong unit."""
    for key, column in matching.columns.items():
        item = program.card.by_key.get(key)
        if not (column and len(table) and isinstance(item, Numeric)):
            continue
        cell = name_key(table.raw[column][0] or "").strip("()[]°")
        for unit in item.named_units:
            if cell == name_key(unit).strip("°") and unit != matching.units.get(key, item.unit):
                raise BadInput(
                    f"{table.where(0, column)}: this is a unit, not an answer. "
                    f"Remove the row, and call the column “{key} ({unit})”."
                )


def score_table(program: Program, table: Table, matching: Matching | None = None) -> pl.DataFrame:
    return read_cases(program, table, matching).scored()


def renamed_inputs(inputs: list[str], results: list[str]) -> dict[str, str]:
    """New names for the input columns that are called as a result is: "total" becomes "input_total"."""
    taken = {name_key(name) for name in (*inputs, *results)}
    renamed = {}
    for name in inputs:
        if name_key(name) in results:
            new = name
            while name_key(new) in taken:
                new = f"input_{new}"
            taken.add(name_key(new))
            renamed[name] = new
    return renamed
