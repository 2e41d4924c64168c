"""What is believed about the items' weights before the data: a mixture of normal priors.

Most of them stand near the card, and differ in how strong the card is and how far its items stray. The rest
ignore the card. The data weigh them, so a good panel is kept and a wrong one costs little.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.card import PerUnit
from scoring.numbers import Floats
from scoring.validation.design import Design

# The standard deviation of the cases' log-odds, and the weight of each. These mean AUCs from 0.6 to 0.95.
STRENGTHS = {0.35: 0.08, 0.65: 0.2, 1.05: 0.3, 1.6: 0.27, 2.4: 0.12, 3.6: 0.03}
STRENGTH_SPREAD = 0.22
# The kinds of error that a panel makes, and the weight of each. A kind is how far an item strays as a share
# of its own weight, how far as a share of the typical item's, and a power on the items' sizes.
ERRORS = {
    (0.1, 0.04, 1): 0.15,  # nearly right
    (0.35, 0.06, 1): 0.2,  # each item off by a third or so
    (0.33, 0.06, 0.7): 0.3,  # and the differences between items overstated
    (0.35, 0.06, 1.35): 0.15,  # or understated
    (0.45, 0.6, 1): 0.2,  # wrong enough to reverse an item
}
# The part of an item's straying that changes the steps between its levels, not only its size.
LEVEL_SHARE = 0.5
# The standard deviation of an item's log-odds when the card is ignored.
FREE_SPREADS = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
FREE_WEIGHT = 0.1


@dataclass(frozen=True)
class Anchor:
    """The points to start from, by slot and turned like `Design.points`, and the panel's spread by item."""

    points: Floats
    spread: Mapping[str, float]


@dataclass(frozen=True)
class Mixture:
    """Components × coefficients of `Design.x`. The intercept's prior is flat."""

    means: Floats
    precisions: Floats
    # The log of each component's weight times its normalising constant.
    log_weights: Floats


def mixture(design: Design, anchor: Anchor | None, held: NDArray[np.bool_]) -> Mixture:
    """`held` marks the slots that are held at zero."""
    widths = _widths(design)
    # A level's difference from the reference level has the variance of both.
    shares = np.ones(len(held))
    for term in design.terms:
        shares[term.slots] = 0.5 if term.has_reference else 1
    unit = np.diag(shares / widths**2)
    parts = [
        (np.zeros(len(held)), spread**2 * unit, FREE_WEIGHT / len(FREE_SPREADS)) for spread in FREE_SPREADS
    ]
    if anchor is not None and (start := np.where(held, 0, anchor.points)).any():
        for (by_own, by_typical, power), first in ERRORS.items():
            points = _tilted(design, start, widths, power)
            own, typical = _strays(design, points, widths, shares, anchor.spread)
            shape = STRENGTH_SPREAD**2 * np.outer(points, points) + by_own**2 * own + by_typical**2 * typical
            for strength, second in STRENGTHS.items() if typical.any() else ():
                parts.append((strength * points, strength**2 * shape, (1 - FREE_WEIGHT) * first * second))
    contrasts = design.contrasts * ~held
    means, covariances, weights = map(np.array, zip(*parts, strict=True))
    covariances = contrasts @ covariances @ contrasts.T + np.diag(held[design.kept] * 1e-12)
    precisions = np.pad(np.linalg.inv(covariances), ((0, 0), (1, 0), (1, 0)))
    log_weights = np.log(weights) - np.linalg.slogdet(covariances)[1] / 2
    return Mixture(design.by_column(means), precisions, log_weights)


def _sizes(design: Design, points: Floats) -> Floats:
    """How far each item can move the total."""
    return np.array(
        [np.ptp(np.r_[points[term.slots], [0] * (not term.has_reference)]) for term in design.terms]
    )


def _tilted(design: Design, points: Floats, widths: Floats, power: float) -> Floats:
    """The points with the items' sizes raised to a power, scaled to give the totals a spread of 1."""
    tilted, sizes = np.zeros(len(points)), _sizes(design, points * widths)
    for term, size in zip(design.terms, sizes, strict=True):
        tilted[term.slots] = points[term.slots] * size ** (power - 1) if size else 0
    spread = np.sqrt(np.cov(design.log_odds(design.by_column(tilted)), aweights=design.n, ddof=0))
    # The floor keeps a sample in which nearly all totals agree from making every point look decisive.
    return tilted / (max(spread, sizes.max() ** power / 20) or 1)


def _widths(design: Design) -> Floats:
    """How much of a slot's range the cases use. A per-unit item may be counted far beyond any real value."""
    widths = np.ones(len(design.points))
    for term in design.terms:
        if isinstance(term.item, PerUnit) and term.varies:
            values = design.x[:, term.columns.start]
            widths[term.slots.start] = np.clip(
                2 * np.sqrt(np.cov(values, aweights=design.n, ddof=0)), 1e-6, 1
            )
    return widths


def _strays(
    design: Design, points: Floats, widths: Floats, shares: Floats, spread: Mapping[str, float]
) -> tuple[Floats, Floats]:
    """Slots × slots covariances: in proportion to each item's own weight, and alike for all items."""
    sizes = _sizes(design, points * widths)
    typical = np.mean(sizes**2)
    freedom = _freedom(
        sizes**2 + 0.1 * typical, np.array([spread.get(term.item.key, np.nan) for term in design.terms])
    )
    own, alike = np.zeros((len(points), len(points))), np.zeros(len(points))
    for term, size, factor in zip(design.terms, sizes, freedom, strict=True):
        at = term.slots
        steps = shares[at] / widths[at] ** 2
        own[at, at] = factor * np.outer(points[at], points[at])
        if term.columns.stop - term.columns.start > 1:
            own[at, at] += factor * np.diag(steps) * (LEVEL_SHARE * size) ** 2
        alike[at] = factor * typical * steps
    return own, np.diag(alike)


def _freedom(variances: Floats, spreads: Floats) -> Floats:
    """A factor for each item's variance. Half of all the variance is shared out by disagreement."""
    known = np.isfinite(spreads) & (variances > 0)
    factors = np.ones(len(variances))
    if (disputed := spreads[known] ** 2).sum() > 0:
        factors[known] = 0.5 + 0.5 * disputed / disputed.sum() * variances[known].sum() / variances[known]
    return factors
