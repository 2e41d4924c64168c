"""A table of cases: its answers, its results, and why some rows have none."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.cases.columns import read_columns
from scoring.cases.matching import Matching, match_columns, names_of, require_columns
from scoring.cases.outcome import Outcome, read_outcome
from scoring.cases.problems import REASONS, applies, explain
from scoring.numbers import PLACES, Floats, round_half_away
from scoring.program import Answers, Program
from scoring.tables import Table
from scoring.tables.spelling import name_key

__all__ = [
    "REASONS", "Cases", "Matching", "Outcome", "match_columns", "names_of", "read_cases", "read_outcome",
    "score_table",
]  # fmt: skip

# Few enough that every step's values stay in the processor's cache.
_ROWS_AT_ONCE = 32_768


@dataclass(frozen=True, eq=False)
class Cases:
    """Everything here has one entry per row of the table."""

    program: Program
    table: Table
    matching: Matching
    answers: Answers
    complete: NDArray[np.bool_]
    totals: Floats  # NaN where the row is not complete
    flags: NDArray[np.bool_]  # rows × the card's red flags
    problems: pl.Series  # sentences, null where the row is complete
    reasons: pl.Series  # keys of REASONS, null where the row is complete
    unknown: dict[str, dict[str, int]]  # field name -> each text that could not be read -> its rows

    @property
    def excluded(self) -> dict[str, int]:
        """How many rows have no total, by reason."""
        counts = Counter(dict(self.reasons.drop_nulls().value_counts().rows()))
        return {reason: counts[reason] for reason in REASONS if counts[reason]}

    def take(self, rows: Any) -> dict[str, NDArray[Any]]:
        """The answers of some rows, given as a mask or positions."""
        return {name: values[rows] for name, values in self.answers.items()}

    def results(self) -> pl.DataFrame:
        """total, score, band, risk and problem; then flags and the estimate, if the card has them."""
        card = self.program.card
        run = self.program.at(self.totals)
        nothing = np.full(len(self.table), np.nan)
        bands = np.where(self.complete, run["band"], np.nan) if card.bands else nothing
        labels = pl.Series([band.label for band in card.bands], dtype=pl.String)
        columns = {
            "total": _figures(self.totals),
            "score": _figures(run["score"]).cast(pl.Int64),
            "band": labels.extend_constant(None, 1).gather(_figures(bands).cast(pl.UInt32)),
            "risk": _figures(run["risk"] if card.risk else nothing),
            "problem": self.problems,
        }
        if card.flags:
            raised = (
                pl.when(pl.Series(self.flags[:, at])).then(pl.lit(f.label)) for at, f in enumerate(card.flags)
            )
            joined = pl.concat_str(raised, separator="; ", ignore_nulls=True).replace("", None)
            columns["flags"] = pl.select(joined).to_series()
        if line := card.estimate:
            for name, shift in zip(
                ("estimate", "estimate_low", "estimate_high"), (0, *line.interval), strict=True
            ):
                columns[name] = _figures(round_half_away(run["estimate"] + shift, PLACES))
        return pl.DataFrame(columns)

    def scored(self) -> pl.DataFrame:
        """The table as it was written, then the results. An input column never takes a result's name."""
        results = self.results()
        return self.table.raw.rename(renamed_inputs(self.table.columns, results.columns)).hstack(results)


def read_cases(program: Program, table: Table, matching: Matching | None = None) -> Cases:
    """Refuses a table that lacks a needed column. A row that cannot be scored only gets a problem."""
    matching = match_columns(program, table, matching)
    require_columns(program, table, matching)
    read = read_columns(program, table, matching)
    card, count = program.card, len(table)
    totals, flags = np.empty(count), np.empty((count, len(card.flags)), dtype=bool, order="F")
    unreadable = [(card.by_key[key], errors.is_not_null().to_numpy()) for key, errors in read.errors.items()]
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        run = program.run({name: values[rows] for name, values in read.answers.items()})
        complete = run["complete"]
        for item, mask in unreadable:
            complete = complete & ~(mask[rows] & applies(item, run))
        totals[rows] = np.where(complete, run["total"], np.nan)
        for position in range(len(card.flags)):
            flags[rows, position] = run[f"flag:{position}"]
    complete = ~np.isnan(totals)
    failed = np.flatnonzero(~complete)
    why = explain(
        program,
        program.run({name: values[failed] for name, values in read.answers.items()}),
        {key: errors.gather(failed) for key, errors in read.errors.items()},
        failed.size,
    )
    places = pl.Series(np.cumsum(~complete) - 1).set(pl.Series(complete), None)
    problems, reasons = (column.extend_constant(None, 1).gather(places) for column in why)
    return Cases(
        program, table, matching, read.answers, complete, totals, flags, problems, reasons, read.unknown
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


def _figures(values: Floats) -> pl.Series:
    return pl.Series(values, nan_to_null=True)
