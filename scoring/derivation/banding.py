"""Joins a column's narrow cells into bands: a decision tree, then a trend, then a limit on their number.

Everything works on each cell's count of cases and sum of outcomes, so its cost does not grow with the rows.
A banding is a list of cuts: the positions of the cells that begin a band, then the number of cells.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from scoring.derivation.woe import steadied
from scoring.numbers import Floats
from scoring.stats.patterns import sum_by

Trend = Literal["up", "down", "peak", "valley"]

MOST_LEAVES = 16
RARE = 30
# Gains in log-likelihood: half of a chi-square.
WORTH_A_BAND = 0.5
WORTH_A_TURN = 7.5
PRICE_OF_ROUNDNESS = 1.0
# In large data everything is significant, so a turn or an odd edge must also gain the first of these
# shares of what is at stake, and a band the second.
SLIGHT, TRIFLING = 0.04, 0.003
_SIGNS = {"": (1, -1), "up": (1,), "down": (-1,)}


@dataclass(frozen=True, slots=True)
class Rules:
    """What a band must be, and how its outcomes are judged."""

    least: float
    most: int
    mean: float
    variance: float | None = None  # of a continuous outcome

    @classmethod
    def of(cls, outcome: Floats, most: int, share: float, *, continuous: bool = False) -> Self:
        least = max(share * len(outcome), min(RARE, len(outcome) // 5), 1)
        return cls(least, most, outcome.mean(), max(outcome.var(), 1e-100) if continuous else None)

    def fit(self, n: Any, total: Any) -> Floats:
        """The log-likelihood of bands at their own means, but for a constant."""
        n = np.maximum(n, 1e-9)
        if self.variance is not None:
            return (total - n * self.mean) ** 2 / (2 * n * self.variance)
        return total * np.log(total / n + 1e-300) + (n - total) * np.log(1 - total / n + 1e-300)

    def level(self, n: Any, total: Any) -> Any:
        """What orders bands: the rate behind the weight of evidence, or the mean."""
        n, total = (
            steadied(n, total, self.mean) if self.variance is None else (n + 1e-9, total + 1e-9 * self.mean)
        )
        return total / n


class _Cells:
    def __init__(self, n: Floats, total: Floats, rules: Rules) -> None:
        self.n, self.total, self.rules = np.append(0, n.cumsum()), np.append(0, total.cumsum()), rules

    def fit(self, start: Any, stop: Any) -> Floats:
        return self.rules.fit(self.n[stop] - self.n[start], self.total[stop] - self.total[start])

    def whole_fit(self, cuts: list[int]) -> float:
        return float(self.fit(cuts[:-1], cuts[1:]).sum())

    def best_split(self, start: int, stop: int, least: float, liking: Floats | None) -> tuple[float, int]:
        low = max(start + 1, self.n.searchsorted(self.n[start] + least))
        high = min(stop, self.n.searchsorted(self.n[stop] - least, side="right"))
        if low >= high:
            return -np.inf, start
        cuts = np.arange(low, high)
        gains = self.fit(start, cuts) + self.fit(cuts, stop) - self.fit(start, stop)
        best = gains.argmax()
        if liking is not None:
            near = np.flatnonzero(gains >= gains[best] - max(PRICE_OF_ROUNDNESS, SLIGHT * gains[best]))
            best = near[np.lexsort((gains[near], liking[cuts[near] - 1]))[-1]]
        return gains.max(), int(cuts[best])

    def tree(self, liking: Floats | None = None) -> list[int]:
        """Split wherever it gains most. The first split is always made: it may matter beside other items."""
        size, least = len(self.n) - 1, self.rules.least
        leaves = {(0, size): self.best_split(0, size, least, liking)}
        while len(leaves) < MOST_LEAVES:
            (start, stop), (gain, cut) = max(leaves.items(), key=lambda leaf: leaf[1][0])
            if gain < (WORTH_A_BAND if len(leaves) > 1 else -1):
                break
            del leaves[start, stop]
            leaves |= {span: self.best_split(*span, least, liking) for span in ((start, cut), (cut, stop))}
        return [*sorted(start for start, _ in leaves), size]

    def shaped(self, cuts: list[int], direction: str) -> list[int]:
        """Bands that run one way, or turn once if that clearly fits better."""
        ends = np.array(cuts)
        # Between any two cuts: looking these up keeps the many poolings below out of numpy.
        n, total = (np.triu(own[ends] - own[ends, None]) for own in (self.n, self.total))
        levels, fits = self.rules.level(n, total).tolist(), self.rules.fit(n, total).tolist()

        def pooled(first: int, last: int, sign: int) -> list[int]:
            """Pool adjacent violators."""
            kept = [first]
            for cut in range(first + 1, last + 1):
                while len(kept) > 1 and sign * levels[kept[-2]][kept[-1]] >= sign * levels[kept[-1]][cut]:
                    kept.pop()
                kept.append(cut)
            return kept

        def fit(kept: Iterable[int]) -> float:
            return sum(fits[start][stop] for start, stop in itertools.pairwise(kept))

        last = len(cuts) - 1
        best = max((pooled(0, last, sign) for sign in _SIGNS[direction]), key=fit)
        to_beat = fit(best) + max(WORTH_A_TURN, SLIGHT * (fit(best) - fits[0][last]))
        if not direction and fit(range(last + 1)) > to_beat:
            turns = (
                pooled(0, at, sign) + pooled(at, last, -sign)[1:] for at in range(1, last) for sign in (1, -1)
            )
            best = turned if fit(turned := max(turns, key=fit)) > to_beat else best
        return ends[best].tolist()

    def pruned(self, cuts: list[int]) -> list[int]:
        """Merge the most alike neighbours while there are too many bands, or two hardly differ."""
        worth = max(WORTH_A_BAND, TRIFLING * (self.whole_fit(cuts) - self.whole_fit([0, cuts[-1]])))
        while len(cuts) > 3:
            before, at, after = cuts[:-2], cuts[1:-1], cuts[2:]
            losses = self.fit(before, at) + self.fit(at, after) - self.fit(before, after)
            if len(cuts) - 1 <= self.rules.most and losses.min() >= worth:
                break
            cuts = [cut for cut in cuts if cut != at[losses.argmin()]]
        return cuts


def band_numbers(n: Floats, total: Floats, liking: Floats, rules: Rules, direction: str = "") -> list[int]:
    """The cuts for ordered cells. Of nearly equal cuts it takes the one whose edge has the most `liking`."""
    if len(n) <= 2:
        return list(range(len(n) + 1))
    cells = _Cells(n, total, rules)
    return cells.pruned(cells.shaped(cells.tree(liking), direction))


def keep_cells(n: Floats, total: Floats, rules: Rules, direction: str = "") -> list[int]:
    """The cuts for bands that a person fixed. Only a fixed direction can join them."""
    cuts = list(range(len(n) + 1))
    return _Cells(n, total, rules).shaped(cuts, direction) if direction and len(n) > 2 else cuts


def trend(levels: Floats) -> Trend | None:
    runs = tuple(sign for sign, _ in itertools.groupby(np.sign(np.diff(levels)).tolist()) if sign)
    shapes: dict[tuple[float, ...], Trend] = {(1,): "up", (-1,): "down", (1, -1): "peak", (-1, 1): "valley"}
    return shapes.get(runs)


def best_cut(n: Floats, total: Floats, liking: Floats | None, rules: Rules) -> int | None:
    """Where to split one band in two, on request: with the least size if possible, otherwise without."""
    cells = _Cells(n, total, rules)
    splits = (cells.best_split(0, len(n), least, liking) for least in (rules.least, 1))
    return next((cut for _, cut in splits if cut), None)


def group_categories(n: Floats, total: Floats, rules: Rules) -> NDArray[np.intp]:
    """Each category's group. Rare ones are pooled first, since their own outcomes are mostly chance."""
    if len(n) <= 2:
        return np.arange(len(n))
    rare = n < min(RARE, rules.least)
    _, pooled = np.unique(np.where(rare, len(n), np.arange(len(n))), return_inverse=True)
    n, total = sum_by(pooled, n), sum_by(pooled, total)
    order = np.argsort(rules.level(n, total), kind="stable")
    if rules.variance is not None and len(n) <= 2 * rules.most and n.all():
        # Other items can swamp a real difference in means, so a few common categories stay apart.
        return np.argsort(order)[pooled]
    cells = _Cells(
        n[order], total[order], Rules(min(RARE, rules.least), rules.most, rules.mean, rules.variance)
    )
    cuts = cells.pruned(cells.tree())
    return (np.searchsorted(cuts, np.argsort(order), side="right") - 1)[pooled]
