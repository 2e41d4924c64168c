"""Resamples and folds of collapsed cases. Only the counts change, never the patterns."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scoring.numbers import Floats

FOLDS = 10


@dataclass(frozen=True)
class Counts:
    """Sets × patterns, or sets × totals."""

    events: Floats
    n: Floats


def bootstrap(
    cases: Counts, sets: int, at_once: int, rng: np.random.Generator
) -> Iterator[tuple[Counts, Counts]]:
    """Batches of resamples to train on, with the cases themselves to test on. Each has both outcomes."""
    cells = _cells(cases)
    size, patterns = int(cells.sum()), len(cells) // 2
    # Drawing cases is quicker than drawing a count for each cell, until cells hold many cases each.
    cell_of = np.repeat(np.arange(len(cells)), cells) if size < 12 * patterns else None

    def draw() -> Floats:
        while True:
            if cell_of is None:
                drawn = rng.multinomial(size, cells / size)
            else:
                drawn = np.bincount(cell_of[rng.integers(size, size=size)], minlength=len(cells))
            if 0 < drawn[:patterns].sum() < size:
                return drawn.astype(float)

    return ((batch, cases) for batch in _batches((draw() for _ in range(sets)), at_once))


def cross_validation(
    cases: Counts, sets: int, at_once: int, rng: np.random.Generator
) -> Iterator[tuple[Counts, Counts]]:
    """Batches of training sets with their held-out folds, stratified, and repeated to give about `sets`."""
    cells = _cells(cases)
    cell_of, events = np.repeat(np.arange(len(cells)), cells), int(cases.events.sum())
    folds = min(FOLDS, events, len(cell_of) - events)

    def held_out() -> Iterator[Floats]:
        for _ in range(max(1, sets // folds)):
            dealt = np.concatenate([rng.permutation(each) for each in np.split(cell_of, [events])])
            yield from (
                np.bincount(dealt[fold::folds], minlength=len(cells)).astype(float) for fold in range(folds)
            )

    return (
        (Counts(cases.events - test.events, cases.n - test.n), test) for test in _batches(held_out(), at_once)
    )


def _cells(cases: Counts) -> np.ndarray:
    """The events of each pattern, then the non-events of each."""
    return np.r_[cases.events[0], cases.n[0] - cases.events[0]].astype(np.intp)


def _batches(sets: Iterator[Floats], at_once: int) -> Iterator[Counts]:
    while batch := list(itertools.islice(sets, at_once)):
        events, others = np.hsplit(np.array(batch), 2)
        yield Counts(events, events + others)
