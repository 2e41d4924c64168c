"""The column that a card is to predict."""

from dataclasses import dataclass

import numpy as np

from scoring.cases.outcome import read_outcome
from scoring.derivation.plan import Plan
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.tables import Table
from scoring.validation.document import counted

LEAST_OF_EACH = 10
LEAST_CASES = 20
MOST_ANSWERS = 20


@dataclass(frozen=True, slots=True)
class OutcomeColumn:
    name: str
    answers: list[tuple[str, int]]  # with their rows; empty if there are too many to be events
    likely_event: str  # only where it is 1, yes or true
    is_number: bool


def describe_outcome(table: Table, name: str) -> OutcomeColumn:
    """What could be predicted from this column."""
    counts = table.texts(name).drop_nulls().alias("answer").value_counts().sort("answer")
    values, unread = table.try_numbers(name)
    is_number = len(counts) > 2 and bool(np.isfinite(values).sum() > unread.sum())
    answers = counts.rows() if 2 <= len(counts) <= MOST_ANSWERS else []
    if not answers and not is_number:
        raise BadInput(
            f"“{name}” has {counted(len(counts), 'different answer')}. An outcome is a number, or has from "
            f"2 to {MOST_ANSWERS} answers."
        )
    likely = [text for text, _ in answers if text.lower() in ("1", "1.0", "y", "yes", "true")]
    return OutcomeColumn(name, answers, likely[0] if likely and not is_number else "", is_number)


def outcome_of(table: Table, plan: Plan) -> Floats:
    """Each row's outcome, NaN where unknown. Refuses an outcome that no card could be learnt from."""
    place = f"{table.name}, column “{table.column(plan.outcome)}”"
    if plan.continuous:
        outcome = table.numbers(plan.outcome)
        known = outcome[~np.isnan(outcome)]
        if len(known) < LEAST_CASES:
            raise BadInput(
                f"{place} has {counted(len(known), 'outcome')}. A card needs at least {LEAST_CASES}."
            )
        if np.isin(known, (known.min(), known.max())).all():
            raise BadInput(f"{place} has under three different values. For an event, use integer or woe.")
        if np.abs(known).max() > 1e12:
            raise BadInput(
                f"{table.where(int(np.nanargmax(np.abs(outcome))), plan.outcome)}: the number is too large."
            )
        return outcome
    if table.raw[table.column(plan.outcome)].head(2000).n_unique() > 2 * MOST_ANSWERS and not plan.no_event:
        raise BadInput(f"{place} has many different values. To predict a number, use the linear method.")
    outcome = read_outcome(table, plan.outcome, plan.event or None, plan.no_event).values
    events, others = (outcome == 1).sum(), (outcome == 0).sum()
    if min(events, others) < LEAST_OF_EACH:
        raise BadInput(
            f"{place} has {counted(events, 'event')} and {counted(others, 'case')} without. A card from data "
            f"alone needs at least {LEAST_OF_EACH} of each. Collect more cases, or let a panel "
            "weigh the items."
        )
    return outcome
