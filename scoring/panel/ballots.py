"""One expert's answer in each kind of round."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, TypeVar

import numpy as np

from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.panel.swings import Weighing

UNABLE: Final = "X"
# No figure is given for fewer experts than this, since it would give their answers away.
FEWEST_UNNAMED = 3
LARGEST_NUMBER = 1e15
# How many items or cases a result names for discussion.
MOST_DISPUTED = 5


@dataclass(frozen=True, kw_only=True)
class Voice:
    """Who gave an answer, as far as the mathematics may know."""

    group: str = ""
    weight: float = 1.0


@dataclass(frozen=True)
class Ballot(Voice):
    """Weights by swing, on any scale, with None for "cannot judge"; and middle levels on 0–100."""

    weights: dict[str, float | None]
    middles: dict[str, float] = field(default_factory=dict)
    recused: bool = False  # the chair knows which items this expert left out, so could pick out the ballot


@dataclass(frozen=True)
class Ratings(Voice):
    """A rating or `UNABLE` by item. An item that was skipped is absent."""

    answers: dict[str, int | Literal["X"]]


@dataclass(frozen=True)
class Placements(Voice):
    """By example case, the position of its band, counted from the lowest totals."""

    answers: dict[str, int]


V = TypeVar("V", bound=Voice)


def groups_equal(ballots: Sequence[V]) -> list[V]:
    """The ballots weighted so that every group counts the same, whatever its size."""
    sizes = Counter(ballot.group for ballot in ballots)
    return [dataclasses.replace(ballot, weight=1 / sizes[ballot.group]) for ballot in ballots]


def expert_weights(ballots: Sequence[Voice]) -> Floats:
    weights = np.array([ballot.weight for ballot in ballots], dtype=float)
    if not ((weights >= 1e-6) & (weights <= 1e6)).all():
        raise BadInput("An expert's weight must be above zero, and a million at most.")
    return weights


def weights_identify(weights: Floats) -> bool:
    """Whether some expert could be told from the rest by how much their answer counts."""
    counts = np.unique(weights, return_counts=True)[1]
    return len(counts) > 1 and bool(counts.min() < FEWEST_UNNAMED)


def check_ballot(weighing: Weighing, ballot: Ballot) -> None:
    """Refuse a ballot that cannot be counted, in words meant for its expert."""
    for swing in weighing.swings:
        if swing.key not in ballot.weights:
            raise BadInput(f"“{swing.label}” has no weight. Give it one, or say that you cannot judge it.")
        if (weight := ballot.weights[swing.key]) is not None and not 0 <= weight <= LARGEST_NUMBER:
            raise BadInput(f"The weight of “{swing.label}” must be a number from zero up.")
        for middle in swing.middles:
            if not 0 <= ballot.middles.get(middle.key, 0) <= 100:
                raise BadInput(f"“{middle.label}” of “{swing.label}” must lie between 0 and 100.")
    known = {each.key for each in weighing.swings}, {each.key for each in weighing.middles}
    if unknown := sorted((ballot.weights.keys() - known[0]) | (ballot.middles.keys() - known[1])):
        raise BadInput(f"“{unknown[0]}” is not on this ballot.")
    if {*ballot.weights.values()} - {None} == {0}:
        raise BadInput("Every weight is zero. Give the item that matters most a weight above zero.")


def as_arrays(weighing: Weighing, ballots: Sequence[Ballot]) -> tuple[Floats, Floats]:
    """Checked ballots × swings, and ballots × middle levels, with NaN for what was not judged."""
    keys = [swing.key for swing in weighing.swings]
    weights = np.array([[b.weights.get(key, -1) for key in keys] for b in ballots], dtype=float)
    owners = [at for at, swing in enumerate(weighing.swings) for _ in swing.middles]
    names = [middle.key for middle in weighing.middles]
    positions = np.array([[b.middles.get(key, math.nan) for key in names] for b in ballots], dtype=float)
    # Arrays find the few ballots that need the slower check, which has the words.
    doubtful = ((weights < 0) | (weights > LARGEST_NUMBER)).any(axis=1) | ~(weights > 0).any(axis=1)
    doubtful |= ((positions < 0) | (positions > 100)).any(axis=1)
    for ballot, doubt, placed in zip(
        ballots, np.asarray(doubtful), (~np.isnan(positions)).sum(axis=1), strict=True
    ):
        if doubt or len(ballot.weights) != len(keys) or len(ballot.middles) != placed:
            check_ballot(weighing, ballot)
    positions[np.isnan(weights[:, owners])] = np.nan
    return weights, positions
