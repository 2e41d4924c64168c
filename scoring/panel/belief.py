"""What one expert's comparisons say about their points: a Bayesian model, fitted by expectation propagation.

The unknowns are the steps between neighbouring levels, which are not negative and add up to 100. An answer
follows the difference between two cases, blurred by noise, except that any answer may be a slip.
Expectation propagation (Minka 2001) gives a normal approximation in milliseconds and needs no stored state.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.special import ndtr

from scoring.numbers import Floats

# What is expected of an expert before their answers show more: the chance of a slip, and, as shares of the
# average swing, the blur on a difference and what passes for "about equal".
SLIP = 0.05
NOISE = 0.08
ABOUT_EQUAL = 0.15
# The logarithms of the factors by which an expert's own noise and slips may differ from those.
_FACTORS = np.array(np.meshgrid(np.linspace(-2, 2, 13), np.linspace(-1.5, 1.25, 12))).reshape(2, -1)
_REVIEWS = (8, 14, 20)
# Cutting off negative steps narrows a normal prior, so it starts this much wider.
_WIDER = 1.5
_SWEEPS = 30


@dataclass(frozen=True, eq=False)
class Belief:
    mean: Floats
    covariance: Floats
    noise: float
    slip: float

    def gains(self, difference: Floats, variance: Floats) -> Floats:
        """For comparisons with this expected difference and variance: the expected fall in the variance of
        any quantity, for each unit of its squared covariance with the difference."""
        spread = variance + self.noise**2
        z = difference / np.sqrt(spread)
        chance = _chance(z, self.slip)
        return np.exp(-z * z) * (1 - 2 * self.slip) ** 2 / (2 * math.pi * chance * (1 - chance) * spread)


def fit(steps: Sequence[int], greater: Floats, equal: Floats) -> Belief:
    """`steps` counts each swing's steps. The rest are answers × steps: sums judged above, or near, zero."""
    centre, root = _prior(steps)
    size, swing = len(centre), 100 / len(steps)
    rows = np.vstack([np.eye(size), greater, equal])
    ordered = size + len(greater)
    blur = np.square(np.repeat([0, NOISE * swing, ABOUT_EQUAL * swing], [size, len(greater), len(equal)]))
    slips = np.repeat([1e-12, SLIP], [size, len(greater)])
    noise, slip = NOISE * swing, SLIP
    # Each row becomes a normal factor in its own direction, with this precision and precision × mean.
    precision, pull = np.zeros(len(rows)), np.zeros(len(rows))
    offset, loads, identity = rows @ centre, rows @ root, np.eye(size)
    for sweep in range(_SWEEPS + 1):
        covariance = np.linalg.inv(identity + (loads.T * precision) @ loads)
        shift = covariance @ (loads.T @ (pull - precision * offset))
        if sweep == _SWEEPS:
            break
        mean, variance = offset + loads @ shift, np.einsum("ij,ij->i", loads @ covariance, loads)
        # The belief without each factor, and how the true likelihood would move it.
        rest = np.maximum(1 - variance * precision, 1e-9)
        mean, variance = (mean - variance * pull) / rest, variance / rest
        if sweep in _REVIEWS:
            noise, slip = _manner(mean[size:ordered], variance[size:ordered], swing)
            blur[size:ordered], slips[size:] = noise**2, slip
        width = np.sqrt(variance + blur)
        slope, bend = _above(mean[:ordered] / width[:ordered], slips)
        if len(equal):
            near = _near(mean[ordered:] / width[ordered:], ABOUT_EQUAL * swing / width[ordered:])
            slope, bend = np.append(slope, near[0]), np.append(bend, near[1])
        # A surprising answer would widen the belief; held at "no narrower", the sweeps stay stable.
        slope, bend = slope / width, bend.clip(0, 0.999) / width**2
        kept = 1 - variance * bend
        stride = 0.5 if sweep < _SWEEPS // 2 else 0.3
        precision += stride * (bend / kept - precision)
        pull += stride * ((slope + mean * bend) / kept - pull)
    return Belief(centre + root @ shift, root @ covariance @ root.T, noise, slip)


def _chance(z: Floats, slip: Floats | float) -> Floats:
    return slip + (1 - 2 * slip) * ndtr(z)


def _manner(mean: Floats, variance: Floats, swing: float) -> tuple[float, float]:
    """The noise and the chance of a slip under which the other answers best foretell each answer."""
    noise, slip = np.exp(_FACTORS[0]) * NOISE * swing, np.exp(_FACTORS[1]) * SLIP
    z = mean[:, None] / np.sqrt(variance[:, None] + noise**2)
    best = (np.log(_chance(z, slip)).sum(axis=0) - np.square(_FACTORS).sum(axis=0) / 2).argmax()
    return float(noise[best]), float(slip[best])


def _above(z: Floats, slip: Floats) -> tuple[Floats, Floats]:
    """The first and minus the second derivative in z of the log chance of the answer "greater"."""
    z = z.clip(min=-5)
    slope = (1 - 2 * slip) * np.exp(-z * z / 2) / math.sqrt(2 * math.pi) / _chance(z, slip)
    return slope, slope * (slope + z)


def _near(z: Floats, peak: Floats) -> tuple[Floats, Floats]:
    """The same for the answer "about equal"."""
    meant = peak * np.exp(-z * z / 2)
    meant /= meant + SLIP
    return -z * meant, meant * (1 - z * z * (1 - meant))


def _prior(steps: Sequence[int]) -> tuple[Floats, Floats]:
    """The mean and a root of the covariance of steps, if any split of 100 among the swings, and of each
    swing among its steps, is as likely as any other."""
    count = len(steps)
    centre = np.repeat([1 / (count * n) for n in steps], steps)
    products = np.outer(centre, centre) * count / (count + 1)
    within = block_diag(*[(1 + np.eye(n)) * 2 / (count * (count + 1) * n * (n + 1)) for n in steps])
    values, vectors = np.linalg.eigh(np.where(within > 0, within, products) - np.outer(centre, centre))
    return 100 * centre, 100 * vectors * np.sqrt(_WIDER * values.clip(min=0))
