"""Honest figures: what a new card will do on new cases, not what it does on those that made it.

The whole procedure is repeated on resamples: choice of prior, fit, rounding and link. Each resample's card
is compared with the final card on the same cases, which cancels most of the noise, and the mean difference
is the optimism to take off the apparent figure.

Points from data alone use the bootstrap (Efron 1983). Anchored points use cross-validation, because a
bootstrap sample strays twice as far from a true anchor as the cases do: it would throw the anchor away, and
charge the procedure for overfitting that it does not do.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scoring.numbers import Floats
from scoring.recalibration import posterior
from scoring.recalibration.resampling import Counts, bootstrap, cross_validation
from scoring.recalibration.reweighing import Fitted, Reweighing, rounded
from scoring.stats.logistic import expit, fit_logistic, fit_many, log_loss, logit, slices, with_intercept
from scoring.stats.patterns import Patterns, sum_by
from scoring.stats.ranking import ordered_auc
from scoring.validation.design import Design
from scoring.validation.sampling import Sampling
from scoring.validation.study import Progress, Result

RESAMPLES = 200
FEWEST_RESAMPLES = 10
MEASURES = ("auc", "log_loss", "brier")
# Multiplications, and numbers held at once. Optimism falls as cases grow, so large tables need few resamples.
_BUDGET = 4e9
_AT_ONCE = 2_000_000
_FINE_STEPS = 1000
_SHARES = np.linspace(0, 1, 41)
_LOG_ODDS = np.linspace(-15, 15, 3001)

Bins = NDArray[np.intp]


class _Scale:
    """Totals as positions on a grid, so that every figure is a sum over few totals and not many patterns."""

    def __init__(self, low: float, high: float, *, whole: bool) -> None:
        self.low = low
        self.size = 1 + (int(high - low) if whole and high - low < _FINE_STEPS else _FINE_STEPS)
        self.per_point = (self.size - 1) / (high - low or 1)
        self.x = with_intercept(np.linspace(-1, 1, self.size))

    def bins(self, totals: Floats) -> Bins:
        return ((np.atleast_2d(totals) - self.low) * self.per_point + 0.5).astype(np.intp)

    def add_up(self, bins: Bins, *by_pattern: Counts) -> list[Counts]:
        """The same counts by total, in rising order of risk."""
        sets = max(len(bins), *(len(each.n) for each in by_pattern))
        flat = (bins + self.size * np.arange(sets)[:, None]).ravel()

        def by_total(values: Floats) -> Floats:
            return sum_by(
                flat, np.broadcast_to(values, (sets, bins.shape[1])).ravel(), sets * self.size
            ).reshape(sets, -1)

        return [Counts(by_total(each.events), by_total(each.n)) for each in by_pattern]

    def link(self, counts: Counts) -> Floats:
        """Sets × totals log-odds, from a line fitted to each set."""
        start = np.array([logit(counts.events.sum() / counts.n.sum()), 0])
        return fit_many(self.x, counts.events, counts.n, start, penalty=1e-3) @ self.x.T


class _Slope:
    """The calibration slope of many sets of predictions together."""

    def __init__(self) -> None:
        self.counts = np.zeros((2, len(_LOG_ODDS)))

    def add(self, log_odds: Floats, counts: Counts) -> "_Slope":
        steps = (log_odds - _LOG_ODDS[0]) / np.ptp(_LOG_ODDS) * (len(_LOG_ODDS) - 1)
        bins = np.rint(steps).clip(0, len(_LOG_ODDS) - 1).astype(np.intp).ravel()
        self.counts += [sum_by(bins, each.ravel(), len(_LOG_ODDS)) for each in (counts.events, counts.n)]
        return self

    def value(self) -> float:
        events, n = self.counts[:, (used := self.counts[1] > 0)]
        fit = fit_logistic(with_intercept(_LOG_ODDS[used]), events, n)
        return np.nan if fit.separated or fit.aliased.any() else float(fit.coef[1])


class _Arm:
    """One way to make a card, with its optimism as the resamples arrive."""

    def __init__(self, scale: _Scale, totals: Floats, cases: Counts, aim: Counts, sampling: Sampling) -> None:
        self.scale, self.sampling, self.bins = scale, sampling, scale.bins(totals)
        self.cases, aim = scale.add_up(self.bins, cases, aim)
        self.log_odds = scale.link(aim)
        self.optimism: list[Floats] = []
        self.trained, self.tested = _Slope(), _Slope()

    def add(self, bins: Bins, aim: Counts, train: Counts, test: Counts, *, overlapping: bool) -> None:
        """Take in a batch of cards, whose totals lie in `bins` and whose links are fitted to `aim`."""
        aim, own_train, own_test = self.scale.add_up(bins, aim, train, test)
        log_odds = self.scale.link(aim)
        self.tested.add(log_odds, own_test)
        optimism = self._final(test) - self._measure(log_odds, own_test)
        # The bootstrap tests on cases that it trained on too, which hides the other half of the optimism.
        if overlapping:
            optimism += self._measure(log_odds, own_train) - self._final(train)
            self.trained.add(log_odds, own_train)
        self.optimism.append(optimism)

    def figures(self) -> Result:
        apparent, optimism = (
            self._measure(self.log_odds, self.cases)[0],
            np.vstack(self.optimism).mean(axis=0),
        )
        slope, tested = _Slope().add(self.log_odds, self.cases).value(), self.tested.value()
        if self.trained.counts.any():
            tested += slope - self.trained.value()
        corrected = dict(zip(MEASURES, (apparent - optimism).clip(0), strict=False))
        return {
            "apparent": dict(zip(MEASURES, apparent, strict=False)) | {"slope": slope},
            "corrected": corrected | {"auc": min(corrected["auc"], 1), "slope": tested},
            "overcaught": optimism[len(MEASURES) :],
        }

    def _final(self, counts: Counts) -> Floats:
        return self._measure(self.log_odds, *self.scale.add_up(self.bins, counts))

    def _measure(self, log_odds: Floats, counts: Counts) -> Floats:
        """Sets × (MEASURES, then the share of the events caught at each of _SHARES of the cases flagged)."""
        risk = expit(log_odds + self.sampling.shift)
        events, n = self.sampling.weigh(counts.events, counts.n)
        flagged, caught = (
            np.pad(np.cumsum(each[:, ::-1], axis=1), ((0, 0), (1, 0))) for each in (counts.n, counts.events)
        )
        return np.column_stack(
            [
                ordered_auc(counts.events, counts.n),
                log_loss(log_odds, counts.events, counts.n) / counts.n.sum(axis=1),
                (events * (1 - 2 * risk) + n * risk**2).sum(axis=1) / n.sum(axis=1),
                [np.interp(_SHARES, x / x[-1], y / y[-1]) for x, y in zip(flagged, caught, strict=True)],
            ]
        )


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
    patterns, columns = design.x.shape
    cases = Counts(design.events[None], design.n[None])
    scale = _Scale(
        -100, 100, whole=all((design.x[rows] % 1 == 0).all() for rows in slices(patterns, columns))
    )
    aim = Counts(cases.n * expit(design.log_odds(fitted.coef)), cases.n)
    new = _Arm(scale, design.log_odds(_from_first(design, fitted.whole)), cases, aim, sampling)
    old_scale = _Scale(old_totals.min(), old_totals.max(), whole=bool((old_totals % 1 == 0).all()))
    old = _Arm(old_scale, old_totals, cases, cases, sampling)

    components = len(procedure.prior.means)
    cost = patterns * (columns**2 + 200) + components * columns**3
    sets = int(np.clip(_BUDGET / cost, FEWEST_RESAMPLES, RESAMPLES // 2 if procedure.anchored else RESAMPLES))
    at_once = max(1, _AT_ONCE // max(patterns, components * columns**2))
    plan, done = cross_validation if procedure.anchored else bootstrap, 0
    for train, test in plan(cases, sets, at_once, np.random.default_rng(seed)):
        progress(min(done / sets, 1), "Repeating the whole procedure on resamples")
        known = fitted.information * train.n[0].sum() / cases.n.sum() if design.well_measured else None
        coef = posterior.fit(design, train.events, train.n, procedure.prior, fitted.coef, 0.02, known).coef
        points = _from_first(design, rounded(design.program, procedure.exact(coef)))
        bins, expected = np.empty(train.n.shape, dtype=np.intp), np.empty(train.n.shape)
        for rows in slices(patterns, max(columns, len(coef))):
            part = design.x[rows].T.astype(float)
            bins[:, rows], expected[:, rows] = (
                scale.bins(points @ part),
                train.n[:, rows] * expit(coef @ part),
            )
        new.add(bins, Counts(expected, train.n), train, test, overlapping=plan is bootstrap)
        old.add(old.bins, train, train, test, overlapping=plan is bootstrap)
        done += len(coef)

    figures = {"points": new.figures(), "link": old.figures()}
    before, after = (arm.log_odds[0, arm.bins[0], None] for arm in (old, new))
    if_event, if_not = (log_loss(before, y, 1) - log_loss(after, y, 1) for y in (1, 0))
    return figures | {
        "correction": "bootstrap" if plan is bootstrap else "cross-validation",
        "resamples": done,
        "gain": figures["link"]["corrected"]["log_loss"] - figures["points"]["corrected"]["log_loss"],
        "gain_se": Sampling().mean(if_event, if_not, design.events, design.n)[1],
    }


def corrected_counts(counts: Patterns, sign: int, overcaught: Floats) -> Patterns:
    """Counts by total as new cases would give them, for figures by band and by cut-off.

    `overcaught` is the optimism in the share of the events caught, at each share of the cases flagged.
    """
    cases, caught = np.cumsum(counts.n[::-sign]), np.cumsum(counts.events[::-sign])
    events = caught[-1]
    caught = np.clip(caught - events * np.interp(cases / cases[-1], _SHARES, overcaught), 0, events)
    # Neither the events nor the false alarms can fall as the cut-off takes in more cases.
    alarms = np.maximum.accumulate(np.clip(cases - np.maximum.accumulate(caught), 0, cases[-1] - events))
    return replace(counts, events=np.diff(cases - alarms, prepend=0).clip(0, counts.n[::-sign])[::-sign])


def _from_first(design: Design, points: Floats) -> Floats:
    """Coefficients that count totals from the first pattern's, so that all lie between −100 and 100."""
    coef = design.by_column(design.sign * points)
    coef[..., 0] = -coef @ design.x[0]
    return coef
