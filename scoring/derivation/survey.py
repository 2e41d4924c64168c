"""A table's outcome and usable columns, with what was decided about each column and why."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scoring.derivation.columns import Categories, Column, Numbers, Texts
from scoring.derivation.outcome import outcome_of
from scoring.derivation.plan import ColumnPlan, Kind, Plan
from scoring.derivation.reading import read_column
from scoring.derivation.robust import fences
from scoring.derivation.terms import Sample, Term, band_column
from scoring.derivation.woe import weigh
from scoring.errors import BadInput
from scoring.numbers import Floats, show
from scoring.stats.ranking import auc
from scoring.tables import Table
from scoring.validation.document import counted, fixed, listed
from scoring.validation.study import Progress, no_progress

CERTAIN, SUSPECT = 0.995, 0.95


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    kind: Kind
    read_as: Kind | None = None  # what it would be, if it were used
    reason: str = ""  # for the suggestion
    warning: str = ""
    holds: str = ""  # a few words on its values, which never name a case
    information: float | None = None  # its information value, or the share of a number that it explains


@dataclass(frozen=True, eq=False)
class Survey:
    """`sample`, and the columns, cover only the rows whose outcome is known."""

    outcome: Floats
    known: NDArray[np.bool_]
    sample: Sample
    columns: Sequence[Column]
    terms: Sequence[Term]
    findings: Sequence[Finding]


def banding_sample(sample: Sample, plan: Plan) -> Sample:
    """A continuous outcome is banded without its wild values."""
    if not plan.continuous:
        return sample
    return replace(Sample.of(sample.outcome.clip(*fences(sample.outcome)), plan), rows=sample.rows)


def survey(
    table: Table, plan: Plan, progress: Progress = no_progress, *, for_editing: bool = False
) -> Survey:
    """`for_editing` keeps give-aways, and the numbers themselves, so that bands can be shown and split."""
    outcome = outcome_of(table, plan)
    known = ~np.isnan(outcome)
    names = [name for name in table.columns if name != table.column(plan.outcome)]
    if stray := [
        name for name in plan.columns if table.column(name) not in names and plan.columns[name].forced
    ]:
        raise BadInput(f"“{stray[0]}” is the outcome, so it cannot be an item.")
    rows = table if known.all() else table.take(known)
    sample = Sample.of(outcome[known], plan)
    for_bands = banding_sample(sample, plan)
    columns, terms, findings = [], [], []
    # Long columns are read in compiled code, which can run side by side.
    pool = ThreadPoolExecutor(2 if len(rows) > 50_000 else 1)
    try:
        for finding, column, own in pool.map(
            lambda name: _examine(rows, name, for_bands, plan, for_editing), names
        ):
            findings.append(finding)
            progress(len(findings) / len(names), "Reading and banding the columns")
            if column and (finding.kind != "ignore" or for_editing):
                columns.append(column)
                terms += own
    finally:
        pool.shutdown(cancel_futures=True)
    return Survey(outcome, known, sample, columns, terms, findings)


def _examine(
    table: Table, name: str, sample: Sample, plan: Plan, for_editing: bool
) -> tuple[Finding, Column | None, list[Term]]:
    choices = plan.column(name)
    if choices.left_out:
        return Finding(name, "ignore"), None, []
    guess, column = read_column(table, name, choices)
    if column is None:
        if choices.forced:
            raise BadInput(
                f"“{name}” cannot be forced in. {guess.reason} Say what kind it is, or leave it out."
            )
        return Finding(name, "ignore", None, guess.reason), None, []
    _check_choices(column, choices)
    holds = _holds(column)
    if isinstance(column, Numbers) and not (plan.continuous or for_editing):
        # Bands need only the cells, which take an eighth of the memory.
        column = replace(column, values=np.empty(0))
    terms = band_column(column, sample, plan)
    if choices.forced and not terms[0].usable:
        why = (
            "the data run against its fixed direction"
            if choices.direction
            else "nothing in it tells cases apart"
        )
        raise BadInput(f"“{name}” cannot be forced in: {why}.")
    kind: Kind = (
        "number" if isinstance(column, Numbers) else "text" if isinstance(column, Texts) else "category"
    )
    certain, warning = max(
        (_give_away(term, sample.outcome) for term in terms if term.usable), default=(False, "")
    )
    used = "ignore" if certain and not (choices.kind or choices.forced) else kind
    reason = "It gives the outcome away." if certain else guess.reason
    return (
        Finding(name, used, kind, reason, warning, holds, max(map(information, terms))),
        column,
        terms,
    )


def information(term: Term) -> float:
    if term.rules.variance is None:
        return weigh(term.n, term.total).information
    return float(2 * term.gain / term.n.sum())


def _holds(column: Column) -> str:
    if isinstance(column, Numbers):
        known = column.values[~np.isnan(column.values)]
        words = f"{show(known.min(), 3)} to {show(known.max(), 3)}" if len(known) else "Codes only"
    elif isinstance(column, Categories):
        words = "Yes or no" if column.yes_no else counted(column.size, "answer")
    else:
        words = counted(column.size, "different text")
    extras = [f"“{code}”" if code else "blanks" for code in column.special]
    return f"{words}, and {', '.join(extras)}" if extras else words


def _check_choices(column: Column, choices: ColumnPlan) -> None:
    ordered = isinstance(column, Numbers) or (isinstance(column, Categories) and column.yes_no)
    if choices.direction and not ordered:
        raise BadInput(f"“{column.name}” has no order, so it has no direction. Only numbers and yes/no do.")
    grouped = [name for group in choices.groups or () for name in group]
    if (
        isinstance(column, Categories)
        and not column.yes_no
        and (strays := [name for name in grouped if name not in column.names])
    ):
        raise BadInput(f"“{column.name}” never holds {listed(strays)}. It holds {listed(column.names)}.")


def _give_away(term: Term, outcome: Floats) -> tuple[bool, str]:
    """Whether the term all but determines the outcome, and a warning if it comes close."""
    n, total, ask = term.n, term.total, "Check that it is known before the outcome is."
    if term.rules.variance is not None:
        explained = information(term)
        if isinstance(term.column, Numbers):
            known = ~np.isnan(term.column.values)
            x, y = (each[known] - each[known].mean() for each in (term.column.values, outcome))
            explained = max(explained, known.mean() * (x @ y) ** 2 / ((x @ x) * (y @ y) or 1))
        return False, f"On its own it explains nearly all of the outcome. {ask}" if explained > 0.98 else ""
    alone = auc(term.levels, total, n).value
    if alone >= SUSPECT:
        how = "gives the outcome away" if alone >= CERTAIN else "may give the outcome away"
        return alone >= CERTAIN, f"It {how}: on its own it has an AUC of {fixed(alone, 3)}. {ask}"
    # Where one outcome is rare, a large band without it is no surprise.
    for ending in (total, n - total):
        only = ending[ending == n].sum()
        if only >= max(20, 0.3 * ending.sum()) and ending.sum() <= 2 / 3 * n.sum():
            return (
                False,
                f"It may give the outcome away: {counted(only, 'case')} with one answer all end alike. {ask}",
            )
    return False, ""
