"""Many cases at once: their totals, and why some have none."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.cases.columns import Columns, each
from scoring.cases.problems import REASONS, applies, explain
from scoring.numbers import PLACES, Floats, round_half_away
from scoring.program import Answers, Program

# Few enough that the steps' values stay in the processor's cache.
_ROWS_AT_ONCE = 65_536
_VALUES_AT_ONCE = 20_000_000


@dataclass(frozen=True, eq=False)
class Scored:
    """Every array has one entry per case."""

    program: Program
    answers: Answers
    complete: NDArray[np.bool_]
    totals: Floats  # NaN where the case is not complete
    flags: NDArray[np.bool_]  # cases × the card's red flags
    problems: pl.Series  # sentences, null where the case is complete
    reasons: pl.Series  # keys of REASONS, null where the case is complete
    unknown: dict[str, dict[str, int]]  # field name -> each text that could not be read -> how often

    @property
    def excluded(self) -> dict[str, int]:
        """How many cases have no total, by reason."""
        counts = Counter(dict(self.reasons.drop_nulls().value_counts().rows()))
        return {reason: counts[reason] for reason in REASONS if counts[reason]}

    @property
    def refused_by_reader(self) -> NDArray[np.bool_]:
        """The cases with an unreadable answer that the evaluator alone would not notice."""
        failed, refused = np.flatnonzero(~self.complete), np.zeros(len(self.complete), dtype=bool)
        refused[failed] = self.program.run(self.take(failed))["complete"]
        return refused

    def take(self, rows: Any) -> dict[str, NDArray[Any]]:
        """The answers of some cases, given as a mask or positions."""
        return {name: values[rows] for name, values in self.answers.items()}

    def results(self) -> pl.DataFrame:
        """total, score, band, risk and problem; then flags and the estimate, if the card has them."""
        card = self.program.card
        run = self.program.at(self.totals)
        nothing = np.full(len(self.totals), np.nan)
        bands = np.where(self.complete, run["band"] if card.bands else 0, len(card.bands))
        labels = pl.Series([*(band.label for band in card.bands), None], dtype=pl.String)
        columns = {
            "total": _figures(self.totals),
            "score": _figures(run["score"]).cast(pl.Int64),
            "band": labels.gather(bands.astype(np.uint32)),
            "risk": _figures(run["risk"] if card.risk else nothing),
            "problem": self.problems,
        }
        if card.flags:
            columns["flags"] = self.flag_labels().list.join("; ").replace("", None)
        if line := card.estimate:
            shifts = {"estimate": 0, "estimate_low": line.interval[0], "estimate_high": line.interval[1]}
            for name, shift in shifts.items():
                columns[name] = _figures(round_half_away(run["estimate"] + shift, PLACES))
        return pl.DataFrame(columns)

    def flag_labels(self) -> pl.Series:
        """For each case, the list of its red flags."""
        labels = [flag.label for flag in self.program.card.flags]
        raised = [
            pl.Series([None, label]).gather(self.flags[:, at].view(np.uint8))
            for at, label in enumerate(labels)
        ]
        if not raised:
            return pl.Series([[]], dtype=pl.List(pl.String)).new_from_index(0, len(self.totals))
        return pl.select(pl.concat_list(raised).list.drop_nulls()).to_series()


def score_columns(program: Program, read: Columns) -> Scored:
    card, count = program.card, read.count
    totals, flags = np.empty(count), np.empty((count, len(card.flags)), dtype=bool, order="F")
    unreadable = [(card.by_key[key], errors.is_not_null().to_numpy()) for key, errors in read.errors.items()]
    size = min(_ROWS_AT_ONCE, _VALUES_AT_ONCE // len(program.steps))

    def score(start: int) -> None:
        rows = slice(start, start + size)
        run = program.run({name: values[rows] for name, values in read.answers.items()})
        complete = run["complete"]
        for item, mask in unreadable:
            complete = complete & ~(mask[rows] & applies(item, run))
        totals[rows] = np.where(complete, run["total"], np.nan)
        for position in range(len(card.flags)):
            flags[rows, position] = run[f"flag:{position}"]

    each(score, range(0, count, size), count)
    complete = ~np.isnan(totals)
    failed = np.flatnonzero(~complete)
    why = explain(
        program,
        program.run({name: values[failed] for name, values in read.answers.items()}),
        {key: errors.gather(failed) for key, errors in read.errors.items()},
        failed.size,
    )
    places = np.full(count, failed.size, dtype=np.uint32)
    places[failed] = np.arange(failed.size)
    problems, reasons = (column.extend_constant(None, 1).gather(places) for column in why)
    return Scored(program, read.answers, complete, totals, flags, problems, reasons, read.unknown)


def _figures(values: Floats) -> pl.Series:
    return pl.Series(values, nan_to_null=True)
