"""Correction for cases that were picked by their outcome, as in a case–control study."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.numbers import Floats
from scoring.stats.intervals import wilson


@dataclass(frozen=True)
class Sampling:
    """How many of the population's cases each event and each non-event stands for."""

    event_weight: float = 1.0
    other_weight: float = 1.0
    corrected: bool = False
    # False when the cases were sampled and the population's rate is unknown: no rate then means anything.
    known: bool = True

    @property
    def shift(self) -> float:
        """What to add to the sample's log-odds to get the population's (King and Zeng 2001)."""
        return math.log(self.event_weight / self.other_weight)

    def weigh(self, events: Any, n: Any) -> tuple[Any, Any]:
        """The events and the cases in a piece of the population as large as the sample."""
        return events * self.event_weight, events * self.event_weight + (n - events) * self.other_weight

    def rate(self, events: float, n: float) -> dict[str, Any]:
        """The counts, with the population's event rate and its interval."""
        found = {"n": int(n), "events": round(events), "rate": None, "rate_ci": None}
        if self.known and n:
            shares = np.array([events / n, *wilson(events, n)])
            rate, *interval = np.divide(*self.weigh(shares, 1)).tolist()
            found |= {"rate": rate, "rate_ci": interval}
        return found

    def mean(self, if_event: Floats, if_not: Floats, events: Floats, n: Floats) -> tuple[float, float]:
        """The population's mean of a value that depends on the outcome, and its standard error."""
        classes = ((if_event, events, self.event_weight), (if_not, n - events, self.other_weight))
        size = self.weigh(events, n)[1].sum()
        mean = sum(weight * (counts @ values) for values, counts, weight in classes) / size
        variance = 0.0
        for values, counts, weight in classes:
            # Sampling by outcome fixes the size of each class, so only the spread within it counts.
            centre = counts @ values / max(counts.sum(), 1) if self.corrected else mean
            variance += weight**2 * float(counts @ (values - centre) ** 2)
        return float(mean), math.sqrt(variance) / size


def sampling_of(sample_rate: float, population_rate: float | None, *, sampled: bool) -> Sampling:
    if population_rate is None:
        return Sampling(known=not sampled)
    return Sampling(population_rate / sample_rate, (1 - population_rate) / (1 - sample_rate), corrected=True)
