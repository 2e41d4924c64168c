import csv
import io
import json
import math
import random
import statistics
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from checklists.assessments import export, queries
from checklists.assessments.actions import amend_assessment, void_assessment
from checklists.models import Checklist
from scoring.cases.table import read_cases
from scoring.tables import read_table
from tests.checklists.assessments.cases import ANSWERS
from tests.support import EXAMPLE

NOON = datetime(2025, 1, 1, 12, tzinfo=UTC)


@pytest.fixture
def get(client_of, checklist):
    def get(route, who="admin", *arguments, **query):
        return client_of(who).get(reverse(f"checklists:{route}", args=[checklist.pk, *arguments]), query)

    return get


@pytest.fixture
def save_many(save):
    def save_many(count, **given):
        rng = random.Random(count)
        return [
            save(
                answers=ANSWERS
                | {"plan": rng.choice(["yes", "no"]), "sites": "one", "arms": rng.randrange(4)},
                **given,
            )
            for _ in range(count)
        ]

    return save_many


def listed(response):
    return [row.assessment for row in response.context["rows"]]


def test_paging_shows_each_assessment_once_even_when_times_are_equal(get, save_many):
    saved = save_many(30, assessed_at=NOON)

    first = get("assessments")
    second = get("assessments", before=first.context["older"])

    assert listed(first) + listed(second) == sorted(saved, key=lambda each: each.pk, reverse=True)
    assert second.context["older"] is None


def test_search_and_the_filter_by_version(get, save, publish, monkeypatch):
    old = save(reference="MRN-0042")
    new = save(reference="mrn-0421", scorecard=publish(EXAMPLE | {"start": 0}))
    save(reference="100%")

    assert listed(get("assessments", q=" 042")) == [new, old]
    assert listed(get("assessments", q="MRN", version=1)) == [old]
    assert len(listed(get("assessments", q="%"))) == 1
    monkeypatch.setattr(queries, "MOST_FOUND", 1)
    assert listed(get("assessments", q="42")) == [new, old]
    monkeypatch.setattr(queries, "SEARCHED_THROUGH", 2)
    assert listed(get("assessments", q="Mrn-04")) == [new]
    assert "Too many cases match" in get("assessments", q="Mrn").text


def test_own_cases_only_holds_on_every_page(get, save):
    Checklist.objects.update(own_cases_only=True)
    own, shared, hidden = (
        save(reference="Mine"),
        save("admin", reference="Mine"),
        save("admin", reference="Hidden"),
    )

    for page in (
        get("assessments", "assessor"),
        get("assessments", "assessor", q="i"),
        get("worklist", "assessor"),
        get("assessment", "assessor", own.pk),
        get("case", "assessor", own.case_id),
    ):
        assert not any(str(secret) in page.text for secret in (shared.pk, hidden.pk, "Hidden"))
    for route in ("assessment", "amend", "override", "void", "assessment_fhir"):
        assert get(route, "assessor", hidden.pk).status_code == 404
    assert get("case", "assessor", hidden.case_id).status_code == 404
    assert get("assess", "assessor", case=hidden.case_id).status_code == 404


@pytest.mark.parametrize("higher_is", ["better", "worse"])
def test_the_worklist_equals_sorting_every_case(get, save_many, publish, higher_is):
    scorecard = publish(EXAMPLE | {"higher_is": higher_is, "risk": None})
    sign = 1 if higher_is == "better" else -1
    risks = sorted(sign * each.total for each in save_many(33, scorecard=scorecard))

    ranked = [entry for page in (1, 2) for entry in get("worklist", page=page).context["ranked"]]

    assert len({row.assessment.pk for row, _, _ in ranked}) == 33
    assert [(sign * row.assessment.total, place, shared) for row, place, shared in ranked] == [
        (risk, risks.index(risk) + 1, risks.count(risk) > 1) for risk in risks
    ]
    for share in (1, 15, 40, 100):
        page, places = get("worklist", share=share), math.ceil(0.33 * share)
        last, cut = risks[places - 1], page.context["cut"]
        splits = risks[places : places + 1] == [last]
        assert (cut.places, cut.above, cut.tied) == (places, risks.index(last), risks.count(last))
        assert page.text.count("mark-in") == min(25, cut.above if splits else places)
        assert page.text.count("mark-tied") == splits * cut.tied


def test_the_worklist_names_cases_that_it_cannot_rank(get, save):
    save(reference="Half done", answers={"plan": "no"}, allow_incomplete=True)

    assert [row.assessment.case.reference for row in get("worklist").context["unranked"]] == ["Half done"]


def test_a_viewer_sees_totals_but_not_while_they_would_show_one_case(get, save, save_many):
    totals = [save(reference="Private").total]
    assert "82.5" not in get("totals", "viewer").text

    totals += [each.total for each in save_many(10)]
    page = get("totals", "viewer")

    spread = page.context["spread"]
    assert float(spread.median) == statistics.median(totals)
    assert [band.cases for band in spread.bands] == [
        sum(t < 40 for t in totals),
        sum(t >= 40 for t in totals),
    ]
    assert sum(bar.cases for bar in spread.bars) == 11
    assert "Private" not in page.text
    assert get("assessments", "viewer").url == page.request["PATH_INFO"]


def test_the_export_holds_every_assessment_once_and_scores_back(
    get, save, save_many, scorecard, people, monkeypatch
):
    monkeypatch.setattr(export, "BATCH", 3)
    saved = [*save_many(7, assessed_at=NOON), save(answers=ANSWERS | {"arms": "1,5"}, reference="=1+1")]
    void_assessment(assessment=saved[0], reason="Twice", by=people["admin"])

    content = b"".join(get("export_assessments").streaming_content)

    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert sorted((row["assessment"], float(row["total"])) for row in rows) == sorted(
        (str(a.pk), a.total) for a in saved
    )
    assert [row["assessment"] for row in rows if row["void"] == "yes"] == [str(saved[0].pk)]
    assert (rows[-1]["case"], rows[-1]["arms"]) == ("'=1+1", "1.5")
    again = read_cases(scorecard.program, read_table(content, name="export.csv"))
    assert again.totals.tolist() == [float(row["total"]) for row in rows]


def test_fhir_comes_for_one_assessment_or_a_line_for_each(get, save, people):
    standing, voided = save(), void_assessment(assessment=save(), reason="Twice", by=people["admin"])

    lines = b"".join(get("export_assessments", fhir="").streaming_content).splitlines()

    singles = [get("assessment_fhir", "assessor", each.pk).json() for each in (standing, voided)]
    assert list(map(json.loads, lines)) == singles
    assert [each["status"] for each in singles] == ["completed", "entered-in-error"]


def test_no_page_makes_more_queries_for_more_data(get, save, save_many, people, publish):
    def amended(assessment, size):
        return amend_assessment(
            assessment=assessment, answers=ANSWERS | {"size": size}, reason="Slip", by=people["admin"]
        )

    def counts():
        pages = [["assessments"], ["worklist"], ["totals"], ["assess"]]
        pages += [["assessment", "admin", first.pk], ["case", "admin", first.case_id]]
        for arguments in pages:
            with CaptureQueriesContext(connection) as made:
                assert get(*arguments, version=1).status_code == 200
            yield len(made)

    first = amended(save(reference="One"), 7)
    get("totals")
    before = list(counts())
    save_many(4, reference="One", scorecard=publish(EXAMPLE | {"start": 0}))
    save_many(6)
    first = amended(amended(first, 8), 9)

    assert list(counts()) == before
