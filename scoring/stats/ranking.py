"""The AUC, with the variance and the paired test of DeLong, DeLong and Clarke-Pearson (1988)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.stats.intervals import around, two_sided


@dataclass(frozen=True)
class Auc:
    value: float
    variance: float
    interval: list[float]


@dataclass(frozen=True)
class Comparison:
    a: Auc
    b: Auc
    difference: float
    se: float
    interval: list[float]
    p: float


def auc(scores: ArrayLike, events: ArrayLike, n: ArrayLike = 1.0) -> Auc:
    """The chance that an event outscores a non-event, ties counting half. Without `n`, rows are cases."""
    events, others = _classes(events, n)
    return _auc(_placements(scores, events, others), events, others)


def compare_auc(a: ArrayLike, b: ArrayLike, events: ArrayLike, n: ArrayLike = 1.0) -> Comparison:
    """Two scores of the same cases. The difference is a − b."""
    events, others = _classes(events, n)
    placed = [_placements(scores, events, others) for scores in (a, b)]
    first, second = (_auc(each, events, others) for each in placed)
    difference = first.value - second.value
    se = _variance(placed[0] - placed[1], events, others) ** 0.5
    # A variance of zero with a difference comes only from a handful of cases, and proves nothing.
    return Comparison(
        first, second, difference, se, around(difference, se), two_sided(difference, se) if se else 1.0
    )


def ordered_auc(events: Floats, n: Floats) -> Any:
    """The AUC of counts that stand in rising order of distinct scores, along the last axis."""
    others = n - events
    below = np.cumsum(others, axis=-1) - others / 2
    return (events * below).sum(axis=-1) / (events.sum(axis=-1) * others.sum(axis=-1))


def _classes(events: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    events = np.asarray(events, dtype=float)
    others = np.asarray(n, dtype=float) - events
    if not (events.sum() > 0 and others.sum() > 0):
        raise BadInput("The AUC needs at least one case with the event and one without.")
    return events, others


def _placements(scores: ArrayLike, events: Floats, others: Floats) -> Floats:
    """For each row: the share of non-events below it, and the share of events above it."""
    distinct, index = np.unique(np.asarray(scores, dtype=float), return_inverse=True)
    if not np.isfinite(distinct).all():
        raise BadInput("The AUC needs a finite score for every case.")
    at = np.array([np.bincount(index, counts) for counts in (others, events)])
    below = (np.cumsum(at, axis=1) - at / 2) / at.sum(axis=1, keepdims=True)
    return np.array([below[0][index], 1 - below[1][index]])


def _variance(placements: Floats, events: Floats, others: Floats) -> float:
    variance = 0.0
    for placed, counts in zip(placements, (events, others), strict=True):
        total = counts.sum()
        variance += counts @ (placed - counts @ placed / total) ** 2 / max(total - 1, 1) / total
    return float(variance)


def _auc(placements: Floats, events: Floats, others: Floats) -> Auc:
    value, variance = float(placements[0] @ events / events.sum()), _variance(placements, events, others)
    fewer = min(events.sum(), others.sum())
    if fewer < 5 or variance < 1e-20:
        # DeLong's variance collapses here and would claim certainty. Use the bound that holds for any
        # distribution, A(1 − A) / the smaller class, with A drawn in from 0 and 1.
        drawn_in = (value * fewer + 1) / (fewer + 2)
        variance = float(drawn_in * (1 - drawn_in) / fewer)
    low, high = around(value, variance**0.5)
    return Auc(value, variance, [max(low, 0.0), min(high, 1.0)])
