import re
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from checklists.models import Assessment, Checklist
from scoring.library import library_card
from tests.checklists.assessments.cases import ANSWERS, as_sent
from tests.support import EXAMPLE


@pytest.fixture
def form(checklist):
    return reverse("checklists:assess", args=[checklist.pk])


@pytest.fixture
def live(client_of):
    def live(scorecard, answers, query=""):
        url = reverse("checklists:live", args=[scorecard.checklist_id, scorecard.pk]) + query
        return client_of("assessor").post(url, as_sent(answers)).json()

    return live


def picked(response):
    return dict(re.findall(r'name="a:([^"]+)" value="([^"]+)" (?:checked|inputmode)', response.text))


def test_nothing_is_picked_at_first_and_a_refusal_keeps_every_answer(client_of, form, scorecard):
    client, answers = client_of("assessor"), ANSWERS | {"size": "0"}

    empty, refused = client.get(form), client.post(form, as_sent(answers, reference="B<1>"))

    assert picked(empty) == {}
    assert (refused.status_code, picked(refused)) == (422, answers)
    assert "outside the plausible range" in refused.text
    assert 'value="B&lt;1&gt;"' in refused.text
    assert not Assessment.objects.exists()


def test_a_form_opened_before_a_publication_is_saved_on_the_card_that_it_showed(
    client_of, form, scorecard, publish
):
    publish(EXAMPLE | {"start": 0})

    client_of("assessor").post(form, as_sent(ANSWERS | {"arms": "1,0"}, card=scorecard.pk))

    assert Assessment.objects.values_list("scorecard", "total").get() == (scorecard.pk, 82.5)


def test_a_repeat_saves_once_and_a_changed_repeat_is_neither_lost_nor_merged(client_of, form, scorecard):
    client, sent = client_of("assessor"), as_sent()

    assert client.post(form, sent).url == client.post(form, sent).url
    changed = client.post(form, sent | {"a:plan": "no"})

    assert Assessment.objects.get().total == 82.5
    assert "already saved with other answers" in changed.text
    assert picked(changed)["plan"] == "no"
    assert str(sent["assessment_id"]) != changed.context["form"]["assessment_id"].value()


def test_an_incomplete_form_is_saved_only_when_that_is_asked_for(client_of, form, scorecard):
    client, sent = client_of("assessor"), as_sent({"plan": "yes"})

    assert "Save it as incomplete" in client.post(form, sent).text
    assert (
        "incomplete, 40 to 100 possible"
        in client.post(form, sent | {"allow_incomplete": "on"}, follow=True).text
    )


def test_the_live_result_gives_range_certainty_points_and_risk(live, scorecard):
    open_, certain, whole = (live(scorecard, a) for a in ({"plan": "no"}, {"plan": "yes"}, ANSWERS))

    assert "0 to 60" in open_["brief"]
    assert "certain" not in open_["brief"]
    assert "Low risk, already certain" in certain["brief"]
    assert [item[0] for item in whole["items"]] == ["+40", "0", "+20", "+10", "+2.5"]
    # 1 / (1 + exp(0.04 × 82.5 − 0.3)) = 0.047
    assert "about 5 in 100 such cases" in whole["brief"]


def test_the_live_result_says_what_the_card_knows_of_its_own_limits(live, publish):
    rows = [[10, 40, -10, 0, 20, 0, 10, 20, 2.5]] * 23 + [[0, 10, -10, 0, 5, 0, 5, 20, 2.5]] * 2
    risk = EXAMPLE["risk"] | {"under_current_care": True}
    line = {"outcome": "Cost", "unit": "k£", "intercept": 100, "slope": 2, "interval": [-30, 45]}

    voted = live(publish(EXAMPLE | {"risk": risk, "evidence": {"resampled": rows}}), ANSWERS)["detail"]
    costed = live(publish(EXAMPLE | {"risk": None, "estimate": line}), ANSWERS)["detail"]

    assert "In 92% of resampled panels this case is in this band" in voted
    assert "such cases, under current care" in voted
    assert "Cost: about 265 k£; between 235 and 310 in 90% of such cases" in costed


def test_text_items_show_what_matched(live, publish):
    reply = live(publish(library_card("lead-scoring")), {"sender": "a@gmail.com", "message": "SEO offer"})

    assert [item[1] for item in reply["items"]][2:5] == ["No", "Yes, found: gmail.com", "Yes, found: seo"]
    assert "Becomes a customer: about 6 in 100" in reply["brief"]


def test_an_own_estimate_is_needed_before_any_point_is_shown(client_of, form, scorecard, live):
    Checklist.objects.update(asks_estimate=True)
    client = client_of("assessor")

    page, reply = client.get(form), live(scorecard, ANSWERS, "?blind")
    refused = client.post(form, as_sent())
    saved = client.post(form, as_sent(own_estimate="12,5 %"), follow=True)

    assert "live/?blind" in page.text
    for shown in (page.text, str(reply), refused.text):
        assert not re.search(r"82\.5|\+40|Low risk", shown)
    assert Assessment.objects.get().own_estimate == 0.125
    assert "82.5" in saved.text


def test_amending_shows_answers_sent_by_label_and_keeps_the_time(client_of, checklist, save):
    at = datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)
    saved = save(answers=ANSWERS | {"plan": True, "sites": "Several"}, assessed_at=at, reference="B1")
    client, url = client_of("assessor"), reverse("checklists:amend", args=[checklist.pk, saved.pk])
    fields = {"revision": 1, "reason": "Miscounted", "reference": "B1", "assessed_at": "2024-05-06T07:08"}

    assert picked(client.get(url)) == ANSWERS
    page = client.post(url, as_sent(ANSWERS | {"size": "50"}, **fields), follow=True)
    stale = client.post(url, as_sent(ANSWERS | {"size": "500"}, **fields))

    assert Assessment.objects.values_list("total", "assessed_at").get() == (72.5, at)
    assert re.findall(r">(\w+): from <del>(.*?)</del>", page.text) == [
        ("Participants", "150"),
        ("Total", "82.5"),
    ]
    assert "changed after you opened it" in stale.text


@pytest.mark.parametrize(("route", "shown"), [("override", "Overridden to High risk"), ("void", "is void")])
def test_a_change_needs_a_reason_and_survives_a_double_tap(client_of, checklist, save, route, shown):
    saved, client = save(), client_of("assessor")
    url, sent = (
        reverse(f"checklists:{route}", args=[checklist.pk, saved.pk]),
        {"revision": 1, "band": "High risk"},
    )

    assert client.post(url, sent).status_code == 422
    client.post(url, sent | {"reason": "Funder left"})
    page = client.post(url, sent | {"reason": "Funder left"}, follow=True)

    assert saved.amendments.count() == 1
    assert all(text in page.text for text in (shown, "Funder left", "Trial risk, version 1: 82.5 (Low risk)"))


def test_the_public_calculator_is_off_at_first_and_stores_nothing(client_of, checklist, scorecard):
    switch = reverse("checklists:calculator", args=[checklist.pk])
    client = client_of("admin")
    assert not client.get(switch).context["link"]
    link = client.post(switch, {"on": ""}, follow=True).context["link"]
    visitor = type(client)(enforce_csrf_checks=True)

    with CaptureQueriesContext(connection) as queries:
        page = visitor.get(link)
        reply = visitor.post(f"{link}{scorecard.pk}/", as_sent())

    assert "Trial risk, version 1: 82.5" in reply.json()["detail"]
    assert all(query["sql"].startswith("SELECT") for query in queries)
    assert "sessionid" not in page.cookies
    client.post(switch, {"off": ""})
    assert visitor.get(link).status_code == visitor.post(f"{link}{scorecard.pk}/").status_code == 404
    assert client.post(switch, {"on": ""}, follow=True).context["link"] != link
