import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from checklists.drafts.actions import replace_draft
from checklists.models import Draft
from outcomes.derivation.state import findings_of, plan_of
from outcomes.models import Run
from outcomes.runs.actions import repeat_run
from scoring.card import changed
from tests.outcomes.derivation.support import built, prepared
from tests.outcomes.support import do_jobs, make_data
from tests.scoring.derivation.support import enquiries, patients, projects
from weighin.demo.derivation import derive_leads


@pytest.fixture(autouse=True)
def _no_charts(monkeypatch):
    """Drawing takes most of a run's time, and the browser test covers it."""
    monkeypatch.setattr("outcomes.runs.work.draw_charts", lambda document: {})


@pytest.fixture
def admin(client_of):
    return client_of("admin")


@pytest.fixture
def data(checklist, people):
    return prepared(checklist, people["admin"], patients(), "woe")


def url(name, owned, *more):
    return reverse(f"outcomes:{name}", args=[owned.checklist_id, owned.pk, *more])


def choices(data, column):
    data.refresh_from_db()
    return plan_of(data).column(column)


def newest_run():
    do_jobs()
    return Run.objects.latest("created_at")


def test_an_outcome_with_three_answers_needs_to_be_told_which_mean_no(admin, checklist, people):
    frame = patients().with_columns(
        y=pl.when(pl.col("age") < 25).then(pl.lit("lost")).otherwise("discharged")
    )
    data = make_data(checklist, people["admin"], frame.write_csv().encode())
    page = url("derive_outcome", data) + "?column=y"

    assert "Tick at least one" in admin.post(page, {"event": "died"}).text
    assert "An outcome is a number, or has from 2 to 20" in admin.get(page.replace("=y", "=ref")).text
    admin.post(page, {"event": "died", "no_event": "home", "sampled": "on", "population_rate": "5"})

    data.refresh_from_db()
    assert plan_of(data).plain() == {
        "outcome": "y", "event": "died", "no_event": ["home"], "sampled": True, "population_rate": 0.05,
    }  # fmt: skip


def test_the_columns_page_warns_and_saves_only_what_was_changed(admin, data):
    page = url("derive_columns", data)
    unchanged = {"was-4": "free:category", "use-4": "free", "kind-4": "category"}
    assert "gives the outcome away" in admin.get(page).text

    admin.post(page, unchanged | {"use-4": "out", "reference": "ref"})
    admin.post(page, unchanged | {"was-3": "free:category", "use-3": "forced", "kind-3": "number"})

    assert choices(data, "smoker").left_out
    assert (choices(data, "frail").forced, findings_of(data)["frail"].kind) == (True, "number")
    assert data.reference_column == "ref"
    assert "P1" not in str(data.plan)


def test_a_kind_that_cannot_work_comes_back_with_what_was_picked(admin, data):
    response = admin.post(
        url("derive_columns", data), {"was-2": "free:category", "use-2": "forced", "kind-2": "number"}
    )

    assert "holds no numbers" in response.text
    assert '<option value="forced" selected>' in response.text
    assert not choices(data, "ward").forced


def test_a_give_away_is_used_only_when_asked_for(admin, data):
    admin.post(url("derive_columns", data), {"was-6": "out:category", "use-6": "free", "kind-6": "category"})

    data.refresh_from_db()
    assert findings_of(data)["discharged"].kind == "category"


def test_bands_are_moved_merged_split_and_reset(admin, data):
    page = url("derive_bands", data, 1)

    admin.post(page, {"edge": ["70", "", "30,5", "50"]})
    assert choices(data, "age").edges == (30.5, 50, 70)
    admin.post(page, {"edge": ["30", "50", "70"], "merge": "1"})
    assert choices(data, "age").edges == (30, 70)
    admin.post(page, {"edge": ["30", "70"], "split": "1"})
    assert len(choices(data, "age").edges) == 3
    refused = admin.post(page, {"edge": ["30", "old"]}).text
    assert "is not a number" in refused
    assert 'value="old"' in refused
    admin.post(page, {"rules": "", "direction": "up", "special": "20, 21"})
    assert "Code 21" in admin.get(page).text
    admin.post(page, {"reset": ""})
    assert choices(data, "age").model_dump(exclude_defaults=True) == {}


def test_categories_are_regrouped(admin, data):
    admin.post(url("derive_bands", data, 2), {"answer": list("ABCD"), "group": [1, 7, 3, 1], "merge": "1"})

    assert choices(data, "ward").groups == (("A", "D"), ("B", "C"))


def test_every_column_has_a_page_and_the_outcome_has_none(admin, data):
    assert [admin.get(url("derive_bands", data, at)).status_code for at in range(9)] == [200] * 7 + [404] * 2


def test_keywords_are_suggested_and_can_be_replaced(admin, checklist, people):
    data = prepared(checklist, people["admin"], enquiries())
    page = url("derive_bands", data, 0)

    assert "“seo”" in admin.get(page).text
    admin.post(page, {"keywords": "quote, <b>price</b>\r\n\r\nseo"})

    assert choices(data, "message").keywords == (("quote", "<b>price</b>"), ("seo",))
    assert "<b>" not in admin.get(page).text


def test_a_reversal_needs_a_decision_and_accepting_it_builds_the_card_again(admin, data, people, checklist):
    first = built(data, people["admin"])

    assert "Decide whether to accept" in admin.post(url("derived", first)).text
    admin.post(url("derived", first), {"reversal-0": "accept"})
    assert not checklist.scorecards.exists()
    second = newest_run()
    admin.post(url("derived", second), {"reversal-0": "accept"})

    proposal = checklist.scorecards.get()
    assert proposal.card.by_key["frail"].points < 0
    assert "“Frail” is reversed" in proposal.cautions[0]
    assert (proposal.source_path, choices(data, "frail").reversal) == (second.get_absolute_url(), "accept")


def test_an_estimate_is_resized_repeated_and_handed_to_a_panel(admin, checklist, people):
    run = built(prepared(checklist, people["admin"], projects(120), "linear"), people["admin"])
    assert "Held-out mean error" in admin.get(url("derived", run)).text

    admin.post(url("derived", run), {"items": "1"})
    smaller = newest_run()
    repeat_run(run=smaller, by=people["admin"])
    assert newest_run().digest == smaller.digest
    seen = Draft.objects.get(pk=checklist.pk)
    now = replace_draft(checklist_id=checklist.pk, card=changed(seen.card, start=11), by=people["admin"])
    assert (
        "has changed the draft"
        in admin.post(url("derived", smaller), {"panel": "", "revision": seen.revision}).text
    )
    admin.post(url("derived", smaller), {"panel": "", "revision": now.revision})

    draft = Draft.objects.get(pk=checklist.pk).card
    assert (list(draft.by_key), len(draft.evidence.seen)) == (["size"], 1)


def test_queries_do_not_grow_with_columns_or_data_sets(admin, checklist, people):
    def queries(frame):
        data = prepared(checklist, people["admin"], frame)
        pages = [reverse("outcomes:derive", args=[checklist.pk]), url("derive_columns", data)]
        with CaptureQueriesContext(connection) as made:
            assert [admin.get(page).status_code for page in pages] == [200, 200]
        return len(made)

    assert queries(patients(60).select("age", "y")) == queries(patients(200))


def test_the_demo_learns_its_leads_from_words_staff_and_source(checklist, people):
    card = derive_leads(checklist, people["admin"]).made("derived")

    assert {"Message", "Staff", "Source"} <= card.by_key.keys()
    assert card.risk.wanted
