"""Cross-validation of the whole procedure: keywords, bands, the choice of items, points and rounding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.derivation.binary import fit_integer, fit_woe
from scoring.derivation.linear import fit_linear
from scoring.derivation.model import Fitted
from scoring.derivation.plan import Plan
from scoring.derivation.survey import Survey, banding_sample
from scoring.derivation.terms import Sample, Term, band_column
from scoring.numbers import Floats
from scoring.stats.intervals import around
from scoring.stats.logistic import fit_logistic, with_intercept
from scoring.stats.ranking import auc
from scoring.validation.study import Progress

FOLDS = 5
# With this many cases, a card from half of them is as good as one from all.
PLENTY = 200_000

_METHODS = {"integer": fit_integer, "woe": fit_woe, "linear": fit_linear}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A figure is an AUC, or for a continuous outcome the mean absolute error."""

    folds: int
    predictions: Floats  # per case: the log-odds or estimate from the card that was made without it
    by_size: dict[int, float]
    alternatives: list[float]


def fit(terms: Sequence[Term], sample: Sample, plan: Plan, *, extras: bool = False) -> Fitted:
    # A number that has no bands may still serve as a straight line.
    usable = [term for term in terms if term.usable or (plan.continuous and not term.condition)]
    return _METHODS[plan.method](usable, sample, plan, extras=extras)


def assign_folds(outcome: Floats, folds: int, seed: int) -> np.ndarray:
    """Each case's fold. Every run of `folds` cases, in order of outcome, is dealt out at random."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(outcome))
    deals = rng.permuted(np.tile(np.arange(folds, dtype=np.int8), (len(outcome) // folds + 1, 1)), axis=1)
    fold = np.empty(len(outcome), np.int8)
    fold[shuffled[np.argsort(outcome[shuffled], kind="stable")]] = deals.ravel()[: len(outcome)]
    return fold


def hold_out(surveyed: Survey, final: Fitted, plan: Plan, progress: Progress) -> HeldOut:
    outcome = surveyed.sample.outcome
    folds = (
        2 if len(outcome) >= PLENTY and (plan.continuous or np.bincount(outcome > 0).min() >= 5000) else FOLDS
    )
    fold = assign_folds(outcome, folds, plan.seed)
    predictions = np.empty(len(outcome))
    sizes, rivals = sorted(final.by_size), range(len(final.models))
    # The comparisons need no more cases than this, and there can be forty of them.
    compared = np.random.default_rng(plan.seed).random(len(outcome)) < PLENTY / len(outcome)
    others = np.empty((len(sizes) + len(rivals), compared.sum()), np.float32)
    for each in range(folds):
        progress(each / folds, f"Building the card again without part {each + 1} of {folds}")
        sample = Sample.of(outcome, plan, np.flatnonzero(fold != each))
        for_bands = banding_sample(sample, plan)
        terms = [term for column in surveyed.columns for term in band_column(column, for_bands, plan)]
        fitted = fit(terms, sample, plan, extras=True)
        rows = np.flatnonzero(fold == each)
        predictions[rows] = fitted.model(plan.alternative).predict(rows, len(rows))
        rows = rows[compared[rows]]
        models = [*map(fitted.of_size, sizes), *map(fitted.model, rivals)]
        others[:, fold[compared] == each] = [model.predict(rows, len(rows)) for model in models]
    figures = [accuracy(each, outcome[compared], plan) for each in others]
    return HeldOut(folds, predictions, dict(zip(sizes, figures, strict=False)), figures[len(sizes) :])


def overconfidence(log_odds: Floats, outcome: Floats) -> float | None:
    """The held-out calibration slope, if it shows that the risks are clearly too extreme."""
    every = slice(None, None, len(outcome) // PLENTY + 1)
    fitted = fit_logistic(with_intercept(log_odds[every]), outcome[every], np.ones(len(outcome[every])))
    slope = float(fitted.coef[1])
    return slope if slope < 0.85 and around(slope, fitted.se[1])[1] < 1 else None


def accuracy(predictions: Floats, outcome: Floats, plan: Plan) -> float:
    return float(np.abs(outcome - predictions).mean()) if plan.continuous else auc(predictions, outcome).value
