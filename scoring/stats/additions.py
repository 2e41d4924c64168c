"""Whether further columns would improve a logistic fit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from scoring.numbers import Floats
from scoring.stats.logistic import Fit, cross, expit, predict


def chi_square_p(statistic: float, freedom: int) -> float:
    return float(chdtrc(freedom, max(statistic, 0))) if freedom > 0 else 1.0


class Additions:
    """Rao's score test, which needs no new fit."""

    def __init__(self, fit: Fit, x: NDArray[Any], events: Floats, n: Floats) -> None:
        risk = expit(predict(x, fit.coef))
        self.fit, self.x = fit, x
        self.residuals, self.weights = events - n * risk, n * risk * (1 - risk)

    def p(self, columns: Floats) -> float:
        """The p-value for adding rows × k columns together."""
        return chi_square_p(*self.statistic(columns))

    def statistic(self, columns: Floats) -> tuple[float, int]:
        """Chi-square and its degrees of freedom. Redundant columns count for nothing."""
        own = cross(columns, self.weights)
        shared = cross(self.x, self.weights, columns)
        size = np.sqrt(np.diag(own)) + 1e-150
        variance = (own - shared.T @ self.fit.covariance @ shared) / np.outer(size, size)
        spreads, directions = np.linalg.eigh(variance)
        new = spreads > 1e-7
        scores = (self.residuals @ columns / size) @ directions[:, new]
        return float(scores**2 @ (1 / spreads[new])), int(new.sum())
