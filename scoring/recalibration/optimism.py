"""Honest figures, by the bootstrap (Efron 1983; Harrell, Lee and Mark 1996).

Each resample goes through the whole procedure: choice of prior, fit, rounding and link. How much better its
card looks on the resample than on the real cases is the optimism, which is taken off the apparent figure.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoring.numbers import Floats
from scoring.recalibration import posterior
from scoring.recalibration.reweighing import Fitted, Reweighing, rounded
from scoring.stats.logistic import expit, fit_many, log_loss, logit, slices, with_intercept
from scoring.stats.patterns import sum_by
from scoring.stats.ranking import ordered_auc
from scoring.validation.design import Design
from scoring.validation.sampling import Sampling
from scoring.validation.study import Progress, Result

RESAMPLES = 200
FEWEST_RESAMPLES = 10
MEASURES = ("auc", "log_loss", "brier", "slope")
# Multiplications, and numbers held at once. Optimism falls as cases grow, so large tables need few resamples.
_BUDGET = 4e9
_AT_ONCE = 2_000_000
_FINE_STEPS = 1000

Bins = NDArray[np.intp]


@dataclass(frozen=True)
class _Counts:
    """Sets × totals, in rising order of risk."""

    events: Floats
    n: Floats


class _Scale:
    """Totals as positions on a grid, so that every figure is a sum over few totals and not many patterns."""

    def __init__(self, low: float, high: float, *, whole: bool) -> None:
        self.low, self.size = (
            low,
            int(high - low) + 1 if whole and high - low < _FINE_STEPS else _FINE_STEPS + 1,
        )
        self.per_point = (self.size - 1) / (high - low or 1)
        self.x = with_intercept(np.linspace(-1, 1, self.size))

    def bins(self, totals: Floats) -> Bins:
        return ((totals - self.low) * self.per_point + 0.5).astype(np.intp)

    def add_up(self, bins: Bins, *weights: Floats) -> list[Floats]:
        """Each of the weights, summed by total. Patterns run along the last axis of all the arguments."""
        shape = np.broadcast_shapes(
            np.atleast_2d(bins).shape, *(np.atleast_2d(each).shape for each in weights)
        )
        flat = (bins + self.size * np.arange(shape[0])[:, None]).ravel()
        sums = (sum_by(flat, np.broadcast_to(each, shape).ravel(), shape[0] * self.size) for each in weights)
        return [each.reshape(shape[0], self.size) for each in sums]

    def link(self, counts: _Counts) -> Floats:
        start = np.array([logit(counts.events.sum() / counts.n.sum()), 0])
        return fit_many(self.x, counts.events, counts.n, start, penalty=1e-3)

    def measure(self, link: Floats, counts: _Counts, sampling: Sampling) -> Floats:
        """Sets × MEASURES."""
        log_odds = link @ self.x.T
        risk = expit(log_odds + sampling.shift)
        events, n = sampling.weigh(counts.events, counts.n)
        best = self.link(counts)[:, 1]
        figures = np.broadcast_arrays(
            ordered_auc(counts.events, counts.n),
            log_loss(log_odds, counts.events, counts.n) / counts.n.sum(axis=1),
            (events * (1 - 2 * risk) + n * risk**2).sum(axis=1) / n.sum(axis=1),
            best / np.where(np.abs(link[:, 1]) > 1e-9, link[:, 1], np.inf),
        )
        return np.column_stack(figures)


class _Arm:
    """One way to make a card, with its optimism as the resamples arrive."""

    def __init__(
        self, design: Design, scale: _Scale, totals: Floats, target: Floats, sampling: Sampling
    ) -> None:
        self.scale, self.sampling, self.bins = scale, sampling, scale.bins(totals)
        events, n, aim = scale.add_up(self.bins, design.events, design.n, target)
        self.counts = _Counts(events, n)
        self.link = scale.link(_Counts(aim, n))
        self.apparent = scale.measure(self.link, self.counts, sampling)[0]
        self.optimism: list[Floats] = []

    def on(self, events: Floats, n: Floats) -> _Counts:
        return _Counts(*self.scale.add_up(self.bins, events, n))

    def add(self, link: Floats, trained: _Counts, tested: _Counts, fixed: _Counts) -> None:
        """`fixed` holds the resamples by the final card's totals.

        How much better that one card looks on a resample is luck, which averages zero. Taking it off
        leaves the same mean with far less noise (a control variate).
        """
        own, real, lucky = (
            self.scale.measure(each, counts, self.sampling)
            for each, counts in ((link, trained), (link, tested), (self.link, fixed))
        )
        luck = lucky - self.apparent
        luck[:, -1] = 0
        self.optimism.append(own - real - luck)

    def figures(self) -> Result:
        optimism = np.vstack(self.optimism)
        typical = optimism.mean(axis=0)
        # A resample whose link is nearly flat gives a wild ratio of slopes.
        typical[-1] = np.median(optimism[:, -1])
        corrected = self.apparent - typical
        corrected[0] = np.clip(corrected[0], 0, 1)
        return {
            "apparent": dict(zip(MEASURES, self.apparent, strict=True)),
            "corrected": dict(zip(MEASURES, corrected, strict=True)),
        }

    def log_odds(self) -> Floats:
        return (self.scale.x @ self.link[0])[self.bins]


def corrected_figures(
    procedure: Reweighing,
    fitted: Fitted,
    old_totals: Floats,
    sampling: Sampling,
    seed: int,
    progress: Progress,
) -> Result:
    """The figures of the new points and of the old ones with a new link, and the gain in log loss.

    `old_totals` are by pattern, turned so that more means that the event is likelier.
    """
    design = procedure.design
    whole = all((design.x[rows] % 1 == 0).all() for rows in slices(*design.x.shape))
    scale = _Scale(-100, 100, whole=whole)
    totals = design.log_odds(_from_first(design, fitted.whole))
    new = _Arm(design, scale, totals, design.n * expit(design.log_odds(fitted.coef)), sampling)
    old_scale = _Scale(old_totals.min(), old_totals.max(), whole=bool((old_totals % 1 == 0).all()))
    old = _Arm(design, old_scale, old_totals, design.events, sampling)

    patterns, columns = design.x.shape
    components = len(procedure.prior.means)
    resamples = int(
        np.clip(
            _BUDGET / (patterns * (columns**2 + 200) + components * columns**3), FEWEST_RESAMPLES, RESAMPLES
        )
    )
    known = fitted.information if design.well_measured else None
    at_once = max(1, _AT_ONCE // max(patterns, components * columns**2))
    for done, (events, n) in enumerate(_resamples(design, resamples, at_once, np.random.default_rng(seed))):
        progress(done * at_once / resamples, "Repeating the whole procedure on resamples")
        coef = posterior.fit(design, events, n, procedure.prior, fitted.coef, 0.02, known).coef
        points = _from_first(design, rounded(design.program, procedure.exact(coef)))
        bins, expected = np.empty(n.shape, dtype=np.intp), np.empty(n.shape)
        for rows in slices(patterns, max(columns, len(n))):
            part = design.x[rows].T.astype(float)
            bins[:, rows], expected[:, rows] = scale.bins(points @ part), n[:, rows] * expit(coef @ part)
        own_events, own_n, aim, real_events, real_n = scale.add_up(
            bins, events, n, expected, design.events, design.n
        )
        new.add(
            scale.link(_Counts(aim, own_n)),
            _Counts(own_events, own_n),
            _Counts(real_events, real_n),
            new.on(events, n),
        )
        kept = old.on(events, n)
        old.add(old_scale.link(kept), kept, old.counts, kept)

    figures = {"points": new.figures(), "link": old.figures()}
    gaps = [log_loss(old.log_odds()[:, None], y, 1) - log_loss(new.log_odds()[:, None], y, 1) for y in (1, 0)]
    return figures | {
        "resamples": resamples,
        "gain": figures["link"]["corrected"]["log_loss"] - figures["points"]["corrected"]["log_loss"],
        "gain_se": Sampling().mean(*gaps, design.events, design.n)[1],  # type: ignore[call-arg]
    }


def _from_first(design: Design, points: Floats) -> Floats:
    """Coefficients that count totals from the first pattern's, so that all lie between −100 and 100."""
    coef = design.by_column(design.sign * points)
    coef[..., 0] = -coef @ design.x[0]
    return coef


def _resamples(
    design: Design, wanted: int, at_once: int, rng: np.random.Generator
) -> Iterator[tuple[Floats, Floats]]:
    """Sets × patterns counts of events and of cases. Each set has both outcomes."""
    cells = np.r_[design.events, design.n - design.events].astype(np.intp)
    cases, patterns = int(cells.sum()), len(design.n)
    # Drawing cases is quicker than drawing a count for each cell, until cells hold many cases each.
    cell_of = np.repeat(np.arange(len(cells)), cells) if cases < 12 * patterns else None
    for first in range(0, wanted, at_once):
        drawn = np.zeros((min(at_once, wanted - first), len(cells)))
        for row in drawn:
            while not 0 < row[:patterns].sum() < cases:
                if cell_of is None:
                    row[:] = rng.multinomial(cases, cells / cases)
                else:
                    row[:] = np.bincount(cell_of[rng.integers(cases, size=cases)], minlength=len(cells))
        yield drawn[:, :patterns], drawn[:, :patterns] + drawn[:, patterns:]
