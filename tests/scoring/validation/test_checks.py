"""Each check finds the fault that was planted, and stays quiet on sound cards."""

import numpy as np
import pytest

from scoring.card import changed
from scoring.stats.logistic import expit
from scoring.validation.accuracy import fitted_link
from scoring.validation.checks import run_checks
from scoring.validation.cohort import gather
from scoring.validation.design import Design
from tests.studies import QUICK, study_of, yes_no_card

BASE = yes_no_card([3, 2, 2, 2, 1])
DOSE = {"key": "dose", "label": "Dose", "kind": "per_unit", "points": 0.05, "counts": [20, 80]}
CARD = changed(BASE, items=[*BASE.items, DOSE])


def flagged(cases, seed, fault=None):
    rng = np.random.default_rng(seed)
    x = (rng.random((cases, 5)) < 0.35).astype(float)
    dose = rng.lognormal(np.log(50), 0.25, cases)
    if fault == "correlated":
        x[:, 2] = np.where(rng.random(cases) < 0.85, x[:, 1], x[:, 2])
    if fault == "redundant":
        x[:, 2] = np.where(rng.random(cases) < 0.5, x[:, 0], x[:, 2])
    held = dose.clip(20, 80)
    log_odds = 0.5 * (x @ [3, 2, 2, 2, 1] + 0.05 * held) - 3.5
    log_odds += {
        "direction": -x[:, 4],
        "too_small": -0.5 * x[:, 4],
        "redundant": -x[:, 2],
        "not_linear": ((held - 50) / 20) ** 2,
        "interaction": 1.2 * x[:, 1] * x[:, 3],
        "span": -0.7 * log_odds,
    }.get(fault, 0)
    y = rng.random(cases) < expit(log_odds)
    if fault == "outliers":
        dose[:2] = 9999, 0
    if fault == "thin":
        x[:, 4] = 0
    study = study_of(x, y)
    study.answers["dose"] = dose
    cohort = gather(CARD, study, QUICK)
    design = Design(cohort.program, study.answers, cohort.used, cohort.y, cohort.sign)
    return {each["key"]: each for each in run_checks(cohort, design, fitted_link(cohort)) if each["flagged"]}


@pytest.mark.parametrize(
    ("fault", "cases", "items"),
    [
        ("direction", 3000, ["x4"]),
        ("too_small", 40_000, ["x4"]),
        ("redundant", 5000, ["x2"]),
        ("correlated", 2000, [["x1", "x2"]]),
        ("not_linear", 3000, ["dose"]),
        ("outliers", 2000, ["dose"]),
        ("interaction", 5000, ["x1", "x3"]),
        ("span", 8000, None),
        ("thin", 2000, ["x4"]),
        ("sample_size", 150, None),
    ],
)
def test_a_planted_fault_is_found(fault, cases, items):
    assert flagged(cases, 1, fault)[fault].get("items") == items


def test_sound_cards_rarely_raise_any_flag():
    alarms = [set(flagged(cases, seed)) - {"sample_size"} for cases in (120, 1500) for seed in range(40)]

    assert sum(map(bool, alarms)) <= 5
