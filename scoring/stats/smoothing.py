"""The calibration curve: Cleveland's (1979) lowess, on counts and without robustness steps."""

import numpy as np

from scoring.numbers import Floats
from scoring.stats.patterns import equal_parts, sum_by

SPAN = 2 / 3
_MOST_POINTS = 500


def lowess(x: Floats, events: Floats, n: Floats) -> Floats:
    """The smoothed event rate at each of the distinct, rising values `x`."""
    if len(x) > _MOST_POINTS:
        # Even steps join the even counts, so that the thin tails keep their shape.
        part = equal_parts(n, _MOST_POINTS // 2) + ((x - x[0]) / np.ptp(x) * (_MOST_POINTS // 2 - 1)).astype(
            int
        )
        part = np.unique(part, return_inverse=True)[1]
        cases = sum_by(part, n)
        centres = sum_by(part, n * x) / cases
        return np.interp(x, centres, lowess(centres, sum_by(part, events), cases))
    gaps = x[None, :] - x[:, None]
    order = np.argsort(np.abs(gaps), axis=1)
    last = (np.cumsum(n[order], axis=1) >= np.floor(SPAN * n.sum() + 1e-7)).argmax(axis=1)
    each = np.arange(len(x))
    radius = np.abs(gaps[each, order[each, last]])[:, None]
    near = np.clip(1 - (np.abs(gaps) / np.where(radius > 0, radius, 1)) ** 3, 0, 1) ** 3
    near = np.where(radius > 0, near, gaps == 0)
    weights = near * n / (near @ n)[:, None]
    centre = (weights * gaps).sum(axis=1, keepdims=True)
    spread = (weights * (gaps - centre) ** 2).sum(axis=1, keepdims=True)
    sloped = np.sqrt(spread) > 0.001 * np.ptp(x)
    weights *= 1 - np.where(sloped, centre * (gaps - centre) / np.where(sloped, spread, 1), 0)
    return weights @ (events / n)
