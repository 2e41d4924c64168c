"""Ranking, calibration and net benefit, from counts of cases by score."""

import numpy as np

from scoring.numbers import Floats
from scoring.stats.additions import Additions
from scoring.stats.intervals import around, two_sided
from scoring.stats.logistic import expit, fit_logistic, log_loss, with_intercept
from scoring.stats.patterns import Patterns, equal_parts, sum_by
from scoring.stats.ranking import auc
from scoring.stats.smoothing import lowess
from scoring.validation.cohort import Cohort
from scoring.validation.sampling import Sampling
from scoring.validation.study import Result

THRESHOLDS = np.r_[np.arange(1, 10) / 1000, np.arange(1, 100) / 100]
_MOST_GROUPS = 25
_MOST_DRAWN = 200


def accuracy(cohort: Cohort, counts: Patterns) -> Result:
    """The main figures for all the cases or for some of them, collapsed by `Cohort.score`."""
    events, n = counts.events, counts.n
    found = cohort.sampling.rate(events.sum(), n.sum()) | {"auc": None, "auc_ci": None}
    if 0 < events.sum() < n.sum():
        area = auc(counts.x, events, n)
        found |= {"auc": area.value, "auc_ci": area.interval, "auc_se": area.variance**0.5}
    if (log_odds := cohort.log_odds(counts.x)) is not None:
        found |= _overall(log_odds, events, n, cohort) | _line(log_odds, events, n, cohort.sampling)
    return found


def _overall(log_odds: Floats, events: Floats, n: Floats, cohort: Cohort) -> Result:
    risk, sampling = expit(log_odds), cohort.sampling
    observed, cases = sampling.weigh(events, n)
    size, rate = cases.sum(), observed.sum() / cases.sum()
    brier, brier_se = sampling.mean((1 - risk) ** 2, risk**2, events, n)
    expected = cases @ risk / size
    ratio = rate / max(expected, 1e-300)
    interval = None
    if events.sum():
        se = np.sqrt((1 - rate) / events.sum())
        if sampling.corrected:
            se = _sampled_ratio_se(ratio * risk, events, n, cohort) / observed.sum()
        interval = ratio * np.exp(around(0, se))
    gaps = np.abs(_smoothed(risk, observed, cases) - risk)
    low, high = around(brier, brier_se)
    return {
        "brier": brier,
        "brier_ci": [max(low, 0), min(high, 1)],
        "brier_without_card": rate * (1 - rate),
        "log_loss": log_loss(log_odds, observed, cases) / size,
        "observed": observed.sum(),
        "expected": expected * size,
        "expected_rate": expected,
        "observed_expected": ratio,
        "observed_expected_ci": interval,
        "ici": cases @ gaps / size,
        "largest_gap": gaps.max(),
    }


def _sampled_ratio_se(scaled: Floats, events: Floats, n: Floats, cohort: Cohort) -> float:
    """The standard error of observed less `scaled` events, for all the cases or for some of them.

    Sampling fixes the size of each outcome class, but not how much of it falls in a subgroup.
    """
    sampling = cohort.sampling
    classes = (
        (sampling.event_weight * (1 - scaled), events, cohort.events),
        (sampling.other_weight * -scaled, n - events, len(cohort.y) - cohort.events),
    )
    variance = sum(float(counts @ gaps**2 - (counts @ gaps) ** 2 / size) for gaps, counts, size in classes)
    return max(variance, 0) ** 0.5


def _smoothed(risk: Floats, events: Floats, n: Floats) -> Floats:
    distinct, index = np.unique(risk, return_inverse=True)
    return lowess(distinct, sum_by(index, events), sum_by(index, n))[index]


def _line(log_odds: Floats, events: Floats, n: Floats, sampling: Sampling) -> Result:
    """The calibration intercept, with the slope fixed at 1, and the calibration slope."""
    # Beyond ±30 a risk is 0 or 1 to thirteen places, and only upsets the fit.
    log_odds = np.clip(log_odds, -30, 30)
    fits = {
        "calibration_intercept": fit_logistic(
            np.ones((len(n), 1)), events, n, offset=log_odds - sampling.shift
        ),
        "calibration_slope": fit_logistic(with_intercept(log_odds), events, n),
    }
    found: Result = {}
    for name, fit in fits.items():
        sound = not (fit.separated or fit.aliased.any())
        found[name] = fit.coef[-1] if sound else None
        found[f"{name}_se"] = fit.se[-1] if sound else None
        found[f"{name}_ci"] = around(fit.coef[-1], fit.se[-1]) if sound else None
    return found


def fitted_link(cohort: Cohort) -> Result | None:
    """The link that fits these cases best, on the population's scale where that is known."""
    counts = cohort.by_total
    centre = counts.n @ counts.x / counts.n.sum()
    x = with_intercept(counts.x - centre)
    fit = fit_logistic(x, counts.events, counts.n)
    if fit.separated or fit.aliased.any():
        return None
    at_zero = np.array([1, -centre])
    return {
        "intercept": at_zero @ fit.coef + cohort.sampling.shift if cohort.sampling.known else None,
        "sample_intercept": at_zero @ fit.coef,
        "intercept_se": np.sqrt(at_zero @ fit.covariance @ at_zero) if cohort.sampling.known else None,
        "slope": fit.coef[1],
        "slope_se": fit.se[1],
        "slope_p": two_sided(fit.coef[1], fit.se[1]),
        "deviance": fit.deviance,
        "straight_p": Additions(fit, x, counts.events, counts.n).p(bends(counts.x, counts.n)),
    }


def bends(values: Floats, n: Floats) -> Floats:
    """Two columns that let a straight line bend: the square and the cube of the values."""
    centred = values - n @ values / n.sum()
    centred /= np.abs(centred).max() or 1
    return np.column_stack([centred**2, centred**3])


def _groups(counts: Patterns) -> np.ndarray:
    """Each distinct value on its own if there are few, otherwise groups of about equal size."""
    if len(counts.x) <= _MOST_GROUPS and counts.n.sum() >= 10 * len(counts.x):
        return np.arange(len(counts.x))
    return equal_parts(counts.n, int(np.clip(counts.n.sum() // 30, 4, 15)))


def rates_by(counts: Patterns, log_odds: Floats | None, sampling: Sampling) -> list[Result]:
    """The observed and the predicted rate for each value of `counts.x`, or for groups of them."""
    groups = _groups(counts)
    cases = sampling.weigh(counts.events, counts.n)[1]
    rows = []
    for group in range(groups.max() + 1):
        own = groups == group
        share = cases[own] / cases[own].sum()
        rows.append(
            {
                "low": counts.x[own][0],
                "high": counts.x[own][-1],
                "mean": share @ counts.x[own],
                "predicted": None if log_odds is None else share @ expit(log_odds[own]),
                **sampling.rate(counts.events[own].sum(), counts.n[own].sum()),
            }
        )
    return rows


def curves(cohort: Cohort) -> Result:
    """What the charts draw."""
    counts = cohort.by_score
    hits, alarms = (
        np.r_[0, np.cumsum(each[::-1])] / each.sum() for each in (counts.events, counts.n - counts.events)
    )
    drawn = _thinned(hits + alarms)
    found: Result = {"roc": {"false_alarms": alarms[drawn], "recall": hits[drawn]}, "spread": _spread(cohort)}
    if (log_odds := cohort.log_odds(counts.x)) is not None:
        risk = expit(log_odds)
        observed, cases = cohort.sampling.weigh(counts.events, counts.n)
        drawn = _thinned(risk)
        found["calibration"] = {
            "groups": rates_by(counts, log_odds, cohort.sampling),
            "predicted": risk[drawn],
            "smoothed": np.clip(_smoothed(risk, observed, cases)[drawn], 0, 1),
        }
        found["net_benefit"] = _net_benefit(risk, observed, cases)
    return found


def _thinned(rising: Floats) -> np.ndarray:
    if len(rising) <= _MOST_DRAWN:
        return np.arange(len(rising))
    marks = np.searchsorted(rising, np.linspace(rising[0], rising[-1], _MOST_DRAWN))
    return np.unique(np.minimum(marks, len(rising) - 1))


def _net_benefit(risk: Floats, events: Floats, n: Floats) -> Result:
    """Vickers and Elkin (2006). A case is acted on when its risk is at or above the threshold."""
    first = np.searchsorted(np.round(risk, 12), THRESHOLDS)
    hits, alarms = (np.r_[np.cumsum(each[::-1])[::-1], 0] / n.sum() for each in (events, n - events))
    odds = THRESHOLDS / (1 - THRESHOLDS)
    return {
        "thresholds": THRESHOLDS,
        "card": hits[first] - odds * alarms[first],
        "all": hits[0] - odds * alarms[0],
    }


def _spread(cohort: Cohort) -> Result:
    """The share of each outcome class at each total, or in 20 even steps of it."""
    counts = cohort.by_total
    width = np.diff(counts.x).min() if len(counts.x) > 1 else 1.0
    totals, step = counts.x, np.arange(len(counts.x))
    if np.ptp(counts.x) / width > 30:
        width = np.ptp(counts.x) / 20
        whole = bool((counts.x % 1 == 0).all())
        width = np.ceil(width) if whole else width * (1 + 1e-9)
        step = ((counts.x - counts.x[0]) // width).astype(int)
        totals = counts.x[0] + (np.arange(step.max() + 1) + 0.5) * width - whole / 2
    events, others = (sum_by(step, each) / each.sum() for each in (counts.events, counts.n - counts.events))
    return {"totals": totals, "width": width, "events": events, "others": others}
