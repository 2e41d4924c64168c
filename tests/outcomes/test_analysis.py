import math
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from checklists.cards.actions import to_accept
from checklists.models import Upload
from outcomes.analysis import rows
from outcomes.analysis.setup import Setup
from outcomes.datasets.events import likely_outcome
from outcomes.models import DataSet, Definition, Run
from outcomes.runs.actions import repeat_run
from scoring.tables import read_table
from tests.outcomes.support import make_run, open_page, set_up_page, simulated_cases
from tests.support import EXAMPLE
from tests.voting.panel import Panel
from voting.models import Round
from voting.rounds.closing import propose_from_round


@pytest.fixture
def check(site, checklist, scorecard, define):
    """Uploads cases for the example card, and gives the page of their report."""
    define()

    def check(content, **answers):
        answers = {"sampled": "no", "boosting": None, "outcome_column": "failed"} | answers
        page = set_up_page(site, checklist, content).press("Check the card", answers)
        return page.press("Check the card", answers) if "Set up the check" in page.text else page

    return check


def example_totals(cases):
    return cases.select(
        10 + 40 * pl.col("plan") - 10 * pl.col("late") + 20 * (pl.col("sites") == "many")
        + 10 * (pl.col("size") >= 100) + 10 * (pl.col("size") > 300) + 2.5 * pl.col("arms")
    ).to_series()  # fmt: skip


def proposal(checklist):
    return checklist.scorecards.filter(version=None).latest("proposed_at")


@pytest.mark.parametrize("counted", ["first", "latest"])
def test_rows_are_set_aside_as_a_plain_loop_would(counted):
    rng = np.random.default_rng(3)
    cases = [
        (
            rng.choice(["a", "A ", "b", "c", "d", "e", "f", ""]),
            rng.choice(["x", "y", ""]),
            int(rng.integers(1, 9)),
        )
        for _ in range(60)
    ]
    table = read_table(pl.DataFrame(cases, ["id", "site", "day"], orient="row"))
    setup = Setup(
        "", filter_column="site", filter_values=["y"], filter_excludes=True, reference_column="id",
        counted=counted, first_day="2026-01-02", last_day_due="2026-01-07",
    )  # fmt: skip

    aside = rows.set_aside(table, setup, pl.Series([datetime(2026, 1, day, 23) for *_, day in cases]))

    def kept(at):
        key, site, day = cases[at]
        same = [
            (d, i)
            for i, (k, s, d) in enumerate(cases)
            if k.strip().lower() == key.strip().lower() and s != "y"
        ]
        return (
            site != "y"
            and 2 <= day <= 7
            and (not key or (min if counted == "first" else max)(same) == (day, at))
        )

    assert (~np.any(list(aside.values()), axis=0)).tolist() == [kept(at) for at in range(60)]


def test_a_census_date_makes_only_earlier_cases_due_and_only_once_it_has_passed():
    definition = Definition(horizon_date=date(2026, 10, 1))

    assert definition.last_day_due(date(2026, 10, 1)).year < 1900
    assert definition.last_day_due(date(2027, 1, 1)) == date(2026, 10, 1)


@pytest.mark.parametrize(
    ("name", "columns", "guess"),
    [
        ("Death within 30 days", ["day30", "age", "days_in_hospital"], "day30"),
        ("Dropout", ["Target", "dropout"], "dropout"),
        ("Fails", ["sex", "Outcome"], "Outcome"),
        ("Death", ["sex", "x"], ""),
    ],
)
def test_the_outcome_column_is_guessed_only_from_its_name(name, columns, guess):
    assert likely_outcome(columns, Definition(name=name)) == guess


def test_a_run_repeats_exactly(check):
    report = check(simulated_cases(150), boosting="on", group_1="sites")

    repeat = report.press("Repeat this run")

    assert repeat.run != report.run
    assert "exactly the same figures" in repeat.text
    assert repeat.download("JSON") == report.download("JSON")
    assert not Upload.objects.exists()


def test_nothing_runs_until_sampling_is_answered(check):
    assert "Say how the cases were picked" in check(simulated_cases(60), sampled=None).text
    assert not Run.objects.exists()


def test_sampling_by_outcome_is_corrected_or_gives_no_risk(check, checklist):
    cases = simulated_cases(300)
    intercepts = []
    for answers in ({}, {"sampled": "yes", "population_rate": 5}):
        page = check(cases, **answers).press("Recalibrate", method="link")
        intercepts.append(page.run.made("link").risk.intercept)
    events, others = page.run.result["events"], 300 - page.run.result["events"]

    refused = check(cases, sampled="yes").press("Recalibrate", method="link")

    assert intercepts[1] - intercepts[0] == pytest.approx(math.log(5 / 95 * others / events), abs=1e-5)
    assert "This could not be finished" in refused.text
    assert "rate" in refused.text


def test_the_matching_is_remembered_for_the_next_file(check, site, checklist):
    def renamed(seed):
        return simulated_cases(80, seed).replace(b"sites", b"centres").replace(b",many,", b",2+,")

    page = set_up_page(site, checklist, renamed(1))
    page = page.press(
        "Check the card",
        {page.control("Sites"): "centres"},
        sampled="no",
        outcome_column="failed",
        boosting=None,
    )
    first = page.press("Check the card", {page.control("“2+”"): "many"}).run

    second = set_up_page(site, checklist, renamed(2))

    assert "Say how the cases were picked" in second.press("Check the card").text
    assert first.result["n"] == second.press("Check the card", sampled="no").run.result["n"] == 80


def test_missing_codes_and_odd_outcomes_are_left_out_not_counted_as_no(check):
    cases = simulated_cases(80) + b"U1,1,0,one,999999,1,1\nU2,1,0,one,50,1,9\nU3,1,0,one,50,1,\n"

    result = check(cases, missing="999999", event="1", no_event=["0"]).run.result

    left_out = {each["reason"]: each["rows"] for each in result["left_out"]["reasons"]}
    assert (result["n"], left_out) == (80, {"Outcome unknown": 2, "“Participants” is blank": 1})


def test_an_item_cannot_be_its_own_outcome(check):
    assert "cannot be both the outcome and an item" in check(simulated_cases(60), outcome_column="plan").text


def test_one_outcome_class_fails_with_its_reason(check):
    page = check(simulated_cases(60).replace(b",1\n", b",0\n"))

    assert "This could not be finished" in page.text
    assert "Something went wrong" not in page.text
    assert "Set up the check" in page.follow("Change the set-up").text


def test_a_large_upload_is_converted_by_the_job_and_only_once(
    site, checklist, scorecard, define, monkeypatch
):
    monkeypatch.setattr("outcomes.datasets.actions.SMALL_BYTES", 0)
    define()
    page = open_page(site, "outcomes:upload", checklist).press(
        "Upload", file=ContentFile(simulated_cases(9), "a.csv")
    )

    site.post(page.path, {"confirm": ""})
    assert DataSet.objects.get().file == ""
    page.press("Yes, continue")

    assert DataSet.objects.get().rows == 9


def test_a_reversed_item_needs_a_decision_and_can_go_back_to_the_panel(check, site, checklist):
    page = check(simulated_cases(1500, late=-1.5)).press("Recalibrate")
    forced = site.post(reverse("outcomes:propose", args=[checklist.pk, page.run.pk]), {"card": "points"})

    page.press("Send back to the panel")
    decided = page.press("Recalibrate with these decisions", {"decide#late": "zero"})
    decided.press("Propose the new points")

    assert forced.status_code == 422
    assert "Propose the new points" not in page.text
    assert "late" in Round.objects.get().rules["evidence"]
    assert Round.objects.get().card.evidence.seen[0].shaped == "panel"
    assert proposal(checklist).card.by_key["late"].points == 0


def test_lower_points_need_accepting_where_the_score_guided_care(check, checklist, define):
    define(guided_care=True)

    page = check(simulated_cases(1500, late=0.05)).press("Recalibrate", method="refit")
    if "Propose the new points" not in page.text:
        page = page.press(
            "Recalibrate with", {f"decide#{key}": "zero" for key in page.run.result["undecided"]}
        )
    page = page.press("Propose the new points")

    assert proposal(checklist).card.risk.under_current_care
    assert "treatment hides risk" in page.text


def test_a_panel_that_lowers_points_on_guided_care_needs_accepting_too(check, checklist, define, people):
    define(guided_care=True)
    panel = Panel(checklist, people["admin"])
    check(simulated_cases(300)).press("Recalibrate").press("Send back to the panel", item=["plan"])
    panel.round = Round.objects.get()
    panel.close([{"plan": 5}] * 3)

    proposed = propose_from_round(round_=panel.round, by=people["admin"])

    assert any("treatment hides risk" in caution for caution in to_accept(proposed, checklist.current))


def test_the_cheapest_cut_off_becomes_the_bands_and_keeps_a_newer_link(check, checklist, publish):
    cases = pl.read_csv(simulated_cases(300))
    totals = example_totals(cases)
    failed = cases["failed"] == 1
    cheapest = min(
        sorted(set(totals)),
        key=lambda at: 2 * (failed & (totals > at)).sum() + (~failed & (totals <= at)).sum(),
    )
    page = check(simulated_cases(300)).follow("Choose a cut-off")
    newer = publish(EXAMPLE | {"risk": EXAMPLE["risk"] | {"intercept": 1}})

    assert "not a number" in page.press("Propose these bands", cost="lots").text
    page.press("Propose these bands", cost="2", flagged="Review")

    card = proposal(checklist).card
    assert [(band.up_to, band.label) for band in card.bands] == [(cheapest, "Review"), (None, "Low risk")]
    assert card.risk == newer.card.risk


def test_a_result_on_an_old_version_warns_that_it_undoes_the_newer(world, site, publish):
    run = make_run(world, "recalibrate")
    publish(EXAMPLE | {"start": 11})

    page = open_page(site, "outcomes:run", world.checklist, run).press("Propose with the same points")

    assert "undoes the changes up to version 2" in page.text
    assert proposal(world.checklist).parent == world.scorecard


def test_users_text_stays_text_in_a_report(check):
    page = check(
        simulated_cases(120).replace(b"T", b"<b>x</b>,T").replace(b"id,", b"<i>site</i>,id,"),
        group_1="<i>site</i>",
    )

    assert "<b>x</b>" in page.text
    assert not page.soup.main(["b", "i"])


def test_the_overview_takes_as_many_queries_for_many_runs(world, site, admin):
    def queries():
        with CaptureQueriesContext(connection) as made:
            open_page(site, "outcomes:overview", world.checklist)
        return len(made)

    run = make_run(world)
    few = queries()
    repeat_run(run=make_run(world), by=admin)
    repeat_run(run=run, by=admin)

    assert queries() == few


def test_a_column_called_case_is_no_reference_if_it_holds_zeros_and_ones(check):
    cases = simulated_cases(60).replace(b"failed", b"case").replace(b"id,", b"code,")

    assert check(cases, outcome_column="case").run.result["n"] == 60


def test_a_card_that_estimates_a_quantity_is_checked_and_recalibrated(site, checklist, publish, define):
    line = {"outcome": "Cost", "unit": "£", "intercept": 0, "slope": 1, "interval": [-5, 5]}
    publish(EXAMPLE | {"risk": None, "estimate": line, "bands": []})
    define("Cost", is_number=True)
    cases = pl.read_csv(simulated_cases(120))
    cases = cases.with_columns(cost=2 * example_totals(cases) + 3 * pl.col("failed"))

    report = set_up_page(site, checklist, cases.write_csv().encode()).press("Check the card", boosting=None)
    report.press("Recalibrate", method="link").press("Propose with the same points")

    assert report.run.result["mae"] == pytest.approx((cases["cost"] - example_totals(cases)).abs().mean())
    assert "Choose a cut-off" not in report.text
    assert proposal(checklist).card.estimate.slope == pytest.approx(2, abs=0.05)


def test_a_new_outcome_does_not_inherit_the_old_ones_column(check, define):
    report = check(simulated_cases(60))
    define("Succeeds", wanted=True)

    page = report.follow("Change the set-up").press("Check the card")

    assert "Choose the column that holds the outcome" in page.text


def test_a_reference_is_one_case_however_its_letters_are_encoded():
    references = ["Jos\u00e9", "Jose\u0301", "AB 1", "ＡＢ　１", "ab  1", None, None, "Jose"]
    table = read_table(pl.DataFrame({"id": references, "outcome": ["1"] * 8}))

    aside = rows.set_aside(table, Setup("outcome", reference_column="id"), None)

    assert aside[rows.REPEATED].nonzero()[0].tolist() == [1, 3, 4]
