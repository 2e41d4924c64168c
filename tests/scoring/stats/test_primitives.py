import json

import numpy as np
import pytest
from scipy.stats import binomtest, chi2_contingency

from scoring.errors import BadInput
from scoring.stats.additions import Additions
from scoring.stats.intervals import holm, wilson
from scoring.stats.logistic import derivatives, expit, fit_logistic, fit_many, log_loss, with_intercept
from scoring.stats.patterns import collapse
from scoring.stats.ranking import auc, compare_auc, ordered_auc
from scoring.stats.sample_size import cases_needed, highest_r2
from scoring.stats.smoothing import lowess
from tests.support import shared


@pytest.fixture(scope="module", params=["gusto", "appendicitis"])
def oracle(request):
    values = json.loads(shared("outcomes/oracles.json").read_text())[request.param]
    table = np.loadtxt(shared(f"outcomes/oracle_{request.param}.csv"), delimiter=",", skiprows=1)
    return {name: block.get("values") for name, block in values.items()}, *table.T


def test_the_paired_delong_test_matches_proc(oracle):
    values, outcome, score, _, rival = oracle
    expected = values["delong_paired"]

    found = compare_auc(score, rival, outcome)

    assert found.a.variance == pytest.approx(values["auc"]["variance"], rel=1e-9)
    assert found.b.value == pytest.approx(expected["auc_b"], abs=1e-12)
    assert found.difference / found.se == pytest.approx(expected["z"], abs=1e-9)
    assert found.p == pytest.approx(expected["p"], rel=1e-6)
    assert found.interval == pytest.approx([expected["diff_lower"], expected["diff_upper"]], abs=1e-9)


def test_a_fit_on_counts_matches_r_on_cases(oracle):
    values, outcome, score, *_ = oracle
    counts = collapse(score, outcome)

    fit = fit_logistic(with_intercept(counts.x), counts.events, counts.n)

    for name in ("coef", "se", "deviance"):
        assert getattr(fit, name) == pytest.approx(values["logistic_on_score"][name], abs=1e-6)
    assert not fit.separated


def test_auc_equals_counting_every_pair():
    rng = np.random.default_rng(7)
    cases, controls = rng.integers(3, 12, 40), rng.integers(0, 9, 70)
    scores, y = np.r_[cases, controls], np.r_[np.ones(40), np.zeros(70)]
    counts = collapse(scores, y)

    expected = np.mean([(a > b) + (a == b) / 2 for a in cases for b in controls])

    assert auc(scores, y).value == pytest.approx(expected, abs=1e-12)
    assert ordered_auc(counts.events, counts.n) == pytest.approx(expected, abs=1e-12)
    assert auc(counts.x, counts.events, counts.n).variance == pytest.approx(auc(scores, y).variance)


def test_a_perfect_auc_on_few_cases_claims_no_certainty():
    assert auc([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1]).interval[0] < 0.6
    with pytest.raises(BadInput, match="at least one case"):
        auc([1, 2], [0, 0])


def test_collapsing_loses_nothing_and_ignores_order():
    rng = np.random.default_rng(1)
    x, y = rng.integers(-1, 2, (500, 4)) * 0.5, rng.integers(0, 2, 500)
    order = rng.permutation(500)

    patterns, shuffled = collapse(x, y), collapse(x[order], y[order])

    assert len(patterns.x) == len(np.unique(x, axis=0))
    assert np.array_equal(patterns.x[patterns.index], x)
    assert np.array_equal(patterns.events, shuffled.events)


@pytest.mark.parametrize("scale", [1, 1000, 1e6])
def test_separation_names_its_column_at_any_size(scale):
    x = with_intercept([0, 1, 0, 1], [0, 0, 1, 1])
    n = np.array([50 * scale, 50 * scale, 2, 2])

    fit = fit_logistic(x, [10 * scale, 20 * scale, 2, 2], n)

    assert fit.runaway.tolist() == [False, False, True]
    assert not fit_logistic(x, [10 * scale, 20 * scale, 1, 2], n).separated


def test_constant_and_repeated_columns_are_set_aside():
    column = np.array([0, 1, 2.0])
    fit = fit_logistic(with_intercept(np.ones(3), column, 2 * column, np.zeros(3)), [1, 2, 4], [5, 5, 5])

    assert fit.aliased.tolist() == [False, True, False, True, True]
    assert fit.coef[[0, 2]] == pytest.approx(fit_logistic(with_intercept(column), [1, 2, 4], [5] * 3).coef)


@pytest.mark.parametrize("sets", [2, 9])
def test_derivatives_match_finite_differences_and_batches_match_single_fits(sets):
    rng = np.random.default_rng(2)
    x = with_intercept(rng.normal(size=(300, 2)))
    n = rng.integers(1, 5, (sets, 300)).astype(float)
    events = rng.binomial(n.astype(int), expit(x @ [-1, 1, 0.5])).astype(float)
    coef, nudge = rng.normal(size=(sets, 3)), np.array([0, 1e-6, 0])

    gradient, information = derivatives(x, coef, events, n)

    losses = [log_loss((coef + sign * nudge) @ x.T, events, n) for sign in (-1, 1)]
    assert gradient[:, 1] == pytest.approx((losses[0] - losses[1]) / 2e-6, rel=1e-5)
    assert information[:, 1] == pytest.approx(
        (gradient - derivatives(x, coef + nudge, events, n)[0]) / 1e-6, rel=1e-3
    )
    assert fit_many(x, events, n, np.zeros(3))[1] == pytest.approx(fit_logistic(x, events[1], n[1]).coef)


def test_the_score_test_of_groups_is_pearsons_chi_square():
    events, n = np.array([10.0, 20, 14]), np.array([100.0, 110, 90])
    ones = np.ones((3, 1))

    p = Additions(fit_logistic(ones, events, n), ones, events, n).p(np.eye(3))

    assert p == pytest.approx(chi2_contingency([events, n - events]).pvalue)


@pytest.mark.parametrize("events", [0, 3, 20])
def test_wilson_matches_scipy(events):
    assert wilson(events, 20) == pytest.approx(tuple(binomtest(events, 20).proportion_ci(method="wilson")))


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_lowess_keeps_a_straight_line_however_many_points():
    x = np.sort(np.random.default_rng(3).beta(1, 6, 5000))

    assert lowess(x, 0.1 + 0.8 * x, np.ones(5000)) == pytest.approx(0.1 + 0.8 * x, abs=2e-3)


def test_rileys_criteria_match_pmsampsize():
    for case in json.loads(shared("outcomes/oracles.json").read_text())["sample_size"]:
        values, inputs = case["values"], case["values"]["inputs"]

        needed = cases_needed(values["csrsquared"], inputs["parameters"], inputs["prevalence"])

        assert list(needed) == values["n_by_criterion"]
        assert highest_r2(inputs["prevalence"]) == pytest.approx(values["max_r2"])


def test_separation_by_a_narrow_gap_is_still_reported():
    x = with_intercept([-2, -1.5, -1.28, -1.2799, -1.2798, 0.5])

    assert fit_logistic(x, [0, 0, 0, 1, 1, 1], [1, 1, 1, 2, 1, 1]).separated
