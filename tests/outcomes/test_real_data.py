"""Published scores on their own data, through the site's pages."""

import csv
import io
import json

import polars as pl
import pytest

from checklists.models import Scorecard
from outcomes.queries import standing
from scoring.library import open_card
from tests.outcomes.support import open_page, set_up_page
from tests.support import TIMI, shared

US_REGIONS = ["1", "7", "9", "10", "11", "12", "14", "15"]


def uploaded(site, checklist, name):
    return set_up_page(site, checklist, shared(f"outcomes/{name}").read_bytes(), name)


def yes_no_card(keys, **more):
    items = [{"key": key, "label": key, "kind": "yes_no", "points": 1} for key in keys]
    return {"title": "Signs", "higher_is": "worse", "items": items, **more}


def test_timi_on_gusto_gives_the_auc_and_link_that_r_does(site, checklist, publish, define):
    publish(TIMI)
    define("Death", horizon_days=30)

    page = uploaded(site, checklist, "gusto.csv")
    assert "Cases 40,830 With the event 2,851" in page.text
    report = page.press("Check the card", sampled="no", boosting=None)
    result = json.loads(report.download("JSON"))
    report.press("Recalibrate", method="link").press("Propose with the same points")

    link = checklist.scorecards.get(version=None).card.risk
    assert (result["n"], result["events"], result["excluded"]) == (40_830, 2851, 0)
    assert [result["auc"], *result["auc_ci"]] == pytest.approx([0.794066, 0.785751, 0.802381], abs=1e-6)
    assert (link.intercept, link.slope) == pytest.approx((-4.454572, 0.487767), abs=1e-6)
    assert link.outcome == "Death within 30 days"


def test_a_card_trained_on_the_us_regions_is_validated_on_the_others(
    site, checklist, publish, define, weighin, tmp_path
):
    publish(TIMI)
    define("Death", horizon_days=30)
    page = uploaded(site, checklist, "gusto.csv")
    page = page.press("Check the card", sampled="no", boosting=None, filter_column="regl")
    assert "Tick at least one value" in page.text

    report = page.press("Check the card", filter_values=US_REGIONS)
    recalibration = report.press("Recalibrate")
    recalibration.press("Propose the new points")
    new = publish(checklist.scorecards.get(version=None).card)
    again = open_page(site, "outcomes:data", checklist, report.run.data)
    result = again.press("Check the card", filter_excludes="yes").run.result

    assert report.run.result["n"] == recalibration.run.result["n"] == 23_034
    assert (result["n"], result["apparent"], result["left_out"]["serious"]) == (40_830 - 23_034, False, False)
    assert "Only rows where “regl” is one of 1, 7, 9, 10" in str(recalibration.run.document)
    assert "Version 1" in [each["name"] for each in result["comparisons"]]
    others = pl.read_csv(shared("outcomes/gusto.csv"), infer_schema=False).filter(
        ~pl.col("regl").is_in(US_REGIONS)
    )
    others.write_csv(tmp_path / "others.csv")
    (tmp_path / "card.json").write_text(new.text)
    scored = pl.read_csv(
        weighin("score", tmp_path / "card.json", tmp_path / "others.csv").out.encode(),
        infer_schema_length=None,
    )
    died, ranks = scored["day30"], scored["total"].rank()
    wins = ranks.filter(died == 1).sum() - died.sum() * (died.sum() + 1) / 2
    assert result["auc"] == pytest.approx(wins / (died.sum() * (died == 0).sum()))
    assert result["brier"] == pytest.approx(((scored["risk"] - died) ** 2).mean(), abs=1e-6)


def test_alvarado_keeps_its_points(site, checklist, publish, define):
    publish(open_card("alvarado"))
    define("Appendicitis")
    page = uploaded(site, checklist, "appendicitis.csv")
    columns = {
        "Pain has moved": "MigratoryPain", "Loss of appetite": "AppetiteLoss", "Nausea or": "Nausea",
        "Tender in": "LowerAbdominalPainRight", "Rebound pain": "ReboundTenderness",
        "Temperature": "BodyTemp", "White cell count": "WBCCount", "Neutrophils": "NeutrophilPerc",
    }  # fmt: skip
    matched = {page.control(label): column for label, column in columns.items()}

    page = page.press(
        "Check the card", matched, sampled="no", boosting=None, outcome_column="DiagnosisByCriteria"
    )
    assert "Choose the value that marks the event" in page.text
    page = page.press("Check the card", event="appendicitis").press("Recalibrate")

    assert page.run.result["n"] == 378
    assert "Keep the points Recommended" in page.text
    assert "Take the new points Recommended" not in page.text


def test_pecarns_blanks_lead_the_verdict_and_must_be_accepted(site, checklist, publish, define):
    signs = [
        "abd_wall_trauma",
        "seat_belt_sign",
        "thoracic_trauma",
        "abd_pain",
        "decreased_breath_sounds",
        "vomiting",
    ]
    card = yes_no_card(signs)
    tender = [
        {"code": code, "label": code, "points": int(code != "absent")}
        for code in ("absent", "mild", "moderate", "severe")
    ]
    card["items"] += [
        {
            "key": "gcs",
            "label": "GCS",
            "kind": "ranges",
            "levels": [{"below": 14, "points": 1}, {"points": 0}],
        },
        {"key": "abd_tenderness", "label": "Tenderness", "kind": "choice", "levels": tender},
    ]
    publish(card)
    define("Intervention")

    report = uploaded(site, checklist, "pecarn_abdominal.csv").press(
        "Check the card", sampled="no", boosting=None
    )
    rows = list(csv.DictReader(io.StringIO(report.download("rows left out").decode("utf-8-sig"))))
    proposal = report.press("Recalibrate", method="link").press("Propose with the same points")
    refused = proposal.press("Publish")

    assert "84 of the 203 events" in report.soup.select_one(".verdict").text
    assert (len(rows), sum(row["intervention"] == "1" for row in rows)) == (report.run.result["excluded"], 84)
    assert all(row["why left out"].endswith("is blank") for row in rows)
    assert "84 of the 203 events" in refused.text
    assert not Scorecard.objects.filter(version=2).exists()


def test_drift_in_row_order_is_flagged_for_the_home_page(site, checklist, publish, define):
    publish(
        yes_no_card(["previous_success", "called_cellphone", "age_ge_60", "job_student"], higher_is="better")
    )
    define("Signs up", wanted=True)
    page = uploaded(site, checklist, "bank_marketing.csv")

    report = page.press("Check the card", sampled="no", boosting=None, date_column=" order")
    flagged = report.run
    report.follow("Change the set-up").press("Check the card", date_column="")

    assert "Drift over time" in report.text
    assert standing(checklist).drift == flagged != standing(checklist).latest
    assert "event rate has changed" in flagged.summary["drift"]
