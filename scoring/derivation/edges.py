"""Edges that people can read. A value on an edge belongs to the band above it, as `below` has it."""

import math
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from scoring.numbers import PLACES, Floats

MOST_CELLS = 100
SAMPLE = 20_000


def roundest(above: float, up_to: float) -> float:
    """The number with the fewest digits that is above the first and no more than the second."""
    if above < 0 <= up_to:
        return 0.0
    middle = (above + up_to) / 2
    for power in range(math.floor(math.log10(max(abs(above), abs(up_to)))), -PLACES - 1, -1):
        for step in (5 * 10.0**power, 10.0**power):
            nearest = round(middle / step)
            for count in (nearest, nearest + 1, nearest - 1):
                if above < (edge := round(count * step, -power)) <= up_to:
                    return float(edge)
    return float(up_to)


def roundness(edge: float) -> float:
    """Higher for rounder numbers: 100, then 50, then 40, then 45, then 43."""
    if not edge:
        return math.inf
    _, digits, exponent = Decimal(repr(float(edge))).normalize().as_tuple()
    return int(exponent) + (digits[-1] == 5) / 2


def sample_of(values: Floats) -> Floats:
    """Enough of the values to show how they are spread."""
    return values if len(values) <= SAMPLE else np.random.default_rng(0).choice(values, SAMPLE, replace=False)


def possible_edges(values: Floats) -> Floats:
    """The roundest number near each percentile, or in each gap between few values."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.empty(0)
    distinct, counts = np.unique(sample_of(known), return_counts=True)
    if len(distinct) < 3:
        # A flag that is almost never raised may be missing from the sample.
        distinct, counts = np.unique(known, return_counts=True)
    last, reached = len(distinct) - 1, np.cumsum(counts) / counts.sum()
    low, high = np.arange(last), np.arange(1, last + 1)
    if len(distinct) > MOST_CELLS:
        shares = np.arange(1, MOST_CELLS) / MOST_CELLS
        leeway = np.minimum(1.5 / MOST_CELLS, np.minimum(shares, 1 - shares) / 2)
        # A value that many cases share, such as a balance of 0, can have a band to itself.
        common = np.flatnonzero(counts > 3 * counts.sum() / MOST_CELLS)
        low = np.r_[reached.searchsorted(shares - leeway), common - 1, common].clip(0, last - 1)
        high = np.maximum(
            np.r_[reached.searchsorted(shares + leeway), common, common + 1].clip(0, last), low + 1
        )
    return np.unique(list(map(roundest, distinct[low].tolist(), distinct[high].tolist())))


def place(values: Floats, edges: Floats) -> NDArray[np.uint8]:
    """How many of the edges each value has reached. A blank has reached none."""
    reached = np.zeros(len(values), np.uint8)
    # Comparing a cached block with every edge is several times faster than a binary search per value.
    for start in range(0, len(values), 32_768):
        block, counts = values[start : start + 32_768], reached[start : start + 32_768]
        for edge in edges.tolist():
            counts += (block >= edge).view(np.uint8)
    return reached
