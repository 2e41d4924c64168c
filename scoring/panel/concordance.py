"""How alike the experts' orderings are.

scipy has the ranks and the χ² tail, but takes longer to import than a panel's command takes to run.
"""

import math
from dataclasses import dataclass

import numpy as np

from scoring.numbers import PLACES, Floats

_READINGS = (
    (0.7, "very much alike"),
    (0.5, "broadly alike"),
    (0.3, "only partly alike"),
    (0, "very differently"),
)


@dataclass(frozen=True)
class Concordance:
    w: float
    chi2: float
    df: int
    p: float
    raters: int
    items: int
    meaning: str


def kendalls_w(ratings: Floats) -> Concordance | None:
    """Kendall's W with the correction for ties (Kendall & Babington Smith 1939), on raters × items.

    Only raters who judged every item count. None if fewer than two did, or if they tied everything.
    """
    complete = ratings[~np.isnan(ratings).any(axis=1)]
    raters, items = complete.shape
    if raters < 2 or items < 2:
        return None
    centred = mid_ranks(np.round(complete, PLACES)) - (items + 1) / 2
    # The ranks' own sum of squares is (m(n³ − n) − T) / 12, so this is the usual formula with ties.
    if not (within := np.square(centred).sum()):
        return None
    w = float(np.square(centred.sum(axis=0)).sum() / (raters * within))
    chi2 = raters * (items - 1) * w
    reading = next(words for least, words in _READINGS if w >= least)
    who = "The experts" if raters == len(ratings) else f"The {raters} experts who judged every item"
    meaning = f"{who} order the items {reading} (0 is no agreement, 1 is the same order)."
    return Concordance(w, chi2, items - 1, _chi2_tail(chi2, items - 1), raters, items, meaning)


def mid_ranks(rows: Floats) -> Floats:
    ranks = np.empty_like(rows)
    for own, row, ordered in zip(ranks, rows, np.sort(rows, axis=1), strict=True):
        own[:] = ordered.searchsorted(row, "left") + ordered.searchsorted(row, "right") + 1
    return ranks / 2


def _chi2_tail(chi2: float, df: int) -> float:
    if not (half := chi2 / 2):
        return 1.0
    terms = (
        math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in np.arange(df % 2 / 2, df / 2 - 0.5)
    )
    return min(1.0, sum(terms) + df % 2 * math.erfc(math.sqrt(half)))
