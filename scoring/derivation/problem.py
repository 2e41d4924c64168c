"""Cases as the searches see them: distinct patterns of bands, each with its count of cases and events."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.numbers import Floats
from scoring.stats.logistic import expit, log_loss
from scoring.stats.patterns import sum_by

Bands = NDArray[np.uint8]
Rows = NDArray[np.intp]

# Holds separated coefficients finite, and is too small to change a choice between items.
RIDGE = 1e-3


@dataclass(frozen=True, slots=True)
class Candidate:
    """An item that a search may use."""

    values: Floats  # one per band; the item enters a regression as this one number
    rising: bool = False  # its coefficient may not be below zero
    forced: bool = False
    cost: float = 0  # the log loss that it must save to earn its place
    yes_no: bool = False  # if so, its first band gets no points


@dataclass(frozen=True, eq=False)
class Problem:
    candidates: Sequence[Candidate]
    bands: Bands  # candidates × patterns
    n: Floats
    events: Floats

    @cached_property
    def features(self) -> NDArray[np.float32]:
        """Candidates × patterns, centred. Single precision is enough to rank candidates."""
        features = np.empty(self.bands.shape, np.float32)
        for row, each, bands in zip(features, self.candidates, self.bands, strict=True):
            row[:] = (each.values - each.values.mean()).astype(np.float32).take(bands)
        return features

    @cached_property
    def squares(self) -> NDArray[np.float32]:
        return self.features**2

    def design(self, items: Sequence[int], rows: Rows) -> Floats:
        """A row of ones, then one row for each item, over these patterns."""
        design = np.ones((len(items) + 1, len(rows)))
        for row, item in zip(design[1:], items, strict=True):
            row[:] = self.candidates[item].values.take(self.bands[item].take(rows))
        return design


def pose(candidates: Sequence[Candidate], bands: Bands, outcome: Floats, weights: Floats) -> Problem:
    """Collapse cases (`bands` is candidates × cases) that fall in the same band of every candidate."""
    key, room = np.zeros(bands.shape[1], np.int64), 1
    for each, row in zip(candidates, bands, strict=True):
        if room * len(each.values) >= 2**62:
            distinct, key = np.unique(key, return_inverse=True)
            room = len(distinct)
        key *= len(each.values)
        key += row
        room *= len(each.values)
    distinct, pattern = np.unique(key, return_inverse=True)
    rows = np.empty(len(distinct), np.intp)
    rows[pattern] = np.arange(len(pattern))
    n, events = sum_by(pattern, weights), sum_by(pattern, weights * outcome)
    return Problem(candidates, bands.take(rows, axis=1), n, events)


def refit(
    design: Floats,
    n: Floats,
    events: Floats,
    start: Floats,
    *,
    ridge: Floats | float = RIDGE,
    close: float = 1e-3,
) -> tuple[Floats, float]:
    """Coefficients and penalised log loss, by Newton's method from a nearby fit.

    `design` is terms × patterns, with the unpenalised intercept first. A search makes thousands of these
    fits, so this one stops as soon as less than `close` is left to gain, and gives no standard errors.
    """
    penalty = np.full(len(start), 1e-12)
    penalty[1:] = ridge
    curb = np.diag(penalty)
    coef, log_odds = start, start @ design
    loss = log_loss(log_odds, events, n) + penalty @ coef**2 / 2
    for _ in range(200):
        risk = expit(log_odds)
        expected = n * risk
        gradient = design @ (events - expected) - penalty * coef
        step = np.linalg.solve((design * (expected * (1 - risk))) @ design.T + curb, gradient)
        if (left := step @ gradient / 2) < close:
            return coef + step, loss - left
        # No log-odds moves far in one step: beyond that the curvature says nothing.
        shift = step @ design
        share = min(1.0, 6 / np.abs(shift).max())
        while True:
            tried, tried_odds = coef + share * step, log_odds + share * shift
            tried_loss = log_loss(tried_odds, events, n) + penalty @ tried**2 / 2
            if tried_loss <= loss + 1e-12 * abs(loss):
                break
            share /= 2
        coef, log_odds, loss = tried, tried_odds, tried_loss
    raise ArithmeticError("A logistic fit did not converge.")
