"""Regression that a few wild values cannot take over (Huber 1964), and intervals from held-out errors."""

import math

import numpy as np

from scoring.numbers import PLACES, Floats

# Errors beyond this many standard deviations count no more than that. It costs 5% under normal errors.
CORNER = 1.345
COVERAGE = 0.9


def spread(values: Floats) -> float:
    """A standard deviation from the median absolute deviation, or the mean one if most values are equal."""
    deviations = np.abs(values - np.median(values))
    typical, mean = 1.4826 * np.median(deviations), 1.2533 * deviations.mean()
    return float(typical if typical > 1e-9 * mean else mean)


def fences(values: Floats) -> tuple[float, float]:
    """The least and greatest values that are not wild.

    Wild is over three times as far outside the middle 80% as that is wide, which spares a long, real tail.
    """
    low, high = np.quantile(values, [0.1, 0.9])
    tame = values[(values >= low - 3 * (high - low)) & (values <= high + 3 * (high - low))]
    # If nearly all are equal, the few others are all that there is to learn from.
    kept = tame if len(tame) and np.ptp(tame) else values
    return float(kept.min()), float(kept.max())


def pulls(errors: Floats, outcome_spread: float) -> Floats:
    """Errors with the large ones capped, scaled to a variance of 1. All zero if nothing is left."""
    scale = spread(errors)
    if scale <= 1e-7 * outcome_spread:
        return 0 * errors
    capped = errors.clip(-CORNER * scale, CORNER * scale)
    return (capped - capped.mean()) / (capped.std() or 1)


def huber(features: Floats, outcome: Floats, penalty: Floats | None = None) -> tuple[float, Floats]:
    """The intercept and coefficients, by iteratively reweighted least squares. `features` is terms × cases.

    `penalty` adds to the squared error that much of each coefficient's square.
    """
    centre, size = features.mean(axis=1), features.std(axis=1)
    size[size == 0] = 1
    design = np.vstack([np.ones(len(outcome)), (features - centre[:, None]) / size[:, None]])
    curb = np.diag(np.append(0, 1e-11 * len(outcome) + (0 * size if penalty is None else penalty / size**2)))
    middle = float(np.median(outcome))
    target = outcome - middle
    errors, least = target, 1e-8 * spread(outcome) + 1e-300
    if np.mean(target == 0) > 1 / 3:
        # Where many outcomes are equal, as when most stays last 0 days, the rest would all pass for wild.
        least = max(least, np.abs(outcome.clip(*fences(outcome)) - middle).mean())
    for _ in range(100):
        scale = max(spread(errors), least)
        weighted = design * (CORNER * scale / np.maximum(np.abs(errors), CORNER * scale))
        coef = np.linalg.solve(weighted @ design.T + curb, weighted @ target)
        before, errors = errors, target - coef @ design
        # Far below the standard error of any coefficient, unless there are millions of cases.
        if np.abs(errors - before).mean() < 2e-4 * scale:
            break
    return middle + coef[0] - coef[1:] / size @ centre, coef[1:] / size


def readable_places(error: float) -> int:
    """The decimals at which rounding is small beside this error. Negative for tens, hundreds and so on."""
    return min(PLACES, -math.floor(math.log10(max(error, 1e-300) / 20)))


def prediction_interval(errors: Floats, coverage: float = COVERAGE) -> tuple[float, float]:
    """What to add to an estimate so that this share of new outcomes lies between, rounded outward.

    It is the shortest run of held-out errors that is long enough, so wild outcomes on one side do not
    stretch it. Picking the shortest flatters it, which the cube root makes up for.
    """
    ordered = np.sort(errors)
    steps = min(len(ordered) - 1, math.ceil(coverage * (len(ordered) + 1) + len(ordered) ** (1 / 3) / 4))
    first = (ordered[steps:] - ordered[:-steps]).argmin()
    low, high = min(float(ordered[first]), 0), max(float(ordered[first + steps]), 0)
    places = readable_places((high - low) / 4)
    step = 10.0**-places
    return round(math.floor(low / step) * step, places) + 0.0, round(
        math.ceil(high / step) * step, places
    ) + 0.0
