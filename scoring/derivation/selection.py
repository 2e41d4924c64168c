"""Which items go together: a beam search over sets of items, with candidates ranked by Rao's score test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.derivation.problem import RIDGE, Problem, Rows, refit
from scoring.numbers import Floats
from scoring.stats.logistic import expit
from scoring.stats.patterns import sum_by


@dataclass(frozen=True, eq=False)
class Grouping:
    """The problem's patterns, collapsed further to those that a few items can tell apart."""

    n: Floats
    events: Floats
    rows: Rows  # one of the problem's patterns for each group
    locate: Callable[[], Rows]

    @cached_property
    def group(self) -> Rows:
        """Each pattern's group. Only the sets that get extended need it."""
        return self.locate()

    def split(self, problem: Problem, item: int) -> "Grouping":
        size = len(problem.candidates[item].values)

        def keys() -> Rows:
            return self.group * size + problem.bands[item]

        key = keys()
        n = sum_by(key, problem.n)
        used = n > 0
        rows = np.empty(len(n), np.intp)
        rows[key] = np.arange(len(key))
        events = sum_by(key, problem.events)
        return Grouping(n[used], events[used], rows[used], lambda: (np.cumsum(used) - 1).take(keys()))


@dataclass(frozen=True, eq=False)
class ItemSet:
    """Some items with their logistic fit."""

    items: tuple[int, ...]
    coef: Floats  # the intercept first
    loss: float
    cost: float
    grouping: Grouping

    @property
    def price(self) -> float:
        return self.loss + self.cost


def pulls(problem: Problem, parent: ItemSet) -> Floats:
    """Each candidate's score test beside the set, as a signed z-value. Zero for one that can add nothing."""
    grouping = parent.grouping
    design = problem.design(parent.items, grouping.rows)
    risk = expit(parent.coef @ design)
    variance = risk * (1 - risk)
    curvature = (design * (grouping.n * variance)) @ design.T + RIDGE * np.eye(len(design))
    weighted = np.vstack([design * variance, risk]).T.astype(np.float32).take(grouping.group, axis=0)
    weighted *= problem.n.astype(np.float32)[:, None]
    weighted[:, -1] = problem.events - weighted[:, -1]
    sums = (problem.features @ weighted).astype(float)
    cross, score = sums[:, :-1], sums[:, -1]
    spread = problem.squares @ np.ascontiguousarray(weighted[:, 0])
    own = spread - np.einsum("ij,ji->i", cross, np.linalg.solve(curvature, cross.T))
    # A candidate that the set already determines has no spread of its own.
    usable = own > 2e-4 * spread + 10 * RIDGE
    usable[list(parent.items)] = False
    return usable * score / np.sqrt(np.where(usable, own, 1))


class SetSearch:
    """Keeps every set that it has fitted. Sets that break a fixed direction are mended by dropping items."""

    def __init__(self, problem: Problem, width: int) -> None:
        self.problem, self.width = problem, width
        self.costs = np.array([each.cost for each in problem.candidates])
        self.rising = np.array([each.rising for each in problem.candidates], dtype=bool)
        self.fitted: dict[frozenset[int], ItemSet] = {}
        self.tried: set[frozenset[int]] = set()
        self.extended: set[ItemSet] = set()
        forced = tuple(at for at, each in enumerate(problem.candidates) if each.forced)
        n, events = problem.n.sum(keepdims=True), problem.events.sum(keepdims=True)
        grouping = Grouping(n, events, np.zeros(1, np.intp), lambda: np.zeros(len(problem.n), np.intp))
        for item in forced:
            grouping = grouping.split(problem, item)
        self.least = len(forced)
        self._fit(forced, np.append(np.log(events / (n - events)), np.zeros(len(forced))), grouping)

    def best(self, most: int, least: int = 0) -> list[ItemSet]:
        """The fitted sets of these sizes, the best first."""
        sets = (each for each in self.fitted.values() if least <= len(each.items) <= most)
        return sorted(sets, key=lambda each: each.price)

    def grow(self, size: int) -> None:
        """Extend the best sets of one item fewer. Mending can yield more of those, hence the loop."""
        while parents := [s for s in self.best(size - 1, size - 1)[: self.width] if s not in self.extended]:
            self._extend(parents)

    def swap(self, size: int, leaders: int) -> None:
        """Exchange one item at a time in the best sets, until that finds no better one."""
        seen: set[ItemSet] = set()
        while sets := [each for each in self.best(size, size)[:leaders] if each not in seen]:
            seen.update(sets)
            keys = dict.fromkeys(self._without(s, at) for s in sets for at in range(self.least, size))
            smaller = [self.fitted[key] for key in keys if key in self.fitted]
            if parents := [each for each in smaller if each not in self.extended]:
                self._extend(parents)

    def _extend(self, parents: Sequence[ItemSet]) -> None:
        self.extended.update(parents)
        hopes = np.array([each.price + self.costs - self._gains(each) for each in parents])
        room = self.width + self.width // 2 + 1
        for place in np.argsort(hopes, axis=None, kind="stable").tolist():
            if not room or hopes.flat[place] == np.inf:
                return
            at, item = divmod(place, len(self.costs))
            parent = parents[at]
            if frozenset(items := (*parent.items, item)) not in self.tried:
                self._fit(items, np.append(parent.coef, 0), parent.grouping.split(self.problem, item))
                room -= 1

    def _gains(self, parent: ItemSet) -> Floats:
        """The loss that adding each candidate would save, to second order."""
        pull = pulls(self.problem, parent)
        return np.where((pull > 0) | ((pull < 0) & ~self.rising), pull**2 / 2, -np.inf)

    def _fit(self, items: tuple[int, ...], start: Floats, grouping: Grouping) -> None:
        if (key := frozenset(items)) in self.tried:
            return
        self.tried.add(key)
        coef, loss = refit(self.problem.design(items, grouping.rows), grouping.n, grouping.events, start)
        found = ItemSet(items, coef, loss, self.costs[list(items)].sum(), grouping)
        free = range(self.least, len(items))
        if wrong := [at for at in free if self.rising[items[at]] and coef[at + 1] < 0]:
            self._without(found, min(wrong, key=lambda at: coef[at + 1]))
        else:
            self.fitted[key] = found

    def _without(self, whole: ItemSet, at: int) -> frozenset[int]:
        items = whole.items[:at] + whole.items[at + 1 :]
        start = np.delete(whole.coef, at + 1)
        start[0] += whole.coef[at + 1] * self.problem.candidates[whole.items[at]].values.mean()
        self._fit(items, start, whole.grouping)
        return frozenset(items)
