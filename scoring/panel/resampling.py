"""The panels that might have been: drawn again from the same experts, or without one of them."""

import numpy as np

from scoring.numbers import PLACES, Floats, largest_remainder, round_half_away
from scoring.panel.ballots import FEWEST_UNNAMED
from scoring.panel.pooling import pool_many
from scoring.panel.tally import Tally
from scoring.program.reweigh import whole_points

RESAMPLES = 2000
# With fewer experts, a bootstrap interval is too narrow to be honest.
FEWEST_RESAMPLED = 10
# A card keeps 100 to 500 resampled panels, as many as fit in this many numbers.
_NUMBERS_KEPT = 10_000
_BOUNDS = (1, 2, 5, 10, 20, 50, 100)


def resample(
    tally: Tally, method: str, weights: Floats, seed: int
) -> tuple[Floats, tuple[tuple[float, ...], ...]]:
    """The weights' 95% percentile interval (2 × swings), and some resampled cards for `Evidence`."""
    # Whoever knew the draws could solve the resampled cards for the ballots, so the draws depend on them.
    rng = np.random.default_rng([seed % 2**64, tally.fingerprint])
    experts = len(tally.shares)
    draws = rng.integers(experts, size=(RESAMPLES, experts), dtype=np.uint32)
    panels = np.array([np.bincount(row, minlength=experts) for row in draws]) * tally.counts
    pooled = pool_many(tally.shares, panels, method, weights)
    kept = int(np.clip(_NUMBERS_KEPT // len(tally.weighing.card.slots), 100, 500))
    cards = _cards(tally, pooled[:kept], tally.placed(method, panels[:kept]))
    tail = RESAMPLES // 40
    return np.sort(pooled.T, axis=1).T[[tail - 1, -tail]], tuple(map(tuple, cards.tolist()))


def _cards(tally: Tally, weights: Floats, positions: Floats) -> Floats:
    """Each panel's start and whole points, rounded as the panel's own card is."""
    weighing = tally.weighing
    spans = largest_remainder(weights)
    exact = weighing.points(spans.astype(float), positions)
    points = round_half_away(np.round(exact, PLACES))
    start = np.zeros(len(points))
    for group, own in zip(weighing.groups, spans.T, strict=True):
        if len(group.scored) == 1:
            start -= (group.amounts @ points[:, group.slots].T).min(axis=0)
            continue
        for span in np.unique(own[own > 0]).tolist():
            rows = np.flatnonzero(own == span)
            whole = whole_points(group, exact[rows[0], group.slots], span)
            points[np.ix_(rows, group.slots)] = whole
            start[rows] -= (group.amounts @ whole).min()
    return np.column_stack([np.round(start, PLACES), points]) + 0.0


def without_one(tally: Tally, method: str, weights: Floats) -> int | None:
    """A round bound on how far any item's points move when any one expert is left out.

    The exact figures would give each ballot away by subtraction, so they go no further than here.
    """
    experts = len(tally.shares)
    if experts < FEWEST_UNNAMED:
        return None
    pooled = pool_many(tally.shares, (1 - np.eye(experts)) * tally.counts, method, weights)
    moved = np.abs(largest_remainder(pooled) - largest_remainder(weights)).max()
    return next(bound for bound in _BOUNDS if moved <= bound)
