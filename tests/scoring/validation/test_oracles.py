"""The whole validation against R's values, on real cases."""

import dataclasses

import numpy as np
import pytest

from scoring.card import changed, make_card
from scoring.validation.breakdowns import over_time
from scoring.validation.cohort import gather
from scoring.validation.design import Design
from scoring.validation.run import validate
from scoring.validation.study import Rival
from tests.studies import ALVARADO, QUICK, gusto, oracles, read_study, shared_table, yes_no_card


@pytest.fixture(scope="module", params=["gusto", "appendicitis"])
def validated(request):
    if request.param == "gusto":
        card, study = gusto()
        card = changed(card, risk={"outcome": "Death", "intercept": -4.5, "slope": 0.45})
    else:
        table = shared_table("appendicitis")
        item = {
            "key": "AlvaradoScore",
            "label": "Recorded",
            "kind": "per_unit",
            "points": 1,
            "counts": [0, 10],
        }
        link = {"outcome": "Appendicitis", "intercept": -3, "slope": 0.5}
        card = make_card({"title": "Alvarado", "higher_is": "worse", "items": [item], "risk": link})
        study = read_study(card, table, "DiagnosisByCriteria", "appendicitis")
        study = dataclasses.replace(study, rivals=[Rival("PAS", table.numbers("PediatricAppendicitisScore"))])
    return validate(card, study, QUICK).result, oracles(request.param)


def test_ranking_matches_proc(validated):
    result, r = validated
    rival = next(
        row for row in result["comparisons"] if row["name"] in ("PAS", "One point for each item present")
    )
    paired = r["delong_paired"]

    assert [result["auc"], *result["auc_ci"]] == pytest.approx(
        [r["auc"][k] for k in ("auc", "lower", "upper")], abs=1e-9
    )
    assert [rival["auc"], *rival["difference_ci"]] == pytest.approx(
        [paired[k] for k in ("auc_b", "diff_lower", "diff_upper")], abs=1e-9
    )
    assert rival["p"] == pytest.approx(paired["p"], rel=1e-6)


def test_calibration_matches_rms_and_predrupdate(validated):
    result, r = validated
    expected = {
        "brier": r["direct"]["brier"],
        "log_loss": r["direct"]["log_loss"],
        "expected": r["direct"]["expected"],
        "observed_expected": r["direct"]["oe"],
        "calibration_intercept": r["calibration_intercept"]["coef"],
        "calibration_intercept_se": r["calibration_intercept"]["se"],
        "calibration_slope": r["recalibration"]["coef"][1],
        "calibration_slope_se": r["recalibration"]["se"][1],
    }
    link, ratio = result["fitted_link"], r["pred_val_probs"]

    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert result["observed_expected_ci"] == pytest.approx(
        [ratio["OE_ratio_lower"], ratio["OE_ratio_upper"]], abs=1e-6
    )
    assert [link["intercept"], link["slope"]] == pytest.approx(r["logistic_on_score"]["coef"], abs=1e-6)
    assert [link["intercept_se"], link["slope_se"]] == pytest.approx(r["logistic_on_score"]["se"], abs=1e-6)
    assert [result["ici"], result["largest_gap"]] == pytest.approx(
        [r["val_prob"]["Eavg"], r["val_prob"]["Emax"]], abs=1e-4
    )
    assert [[row["n"], row["events"]] for row in result["by_total"]] == [
        list(pair) for pair in zip(r["direct"]["n"], r["direct"]["events"], strict=True)
    ]


def test_net_benefit_matches_dcurves(validated):
    result, r = validated
    curve = result["curves"]["net_benefit"]
    at = [curve["thresholds"].index(each) for each in r["net_benefit"]["thresholds"]]

    assert np.take(curve["card"], at) == pytest.approx(r["net_benefit"]["model"], abs=1e-9)
    assert np.take(curve["all"], at) == pytest.approx(r["net_benefit"]["treat_all"], abs=1e-9)


def free_fit(card, study):
    cohort = gather(card, study, QUICK)
    return Design(cohort.program, study.answers, cohort.used, cohort.y, cohort.sign)


def test_the_free_fit_of_timis_items_matches_lrm():
    card, study = gusto()
    # R's model has one term for each of the card's steps, so tied answers are merged.
    answers = dict(
        study.answers, Killip=np.minimum(study.answers["Killip"], 1), miloc=study.answers["miloc"] // 2 * 2
    )
    expected = oracles("gusto")["item_refit"]

    design = free_fit(card, dataclasses.replace(study, answers=answers))

    assert [each.value for each in design.effects] == pytest.approx(expected["coef"][2:], abs=1e-6)
    assert [each.se for each in design.effects] == pytest.approx(expected["se"][2:], abs=1e-5)
    assert design.free_fit.deviance == pytest.approx(expected["deviance"], abs=1e-6)


def test_alvarados_items_match_lrm_once_blanks_count_as_no():
    card = make_card(ALVARADO)
    study = read_study(card, shared_table("appendicitis"), "DiagnosisByCriteria", "appendicitis")
    filled = {key: np.maximum(values, 0) for key, values in study.answers.items()}
    expected = oracles("appendicitis")["item_refit"]

    design = free_fit(card, dataclasses.replace(study, answers=filled))

    assert (len(gather(card, study, QUICK).y), design.n.sum()) == (378, 382)
    assert [each.value for each in design.effects] == pytest.approx(expected["coef"][1:], abs=1e-6)
    assert [each.se for each in design.effects] == pytest.approx(expected["se"][1:], abs=1e-5)


def test_pecarns_blanks_lead_the_verdict_with_the_events_they_hide():
    keys = [
        "abd_wall_trauma",
        "seat_belt_sign",
        "thoracic_trauma",
        "abd_pain",
        "decreased_breath_sounds",
        "vomiting",
    ]
    levels = [
        {"code": code, "label": code, "points": int(code != "absent")}
        for code in ("absent", "mild", "moderate", "severe")
    ]
    items = [
        *({"key": key, "label": key, "kind": "yes_no", "points": 1} for key in keys),
        {
            "key": "gcs",
            "label": "GCS",
            "kind": "ranges",
            "levels": [{"below": 14, "points": 1}, {"points": 0}],
        },
        {"key": "abd_tenderness", "label": "Tenderness", "kind": "choice", "levels": levels},
    ]
    card = make_card({"title": "PECARN", "higher_is": "worse", "items": items})

    report = validate(card, read_study(card, shared_table("pecarn_abdominal"), "intervention"), QUICK)

    assert (report.result["left_out"]["events"], report.result["events"]) == (84, 119)
    assert "84 of the 203 events" in report.document["sections"][0]["blocks"][0]["text"]
    assert "84 of the 203 events" in report.result["cautions"][0]
    assert report.result["next_step"]["action"] == "check"


def test_drift_is_flagged_in_row_order_and_hardly_ever_in_shuffles():
    table = shared_table("bank_marketing")
    keys = ["called_before", "previous_failed", "call_in_Q2", "euribor_ge_1", "euribor_ge_2"]
    items = [
        item.model_copy(update={"key": key})
        for item, key in zip(yes_no_card([4, -1, -2, -2, -5]).items, keys, strict=True)
    ]
    card = make_card({"title": "Bank", "higher_is": "worse", "items": items})
    cohort = gather(card, read_study(card, table, "sign_up"), QUICK)
    rng = np.random.default_rng(0)

    def drift(time):
        return over_time(dataclasses.replace(cohort, study=dataclasses.replace(cohort.study, time=time)))

    in_order = drift(np.arange(len(table)))

    assert in_order["rate"]["flagged"]
    assert in_order["calibration"]["flagged"]
    assert sum(drift(rng.permutation(len(table)) // 100)["flagged"] for _ in range(200)) <= 6
