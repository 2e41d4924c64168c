"""How far estimates fall from outcomes."""

import numpy as np

from scoring.numbers import Floats
from scoring.stats.intervals import around, two_sided
from scoring.validation.study import Result


def mean_with_interval(name: str, values: Floats) -> Result:
    return {name: values.mean(), f"{name}_ci": around(values.mean(), _standard_error(values))}


def error_figures(outcome: Floats, estimates: Floats) -> Result:
    """R² is 1 − squared error ÷ the outcome's variance, so a biased card can fall below zero."""
    errors, deviations = outcome - estimates, outcome - outcome.mean()
    unexplained = (errors @ errors) / (deviations @ deviations) if deviations.any() else np.nan
    # The delta method for a ratio of two means.
    spread = _standard_error(errors**2 - unexplained * deviations**2) / (deviations.var() or np.nan)
    low, high = around(1 - unexplained, spread)
    figures = mean_with_interval("mae", np.abs(errors)) | mean_with_interval("bias", errors)
    return figures | {
        "mae_ci": [max(0.0, end) for end in figures["mae_ci"]],
        "median_error": np.median(np.abs(errors)),
        "rmse": np.sqrt(np.mean(errors**2)),
        "r2": 1 - unexplained,
        "r2_ci": [low, min(high, 1.0)],
    }


def paired(outcome: Floats, first: Floats, second: Floats) -> Result:
    """How much less the first estimates' mean error is than the second's."""
    saved = np.abs(outcome - second) - np.abs(outcome - first)
    return mean_with_interval("saved", saved) | {"p": two_sided(saved.mean(), _standard_error(saved))}


def against_guessing(outcome: Floats, estimates: Floats) -> Result:
    """The comparison with giving every case the median outcome, whose mean error is `mae`."""
    guess = np.full(len(outcome), np.median(outcome))
    return paired(outcome, estimates, guess) | {"mae": np.abs(outcome - guess).mean()}


def _standard_error(values: Floats) -> float:
    return float(values.std() / np.sqrt(max(len(values) - 1, 1)))
