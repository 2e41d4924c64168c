"""The totals that a printed score-to-risk table lists."""

import itertools
import math

import numpy as np

from scoring.numbers import PLACES, Floats
from scoring.program.compile import Program


def ladder(program: Program, most: int = 26) -> Floats:
    """Round totals from the lowest to the highest, both included: every one of them if they are few."""
    low, high = program.lowest, program.highest
    points = [program.card.start, *(value or 0 for value in program.card.slots)]
    finest = next((step for step in (1, 0.5) if all(value % step == 0 for value in points)), 0.001)
    steps = (size * 10.0**power for power in itertools.count(-3) for size in (1, 2, 5))
    step = next(step for step in steps if step >= finest and (high - low) / step <= most - 1)
    between = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    return np.unique(np.round([low, *between, high], PLACES))
