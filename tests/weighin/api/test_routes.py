import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from checklists.models import Assessment
from outcomes.followup.actions import define_outcome
from outcomes.models import Outcome
from scoring.card import read_card
from tests.support import EXAMPLE
from tests.voting.panel import Panel

ANSWERS = {"plan": True, "late": "no", "sites": "Several", "size": 250, "arms": "1,5"}
TOTAL = 10 + 40 + 20 + 10 + 2.5 * 1.5


def test_one_case_is_scored_with_its_reasons(api):
    call = api("viewer")

    whole = call("/cards/current/score", {"answers": ANSWERS}).json()
    part = call("/cards/1/score", {"answers": ANSWERS | {"plan": None, "size": 0}}).json()

    assert (whole["total"], whole["score"], whole["band"], whole["points"]["arms"]) == (
        TOTAL,
        84,
        "Low risk",
        3.75,
    )
    assert (part["total"], part["low"], part["high"], part["missing"]) == (None, 33.75, 93.75, ["plan"])
    assert "outside the plausible range" in part["problems"]["size"]


def test_a_batch_keeps_each_case_in_its_place(api):
    cases = [ANSWERS | {"sites": "x"}, ANSWERS, {}]

    results = api("viewer")("/cards/current/score-batch", {"cases": cases}).json()["results"]

    assert [row["total"] for row in results] == [None, TOTAL, None]
    assert results[0]["problem"].startswith("sites: “x” is not an answer")
    assert results[1]["flags"] == []
    assert not Assessment.objects.exists()


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/cards/2", None, 404, "no version 2"),
        ("/nothing", None, 404, "/api/v1/docs"),
        ("/checklist", {}, 405, "takes GET"),
        ("/cards?after=x", None, 422, "earlier page"),
        ("/cards?limit=0", None, 422, "limit: "),
        ("/cards/1/score", '{"answers": {"size": NaN}}', 400, "not valid JSON"),
        ("/cards/1/score", "[" * 5000, 400, "not valid JSON"),
        ("/cards/1/score", '{"answers": {"size": "\\ud800"}}', 400, "not valid JSON"),
        ("/cards/1/score", " " * 20_000, 413, "at most"),
        ("/cards/1/score", {"answers": {"szie": 1}}, 422, "“szie” is not an item"),
        ("/cards/1/score", {"answers": {"size": [1]}}, 422, "answers: "),
        ("/cards/1/score-batch", {"cases": [{}, {"size": [1]}]}, 422, "Case 2: “size” must be"),
        ("/cards/1/score-batch", {"cases": [{}, {"szie": 1}]}, 422, "Case 2: “szie” is not"),
        ("/assessments", {"answers": {"plan": True}}, 422, "Still to answer"),
        ("/assessments", {"answers": ANSWERS, "assessed_at": "2026-01-01T10:00"}, 422, "assessed_at: "),
        ("/outcomes", {"outcomes": []}, 422, "what the outcome is"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_is_one_sentence(api, settings, path, body, status, words):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10_000

    response = api()(path, body)

    assert (response.status_code, words in response.json()["detail"]) == (status, True), response.json()


def test_a_retry_saves_once_even_across_a_new_version(api, publish):
    call, body = api("assessor"), {"answers": ANSWERS, "reference": "007"}

    first = call("/assessments", body)
    publish(EXAMPLE | {"start": 0})
    again, other = call("/assessments", body), call("/assessments", body | {"reference": "8"})

    assert (first.status_code, again.status_code, other.status_code) == (201, 200, 409)
    assert again.json() == first.json() == call(f"/assessments/{first.json()['id']}").json()
    assert (Assessment.objects.get().total, first.json()["version"]) == (TOTAL, 1)
    assert AuditEvent.objects.get(action="assessment.saved").actor.startswith("token:")


def test_pages_give_each_assessment_once_at_a_fixed_cost(api):
    call = api("assessor")
    for n in range(7):
        body = {"answers": ANSWERS, "reference": f"C{n}", "assessed_at": f"2020-01-0{1 + n // 4}T00:00:00Z"}
        call("/assessments", body, key=str(n))
    seen, costs, after = [], set(), ""

    while after is not None:
        with CaptureQueriesContext(connection) as queries:
            page = call(f"/assessments?limit=3&after={after}").json()
        seen, after = seen + [each["reference"] for each in page["items"]], page["next"]
        # The rate limit writes only now and then.
        costs.add(sum(query["sql"].startswith("SELECT") for query in queries))

    assert (sorted(seen), len(costs)) == ([f"C{n}" for n in range(7)], 1)
    assert [each["reference"] for each in call("/assessments?reference=c3").json()["items"]] == ["C3"]


def test_outcomes_reach_their_cases(api, checklist, people):
    call = api("assessor")
    define_outcome(checklist_id=checklist.pk, by=people["admin"], name="Stopped early")
    call("/assessments", {"answers": ANSWERS, "reference": "A"})
    outcomes = [{"reference": "a", "value": True}, {"reference": "B", "value": 0}]

    assert call("/outcomes", {"outcomes": outcomes}).json() == {
        "added": 1,
        "changed": 0,
        "unchanged": 0,
        "unknown": ["B"],
    }
    assert call("/outcomes", {"outcomes": [*outcomes, {"reference": "a", "value": False}]}).status_code == 422
    assert Outcome.objects.get().value == 1


def test_exports_are_those_of_the_pages(api, scorecard):
    call = api()
    saved = call("/assessments", {"answers": ANSWERS, "reference": "=A"}).json()

    assert (
        read_card(call("/cards/current").content)
        == read_card(call("/cards/1/exports/json").content)
        == scorecard.card
    )
    assert call("/cards").json()["items"][0]["is_current"]
    assert b",'=A," in call("/assessments.csv").getvalue()
    assert call(f"/assessments/{saved['id']}/fhir").json()["resourceType"] == "QuestionnaireResponse"


def test_a_rounds_results_come_only_once_it_is_closed_and_name_nobody(api, checklist, people):
    call, panel = api(), Panel(checklist, people["admin"])
    path = f"/rounds/{panel.open().pk}"
    assert call(path).json()["results"] is None

    panel.close([(100, 25, 50, 50, 25)] * 3)
    response = call(path)

    assert [item["points"] for item in response.json()["results"]["figures"]["items"]] == [40, 10, 20, 20, 10]
    assert not any(
        text in response.text for each in panel.experts for text in (each.name, each.email, str(each.pk))
    )
    assert call("/rounds").json()["items"][0]["finished"] == 3
