"""Pools normalised ballots, for the panel itself or for thousands of resampled panels at once."""

from collections.abc import Sequence

import numpy as np

from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.panel.averages import average, average_many

METHODS = {"mean": "Mean", "median": "Median", "trimmed": "Trimmed mean"}
_MOST_STEPS = 5000


def check_linked(shares: Floats, labels: Sequence[str]) -> None:
    """Refuse ballots (× swings, NaN where not judged) that leave some weight open to any value."""
    judged = ~np.isnan(shares)
    if not (counts := judged.sum(axis=0)).all():
        raise BadInput(
            f"Nobody judged “{labels[int(counts.argmin())]}”. Get a weight for it, or remove the item."
        )
    if judged.all(axis=1).any():
        return
    # Weight flows from each swing to those that its judges gave weight. There is one answer only if
    # some swing can be reached from all.
    reach = (judged.T.astype(float) @ (shares > 0) > 0) | np.eye(len(labels), dtype=bool)
    for _ in range(len(labels).bit_length()):
        reach = reach.astype(np.float32) @ reach.astype(np.float32) > 0
    if not reach.all(axis=0).any():
        first = int(reach.sum(axis=1).argmin())
        other = int(np.where(reach[:, first], np.inf, reach.sum(axis=1)).argmin())
        raise BadInput(
            f"No ballot compares “{labels[first]}” with “{labels[other]}”, even through other items. "
            "At least one expert must give both a weight above zero."
        )


def scaled(shares: Floats, pooled: Floats) -> Floats:
    """Each ballot scaled to the panel's share of the swings that it judged."""
    return shares * (~np.isnan(shares) @ pooled)[:, None]


def pool(shares: Floats, counts: Floats, method: str) -> Floats:
    """The panel's weights, which add up to one: the pooled `scaled` ballots, which depend on them in turn.

    `shares` is ballots × swings, each row adding up to one, and `counts` says how much each ballot counts.
    """
    pooled = _settled_mean(shares, counts)
    if method == "mean":
        return pooled
    complete = not np.isnan(shares).any()
    for turn in range(_MOST_STEPS):
        middle = average(scaled(shares, pooled), counts, method)
        if not middle.sum() > 1e-12:
            raise BadInput(
                f"The {METHODS[method].lower()} of every item is zero, because the experts gave their weight "
                "to different items. Pool with the mean."
            )
        step = middle / middle.sum() - pooled
        if complete or np.abs(step).max() < 1e-14:
            return pooled + step
        # Half steps keep ballots that hardly overlap from sending the weights back and forth for ever.
        pooled = pooled + (step if turn < 20 else step / 2)
    raise BadInput(
        f"The ballots overlap too little for a {METHODS[method].lower()} to settle. Pool with the mean."
    )


def _settled_mean(shares: Floats, counts: Floats) -> Floats:
    """For the mean each step of the iteration is linear, so its limit is solved for directly."""
    judged = ~np.isnan(shares)
    if judged.all():
        return counts @ shares / counts.sum()
    flow = (np.nan_to_num(shares).T * counts) @ judged / (counts @ judged)[:, None]
    system = flow - np.eye(len(flow))
    system[-1] = 1
    return np.linalg.solve(system, np.eye(len(flow))[-1]).clip(min=0)


def pool_many(shares: Floats, panels: Floats, method: str, pooled: Floats) -> Floats:
    """`pool` for each row of `panels` (× ballots), starting from the whole panel's answer, `pooled`.

    A swing that a panel did not judge keeps its pooled weight. The mean is settled afresh for each panel,
    to a hundredth of a point. For the other methods, ballots keep the scale that the whole panel gave them.
    """
    judged = ~np.isnan(shares)
    if method != "mean":
        return _normalised(average_many(scaled(shares, pooled), panels, method), pooled)
    partial = ~judged.all(axis=1)
    if not partial.any():
        return _normalised(panels @ shares, pooled)
    settled = panels[:, ~partial] @ shares[~partial]
    counts, known = panels[:, partial].astype(np.float32), judged[partial].astype(np.float32)
    given = np.nan_to_num(shares[partial]).astype(np.float32)
    judges = panels[:, ~partial].sum(axis=1, keepdims=True) + counts @ known
    result = np.tile(pooled, (len(panels), 1))
    moving = np.arange(len(panels))
    for turn in range(200):
        before = result[moving]
        with np.errstate(invalid="ignore", divide="ignore"):
            after = (settled + ((before.astype(np.float32) @ known.T) * counts) @ given) / judges
        after = _normalised(after, pooled)
        result[moving] = after if turn < 5 else (before + after) / 2
        if not (going := np.abs(after - before).max(axis=1) > 1e-4).any():
            break
        moving, settled, counts, judges = moving[going], settled[going], counts[going], judges[going]
    return result


def _normalised(weights: Floats, fallback: Floats) -> Floats:
    weights = np.where(np.isnan(weights), fallback, weights)
    weights[~(weights.sum(axis=1) > 0)] = fallback
    return weights / weights.sum(axis=1, keepdims=True)
