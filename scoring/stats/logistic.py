"""Logistic regression on counts, by Newton's method, for one set of counts or many at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

from scoring.errors import BadInput
from scoring.numbers import Floats

# Rows are taken in slices of about this many numbers, which stay in the processor's cache.
_SLICE = 1 << 16
_MOST_STEPS = 200
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Fit:
    coef: Floats
    covariance: Floats
    deviance: float
    # Columns whose best value is infinite, because they split events from non-events perfectly.
    runaway: NDArray[np.bool_]
    # Columns that are combinations of earlier ones. Their coefficient and variance are zero.
    aliased: NDArray[np.bool_]

    @property
    def se(self) -> Floats:
        return np.sqrt(np.abs(np.diag(self.covariance)))

    @property
    def separated(self) -> bool:
        return bool(self.runaway.any())


def one_thread() -> Any:
    """A context for many small matrix products, which BLAS's threads only slow down.

    It also makes the sums, and so the results, the same however many cores there are.
    """
    return _THREADS.limit(limits=1, user_api="blas")


def expit(log_odds: Any) -> Any:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def logit(share: Any) -> Any:
    return np.log(share) - np.log1p(-share)


def log_loss(log_odds: Any, events: Any, n: Any) -> Any:
    """Minus the log-likelihood, summed along the last axis."""
    softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    return (n * softplus - events * log_odds).sum(axis=-1)


def with_intercept(*columns: ArrayLike) -> Floats:
    stacked = np.column_stack(columns)
    return np.column_stack([np.ones(len(stacked)), stacked])


def slices(rows: int, width: int) -> Iterator[slice]:
    step = max(256, _SLICE // max(width, 1))
    return (slice(first, first + step) for first in range(0, rows, step))


def predict(x: NDArray[Any], coef: Floats) -> Floats:
    """x @ coef in double precision, without ever holding a double-precision copy of a large x."""
    return np.concatenate([x[rows] @ coef for rows in slices(*x.shape)])


def cross(x: NDArray[Any], weights: Floats, other: NDArray[Any] | None = None) -> Floats:
    """xᵀ · diag(weights) · other, where `other` is x unless given."""
    product = np.zeros((x.shape[1], (x if other is None else other).shape[1]))
    for rows in slices(*x.shape):
        part = x[rows].astype(float, copy=False)
        product += (part.T * weights[rows]) @ (
            part if other is None else other[rows].astype(float, copy=False)
        )
    return product


def derivatives(x: NDArray[Any], coef: Floats, events: Floats, n: Floats) -> tuple[Floats, Floats]:
    """The gradient and the information of the log-likelihood, for many sets of counts.

    `x` is rows × p, `events` and `n` are sets × rows, and `coef` is sets × p or, if they share it, 1 × p.
    """
    sets, p = len(n), x.shape[1]
    upper = np.triu_indices(p)
    # With many sets, one product of their weights with all pairs of columns beats a product for each.
    by_pairs = sets > 4 and p <= 80
    gradient, information = np.zeros((sets, p)), np.zeros((sets, p, p))
    pairs = np.zeros((sets, len(upper[0]) if by_pairs else 0))
    for rows in slices(len(x), max(sets, p)):
        part = np.ascontiguousarray(x[rows].T, dtype=float)
        risk = expit(coef @ part)
        expected = n[:, rows] * risk
        gradient += (events[:, rows] - expected) @ part.T
        weights = expected * (1 - risk)
        if by_pairs:
            pairs += weights @ (part[upper[0]] * part[upper[1]]).T
        else:
            for total, own in zip(information, weights, strict=True):
                total += (part * own) @ part.T
    if by_pairs:
        information[:, upper[0], upper[1]] = information[:, upper[1], upper[0]] = pairs
    return gradient, information


def gradients(x: NDArray[Any], coef: Floats, events: Floats, n: Floats) -> Floats:
    """The first of `derivatives` alone, at a fraction of the cost."""
    gradient = np.zeros((len(n), x.shape[1]))
    for rows in slices(len(x), max(gradient.shape)):
        part = x[rows].astype(float)
        gradient += (events[:, rows] - n[:, rows] * expit(coef @ part.T)) @ part
    return gradient


def fit_logistic(
    x: ArrayLike, events: ArrayLike, n: ArrayLike, offset: ArrayLike = 0.0, penalty: ArrayLike = 0.0
) -> Fit:
    """Maximum likelihood. `x` is rows × p and holds its own intercept column.

    `penalty` is the precision of a normal prior around zero: one number, or one for each column.
    """
    x, events, n = np.asarray(x), np.asarray(events, dtype=float), np.asarray(n, dtype=float)
    p, known = x.shape[1], np.asarray(offset, dtype=float)
    ridge = np.broadcast_to(np.asarray(penalty, dtype=float), p)
    squares = cross(x, n)
    if not (np.isfinite(squares).all() and n.sum() > 0):
        raise BadInput("A fit needs at least one case, and finite numbers throughout.")
    aliased = _aliased(squares + np.diag(ridge))
    free = np.ix_(~aliased, ~aliased)
    size = np.sqrt(np.diag(squares) / n.sum() + (np.diag(squares) == 0))

    def cost(coef: Floats) -> tuple[float, Floats]:
        log_odds = predict(x, coef) + known
        return log_loss(log_odds, events, n) + ridge @ coef**2 / 2, log_odds

    # Start where the log-odds are, as nearly as the columns allow, those of the overall rate.
    coef, covariance = np.zeros(p), np.zeros((p, p))
    level = np.broadcast_to(logit((events.sum() + 0.5) / (n.sum() + 1)) - known, len(x))
    least_squares = np.linalg.inv((squares + np.diag(ridge))[free])
    coef[~aliased] = least_squares @ cross(x, n, level[:, None])[~aliased, 0]
    loss, log_odds = cost(coef)
    for turn in range(_MOST_STEPS):
        risk = expit(log_odds)
        gradient = cross(x, events - n * risk, np.ones((len(x), 1)))[:, 0] - ridge * coef
        information = cross(x, n * risk * expit(-log_odds)) + np.diag(ridge)
        # The small addition keeps the matrix invertible while a separated column runs away.
        scaled = information / np.outer(size, size) + np.eye(p) * 1e-14 * n.sum()
        covariance[free] = np.linalg.inv(scaled[free]) / np.outer(size, size)[free]
        step = covariance @ gradient
        if gradient @ step < (1e-12 if turn < _MOST_STEPS / 2 else 1e-6) * n.sum():
            # At a true maximum the last step is tiny. A separated column keeps striding for no gain.
            runaway = np.abs(step) * np.maximum(x.max(axis=0), -x.min(axis=0)) > 0.05
            # Across a very narrow gap the stride is lost in rounding, but the variance still explodes.
            runaway[~aliased] |= np.diag(covariance[free]) > 1e8 * np.diag(least_squares)
            return Fit(coef + step, covariance, 2 * (loss - ridge @ coef**2 / 2), runaway, aliased)
        # Where the loss is nearly straight, Newton's step can be astronomically long.
        step /= max(np.abs(step * size).max() / (10 + np.abs(coef * size).max()), 1)
        while (trial := cost(coef + step))[0] > loss + 1e-12 * abs(loss):
            step /= 2
        coef, (loss, log_odds) = coef + step, trial
    raise BadInput("The model could not be fitted to these cases. Look for extreme values in the data.")


def fit_many(x: Floats, events: Floats, n: Floats, start: Floats, penalty: ArrayLike = 0.0) -> Floats:
    """Sets × p coefficients, for sets × rows counts that resemble those which gave `start`.

    The penalty pulls toward `start`. Give a small one wherever a set may be separated.
    """
    ridge = np.broadcast_to(np.asarray(penalty, dtype=float), x.shape[1])
    coef = np.array(np.broadcast_to(start, (len(n), x.shape[1])))
    reach = np.abs(x).max(axis=0)
    for _ in range(_MOST_STEPS):
        gradient, information = derivatives(x, coef, events, n)
        gradient -= ridge * (coef - start)
        step = np.linalg.solve(information + np.diag(ridge + 1e-10), gradient[..., None])[..., 0]
        # Newton's method overshoots when a step moves the log-odds far.
        moved = np.abs(step) @ reach
        coef += step / np.maximum(moved / 3, 1)[:, None]
        if moved.max() < 1e-5:
            return coef
    raise BadInput("The model could not be fitted to resamples of these cases. Collect more of them.")


def _aliased(squares: Floats) -> NDArray[np.bool_]:
    """The columns of which nothing is left once the earlier ones are swept out."""
    left = squares.copy()
    aliased = np.zeros(len(left), dtype=bool)
    for column in range(len(left)):
        if left[column, column] <= 1e-11 * squares[column, column]:
            aliased[column] = True
        else:
            rest = left[column, column:].copy()
            left[column:, column:] -= np.outer(rest, rest / rest[0])
    return aliased
