"""Weights of evidence and information values, from each band's counts."""

from dataclasses import dataclass

import numpy as np

from scoring.numbers import Floats
from scoring.stats.intervals import Z95

THIN = 10
CONVENTION = (
    "Weight of evidence = ln(the band's share of events ÷ its share of non-events). "
    "Above 0 the outcome is more likely than average. Some credit tools use the opposite sign."
)


@dataclass(frozen=True, slots=True)
class Weights:
    woe: Floats
    margin: Floats  # half the width of each 95% interval
    thin: np.ndarray
    information: float


def is_thin(n: Floats, events: Floats) -> np.ndarray:
    return (n < THIN) | (events == 0) | (events == n)


def steadied(n: Floats, events: Floats, rate: float) -> tuple[Floats, Floats]:
    """Cases and events, with made-up cases at the overall rate added to thin bands.

    Enough are added to hold half a case of the rarer outcome. Adding half a case of each would make one
    survivor of a rare disease look like evidence of death.
    """
    added = is_thin(n, events) * (0.5 / min(rate, 1 - rate))
    return n + added, events + added * rate


def weigh(n: Floats, events: Floats) -> Weights:
    """The intervals are Woolf's for a log-odds, taking the overall odds as known."""
    all_events, all_others = events.sum(), (n - events).sum()
    cases, yes = steadied(n, events, all_events / n.sum())
    woe = np.log(yes / all_events) - np.log((cases - yes) / all_others)
    margin = Z95 * np.sqrt(1 / yes + 1 / (cases - yes))
    information = (events / all_events - (n - events) / all_others) @ woe
    return Weights(woe, margin, is_thin(n, events), float(information))


def strength(information: float) -> str:
    """The customary words for an information value."""
    limits = ((0.02, "almost none"), (0.1, "weak"), (0.3, "medium"), (0.5, "strong"))
    return next((word for limit, word in limits if information < limit), "very strong")
