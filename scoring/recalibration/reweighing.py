"""The whole procedure from counts to a card's numbers: fit, round to whole points, and fit the link again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.numbers import Floats, largest_remainder
from scoring.program import Program
from scoring.program.reweigh import whole_points
from scoring.recalibration import posterior
from scoring.recalibration.priors import Anchor, mixture
from scoring.stats.logistic import expit, fit_logistic, logit, with_intercept
from scoring.stats.patterns import tally
from scoring.validation.design import Design

NOTHING_PREDICTS = "No item tells these cases' outcomes apart, so there is nothing to give points to."


@dataclass(frozen=True)
class Fitted:
    # Log-odds by slot, turned back to the card's own direction, and the whole points in proportion to them.
    exact: Floats
    whole: Floats
    log_odds_per_point: float
    coef: Floats
    covariance: Floats
    information: Floats


class Reweighing:
    def __init__(self, design: Design, anchor: Anchor | None, held: NDArray[np.bool_]) -> None:
        self.design, self.held, self.anchored = design, held, anchor is not None
        self.prior = mixture(design, anchor, held)

    def fit(self) -> Fitted:
        design = self.design
        start = np.r_[logit(design.events.sum() / design.n.sum()), np.zeros(len(design.kept))]
        if design.well_measured:
            start = design.free_fit.coef
        found = posterior.fit(design, design.events[None], design.n[None], self.prior, start)
        exact = self.exact(found.coef)
        spans = spans_of(design.program, exact)
        if spans.sum() < 1e-6:
            raise BadInput(NOTHING_PREDICTS)
        whole = rounded(design.program, exact)[0]
        return Fitted(
            exact[0],
            whole,
            float(spans.sum()) / 100,
            found.coef[0],
            found.covariance(self.prior),
            found.information,
        )

    def exact(self, coef: Floats) -> Floats:
        return np.where(self.held, 0, self.design.sign * self.design.by_slot(coef))

    def link(self, fitted: Fitted, totals: Floats) -> Floats:
        """The intercept and slope for the patterns' rounded totals.

        They are fitted to the model's risks, not to the raw outcomes: that would undo its shrinkage.
        """
        design = self.design
        distinct, index = np.unique(totals, return_inverse=True)
        expected = tally(index, design.n * expit(design.log_odds(fitted.coef)), len(distinct))[1]
        return fit_logistic(with_intercept(distinct), expected, np.bincount(index, design.n)).coef


def spans_of(program: Program, points: Floats) -> Floats:
    """Sets × groups: how far each group of items can move the total, for sets × slots points."""
    return np.column_stack(
        [np.ptp(points[:, group.slots] @ group.amounts.T, axis=1) for group in program.groups]
    )


def rounded(program: Program, points: Floats) -> Floats:
    """The points that `to_hundred` would give each set, without the cost of building its card."""
    whole = np.zeros(points.shape)
    spans = spans_of(program, points)
    # A resample in which nothing predicts still needs an answer: its points are all zero.
    some = spans.sum(axis=1) > 0
    shares = largest_remainder(np.where(some[:, None], spans, 1)) * some[:, None]
    for group, own in zip(program.groups, shares.T, strict=True):
        if len(group.slots) == 1:
            whole[:, group.slots[0]] = np.sign(points[:, group.slots[0]]) * own
            continue
        for row in np.flatnonzero(own):
            whole[row, group.slots] = whole_points(group, points[row, group.slots], int(own[row]))
    return whole
