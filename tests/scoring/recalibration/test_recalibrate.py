import dataclasses

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from scoring.card import Evidence, changed, make_card, read_card, write_card
from scoring.errors import BadInput
from scoring.program import compile_card
from scoring.program.reweigh import ready_to_weigh, to_hundred
from scoring.recalibration import optimism
from scoring.recalibration.cautions import cautions_for
from scoring.recalibration.points import new_points
from scoring.recalibration.reweighing import rounded
from scoring.recalibration.run import recalibrate
from scoring.stats.logistic import expit, fit_logistic, log_loss, with_intercept
from scoring.validation.cohort import gather
from scoring.validation.design import Design
from scoring.validation.run import validate
from scoring.validation.study import Study
from tests.generated import random_card
from tests.studies import (
    ALVARADO,
    QUICK,
    gusto,
    oracles,
    random_cases,
    read_study,
    shared_table,
    simulate,
    study_of,
    words_of,
    yes_no_card,
)

TRUTH = np.array([1.6, 1.0, 0.8, 0.4, 0.2])
BANDS = [{"below": 25, "label": "Low"}, {"below": 55, "label": "Medium"}, {"label": "High"}]
RIGHT = yes_no_card([40, 25, 20, 10, 5], bands=BANDS)
WRONG = yes_no_card([10, 10, 20, 30, 30], bands=BANDS)


@pytest.fixture(autouse=True)
def few_resamples(request, monkeypatch):
    """Only the tests of the correction itself need all of its resamples."""
    if "alvarado" not in request.node.name:
        monkeypatch.setattr(optimism, "RESAMPLES", 30)


def points_of(card, x, y, **more):
    return np.array(new_points(gather(card, study_of(x, y, **more), QUICK), {}).card.slots)


def test_timis_link_matches_r_and_the_points_stay():
    card, study = gusto()

    done = recalibrate(card, study, QUICK, "link")

    assert [done.card.risk.intercept, done.card.risk.slope] == pytest.approx(
        oracles("gusto")["logistic_on_score"]["coef"], abs=1e-8
    )
    assert done.card.items == card.items


def test_the_intercept_alone_moves_by_the_calibration_intercept():
    card, study = gusto()
    card = changed(card, risk={"outcome": "Death", "intercept": -4.5, "slope": 0.45})

    link = recalibrate(card, study, QUICK, "intercept").card.risk

    assert [link.intercept + 4.5, link.slope] == pytest.approx(
        [oracles("gusto")["calibration_intercept"]["coef"], 0.45], abs=1e-8
    )


def test_trained_on_the_us_regions_the_card_holds_on_the_others():
    card, study = gusto()
    us = np.isin(shared_table("gusto").numbers("regl"), [1, 7, 9, 10, 11, 12, 14, 15])
    trained, others = (
        Study({key: each[rows] for key, each in study.answers.items()}, study.outcome[rows])
        for rows in (us, ~us)
    )

    done = recalibrate(card, trained, QUICK)
    outside, inside = (validate(done.card, each, QUICK).result for each in (others, trained))

    assert (done.result["n"], done.result["recommended"]) == (23_034, "points")
    assert (outside["apparent"], inside["apparent"]) == (False, True)
    assert outside["auc"] > validate(card, others, QUICK).result["auc"] + 0.005
    assert outside["calibration_slope"] == pytest.approx(1, abs=0.1)
    assert inside["calibration_intercept"] == pytest.approx(0, abs=1e-6)
    assert done.result["figures"]["points"]["apparent"]["auc"] == pytest.approx(inside["auc"], abs=1e-12)


@pytest.mark.parametrize("method", ["refit", "anchored"])
def test_alvarado_keeps_its_points(method):
    card = make_card(ALVARADO)
    study = read_study(card, shared_table("appendicitis"), "DiagnosisByCriteria", "appendicitis")
    study = dataclasses.replace(
        study, answers={key: np.maximum(each, 0) for key, each in study.answers.items()}
    )
    r = oracles("appendicitis")["item_refit"]

    done = recalibrate(card, study, QUICK, method)

    figures = done.result["figures"]
    assert figures["link"]["corrected"]["auc"] == pytest.approx(r["alvarado_weights_auc_same_rows"], abs=1e-9)
    assert (done.result["recommended"], done.document["sections"][0]["blocks"][1]["label"]) == (
        "link",
        "Keep the points",
    )
    if method == "refit":
        assert figures["points"]["apparent"]["auc"] == pytest.approx(r["apparent_auc"], abs=0.003)
        assert figures["points"]["corrected"]["auc"] == pytest.approx(np.mean(r["corrected_auc"]), abs=0.004)


@pytest.mark.parametrize("method", ["refit", "anchored"])
def test_corrected_figures_and_cutoffs_foretell_those_on_new_cases(method):
    truth = np.linspace(0.9, 0.1, 10)
    card, (fresh, outcomes) = yes_no_card(np.ones(10)), simulate(truth, 12_000, seed=99)

    def figures(scores, y):
        """The AUC, and the share of the events in the riskier half of the cases."""
        return np.array([roc_auc_score(y, scores), y[np.argsort(scores)[len(y) // 2 :]].sum() / y.sum()])

    errors = []
    for seed in range(12):
        x, y = simulate(truth, 250, seed)
        done = recalibrate(card, study_of(x, y), QUICK, method)
        events, others = (np.cumsum(done.result["counts"][name]) for name in ("events", "others"))
        corrected = [
            done.result["figures"]["points"]["corrected"]["auc"],
            np.interp(125, events + others, events) / y.sum(),
        ]
        # How well the true model does on this sample is luck that no correction can see.
        real = (
            figures(fresh @ done.card.slots, outcomes)
            + figures(x @ truth, y)
            - figures(fresh @ truth, outcomes)
        )
        errors.append([figures(x @ done.card.slots, y) - real, corrected - real])
        assert [events[-1], others[-1]] == pytest.approx([y.sum(), 250 - y.sum()], abs=0.05)

    apparent, corrected = np.mean(errors, axis=0)
    assert apparent.min() > (0.02 if method == "refit" else 0.01)
    assert np.abs(corrected).max() < 0.012


def test_a_long_true_card_is_not_charged_for_overfitting_that_anchoring_avoids():
    truth = np.linspace(0.05, 0.6, 40)

    figures = recalibrate(yes_no_card(truth), study_of(*simulate(truth, 400, intercept=-5)), QUICK).result[
        "figures"
    ]

    assert figures["points"]["corrected"]["auc"] == pytest.approx(
        figures["link"]["corrected"]["auc"], abs=0.012
    )


def test_points_move_only_as_far_as_the_evidence_warrants():
    few = [points_of(RIGHT, *simulate(TRUTH, 60, seed)) for seed in range(5)]
    many = points_of(WRONG, *simulate(TRUTH, 20_000))

    assert np.abs(np.array(few) - RIGHT.slots).mean() < 3
    assert many == pytest.approx(25 * TRUTH, abs=2)


def test_an_item_that_the_panel_disputed_moves_further():
    spreads = [{f"x{at}": 12 if at == disputed else 2 for at in range(5)} for disputed in (0, 1)]
    cards = [yes_no_card([20] * 5, evidence=Evidence(spread=each)) for each in spreads]
    samples = [simulate([1.8, 0.9, 0.9, 0.9, 0.9], 250, seed) for seed in range(5)]

    disputed, agreed = (np.mean([points_of(card, *each)[0] for each in samples]) for card in cards)

    assert disputed > agreed + 1 > 21


def test_new_points_are_advised_only_when_they_are_clearly_better():
    study = study_of(*simulate(TRUTH, 2000))

    right, wrong = (recalibrate(card, study, QUICK) for card in (RIGHT, WRONG))

    assert (right.result["recommended"], wrong.result["recommended"]) == ("link", "points")
    assert not any(row["disagrees"] for row in right.result["items"])
    assert [row["disagrees"] for row in wrong.result["items"]] == [True, True, False, True, True]
    assert wrong.link_card.items == WRONG.items
    assert recalibrate(WRONG, study, QUICK) == wrong


def test_parting_tied_answers_does_not_make_the_other_items_seem_to_fall():
    card, study = gusto()

    rows = new_points(gather(card, study, QUICK), {}).items

    for name in ("panel", "data", "result"):
        assert sum(row[name] for row in rows) == pytest.approx(100, abs=1.5)
    assert not next(row for row in rows if row["key"] == "Killip")["disagrees"]


def test_reusing_the_information_matrix_changes_no_figure(monkeypatch):
    study = study_of(*simulate(TRUTH, 8000))

    quick = recalibrate(WRONG, study, QUICK).result["figures"]
    monkeypatch.setattr(Design, "well_measured", False)
    full = recalibrate(WRONG, study, QUICK).result["figures"]

    assert quick != full
    assert quick["points"]["corrected"] == pytest.approx(full["points"]["corrected"], abs=1e-3)


def test_new_band_edges_keep_their_risks_and_moves_are_counted():
    x, y = simulate(TRUTH, 5000)
    card = yes_no_card(
        [3, 3, 2, 1, 1], bands=[{"up_to": 2, "label": "Low"}, {"below": 6, "label": "Mid"}, {"label": "High"}]
    )

    done = recalibrate(card, study_of(x, y), QUICK)

    old, new = done.link_card.risk, done.card.risk
    edges = np.array(done.result["bands"]["edges"])
    # Each new edge is the first whole total at or above the old edge's risk.
    assert (
        new.intercept + new.slope * edges - old.intercept - old.slope * np.array([2.5, 5.5])
    ) / new.slope == pytest.approx([0.5, 0.5], abs=0.5)
    before, after = np.digitize(x @ card.slots, [3, 6]), np.digitize(x @ done.card.slots, edges)
    assert (done.result["bands"]["moved"], done.result["bands"]["to_milder"]) == (
        (before != after).sum(),
        (after < before).sum(),
    )


def test_a_reversed_item_waits_for_a_decision():
    study = study_of(*simulate([1.6, 1, 0.8, 0.4, -1], 2000))

    waiting = recalibrate(RIGHT, study, QUICK)
    accept, zero, drop = (
        recalibrate(RIGHT, study, QUICK, decisions={"x4": each}) for each in ("accept", "zero", "drop")
    )

    assert waiting.result["undecided"] == ["x4"]
    assert "reversed the direction of “Item 4”" in cautions_for(RIGHT, waiting.card)[0]
    assert (accept.card.slots[4] < 0, zero.card.slots[4], len(drop.card.items)) == (True, 0, 4)
    for done in (accept, zero, drop):
        program = compile_card(done.card)
        assert (
            program.lowest,
            program.highest,
            done.result["undecided"],
            cautions_for(RIGHT, done.card),
        ) == (0, 100, [], [])
    assert zero.result["figures"]["gain"] < accept.result["figures"]["gain"]


def test_a_dropped_item_that_others_read_stays_without_points():
    items = [*RIGHT.items[:4], RIGHT.items[4].model_dump() | {"when": {"item": "x0", "is": "yes"}}]

    card = recalibrate(
        changed(RIGHT, items=items), study_of(*simulate(TRUTH, 400)), QUICK, decisions={"x0": "drop"}
    ).card

    assert (len(card.items), card.slots[0]) == (5, 0)


def test_cases_never_count_twice():
    x, y = simulate(TRUTH, 400)
    once = read_card(write_card(recalibrate(WRONG, study_of(x[:150], y[:150]), QUICK).card))
    linked = recalibrate(once, study_of(x[:150], y[:150]), QUICK, "link").card
    shown = recalibrate(WRONG, study_of(x, y), QUICK).result["seen"]
    voted = changed(RIGHT, evidence={"origin": "vote", "seen": shown})

    assert points_of(linked, x[149::-1], y[149::-1]).tolist() == once.slots
    assert points_of(once, x, y).tolist() == points_of(WRONG, x, y).tolist()
    assert points_of(voted, x, y).tolist() == points_of(WRONG, x, y).tolist()
    assert (
        points_of(once, x[150:300], y[150:300]).tolist() != points_of(WRONG, x[150:300], y[150:300]).tolist()
    )
    assert "none counts twice" in words_of(recalibrate(once, study_of(x, y), QUICK).document)
    assert validate(voted, study_of(x, y), QUICK).document["subtitle"].startswith("Apparent")


@pytest.mark.parametrize("method", ["link", "anchored"])
def test_a_sample_by_outcome_is_corrected_or_gets_no_risk(method):
    x, y = simulate(TRUTH, 40_000, intercept=-4.8)
    rows = np.r_[np.flatnonzero(y), np.flatnonzero(y == 0)[: int(y.sum())]]
    sample, unknown = study_of(x[rows], y[rows]), dataclasses.replace(QUICK, sampled=True)

    card = recalibrate(RIGHT, sample, dataclasses.replace(QUICK, population_rate=y.mean()), method).card

    assert compile_card(card).run(study_of(x, y).answers)["risk"].mean() == pytest.approx(y.mean(), rel=0.07)
    if method == "link":
        with pytest.raises(BadInput, match="population's rate"):
            recalibrate(RIGHT, sample, unknown, method)
    else:
        done = recalibrate(RIGHT, sample, unknown, method)
        assert (done.card.risk, done.link_card) == (None, None)


def test_a_wanted_event_on_a_card_where_higher_is_better_mirrors_an_unwanted_one():
    x, y = simulate(TRUTH, 600)
    better = changed(WRONG, higher_is="better")

    worse = recalibrate(WRONG, study_of(x, y), QUICK).card
    wanted = recalibrate(better, study_of(x, y), dataclasses.replace(QUICK, wanted=True)).card
    unwanted = recalibrate(better, study_of(x, 1 - y), QUICK).card

    assert (worse.slots, worse.bands) == (wanted.slots, wanted.bands) == (unwanted.slots, unwanted.bands)
    assert (wanted.risk.wanted, unwanted.risk.slope) == (True, pytest.approx(-wanted.risk.slope))


@pytest.mark.parametrize("method", ["link", "anchored", "refit"])
def test_a_backwards_card_is_refused_not_turned_round(method):
    x, y = simulate(TRUTH, 1500)

    with pytest.raises(BadInput, match="Check which value marks the event"):
        recalibrate(RIGHT, study_of(x, 1 - y), QUICK, method)


@pytest.mark.parametrize(
    ("trouble", "refusals"),
    [
        ("separated", {"link": "perfectly"}),
        ("one item separates", {}),
        ("constant item", {}),
        ("three events", {"refit": "at least 10"}),
        ("same answers", {"link": "same total", "anchored": "same answers", "refit": "same answers"}),
    ],
)
@pytest.mark.parametrize("method", ["link", "anchored", "refit"])
def test_degenerate_cases_give_a_sane_card_or_a_clear_refusal(trouble, refusals, method):
    x, y = simulate(TRUTH, 120, seed=3)
    if trouble == "separated":
        y = x @ TRUTH > 1.7
    elif trouble == "one item separates":
        y = np.maximum(y, x[:, 3])
    elif trouble == "three events":
        y = y * (np.cumsum(y) <= 3)
    else:
        x[:, 2 if trouble == "constant item" else slice(None)] = 1

    if method in refusals:
        with pytest.raises(BadInput, match=refusals[method]):
            recalibrate(RIGHT, study_of(x, y), QUICK, method)
        return
    done = recalibrate(RIGHT, study_of(x, y), QUICK, method)

    risks = compile_card(done.card).run(study_of(x, y).answers)["risk"]
    assert risks.mean() == pytest.approx(y.mean(), abs=1e-6)
    assert abs(done.card.risk.slope) < 1
    said = {"constant item": "same answer", "three events": "Only 3 cases"}.get(trouble, "same outcome")
    assert method == "link" or said in words_of(done.document)


@pytest.mark.parametrize("seed", [0, 1, 3, 5, 6, 8])
def test_every_kind_of_item_gets_whole_points_from_0_to_100(seed):
    card, rng = random_card(seed), np.random.default_rng(seed)
    ready = ready_to_weigh(card)
    answers = random_cases(card, seed)
    totals = np.nan_to_num(compile_card(card).run(answers)["total"])
    sign = 1 if (card.higher_is == "better") == bool(card.risk and card.risk.wanted) else -1
    y = (rng.random(250) < expit(1.5 * sign * (totals - totals.mean()) / totals.std())).astype(float)
    points = rng.normal(size=(3, len(card.slots)))

    done = recalibrate(card, Study(answers, y), QUICK, ["anchored", "refit"][seed % 2])

    program = compile_card(done.card)
    assert (program.lowest, program.highest) == (0, 100)
    assert all(each == int(each) for each in done.card.slots)
    run = program.run(answers)
    assert roc_auc_score(y[run["complete"]], run["risk"][run["complete"]]) == pytest.approx(
        done.result["figures"]["points"]["apparent"]["auc"], abs=0.005
    )
    assert rounded(ready, points).tolist() == [to_hundred(ready, each).slots for each in points]


def test_the_average_of_the_priors_matches_a_sum_over_a_grid():
    x, y = simulate([1.2, 0.5], 400, seed=5)
    made = new_points(gather(yes_no_card([30, 70]), study_of(x, y), QUICK), {})
    design, prior = made.procedure.design, made.procedure.prior
    free = fit_logistic(with_intercept(x), y, np.ones(400))
    axes = [centre + np.linspace(-5, 5, 45) * se for centre, se in zip(free.coef, free.se, strict=True)]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)

    density = sum(
        np.exp(weight - (((grid - mean) @ precision) * (grid - mean)).sum(axis=1) / 2)
        for mean, precision, weight in zip(prior.means, prior.precisions, prior.log_weights, strict=True)
    ) * np.exp(free.deviance / 2 - log_loss(grid @ design.x.T, design.events, design.n))

    assert made.fitted.coef == pytest.approx(np.average(grid, axis=0, weights=density), abs=0.02)
    assert made.fitted.covariance == pytest.approx(np.cov(grid.T, aweights=density), abs=0.004)
