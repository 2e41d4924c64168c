from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from accounts.models import AuditEvent
from accounts.refusals import Refused
from checklists.assessments.actions import override_band, save_assessment, void_assessment
from checklists.models import Checklist, Upload
from outcomes.analysis import rows
from outcomes.analysis.study import study_of
from outcomes.datasets.actions import snapshot_assessments
from outcomes.followup import queries
from outcomes.followup.actions import record_outcomes
from outcomes.models import Definition, Outcome
from tests.outcomes.support import Page, open_page
from tests.support import EXAMPLE

GOOD = {"plan": "yes", "late": "no", "sites": "many", "size": 400, "arms": 1}
POOR = {"plan": "no", "late": "yes", "sites": "one", "size": 50, "arms": 0}


@pytest.fixture
def assess(checklist, scorecard, admin):
    def assess(reference, days_ago=0, answers=GOOD, by=admin, **more):
        when = timezone.now() - timedelta(days=days_ago)
        return save_assessment(
            scorecard=checklist.current, answers=answers, by=by, reference=reference, assessed_at=when, **more
        )[0]

    return assess


@pytest.fixture
def record(checklist, admin):
    return lambda outcomes, by=admin: record_outcomes(checklist_id=checklist.pk, outcomes=outcomes, by=by)


def recorded():
    return dict(Outcome.objects.values_list("case__reference", "value"))


def listed(page):
    return [each.text for each in page.soup.select(".follow-up strong")]


def upload(site, checklist, content):
    return open_page(site, "outcomes:upload_outcomes", checklist).press(
        "Upload", file=ContentFile(content, "o.csv")
    )


def test_the_first_visit_asks_what_the_outcome_is_and_then_goes_on(site, checklist, scorecard):
    page = open_page(site, "outcomes:upload", checklist)

    assert "required" in page.press("Save and continue").text
    assert (
        "not both" in page.press("Save", guided_care="True", horizon_days=3, horizon_date="2026-01-01").text
    )
    assert page.press("Save", guided_care="True", name="Death within 30 days").path.endswith("/upload/")
    assert (str(Definition.objects.get()), Definition.objects.get().horizon_days) == (
        "Death within 30 days",
        30,
    )


def test_a_new_meaning_for_recorded_outcomes_must_be_confirmed(assess, define, record):
    define()
    assess("A")
    record({"A": 1})

    with pytest.raises(Refused, match="still answer"):
        define("Succeeds")
    assert define(guided_care=True).guided_care
    assert define("Ends badly", same_question=True).name == "Ends badly"


def test_recording_is_idempotent_and_keeps_earlier_values(assess, define, record):
    define()
    for reference in ("A 1", "B", "C"):
        assess(reference)

    first = record({" a  1": 1, "B": 0, "C": None, "nobody": 1, "\0": 1})
    events = AuditEvent.objects.count()
    again = record({"A 1": True, "B": 0, "C": None})
    assert AuditEvent.objects.count() == events
    corrected = record({"A 1": 0, "C": 1})

    assert (first.added, first.unknown, again.unchanged, corrected.changed) == (3, ["nobody", "\0"], 3, 2)
    assert recorded() == {"A 1": 0, "B": 0, "C": 1}
    assert [each["value"] for each in Outcome.objects.get(case__key="a 1").earlier] == [1]
    assert Definition.objects.values_list("known", "events").get() == (3, 1)


@pytest.mark.parametrize("outcomes", [{"A": 2}, {"A": float("nan")}, {"A": 1, "a": 0}])
def test_a_bad_outcome_records_nothing(assess, define, record, outcomes):
    define()
    assess("A"), assess("B")

    with pytest.raises(Refused):
        record({"B": 1} | outcomes)
    assert recorded() == {}


def test_an_assessor_limited_to_their_own_cases_follows_up_only_those(
    assess, define, record, people, checklist, client_of
):
    define()
    Checklist.objects.update(own_cases_only=True)
    assess("mine", by=people["assessor"])
    theirs = assess("theirs").case
    client = client_of("assessor")

    assert listed(open_page(client, "outcomes:follow_up", checklist)) == ["mine"]
    assert (
        client.post(reverse("outcomes:record", args=[checklist.pk, theirs.pk]), {"answer": "no"}).status_code
        == 404
    )
    assert record({"theirs": 1}, by=people["assessor"]).unknown == ["theirs"]


@pytest.mark.parametrize(("counted", "due"), [("first", ["due", "twice"]), ("latest", ["due"])])
def test_the_list_holds_the_cases_that_are_due(site, checklist, assess, define, record, admin, counted, due):
    define(horizon_days=30, counted=counted)
    for reference, days in (("on its last day", 30), ("due", 31), ("twice", 50), ("twice", 2), ("done", 40)):
        assess(reference, days)
    void_assessment(assessment=assess("void", 60), reason="Wrong case", by=admin)
    record({"done": 0})

    page = open_page(site, "outcomes:follow_up", checklist)

    assert listed(page) == due
    assert listed(page.press("Yes")) == due[1:]
    assert recorded() == {"done": 0, "due": 1}


def test_paging_reaches_every_waiting_case_in_a_fixed_number_of_queries(
    site, checklist, assess, define, record, monkeypatch
):
    monkeypatch.setattr(queries, "PAGE", 2)
    monkeypatch.setattr(queries, "WINDOW", 3)
    define()
    for number in range(14):
        assess(f"C{number}", number)
    record({f"C{number}": 0 for number in range(3, 11)})

    page, seen, costs = open_page(site, "outcomes:follow_up", checklist), [], set()
    while seen.extend(listed(page)) or "Older cases" in page.text:
        with CaptureQueriesContext(connection) as made:
            page = page.follow("Older cases")
        costs.add(len(made))

    assert seen == ["C0", "C1", "C2", "C11", "C12", "C13"]
    assert len(costs) == 1


def test_outcomes_are_uploaded_by_reference(site, checklist, assess, define, record):
    define()
    for reference in ("007", "B", "C", "D"):
        assess(reference)
    record({"B": 1, "C": 1})

    page = upload(site, checklist, b"Patient;Status\n007;dead\nb;alive\nC;\nD;moved\n7;dead\n")
    page = page.press("Record these", event="dead")
    assert "Tick the values that mean that it did not" in page.text
    page = page.press("Record these", no_event=["alive"])
    assert "2 of 3 outcomes belong to a case" in page.text
    assert "One will replace a different outcome" in page.text
    assert recorded() == {"B": 1, "C": 1}
    page = page.press("Record these")

    assert recorded() == {"007": 1, "B": 0, "C": 1}
    assert "these rows of the file: 6" in page.text
    assert not Upload.objects.exists()


def test_a_file_that_contradicts_itself_is_refused(site, checklist, assess, define):
    define()
    assess("A")

    page = upload(site, checklist, b"id,outcome\nA,1\nB,0\na,0\n").press("Record these")

    assert "Rows 2 and 4 give one case different outcomes" in page.text
    assert recorded() == {}


def test_assessments_are_checked_one_per_case_once_due(site, checklist, assess, define, record, admin):
    define(horizon_days=30)
    for number in range(24):
        made = assess(f"C{number}", 40 + number, POOR if number % 2 else GOOD, own_estimate=number / 30)
    override_band(assessment=made, band="Low risk", reason="A strong team", by=admin)
    assess("C1", 35), assess("early event", 3, POOR), assess("lost", 50), assess("unasked", 50)
    record({f"C{number}": int(number % 4 == 1 or number == 2) for number in range(24)})
    record({"early event": 1, "lost": None})

    page = open_page(site, "outcomes:overview", checklist).press("Check the card on these")
    run = page.press("Check the card", boosting=None).run

    left_out = {each["reason"]: each["rows"] for each in run.result["left_out"]["reasons"]}
    assert (run.result["n"], run.result["events"]) == (24, 7)
    assert left_out == {rows.REPEATED: 1, rows.NOT_DUE: 1, "Outcome unknown": 2}
    # Of 7 × 17 pairs, 6 × 11 are in order and 6 × 6 + 1 × 11 tie.
    assert run.result["auc"] == pytest.approx((66 + 47 / 2) / 119)
    own, shown, chosen = study_of(run, run.scorecard.program)[0].rivals
    assert (own.values[0], shown.values[0], chosen.values[0]) == (pytest.approx(23 / 30), 1, 0)


def test_answers_keep_their_meaning_when_a_later_version_changes_the_unit(
    checklist, publish, assess, admin, monkeypatch
):
    monkeypatch.setattr("outcomes.datasets.snapshot._AT_ONCE", 1)
    for unit in ("kg", "lb"):
        weight = {
            "key": "weight",
            "label": "Weight",
            "kind": "per_unit",
            "unit": unit,
            "points": 1,
            "counts": [0, 200],
        }
        publish(EXAMPLE | {"items": [weight]})
        assess(unit, answers={"weight": "70,5"})

    table = snapshot_assessments(checklist_id=checklist.pk, by=admin).table()

    assert table.raw["weight"].to_list() == ["70.5 kg", "70.5 lb"]


def test_a_quantity_is_recorded_as_a_number(site, checklist, assess, define):
    define("Length of stay", is_number=True)
    assess("A")
    page = open_page(site, "outcomes:follow_up", checklist)

    assert "is not a number" in page.press("Save", value="long").text
    page.press("Save", value="3,5")

    assert "Saved: 3.5" in Page(site, site.get(page.path, {"reference": "a"})).text
