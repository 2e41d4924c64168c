"""Scoring cases in a notebook."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from scoring.cases.outcome import other_values
from scoring.cases.single import Result, score_case
from scoring.cases.table import Cases, Matching, names_of, read_cases, renamed_inputs
from scoring.notebook.cards import CardSource, load_card
from scoring.program import Program, compile_card
from scoring.tables import Reading, Table, read_table

_last: list[Program] = []


def program_of(card: CardSource) -> Program:
    """A loop over `score_one` compiles its card once."""
    card = load_card(card)
    for program in _last:
        if program.card is card:
            return program
    _last[:] = [program := compile_card(card)]
    return program


def table_of(source: Any, reading: Reading | None, expects: Iterable[str]) -> Table:
    table = read_table(source, reading=reading, expects=expects)
    warn(table, table.notes)
    return table


def cases_of(card: CardSource, source: Any, matching: Matching | None, reading: Reading | None) -> Cases:
    program = program_of(card)
    cases = read_cases(program, table_of(source, reading, names_of(program.card)), matching)
    warn(cases.table, cases.notes)
    return cases


def warn(table: Table, notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(f"{table.name}: {note}", stacklevel=2)


def score(
    card: CardSource, cases: Any, *, matching: Matching | None = None, reading: Reading | None = None
) -> Any:
    """The cases with `total`, `score`, `band`, `risk` and `problem` added, as the command gives them.

    A pandas frame gives a pandas frame with the same index. A polars frame or a file gives a polars frame.
    """
    cases = cases.collect() if isinstance(cases, pl.LazyFrame) else cases
    read = cases_of(card, cases, matching, reading)
    if not hasattr(cases, "dtypes"):
        return read.scored()
    results = read.results()
    renamed = renamed_inputs(list(map(str, cases.columns)), results.columns)
    if isinstance(cases, pl.DataFrame):
        return cases.rename(renamed).hstack(results)
    return cases.rename(columns=renamed).assign(**{column.name: column.to_numpy() for column in results})


def score_one(card: CardSource, answers: Mapping[str, Any]) -> Result:
    """One case, by item key. An incomplete one has no total, only the range from `low` to `high`."""
    return score_case(program_of(card), answers)


def no_event_of(table: Table, outcome: str, event: Any, no_event: Sequence[Any]) -> tuple[Any, ...]:
    if no_event or event is None:
        return tuple(no_event)
    return other_values(table, outcome, event, warnings.warn)
