"""What each method gives: points for some terms, and the link from their total to the outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scoring.derivation.terms import Term
from scoring.numbers import PLACES, Floats, round_half_away


@dataclass(frozen=True, eq=False)
class Model:
    """The log-odds among the cases learnt from, or the estimate, is intercept + slope × total."""

    points: Mapping[Term, Floats]
    start: float
    intercept: float
    slope: float
    separated: bool = False  # whether the fit ran away, and had to be held back

    def totals(self, rows: Any, cases: int) -> Floats:
        totals = np.full(cases, float(self.start))
        for term, points in self.points.items():
            totals += term.earned(points, rows)
        return round_half_away(totals, PLACES)

    def predict(self, rows: Any, cases: int) -> Floats:
        return self.intercept + self.slope * self.totals(rows, cases)

    def reversed_terms(self) -> list[Term]:
        return [term for term, points in self.points.items() if term.is_reversed(self.slope * points)]


@dataclass(frozen=True, eq=False)
class Fitted:
    """The best model comes first, then any alternatives."""

    models: Sequence[Model]
    by_size: Mapping[int, Model] = field(default_factory=dict)
    # Terms that would be used if they were allowed to run against their own trend.
    held_back: Sequence[Term] = ()

    def model(self, alternative: int) -> Model:
        return self.models[min(alternative, len(self.models) - 1)]

    def of_size(self, size: int) -> Model:
        sizes = [each for each in self.by_size if each <= size]
        return self.by_size[max(sizes)] if sizes else self.models[0]
