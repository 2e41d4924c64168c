"""What changed between two rounds: the answers, and who gave them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.numbers import PLACES, Floats
from scoring.panel.ballots import FEWEST_UNNAMED, UNABLE, Ballot, Placements, Ratings
from scoring.panel.consensus import Consensus
from scoring.panel.points import Weights

# Ratings are stable if no more than this share of them moved on balance (Scheibe et al. 1975).
STABLE_SHARE = 0.15
STABLE_POINTS = 2
_SHUFFLES = 1999


@dataclass(frozen=True)
class Change:
    key: str
    label: str
    change: float  # for ratings, the net share that moved, on 0–1; for weights, points up or down
    stable: bool


@dataclass(frozen=True)
class Stability:
    items: tuple[Change, ...]  # those in both rounds
    stable: int
    stop: bool
    advice: str


@dataclass(frozen=True)
class Dropouts:
    stayed: int
    left: int
    differed: bool | None  # None if either side is too small to compare without naming
    p: float | None
    meaning: str


def stability(before: Consensus | Weights, after: Consensus | Weights) -> Stability:
    """How far the panel moved, which is another matter than how far it agrees."""
    if isinstance(before, Consensus) and isinstance(after, Consensus):
        return _of_ratings(before, after)
    if isinstance(before, Weights) and isinstance(after, Weights):
        return _of_weights(before, after)
    raise TypeError("Only rounds of the same kind can be compared.")


def _of_ratings(before: Consensus, after: Consensus) -> Stability:
    earlier = {item.key: np.array(item.counts) for item in before.items if any(item.counts)}
    changes = []
    for item in after.items:
        if item.key in earlier and any(item.counts) and before.rule.scale == after.rule.scale:
            was, now = earlier[item.key], np.array(item.counts)
            change = round(float(np.abs(was / was.sum() - now / now.sum()).sum() / 2), PLACES)
            changes.append(Change(item.key, item.label, change, change <= STABLE_SHARE))
    stable = {change.key for change in changes if change.stable}
    undecided = {item.key for item in after.items if item.verdict == "undecided"}
    if moving := undecided - stable:
        advice = (
            f"Another round may help: {_items(len(moving))} undecided and either still moving or rated "
            "only once."
        )
    elif undecided:
        advice = (
            f"You can stop. {_items(len(undecided))} undecided, but the ratings have stopped moving, so "
            "another round is unlikely to settle that. Report the disagreement, or discuss and reword."
        )
    else:
        advice = "You can stop: every item is decided."
    return Stability(tuple(changes), len(stable), not moving, advice)


def _of_weights(before: Weights, after: Weights) -> Stability:
    earlier = {item.key: item.points for item in before.items}
    changes = tuple(
        Change(item.key, item.label, moved, abs(moved) <= STABLE_POINTS)
        for item in after.items
        if item.key in earlier
        for moved in [item.points - earlier[item.key]]
    )
    stable = sum(change.stable for change in changes)
    if moving := len(after.items) - stable:
        advice = f"Another round may help: {_items(moving)} new or moved by more than {STABLE_POINTS} points."
    else:
        advice = f"You can stop: no item moved by more than {STABLE_POINTS} points."
    return Stability(changes, stable, not moving, advice)


def _items(count: int) -> str:
    return "1 item is" if count == 1 else f"{count} items are"


def dropouts(
    stayed: Sequence[Ballot | Ratings | Placements],
    left: Sequence[Ballot | Ratings | Placements],
    seed: int = 0,
) -> Dropouts:
    """Whether those who left had answered the earlier round differently from those who stayed.

    One permutation test over all items, of the summed squared differences between the two sides' means.
    It gives no figure for any item, so nothing can be set against the names of those who left.
    """
    sizes = len(stayed), len(left)
    if not left:
        return Dropouts(*sizes, None, None, "Nobody dropped out.")
    if min(sizes) < FEWEST_UNNAMED:
        meaning = f"{len(left)} of {sum(sizes)} dropped out. Comparing so few would give their answers away."
        return Dropouts(*sizes, None, None, meaning)
    answers = _centred([*left, *stayed])
    sides = np.tile(np.arange(sum(sizes)) < len(left), (_SHUFFLES + 1, 1))
    sides[1:] = np.random.default_rng(seed).permuted(sides[1:], axis=1)
    apart = np.square(sides @ answers).sum(axis=1)
    p = float(np.mean(apart >= apart[0] - 10.0**-PLACES))
    meaning = f"The {len(left)} who dropped out had answered " + (
        f"differently from the {len(stayed)} who stayed. Their leaving may have raised the agreement."
        if p < 0.05
        else f"much like the {len(stayed)} who stayed, as far as a panel of this size can show."
    )
    return Dropouts(*sizes, p < 0.05, max(round(p, 2), 0.01), meaning)


def _centred(ballots: Sequence[Ballot | Ratings | Placements]) -> Floats:
    """Experts × items, as differences from the item's mean, with zero where there is no answer."""
    rows = [_numbers(ballot) for ballot in ballots]
    keys = sorted({key for row in rows for key in row})
    answers = np.array([[row.get(key, np.nan) for key in keys] for row in rows])
    return np.nan_to_num(answers - np.nanmean(answers, axis=0))


def _numbers(ballot: Ballot | Ratings | Placements) -> dict[str, float]:
    if not isinstance(ballot, Ballot):
        return {key: float(answer) for key, answer in ballot.answers.items() if answer != UNABLE}
    judged = {key: weight for key, weight in ballot.weights.items() if weight is not None}
    total = sum(judged.values())
    return {key: weight * len(judged) / total for key, weight in judged.items() if total}
