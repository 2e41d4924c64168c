import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from checklists.cards.actions import propose_card
from checklists.models import Checklist
from scoring.card import changed
from scoring.formats import FORMATS, export_card
from scoring.library import library_card
from tests.browsing import check_page
from tests.support import shared

SHEET = b"item,answer,points,comment\nAge,<65,0,\nAge,65+,2,\n<b>Alone</b>,Yes,1,\n"


def download(client, scorecard, format):
    return client.get(reverse("checklists:download", args=[scorecard.checklist_id, scorecard.pk, format]))


def upload(client, content, name="falls.csv", **more):
    return client.post(reverse("checklists:import"), {"file": SimpleUploadedFile(name, content), **more})


def accept(client, review, **more):
    return client.post(reverse("checklists:import"), review.context["form"].initial | more)


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_a_viewer_downloads_a_published_card(client_of, scorecard, format):
    response = download(client_of("viewer"), scorecard, format.name)

    assert (response.status_code, response["Content-Type"]) == (200, format.media_type)
    assert response["Content-Disposition"] == f'attachment; filename="trial-risk-v1{format.extension}"'


@pytest.mark.parametrize(("who", "status"), [("admin", 200), ("assessor", 404), ("viewer", 404)])
def test_only_an_admin_downloads_a_proposal(client_of, people, scorecard, who, status):
    card = changed(scorecard.card, start=5)
    proposal = propose_card(checklist_id=scorecard.checklist_id, card=card, by=people["admin"])

    response = download(client_of(who), proposal, "html")

    assert response.status_code == status
    assert (b"Unpublished" in response.content) == (who == "admin")


def test_a_refusal_names_the_item_and_an_unknown_format_is_not_found(client_of, publish):
    scorecard = publish(library_card("lead-scoring"))

    refused = download(client_of("viewer"), scorecard, "redcap")

    assert (refused.status_code, "Contains a link" in refused.text) == (422, True)
    assert download(client_of("viewer"), scorecard, "docx").status_code == 404


def test_an_import_shows_what_was_left_out_and_asks_the_direction_before_it_starts_anything(client_of):
    client = client_of("admin")

    review = upload(client, SHEET)
    undecided = accept(client, review)

    assert "These columns were not read: comment." in review.text
    assert "&lt;b&gt;Alone" in review.text
    assert (undecided.status_code, Checklist.objects.count()) == (200, 0)

    started = accept(client, review, higher_is="better", title="Falls")

    checklist = Checklist.objects.get()
    assert started.url == reverse("checklists:draft", args=[checklist.pk])
    card = checklist.draft.card
    assert (card.title, card.higher_is, card.slots) == ("Falls", "better", [0, 2, 1])


def test_our_own_calculator_starts_a_checklist_with_the_same_card(client_of):
    client, card = client_of("admin"), library_card("news2")

    review = upload(client, export_card(card, "xlsx"), "news2.xlsx")
    accept(client, review, higher_is="better")

    assert "Nothing was left out." in review.text
    assert Checklist.objects.get().draft.card == card


def test_a_file_that_cannot_be_read_or_is_ambiguous_comes_back_with_the_reason(client_of):
    client, ambiguous = client_of("admin"), b'item,answer,points\nAlone,Yes,"1,250"\n'

    assert "needs the columns" in upload(client, b"a,b\n1,2\n").text
    assert re.search(r'1,250.*type="radio"[^>]*value="comma"', upload(client, ambiguous).text, re.DOTALL)
    assert upload(client, ambiguous, decimal="comma").context["card"].slots == [1.25]


def test_importing_in_a_browser(visit, people):
    page = visit(reverse("checklists:import"), people["admin"])
    check_page(page, "import")
    page.get_by_label("File").set_input_files(shared("forms/fhir-phq9-ordinalvalue.lforms.json"))
    page.get_by_role("button", name="Read the file").click()
    page.get_by_text("Totals run from 0 to 27.").wait_for()
    check_page(page, "import-review")

    page.get_by_label("Worse").check()
    page.get_by_role("button", name="Start the checklist").click()

    page.wait_for_url("**/c/**")
    assert len(Checklist.objects.get().draft.card.items) == 10
