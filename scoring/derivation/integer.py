"""The best small whole points for at most K items.

Log-odds = intercept + slope × total, with both free, so only the ratios of the points matter. An item's
points are held as steps between its bands, taken in the order of their values, so they keep that order.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.derivation.problem import Candidate, Problem, refit
from scoring.derivation.selection import ItemSet, SetSearch
from scoring.numbers import Floats
from scoring.stats.logistic import expit, log_loss, logit
from scoring.stats.patterns import sum_by

WIDTH = 10
MOST_SETS = 16
SCALES = 32
FINALISTS = 3
# A runner-up gives up at most this share of what the best card explains.
NEARLY = 0.05


@dataclass(frozen=True, eq=False)
class Solution:
    points: dict[int, Floats]  # candidate -> the points of its bands
    intercept: float
    slope: float
    loss: float
    price: float  # the loss and the costs of the items


def search(problem: Problem, items: int, most: int, *, sizes: Sequence[int] = (), rivals: int = 0) -> (
    tuple[list[Solution], dict[int, Solution]]
):  # fmt: skip
    """The best cards of at most `items` items, each on other items, and the best found for other `sizes`.

    `rivals` is how many runners-up are wanted. The other sizes get a shorter search.
    """
    sets = SetSearch(problem, WIDTH)
    for size in range(sets.least + 1, items + 1):
        sets.grow(size)
    sets.swap(items, leaders=2)
    solved: dict[ItemSet, Solution] = {}

    def best(size: int, tries: int, wanted: int) -> list[Solution]:
        found: dict[frozenset[int], Solution] = {}
        for each in [each for each in sets.best(size, 1) if each.coef[1:].any()][:tries]:
            prices = sorted(solution.price for solution in found.values())
            # Whole points cannot beat the free fit of their set, so no later set can win.
            if len(prices) >= wanted and each.price > prices[0]:
                break
            if each not in solved:
                solved[each] = _Steps(problem, each, most).solve()
            solution = solved[each]
            key = frozenset(solution.points)
            if key and (key not in found or solution.price < found[key].price):
                found[key] = solution
        return sorted(found.values(), key=lambda solution: (round(solution.price, 6), len(solution.points)))

    leaders = best(items, MOST_SETS, rivals + 1)[: rivals + 1]
    if leaders:
        explained = (
            log_loss(logit(problem.events.sum() / problem.n.sum()), problem.events, problem.n)
            - leaders[0].loss
        )
        leaders = [each for each in leaders if each.price <= leaders[0].price + max(2, NEARLY * explained)]
    others = {}
    for size in sizes:
        sets.grow(size)
        if found := leaders if size == items else best(size, 2, 1):
            others[size] = found[0]
    return leaders, others


def zero_band(candidate: Candidate) -> int:
    """The band that gets no points: the one nearest the middle, which leaves most room on both sides."""
    values = candidate.values
    if candidate.yes_no or len(values) == 2:
        return 0
    return int(np.abs(values - (values.min() + values.max()) / 2).argmin())


class _Steps:
    """Whole points for one set of items. A solution is a vector of steps with `limits @ steps <= room`."""

    def __init__(self, problem: Problem, chosen: ItemSet, most: int) -> None:
        self.problem, self.chosen, self.most = problem, chosen, most
        self.n, self.events = chosen.grouping.n, chosen.grouping.events
        candidates = [problem.candidates[item] for item in chosen.items]
        self.owner = np.repeat(np.arange(len(candidates)), [len(each.values) - 1 for each in candidates])
        unit = np.eye(len(self.owner))
        self.ladders: list[Floats] = []  # bands × steps: an item's points are ladder @ steps
        limits, room, moves, free, least = [], [], [unit], [], []
        for at, (each, coef) in enumerate(zip(candidates, chosen.coef[1:], strict=True)):
            own = unit[self.owner == at]
            signed = each.values if each.rising or coef >= 0 else -each.values
            order = np.argsort(signed, kind="stable")
            ladder = np.vstack([0 * own[0], np.cumsum(own, axis=0)])[np.argsort(order)]
            ladder -= ladder[zero_band(each)]
            self.ladders.append(ladder)
            free.append(np.diff(signed[order]) * (max(coef, 0) if each.rising else abs(coef)))
            limits += [-own, ladder[order[-1:]], -ladder[order[:1]], -own.sum(axis=0, keepdims=True)]
            room += [*[0] * len(own), most, most, -each.forced]
            least.append(each.forced * (np.arange(len(own)) == free[-1].argmax()))
            # Passing a point from one step to the next changes one band alone.
            moves.append(own[1:] - own[:-1])
        self.limits, self.room = np.vstack(limits), np.array(room, float)
        self.moves = np.vstack([*moves, *(-move for move in moves)])
        self.free, self.least = np.concatenate(free), np.concatenate(least)
        self.ends = np.cumsum([len(ladder) for ladder in self.ladders])
        bands = problem.bands[list(chosen.items)].take(chosen.grouping.rows, axis=1)
        self.design = np.zeros((len(self.n), len(self.owner)))
        for at, (ladder, row) in enumerate(zip(self.ladders, bands, strict=True)):
            self.design[:, self.owner == at] = ladder[:, self.owner == at].take(row, axis=0)

    def solve(self) -> Solution:
        log_odds = self.chosen.coef @ self.problem.design(self.chosen.items, self.chosen.grouping.rows)
        curvature, pull = self._quadratic(log_odds)
        starts = self._climb(self._roundings(), curvature, pull, pairs=False)
        best, judged = (np.inf, 0.0, 0.0, self.least), set()
        while True:
            before = best[0]
            starts = self._leading(starts, curvature, pull)
            for steps in np.vstack([starts, self._climb(starts, curvature, pull, pairs=True)]):
                if steps.tobytes() not in judged:
                    judged.add(steps.tobytes())
                    slope = max(steps @ pull, 0) / max(steps @ curvature @ steps, 1e-9)
                    best = min(best, (*self._link(steps, slope), steps), key=lambda each: each[0])
            loss, intercept, slope, steps = best
            if loss >= before - 1e-9:
                return self._solution(*best)
            # The approximation is best near where it is made, which matters for nearly separated bands.
            curvature, pull = self._quadratic(intercept + slope * (self.design @ steps))
            starts = np.vstack([steps, self._neighbours(steps)])

    def _quadratic(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """Near these log-odds, steps `w` save (w·pull)² / (2 w·curvature·w) at their best slope."""
        risk = expit(log_odds)
        weights = self.n * risk * (1 - risk) + 1e-12
        centred = self.design - weights @ self.design / weights.sum()
        return (centred.T * weights) @ centred, (weights * log_odds + self.events - self.n * risk) @ centred

    def _roundings(self) -> Floats:
        """The free fit, rounded at many scales. The finest lets the largest item overflow the limit."""
        exact = [ladder @ self.free for ladder in self.ladders]
        largest = sorted(np.abs(points).max() + 1e-9 for points in exact)
        finest = (self.most + 0.5) / max(largest[-2:][0] / 1.3, largest[-1] / 8)
        scales = np.linspace(0.7 / largest[-1], finest, SCALES)[:, None]
        starts = np.zeros((SCALES, len(self.owner)))
        for at, points in enumerate(exact):
            whole = np.clip(np.rint(scales * np.sort(points)), -self.most, self.most)
            steps, least = np.diff(whole), self.least[self.owner == at]
            starts[:, self.owner == at] = np.where(steps.any(axis=1, keepdims=True), steps, least)
        return np.unique(starts[(starts @ self.limits.T <= self.room).all(axis=1)], axis=0)

    def _allowed(self, steps: Floats) -> np.ndarray:
        """Solutions × moves. A move uses at most one point of any limit, so only full limits stop it."""
        return (steps @ self.limits.T >= self.room) @ (self.limits @ self.moves.T > 0).astype(float) == 0

    def _neighbours(self, steps: Floats) -> Floats:
        return steps + self.moves[self._allowed(steps[None])[0]]

    def _leading(self, steps: Floats, curvature: Floats, pull: Floats) -> Floats:
        saved = _saving(steps @ pull, ((steps @ curvature) * steps).sum(axis=1))
        # Multiples of one solution save the same, and one of them is enough.
        _, first = np.unique(-np.round(saved, 7), return_index=True)
        return steps[first[:FINALISTS]]

    def _climb(self, steps: Floats, curvature: Floats, pull: Floats, *, pairs: bool) -> Floats:
        """Take the best move, or pair of moves in different items, until none helps."""
        steps, moves = steps.copy(), self.moves
        among, along = moves @ curvature @ moves.T, moves @ pull
        owner = self.owner[np.abs(moves).argmax(axis=1)]
        active = np.arange(len(steps))
        while len(active):
            now = steps[active]
            bent = now @ curvature
            top, bottom = (now @ pull)[:, None], (bent * now).sum(axis=1, keepdims=True)
            rise = np.where(self._allowed(now), along, -np.inf)
            bend = 2 * bent @ moves.T + np.diag(among)
            saved = _saving(top + rise, bottom + bend)
            taken, gain = moves[saved.argmax(axis=1)], saved.max(axis=1)
            if pairs:
                both = _saving(
                    ((top + rise)[:, :, None] + rise[:, None])
                    + np.where(owner == owner[:, None], -np.inf, 0),
                    (bottom + bend)[:, :, None] + bend[:, None] + 2 * among,
                ).reshape(len(now), -1)
                first, second = np.divmod(both.argmax(axis=1), len(moves))
                taken = np.where((both.max(axis=1) > gain)[:, None], moves[first] + moves[second], taken)
                gain = np.maximum(gain, both.max(axis=1))
            better = gain > _saving(top, bottom)[:, 0] * (1 + 1e-10) + 1e-9
            active = active[better]
            steps[active] += taken[better]
        return steps

    def _link(self, steps: Floats, slope: float) -> tuple[float, float, float]:
        """The exact loss, intercept and slope. They depend only on the counts at each total."""
        totals = (self.design @ steps).astype(np.intp)
        lowest = totals.min()
        n, events = sum_by(totals - lowest, self.n), sum_by(totals - lowest, self.events)
        design = np.array([np.ones(len(n)), lowest + np.arange(len(n))])
        base = np.log(events.sum() / (n - events).sum())
        start = np.array([base - slope * (n @ design[1]) / n.sum(), slope])
        (intercept, slope), loss = refit(design, n, events, start, close=1e-6)
        if slope < 0:
            (intercept,), loss, slope = *refit(design[:1], n, events, np.array([base])), 0.0
        return loss, intercept, slope

    def _solution(self, loss: float, intercept: float, slope: float, steps: Floats) -> Solution:
        divisor = max(1, int(np.gcd.reduce(steps.astype(int))))
        points = {
            i: ladder @ steps / divisor for i, ladder in zip(self.chosen.items, self.ladders, strict=True)
        }
        points = {item: own + 0.0 for item, own in points.items() if own.any()}
        cost = sum(self.problem.candidates[item].cost for item in points)
        return Solution(points, intercept, slope * divisor, loss, loss + cost)


def _saving(top: Floats, bottom: Floats) -> Floats:
    return np.maximum(top, 0) ** 2 / np.maximum(bottom, 1e-9)
