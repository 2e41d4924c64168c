"""A card's items as the columns of a regression, on collapsed answer patterns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.card import Item, PerUnit
from scoring.numbers import Floats
from scoring.program import Answers, Program
from scoring.stats.logistic import Fit, fit_logistic, predict, slices
from scoring.stats.patterns import distinct_rows, hash_rows, tally
from scoring.validation.study import Mask

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Term:
    """One scored item."""

    item: Item
    slots: slice
    columns: slice
    # Over its slots. Applied to any points, it gives the step from the answer that the card calls least
    # likely to lead to the event to the one that it calls most likely.
    swing: Floats
    # Whether the card gives it a direction, and whether these cases differ in it.
    directed: bool
    varies: bool

    @property
    def has_reference(self) -> bool:
        return self.columns.stop - self.columns.start < len(self.swing)


@dataclass(frozen=True)
class Effect:
    """An item's swing in log-odds when all items are fitted freely. `se` is infinite if it cannot be told."""

    value: float
    se: float
    # Some answer of it has only events or only non-events, so the value comes from a penalised fit.
    separated: bool


class Design:
    """`x` is patterns × (an intercept, then the slots).

    Where exactly one of an item's slots always counts, its commonest is left out as the reference.
    """

    def __init__(self, program: Program, answers: Answers, used: Mask, y: Floats, sign: int) -> None:
        self.program, self.sign = program, sign
        rows = np.flatnonzero(used)
        # The card's own points, turned so that more means that the event is likelier.
        self.points = sign * np.array(program.card.slots, dtype=float)
        # Single precision halves the largest array. Counts of answers stay exact in it.
        amounts = np.ones((len(rows), 1 + len(self.points)), dtype=np.float32)
        hashes = np.empty(len(rows), dtype=np.uint64)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            amounts[part, 1:] = program.amounts(
                {name: values[rows[part]] for name, values in answers.items()}
            )
            hashes[part] = hash_rows(amounts[part, 1:].T, len(rows[part]))
        self.example, index = distinct_rows(hashes)
        self.n, self.events = tally(index, y, len(self.example))
        self.cases_in_slot = np.count_nonzero(amounts[:, 1:], axis=0)

        self.terms: list[Term] = []
        kept: list[int] = []
        references: list[int | None] = []
        first = 0
        for item in (item for item in program.card.items if item.is_scored):
            own = slice(first, first := first + len(item.slots))
            reference = None
            if item.earns_one_level:
                reference = own.start + int(self.cases_in_slot[own].argmax())
            slots = [slot for slot in range(own.start, own.stop) if slot != reference]
            columns = slice(1 + len(kept), 1 + len(kept) + len(slots))
            kept += slots
            references += [reference] * len(slots)
            varies = bool(np.ptp(amounts[:, 1:][:, own], axis=0).any())
            self.terms.append(Term(item, own, columns, *self._swing(item, own), varies))
        self.kept = np.array(kept, dtype=np.intp)
        self.x: NDArray[Any] = amounts[np.ix_(self.example, np.r_[0, self.kept + 1])]
        # Columns × slots: turns points by slot into the coefficients of `x`, leaving out the intercept.
        self.contrasts = np.eye(len(self.points))[self.kept]
        for row, reference in enumerate(references):
            if reference is not None:
                self.contrasts[row, reference] = -1

    def by_slot(self, coef: Floats) -> Floats:
        """Coefficients of `x` as points by slot, along the last axis. A reference level gets zero."""
        points = np.zeros((*coef.shape[:-1], len(self.points)))
        points[..., self.kept] = coef[..., 1:]
        return points

    def by_column(self, points: Floats) -> Floats:
        """Points by slot as coefficients of `x`, along the last axis, with no intercept."""
        return np.concatenate([np.zeros((*points.shape[:-1], 1)), points @ self.contrasts.T], axis=-1)

    def swing_of(self, term: Term) -> Floats:
        """The term's swing as a combination of the coefficients of `x`."""
        swing = np.zeros(len(self.points))
        swing[term.slots] = term.swing
        return np.r_[0, swing[self.kept]]

    @cached_property
    def item_points(self) -> NDArray[Any]:
        """Patterns × terms: each item's points on the card, less their mean."""
        own = self.by_column(self.points)
        points = np.empty((len(self.x), len(self.terms)), dtype=np.float32)
        by_term = np.zeros((len(own), len(self.terms)))
        for position, term in enumerate(self.terms):
            by_term[term.columns, position] = own[term.columns]
        by_term[0] = (
            -sum(self.n[rows] @ self.x[rows] for rows in slices(*self.x.shape)) @ by_term / self.n.sum()
        )
        for rows in slices(*self.x.shape):
            points[rows] = self.x[rows] @ by_term
        return points

    @cached_property
    def reach(self) -> Floats:
        """The largest size of each column."""
        return np.maximum(self.x.max(axis=0), -self.x.min(axis=0)).astype(float)

    @cached_property
    def well_measured(self) -> bool:
        """Whether the cases alone fix every coefficient to within a tenth or so of a log-odds."""
        fit = self.free_fit
        return not (fit.separated or fit.aliased.any()) and bool((fit.se * self.reach).max() < 0.1)

    @cached_property
    def free_fit(self) -> Fit:
        return fit_logistic(self.x, self.events, self.n)

    @cached_property
    def finite_fit(self) -> Fit:
        """The free fit or, if that is separated, one with a weak normal prior (2.5 over a column's range)."""
        if not self.free_fit.separated:
            return self.free_fit
        return fit_logistic(self.x, self.events, self.n, penalty=(np.ptp(self.x, axis=0) / 2.5) ** 2)

    @cached_property
    def effects(self) -> list[Effect]:
        fit, effects = self.finite_fit, []
        for term in self.terms:
            swing = self.swing_of(term)
            known = term.varies and swing.any() and not self.free_fit.aliased[swing != 0].all()
            se = float(np.sqrt(swing @ fit.covariance @ swing)) if known else np.inf
            effects.append(
                Effect(float(swing @ fit.coef), se, bool(self.free_fit.runaway[term.columns].any()))
            )
        return effects

    def log_odds(self, coef: Floats) -> Floats:
        return predict(self.x, coef)

    def _swing(self, item: Item, slots: slice) -> tuple[Floats, bool]:
        points, cases = self.points[slots], self.cases_in_slot[slots]
        own = np.arange(len(points)) < len(item.own_slots)
        swing = np.zeros(len(points))
        if own.sum() == 1:
            width = (
                item.counts[1] - item.counts[0] if isinstance(item, PerUnit) and not item.full_range else 1
            )
            swing[0] = width * (np.sign(points[0]) or self.sign)
            return swing, bool(points[0])
        seen = own & (cases > 0)
        levels = seen if seen.any() and np.ptp(points[seen]) else own
        if not np.ptp(points[levels]):
            first, *_, last = np.flatnonzero(seen if seen.sum() > 1 else own)
            swing[[first, last]] = -self.sign, self.sign
            return swing, False
        for side, extreme in ((-1, points[levels].min()), (1, points[levels].max())):
            weights = (levels & (points == extreme)) * np.maximum(cases, 1)
            swing += side * weights / weights.sum()
        return swing, True
