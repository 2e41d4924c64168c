import dataclasses
import json
import subprocess

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss

from scoring.card import changed, make_card
from scoring.errors import BadInput
from scoring.program import compile_card
from scoring.stats.logistic import expit
from scoring.stats.patterns import collapse
from scoring.validation.accuracy import accuracy
from scoring.validation.charts import draw_charts
from scoring.validation.cohort import gather
from scoring.validation.document import as_text
from scoring.validation.pdf import report_pdf
from scoring.validation.run import validate
from scoring.validation.study import Rival, Study, reasons, rival_card
from tests.generated import random_card
from tests.studies import QUICK, random_cases, simulate, study_of, words_of, yes_no_card
from tests.support import EXAMPLE, program

TRUTH = np.array([1.5, 1, 1, 0.5])
LINK = {"outcome": "Event", "intercept": -2, "slope": 0.5}
CARD = yes_no_card(2 * TRUTH, risk=LINK, bands=[{"below": 3, "label": "Low"}, {"label": "High"}])


def topics(result):
    return {each["topic"]: each["tone"] for each in result["findings"]}


def test_a_true_card_is_told_to_stay_and_its_first_page_holds_nothing_else():
    x, y = simulate(TRUTH, 4000)

    report = validate(CARD, study_of(x, y), QUICK)

    assert (report.result["verdict"]["tone"], report.result["next_step"]["action"]) == ("good", "keep")
    assert [block["type"] for block in report.document["sections"][0]["blocks"]] == [
        "verdict",
        "verdict",
        "chart",
        "text",
    ]
    assert report.result["brier"] == pytest.approx(brier_score_loss(y, expit(x @ TRUTH - 2)))
    high = x @ TRUTH >= 1.5
    assert [(band["n"], band["rate"]) for band in report.result["bands"]] == [
        (rows.sum(), y[rows].mean()) for rows in (~high, high)
    ]


def test_the_order_of_rows_changes_nothing_and_boosting_repeats():
    x, y = simulate(TRUTH, 300)
    order = np.random.default_rng(1).permutation(300)
    settings = dataclasses.replace(QUICK, boosting=True)

    first, second = (validate(CARD, study_of(x[rows], y[rows]), settings) for rows in (slice(None), order))

    assert as_text(first.document) == as_text(second.document)
    assert 0.6 < first.result["comparisons"][-1]["auc"] < first.result["auc"] + 0.02


def test_direction_is_never_guessed():
    x, y = simulate(TRUTH, 1000)
    better = changed(CARD, higher_is="better", risk=None)

    backwards = validate(better, study_of(x, y), QUICK).result
    wanted = validate(better, study_of(x, y), dataclasses.replace(QUICK, wanted=True)).result

    assert (backwards["verdict"]["tone"], backwards["next_step"]["action"]) == ("bad", "check")
    assert backwards["auc"] == pytest.approx(1 - wanted["auc"])
    assert backwards["auc"] < 0.5


def test_sampling_by_outcome_is_corrected_everywhere_or_gives_no_risk():
    x, y = simulate(TRUTH, 3000, intercept=-2.6)
    # Five copies of each event are a sample by outcome whose population is known exactly.
    rows = np.r_[np.arange(3000), np.repeat(np.flatnonzero(y), 4)]
    whole = validate(CARD, study_of(x, y), QUICK).result
    sample = study_of(x[rows], y[rows])

    corrected = validate(CARD, sample, dataclasses.replace(QUICK, population_rate=y.mean())).result
    unknown = validate(CARD, sample, dataclasses.replace(QUICK, sampled=True))

    for name in ("auc", "rate", "brier", "observed_expected", "ici", "log_loss"):
        assert corrected[name] == pytest.approx(whole[name], abs=1e-6)
    for name in ("calibration_intercept", "calibration_slope"):
        assert corrected[name] == pytest.approx(whole[name], abs=0.03)
    assert corrected["curves"]["net_benefit"]["card"] == pytest.approx(whole["curves"]["net_benefit"]["card"])
    assert [band["rate"] for band in corrected["bands"]] == pytest.approx(
        [band["rate"] for band in whole["bands"]]
    )
    assert "brier" not in unknown.result
    assert {row["rate"] for row in unknown.result["by_total"] + unknown.result["bands"]} == {None}
    assert "Event rate (95% interval)" not in words_of(unknown.document)


def test_intervals_of_sampled_cases_match_the_spread_of_repeated_samples():
    x, y = simulate(TRUTH, 40_000, intercept=-4)
    rng, settings = np.random.default_rng(0), dataclasses.replace(QUICK, population_rate=y.mean())
    found = []
    for _ in range(60):
        rows = np.concatenate([rng.choice(np.flatnonzero(y == each), 300) for each in (0, 1)])
        cohort = gather(CARD, study_of(x[rows], y[rows]), settings)
        parts = (
            accuracy(cohort, collapse(cohort.score[own], cohort.y[own])) for own in (rows >= 0, rows % 3 == 0)
        )
        found.append([np.log([each["observed_expected"], each["observed_expected_ci"][1]]) for each in parts])

    ratios, uppers = np.moveaxis(found, -1, 0)
    assert (uppers - ratios).mean(axis=0) / 1.96 == pytest.approx(ratios.std(axis=0), rel=0.25)


def test_rows_are_left_out_by_their_first_reason():
    card = make_card(EXAMPLE)
    answers = {key: np.arange(40, dtype=np.int16) % 2 for key in ("plan", "late", "sites")}
    answers |= {"size": np.full(40, 50.0), "arms": np.ones(40)}
    outcome = (np.arange(40) % 3 == 0).astype(float)
    answers["plan"][[0, 1, 4]], answers["size"][2], answers["sites"][3], outcome[4] = -1, -5, -2, np.nan
    study = Study(answers, outcome, {"Not yet due": np.arange(40) == 1}, by_design=["Not yet due"])

    result = validate(card, study, QUICK).result

    assert reasons(compile_card(card), study)[:6].tolist() == [
        "“Has an analysis plan” is blank",
        "Not yet due",
        "“Participants” cannot be read, or is implausible",
        "“Sites” cannot be read, or is implausible",
        "Outcome unknown",
        "",
    ]
    assert (result["n"], result["excluded"], result["left_out"]["share"]) == (35, 5, 4 / 39)
    assert (result["left_out"]["known"], result["left_out"]["events"]) == (3, 2)


def test_only_the_subgroup_that_differs_is_flagged():
    x, y = simulate(TRUTH, 6000)
    sites = np.array(["2", "10", None, "1"], dtype=object)[np.arange(6000) % 4]
    odd = (sites == "10") & (np.arange(6000) < 1600)
    y[odd] = 1
    sites[(sites == "10") & ~odd] = "2"

    rows = validate(CARD, study_of(x, y, groups={"Site": sites}), QUICK).result["subgroups"][0]["rows"]

    assert [row["label"] for row in rows] == ["(blank)", "1", "2", "10"]
    assert (rows[3]["auc"], rows[3]["rate"], rows[3]["calibration_slope"]) == (None, 1, None)
    assert [row["flagged"] for row in rows] == [False, False, False, True]


def test_a_changed_mix_of_cases_is_drift_in_rate_but_not_in_calibration():
    x, y = simulate(TRUTH, 6000)
    noisy = x @ TRUTH + np.random.default_rng(2).normal(size=6000)
    days = np.datetime64("2025-01-01") + noisy.argsort().argsort() // 20
    days[:7] = np.datetime64("NaT")

    drift = validate(CARD, study_of(x, y, time=days), QUICK).result["drift"]

    assert (drift["rate"]["flagged"], drift["calibration"]["flagged"], drift["undated"]) == (True, False, 7)
    assert drift["periods"][0]["label"].startswith("2025-01-01 to 2025-01-")


def test_rivals_are_compared_on_the_cases_that_they_cover():
    x, y = simulate(TRUTH, 3000)
    study = study_of(x, y)
    guesses = np.where(np.arange(3000) < 500, expit(x[:, 3] - 1), np.nan)
    rivals = [
        rival_card("Version 1", CARD, study.answers),
        Rival("Clinicians", guesses, "risk"),
        Rival("Nobody", guesses * np.nan),
    ]

    same, clinicians, nobody, _ = validate(CARD, dataclasses.replace(study, rivals=rivals), QUICK).result[
        "comparisons"
    ]

    assert (same["difference"], same["p"]) == (0, 1)
    assert same["brier_difference"] == pytest.approx(0, abs=1e-12)
    assert (clinicians["n"], nobody["n"], nobody["auc"]) == (500, 0, None)
    assert clinicians["brier"] == pytest.approx(brier_score_loss(y[:500], guesses[:500]))
    assert clinicians["p_adjusted"] < 0.001


def test_held_out_predictions_replace_the_cards_own():
    x, y = simulate(TRUTH, 1000)

    report = validate(CARD, study_of(x, y, held_out=x[:, 0] - 1), QUICK)

    assert report.result["brier"] == pytest.approx(brier_score_loss(y, expit(x[:, 0] - 1)))
    assert report.document["subtitle"].startswith("Cross-validation")


@pytest.mark.parametrize(
    ("outcome", "words"),
    [(0, "None of the 30"), (1, "All of the 30"), (np.nan, "Outcome unknown"), (2.5, "yes or no")],
)
def test_outcomes_that_teach_nothing_are_refused(outcome, words):
    with pytest.raises(BadInput, match=words):
        validate(CARD, study_of(simulate(TRUTH, 30)[0], np.full(30, outcome)), QUICK)


@pytest.mark.parametrize("trouble", ["separated", "same answers", "three events", "two cases"])
def test_degenerate_cases_get_a_finite_report_that_says_so(trouble):
    x, y = simulate(TRUTH, 60)
    x, y = {
        "separated": (x, x @ TRUTH > 1.2),
        "same answers": (np.ones_like(x), y),
        "three events": (x, np.arange(60) < 3),
        "two cases": (np.eye(4)[:2], [1, 0]),
    }[trouble]
    extras = {"groups": {"Site": np.arange(len(x)) % 3}, "time": np.arange(len(x))}

    report = validate(CARD, study_of(x, y, **extras), QUICK)

    assert "nan" not in as_text(report.document).split()
    assert report.result["verdict"]["tone"] != "good"
    assert "few" in topics(report.result)
    assert report.result["auc_ci"][1] - report.result["auc_ci"][0] > 0.05
    assert (report.result["calibration_slope"] is None) == (trouble != "three events")


@pytest.mark.parametrize("seed", range(6))
def test_every_kind_of_item_is_validated(seed):
    card, rng = random_card(seed), np.random.default_rng(seed)
    answers = random_cases(card, seed, blanks=0.02)
    run = compile_card(card).run(answers)
    y = (rng.random(250) < 0.4).astype(float)

    result = validate(card, Study(answers, y), dataclasses.replace(QUICK, boosting=seed < 1)).result

    used = run["complete"]
    above = np.sign(run["total"][used & (y == 1), None] - run["total"][used & (y == 0)]).mean() / 2 + 0.5
    assert result["n"] == used.sum()
    assert result["auc"] == pytest.approx(above if result["counts"]["side"] == "at_least" else 1 - above)
    json.dumps(result, allow_nan=False)


def test_the_pdf_prints_the_documents_words_and_users_text_stays_text(tmp_path):
    x, y = simulate(TRUTH, 800)
    hostile = '$x^2$ #read("/a") <b>'
    extras = {"groups": {hostile: np.where(x[:, 0], hostile, "b")}, "time": np.arange(800)}
    document = json.loads(
        words_of(validate(changed(CARD, title=hostile), study_of(x, y, **extras), QUICK).document)
    )

    charts = draw_charts(document)
    (tmp_path / "report.pdf").write_bytes(report_pdf(document, charts))

    printed = subprocess.check_output([program("pdftotext"), tmp_path / "report.pdf", "-"], text=True)
    first, second, *_ = (" ".join(page.split()) for page in printed.split("\f"))
    assert hostile in first
    assert document["sections"][0]["blocks"][-1]["text"] in first
    assert "AUC" not in first
    assert "DeLong" in second
    assert len(charts) == 8
