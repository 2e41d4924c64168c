"""How many cases it takes to fit a model for a binary outcome (Riley and others, 2019 and 2020)."""

import math

SHRINKAGE = 0.9


def highest_r2(rate: float) -> float:
    """The Cox–Snell R² of a perfect model, which is below 1."""
    return 1 - math.exp(2 * (rate * math.log(rate) + (1 - rate) * math.log(1 - rate)))


def cases_needed(r2: float, parameters: int, rate: float) -> tuple[int, int, int]:
    """The cases for shrinkage of at most 10%, for optimism in R² of at most 0.05, and for the rate ± 0.05.

    `r2` is the Cox–Snell R² that the model is expected to reach. The largest of the three counts.
    """

    def for_shrinkage(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r2 / shrinkage)))

    return (
        for_shrinkage(SHRINKAGE),
        for_shrinkage(r2 / (r2 + 0.05 * highest_r2(rate))),
        math.ceil((1.96 / 0.05) ** 2 * rate * (1 - rate)),
    )
