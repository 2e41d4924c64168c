"""Weighted means, medians and trimmed means of each column of ballots × columns, leaving out NaN.

A column with no weight on any value gives NaN. A ballot that straddles the trimmed mean's cut counts in part.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scoring.numbers import Floats

# The share of the panel's weight that the trimmed mean drops at each end.
TRIM = 0.2
# Resampled weights are counted in these parts of the lightest. Within one part of half is exactly half.
_PARTS = 1024


def average(values: Floats, counts: Floats, method: str) -> Floats:
    """`counts` holds one weight for each ballot."""
    if method == "mean":
        return _mean(values, counts)
    order, ordered, sizes = _sorted(values)
    running = np.cumsum(counts[order] * (np.arange(len(values)) < sizes[:, None]), axis=1)
    total, judged = running[:, -1:], running[:, -1] > 0
    if method == "median":
        sides = [(running < total * (0.5 + slack)).sum(axis=1) for slack in (-1e-12, 1e-12)]
        result = np.take_along_axis(ordered, np.column_stack(sides), axis=1).mean(axis=1)
    else:
        kept = np.diff(np.clip(running, total * TRIM, total * (1 - TRIM)), prepend=total * TRIM)
        result = (kept * ordered).sum(axis=1) / np.where(judged, kept.sum(axis=1), 1)
    return np.where(judged, result, np.nan)


def average_many(values: Floats, panels: Floats, method: str) -> Floats:
    """`average` for each row of weights in `panels` (× ballots), to about six digits."""
    if method == "mean" or not values.size:
        return _mean(values, panels)
    ranks = _Ranks(values, panels)
    with np.errstate(invalid="ignore", divide="ignore"):
        if method == "median":
            result = ranks.median()
        else:
            result = (ranks.sum_below(1 - TRIM) - ranks.sum_below(TRIM)) / (ranks.total * (1 - 2 * TRIM))
    return np.where(ranks.total > 0, result, np.nan).T.clip(min=0)


def _mean(values: Floats, counts: Floats) -> Floats:
    judged = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return counts @ np.where(judged, values, 0) / (counts @ judged.astype(float))


def _sorted(values: Floats) -> tuple[NDArray[np.intp], Floats, NDArray[np.intp]]:
    """Columns × ranks: the ballots in rising order and their values, the last repeated in place of NaN."""
    columns = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values).T)
    order, sizes = np.argsort(columns, axis=1), np.isfinite(columns).sum(axis=1)
    highest = np.fmax.reduce(values, axis=0, initial=0)
    return order, np.minimum(np.sort(columns, axis=1), highest[:, None]), sizes


class _Ranks:
    """Finds a quantile in every panel at once. All arrays are columns × panels.

    A resampled panel's quantile lies within a few ranks of the whole panel's. So a matrix product counts the
    weight up to that rank, and a short walk each way does the rest.
    """

    def __init__(self, values: Floats, panels: Floats) -> None:
        self.order, self.ordered, self.sizes = _sorted(values)
        self.rank = np.argsort(self.order, axis=1)
        self.by_ballot = np.multiply(panels.T, _PARTS / panels[panels > 0].min(), dtype=np.float32, order="C")
        self.total = (self.rank < self.sizes[:, None]).astype(np.float32) @ self.by_ballot

    def median(self) -> Floats:
        pivot, value = self._pivot(0.5)
        moved = np.zeros_like(self.total)
        for gap, beyond in self._walk(pivot, 0.5, slack=1):
            moved += gap / 2 * beyond.clip(0, 2)
        return value + moved

    def sum_below(self, share: float) -> Floats:
        """The weighted sum of the lowest values, up to this share of the weight."""
        pivot, value = self._pivot(share)
        short = np.take_along_axis((value - self.ordered).clip(min=0), self.rank, axis=1)
        summed = -short.astype(np.float32) @ self.by_ballot
        for gap, beyond in self._walk(pivot, share, slack=0):
            summed += np.abs(gap) * np.maximum(beyond, 0)
        return value * self.total * share + summed

    def _pivot(self, share: float) -> tuple[NDArray[np.intp], Floats]:
        pivot = (self.sizes * share).astype(np.intp)[:, None]
        return pivot, np.take_along_axis(self.ordered, pivot, axis=1)

    def _walk(self, pivot: NDArray[np.intp], share: float, slack: int) -> Iterator[tuple[Floats, Floats]]:
        """Each gap between values on the way out from the pivot, and by what weight the cut lies beyond."""
        cut = self.total * share
        before, through = ((self.rank < pivot + own).astype(np.float32) @ self.by_ballot for own in (0, 1))
        ranks = np.arange(self.order.shape[1])
        for step, beyond in ((1, cut - before + slack), (-1, through - cut + slack)):
            path = (pivot + step * ranks).clip(0, ranks[-1])
            gaps = np.diff(np.take_along_axis(self.ordered, path, axis=1)).astype(np.float32)
            for ballots, gap in zip(np.take_along_axis(self.order, path, axis=1).T, gaps.T, strict=False):
                beyond -= self.by_ballot[ballots]
                if beyond.max() <= 0:
                    break
                yield gap[:, None], beyond
