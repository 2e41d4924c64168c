"""Identical rows collapsed into one, with counts. A checklist has far fewer answer patterns than cases."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.numbers import Floats

Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class Patterns:
    """`x[index]` gives the rows back. Their order does not depend on the order of the cases."""

    x: NDArray[Any]
    n: Floats
    events: Floats
    index: NDArray[np.intp]


def collapse(x: ArrayLike, y: ArrayLike) -> Patterns:
    """Collapse cases × columns, or one column (whose values then come sorted). `y` is 0 or 1."""
    x = np.asarray(x)
    if x.ndim == 1:
        distinct, index = np.unique(x, return_inverse=True)
    else:
        first, index = distinct_rows(hash_rows(x.T, len(x)))
        distinct = x[first]
    return Patterns(distinct, *tally(index, y, len(distinct)), index)


def tally(index: NDArray[np.intp], y: ArrayLike, size: int) -> tuple[Floats, Floats]:
    """The cases and the events at each position."""
    return sum_by(index, None, size), sum_by(index, y, size)


def sum_by(index: NDArray[np.intp], values: ArrayLike | None, size: int = 0) -> Floats:
    return np.bincount(index, values, size).astype(float, copy=False)


def distinct_rows(hashes: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """One row for each distinct hash, and each row's position among those."""
    distinct, index = np.unique(hashes, return_inverse=True)
    example = np.empty(len(distinct), dtype=np.intp)
    example[index] = np.arange(len(index))
    return example, index


def hash_rows(columns: Iterable[NDArray[Any]], rows: int) -> Hashes:
    """64 bits for each row, the same on every machine. Five million rows collide once in a million tries."""
    hashes = np.zeros(rows, dtype=np.uint64)
    for column in columns:
        # Adding zero turns −0.0 into 0.0, whose bits differ.
        bits = column if column.dtype == np.uint64 else (column.astype(float) + 0.0).view(np.uint64)
        hashes = scramble(hashes ^ bits)
    return hashes


def scramble(values: Hashes) -> Hashes:
    """One step of the SplitMix64 generator, which spreads every bit of the input over the output."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return values ^ (values >> np.uint64(31))


def equal_parts(n: ArrayLike, parts: int) -> NDArray[np.intp]:
    """For ordered rows of `n` cases, the part that each falls in: at most `parts`, of about equal size."""
    n = np.asarray(n, dtype=float)
    middle = (np.cumsum(n) - n / 2) / n.sum()
    return np.unique((middle * parts).astype(np.intp), return_inverse=True)[1]
