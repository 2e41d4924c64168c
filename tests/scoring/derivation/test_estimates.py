import dataclasses
import json

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import huber as huber_loss
from sklearn.metrics import mean_absolute_error, r2_score

from scoring.cases.table import read_cases
from scoring.derivation.robust import CORNER, huber, spread
from scoring.errors import BadInput
from scoring.program import compile_card
from scoring.recalibration.run import recalibrate
from scoring.tables import read_table
from scoring.validation.document import as_text
from scoring.validation.run import validate
from scoring.validation.study import Settings, Study
from tests.scoring.derivation.support import derived, projects, table_of, totals


@pytest.fixture(scope="module")
def card():
    return derived(read_table(projects()), method="linear", unit="GBP").card


def study_of(card, frame):
    return Study(read_cases(compile_card(card), read_table(frame)).answers, frame["y"].to_numpy())


def error_on(card, frame):
    return np.abs(
        frame["y"].to_numpy() - compile_card(card).at(totals(card, read_table(frame)))["estimate"]
    ).mean()


def test_the_regression_minimises_hubers_loss():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2, 200))
    y = 1 + [2, -3] @ x + rng.standard_t(2, 200)

    intercept, coef = huber(x, y)

    corner = CORNER * spread(y - intercept - coef @ x)
    best = minimize(lambda c: huber_loss(corner, y - c[0] - c[1:] @ x).sum(), np.zeros(3)).x
    assert [intercept, *coef] == pytest.approx(best, abs=1e-3)


def test_wild_outcomes_do_not_distort_the_points(card):
    kinds = {level.code: level.points for level in card.by_key["kind"].levels}

    assert card.by_key.keys() == {"size", "kind", "new"}
    assert card.by_key["size"].points == pytest.approx(1500, rel=0.03)
    assert kinds["embedded"] - kinds["web"] == pytest.approx(15_000, abs=1500)
    assert (card.risk, card.estimate.unit, card.estimate.slope) == (None, "GBP", 1)


def test_a_wild_answer_does_not_either():
    frame = projects(wild=0).with_columns(
        pl.when(pl.int_range(400) < 3).then(1e6).otherwise("size").alias("size")
    )

    size = derived(read_table(frame), method="linear").card.by_key["size"]

    assert size.points == pytest.approx(1500, rel=0.03)
    assert size.counts[1] < 70


def test_a_curve_gets_bands_even_behind_a_larger_item():
    rng = np.random.default_rng(0)
    big, team = rng.uniform(0, 100, 500), rng.integers(1, 14, 500)
    table = table_of(big=big, team=team, y=10 * big + (team - 7) ** 2 + rng.normal(0, 3, 500))

    items = derived(table, method="linear").card.by_key

    low, *_, high = points = items["team"].slots
    assert items["big"].kind == "per_unit"
    assert min(low, high) > min(points) + 20


def test_an_exact_relation_is_recovered():
    x, flag = np.arange(60) % 20, np.arange(60) % 3 == 0
    table = table_of(x=x, flag=flag, y=5 + 2.5 * x + 7 * flag)

    assert totals(derived(table, method="linear").card, table) == pytest.approx(table.numbers("y"))


def test_validation_gives_error_and_r_squared_and_the_interval_holds(card):
    fresh = projects(3000, seed=1)
    estimates = totals(card, read_table(fresh))

    report = validate(card, study_of(card, fresh), Settings())

    result = json.loads(json.dumps(report.result, allow_nan=False))
    assert result["mae"] == pytest.approx(mean_absolute_error(fresh["y"], estimates))
    assert result["r2"] == pytest.approx(r2_score(fresh["y"], estimates))
    assert result["coverage"] == pytest.approx(0.9, abs=0.035)
    assert (result["apparent"], "auc" in result) == (False, False)
    assert "Mean error" in as_text(report.document)


def test_validation_flags_seen_cases_a_subgroup_and_drift(card):
    frame = pl.concat([projects(300, seed=2), projects(300, seed=3, embedded=40_000)])
    study = dataclasses.replace(
        study_of(card, frame), groups={"Kind": frame["kind"].to_numpy()}, time=np.arange(600)
    )

    result = validate(card, study, Settings()).result

    assert [row["label"] for row in result["subgroups"][0]["rows"] if row["flagged"]] == ["embedded"]
    assert result["drift"]["flagged"]
    assert validate(card, study_of(card, projects()), Settings()).result["apparent"]


@pytest.mark.parametrize("method", ["link", "anchored", "refit"])
def test_after_inflation_a_new_line_is_enough(card, method):
    dearer, fresh = (projects(300, seed, wild=0).with_columns(pl.col("y") * 1.3) for seed in (4, 5))

    done = recalibrate(card, study_of(card, dearer), Settings(), method)

    assert done.link_card.items == card.items
    assert done.link_card.estimate.slope == pytest.approx(1.3, abs=0.05)
    assert done.result["recommended"] == "link"
    assert error_on(done.card, fresh) < 4600 < 15_000 < error_on(card, fresh)


def test_new_points_are_recommended_when_an_item_has_changed_and_a_reversal_needs_a_decision(card):
    changed, fresh = (projects(300, seed, embedded=-20_000, wild=0) for seed in (6, 7))
    study = study_of(card, changed)

    done = recalibrate(card, study, Settings())
    dropped = recalibrate(card, study, Settings(), decisions={"kind": "drop"})

    assert (done.result["recommended"], done.result["undecided"]) == ("points", ["kind"])
    assert error_on(done.card, fresh) < 3700
    assert ("kind" in dropped.card.by_key, dropped.result["undecided"]) == (False, [])


def test_a_backwards_card_gets_no_new_line(card):
    with pytest.raises(BadInput, match="no line fits"):
        recalibrate(card, study_of(card, projects().with_columns(-pl.col("y"))), Settings(), "link")


def test_an_outcome_that_is_mostly_zero_still_gets_points():
    rng = np.random.default_rng(0)
    severe = rng.integers(0, 2, 400)
    table = table_of(severe=severe, y=(rng.random(400) < 0.1 + 0.4 * severe) * rng.poisson(6, 400))

    assert 0.8 < derived(table, method="linear").card.by_key["severe"].points < 3
