import re
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from accounts.models import AuditEvent
from checklists.models import Upload
from checklists.uploads.actions import delete_stale_uploads
from tests.browsing import check_page
from tests.support import EXAMPLE

UNTIDY = b"""Simulated trials;;
id;Has an analysis plan;lat;sites;size;arms
=007;Y;0;sev;1,200;1
8;N;1;one;50;0
9;N;1;one;<5;
"""


@pytest.fixture
def upload(client_of, checklist, scorecard):
    client = client_of("assessor")

    def upload(content):
        file = SimpleUploadedFile("My trials.csv", content)
        return client.post(reverse("checklists:bulk", args=[checklist.pk]), {"file": file}, follow=True)

    return upload


def send(client, page, chosen=None, **more):
    """Posts the page's form as a browser would, with other options for the fields that have these labels."""
    soup = BeautifulSoup(page.content, "html.parser")
    data = {box["name"]: box.get("value", "") for box in soup.select("main input:not([type=radio])")}
    for box in soup.select("main select"):
        data[box["name"]] = (box.select_one("[selected]") or box.option)["value"]
    for label, value in (chosen or {}).items():
        data[soup.find(id=soup.find("label", string=re.compile(label))["for"])["name"]] = value
    return client.post(page.request["PATH_INFO"], data | more, follow=True)


def test_a_table_is_confirmed_scored_and_then_deleted(
    client, upload, publish, settings, django_capture_on_commit_callbacks
):
    page = upload(UNTIDY)
    assert "could mean 1200 or 1.200" in page.text
    publish(EXAMPLE | {"start": 0})

    page = send(client, page, confirm="", **{"answer-decimal": "point"})
    assert page.text.count("A guess: check it") == 2
    page = send(client, page, confirm="")
    assert (page.context["scored"], page.context["failed"]) == (2, 1)
    with django_capture_on_commit_callbacks(execute=True):
        download = client.post(page.request["PATH_INFO"])

    assert "my-trials-scored-v1.csv" in download["Content-Disposition"]
    assert b'\r\n\'=007,Y,0,sev,"1,200",1,92.5,93,Low risk,' in download.getvalue()
    assert AuditEvent.objects.get(action="table.scored").details == {"rows": 3}
    assert not Upload.objects.exists()
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_nothing_is_scored_until_every_question_has_been_seen(client, upload):
    page = upload(b"plan,late,where,size,arms\nyes,no,2,50,0\n")

    page = send(client, page, confirm="")
    assert "One item has no column yet" in page.text
    page = send(client, page, {"^Sites": "where"}, confirm="")
    assert "bring new questions" in page.text
    page = send(client, page, {"“2”, in 1 row": "many"}, confirm="")

    assert page.context["median"] == 70


def test_a_changed_reading_is_shown_before_it_is_used(client, upload):
    page = send(
        client, upload(b"plan,late,sites,size,arms\nyes,no,one,999,0\n"), {"no answer": "999"}, confirm=""
    )

    assert "preview" in page.context
    assert send(client, page, confirm="").context["problems"] == [(2, "No answer for size.")]


def test_a_wide_table_is_matched_by_typing_a_name(client, upload):
    spare = "".join(f",x{n}" for n in range(1100))
    page = upload(f"plan,late,sites,n,arms{spare}\nyes,no,one,50,0{spare}\n".encode())

    assert page.text.count("<option") < 1200
    assert send(client, page, {"^Participants": "N"}, confirm="").context["median"] == 50


def test_an_unreadable_file_is_explained(upload):
    assert "My trials.csv: Row 3 has 1 cell" in upload(b"plan,late\nyes,no\nyes\n").text


def test_a_stale_upload_is_out_of_reach_and_deleted(client, upload):
    path = upload(UNTIDY).request["PATH_INFO"]
    Upload.objects.update(uploaded_at=Upload.objects.get().uploaded_at - timedelta(hours=7))

    assert client.get(path).status_code == 404
    delete_stale_uploads()
    assert not Upload.objects.exists()


def test_bulk_scoring_in_a_browser(visit, people, checklist, scorecard):
    page = visit(reverse("checklists:bulk", args=[checklist.pk]), people["assessor"])
    check_page(page, "bulk")
    page.get_by_label("Table").set_input_files(
        {"name": "trials.csv", "mimeType": "text/csv", "buffer": UNTIDY}
    )
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("1,200 is 1200").check()
    check_page(page, "bulk-question")
    page.get_by_role("button", name="Read it this way").click()
    page.get_by_label("“<5”, in 1 row").select_option("No answer")
    check_page(page, "bulk-matching")
    page.get_by_role("button", name="Score the rows").click()
    page.get_by_text("No answer for size, arms.").wait_for()
    check_page(page, "bulk-result")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the result").click()

    assert b",92.5,93,Low risk," in download.value.path().read_bytes()
    assert page.get_by_role("link", name="Score another table").is_visible()
