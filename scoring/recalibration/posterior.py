"""The weights after the data: each prior's fit, averaged by how well it foresaw the data.

This is Newton's method with a mixture for a penalty. Each step expands the log-likelihood once, around the
current average. Under that expansion every component's mean and evidence (Laplace's approximation) are a
small linear solve, so three dozen priors cost hardly more than one.
"""

from dataclasses import dataclass

import numpy as np

from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.recalibration.priors import Mixture
from scoring.stats.logistic import derivatives, gradients
from scoring.validation.design import Design

_MOST_STEPS = 200


@dataclass(frozen=True)
class Posterior:
    """For sets of counts: sets × coefficients, and sets × components."""

    coef: Floats
    weights: Floats
    information: Floats
    _steps: Floats

    def covariance(self, prior: Mixture) -> Floats:
        """Of the first set's coefficients, with the doubt about which prior is right."""
        weights, apart = self.weights[0], self._steps[0] - self.weights[0] @ self._steps[0]
        within = np.linalg.inv(self.information[0] + prior.precisions)
        return np.tensordot(weights, within, 1) + apart.T @ (weights[:, None] * apart)


def fit(
    design: Design,
    events: Floats,
    n: Floats,
    prior: Mixture,
    start: Floats,
    settled: float = 1e-7,
    known: Floats | None = None,
) -> Posterior:
    """`events` and `n` are sets × patterns. It stops once no step exceeds `settled`, in log-odds.

    `known` is an information matrix that is near enough for every set, which saves most of the work.
    """
    x, reach, coef = design.x, design.reach, start[None, :]
    pace, last = np.ones(len(n)), np.zeros((len(n), x.shape[1]))
    for _ in range(_MOST_STEPS):
        if known is None:
            gradient, information = derivatives(x, coef, events, n)
        else:
            gradient, information = gradients(x, coef, events, n), known
        away = prior.means - coef[:, None, :]
        pull = (prior.precisions @ away[..., None])[..., 0]
        curvature = information[:, None] + prior.precisions
        slope = gradient[:, None] + pull
        steps = np.linalg.solve(curvature, slope[..., None])[..., 0].astype(float, copy=False)
        evidence = (
            prior.log_weights
            + ((slope * steps - away * pull).sum(axis=-1) - np.linalg.slogdet(curvature)[1]) / 2
        )
        weights = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        step = (weights[..., None] * steps).sum(axis=1)
        # Newton's method overshoots on long steps. A step that undoes much of the last one halves the pace.
        moved = step * reach
        pace[(moved * last).sum(axis=1) < -0.5 * (last**2).sum(axis=1)] /= 2
        last = moved
        coef = coef + step * (pace / np.maximum(np.abs(moved).max(axis=1) / 1.5, 1))[:, None]
        pace = np.minimum(pace * 1.25, 1)
        # The root mean square change in the cases' log-odds.
        squares = ((information @ step[..., None])[..., 0] * step).sum(axis=1) / information[:, 0, 0]
        if squares.max() < settled**2:
            return Posterior(coef, weights, information, steps)
    raise BadInput("New points could not be fitted to these cases. Keep the points, and fit the link alone.")
