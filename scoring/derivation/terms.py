"""A column in bands, learnt from some of the cases and applicable to all of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.card import Condition
from scoring.derivation import banding
from scoring.derivation.banding import Rules
from scoring.derivation.columns import Categories, Column, Numbers, Texts
from scoring.derivation.keywords import group_words
from scoring.derivation.plan import ColumnPlan, Plan
from scoring.derivation.woe import weigh
from scoring.numbers import Floats
from scoring.stats.patterns import sum_by

MOST_BANDS = {"integer": 6, "woe": 10, "linear": 6}


@dataclass(frozen=True, eq=False)
class Sample:
    """The cases to learn from."""

    rows: Any  # a slice or positions
    outcome: Floats
    rules: Rules

    @classmethod
    def of(cls, outcome: Floats, plan: Plan, rows: Any = slice(None)) -> "Sample":
        own = outcome[rows]
        return cls(
            rows, own, Rules.of(own, MOST_BANDS[plan.method], plan.least_share, continuous=plan.continuous)
        )

    def some(self, positions: NDArray[np.intp]) -> NDArray[np.intp]:
        """The rows that stand at these positions in the sample."""
        return positions if isinstance(self.rows, slice) else self.rows[positions]


@dataclass(frozen=True, eq=False)
class Term:
    """What may become one item. The bands of its scale come first, then the column's special codes."""

    column: Column
    choices: ColumnPlan
    band_of: NDArray[np.uint8]  # by cell
    n: Floats
    total: Floats
    rules: Rules
    searched: bool = False  # whether the outcome chose its bands
    condition: Condition | None = None  # what makes a text's second band

    @property
    def size(self) -> int:
        return len(self.n) - len(self.column.special)

    @property
    def is_yes_no(self) -> bool:
        return bool(self.condition) or (isinstance(self.column, Categories) and self.column.yes_no)

    @property
    def usable(self) -> bool:
        return bool(np.count_nonzero(self.n) > 1)

    @property
    def edges(self) -> list[float]:
        assert isinstance(self.column, Numbers)
        return self.column.edges[np.diff(self.band_of[: self.column.size]) > 0].tolist()

    @property
    def groups(self) -> list[list[str]]:
        assert isinstance(self.column, Categories)
        own = self.band_of[: self.column.size]
        return [[self.column.names[at] for at in np.flatnonzero(own == band)] for band in range(self.size)]

    @property
    def gain(self) -> float:
        """The log-likelihood that it gains on its own."""
        return float(
            self.rules.fit(self.n, self.total).sum() - self.rules.fit(self.n.sum(), self.total.sum())
        )

    @cached_property
    def levels(self) -> Floats:
        """Each band's weight of evidence, or how far its mean outcome is from the overall one."""
        if self.rules.variance is None:
            return weigh(self.n, self.total).woe
        return self.rules.level(self.n, self.total) - self.rules.mean

    @cached_property
    def values(self) -> Floats:
        """The levels, spanning 1, and turned round if a fixed direction demands it."""
        values = self.levels.copy()
        sign = -1 if self.choices.direction == "down" else 1
        if self.size == 2 and (
            not np.ptp(values) or (self.choices.direction and sign * (values[1] - values[0]) <= 0)
        ):
            values[:2] = values[:2].mean() + sign * np.array([-1e-6, 1e-6])
        return values / (np.ptp(values) or 1)

    def bands(self, rows: Any) -> NDArray[np.uint8]:
        return self.band_of.take(self.column.cells[rows])

    def earned(self, points: Floats, rows: Any) -> Floats:
        return points.take(self.band_of).take(self.column.cells[rows])

    def is_reversed(self, points: Floats) -> bool:
        """Whether these points, where higher means more of the outcome, run against the bands' own trend."""
        return bool((self.n * (self.levels - self.n @ self.levels / self.n.sum())) @ points < -1e-9)


def band_column(column: Column, sample: Sample, plan: Plan) -> list[Term]:
    """One term, or for a text one for each list of keywords."""
    choices, rules = plan.column(column.name), sample.rules
    n, total = column.count(sample.rows, sample.outcome)
    scale = n[: column.size], total[: column.size]

    def term(bands: NDArray[Any], size: int, searched: bool, own: ColumnPlan = choices, **more: Any) -> Term:
        band_of = np.append(bands, size + np.arange(len(column.special))).astype(np.uint8)
        sums = (sum_by(band_of.astype(np.intp), each, size + len(column.special)) for each in (n, total))
        return Term(column, own, band_of, next(sums), next(sums), rules, searched, **more)

    if isinstance(column, Texts):
        free = choices.model_copy(update={"forced": False, "direction": ""})
        first = free.model_copy(update={"forced": choices.forced})
        return [
            term(has, 2, choices.keywords is None, free if at else first, condition=condition)
            for at, (condition, has) in enumerate(_text_tests(column, choices, n, total, rules))
        ]
    if isinstance(column, Numbers):
        if choices.edges is None:
            cuts = banding.band_numbers(*scale, column.liking, rules, choices.direction)
        else:
            cuts = banding.keep_cells(*scale, rules, choices.direction)
        bands = np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
        return [term(bands, len(cuts) - 1, choices.edges is None and column.size > 2)]
    assert isinstance(column, Categories)
    if choices.groups is None or column.yes_no:
        bands = banding.group_categories(*scale, rules)
    else:
        placed = {name: band for band, names in enumerate(choices.groups) for name in names}
        _, bands = np.unique(
            [placed.get(name, len(choices.groups)) for name in column.names], return_inverse=True
        )
    return [term(bands, bands.max() + 1, choices.groups is None and column.size > 2)]


def _text_tests(
    column: Texts, choices: ColumnPlan, n: Floats, total: Floats, rules: Rules
) -> list[tuple[Condition, NDArray[np.bool_]]]:
    if choices.keywords is None:
        tests = [(Condition(item="text", keywords=w), has) for w, has in group_words(column, n, total, rules)]
    else:
        given = [Condition(item="text", keywords=words) for words in choices.keywords]
        tests = [(condition, column.passing(condition)) for condition in given]
    link = Condition(item="text", has_link=True)
    return [*tests, (link, column.passing(link))]
