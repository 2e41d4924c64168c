"""The statistician's job and the follow-up list, in Chromium, with axe on each page."""

from django.urls import reverse
from playwright.sync_api import expect

from outcomes.models import Outcome
from tests.browsing import check_page, press
from tests.outcomes.support import do_jobs
from tests.support import TIMI, shared
from voting.models import Round
from weighin.demo.bedside import assess_cases


def wait_for(page, heading):
    """Do the queued job, and let the progress page move on by itself."""
    page.wait_for_url("**/jobs/*/")
    do_jobs()
    page.get_by_role("heading", name=heading, exact=True).wait_for()


def test_a_statistician_validates_recalibrates_picks_a_cut_off_and_asks_the_panel(
    visit, checklist, publish, admin
):
    publish(TIMI)
    page = visit(reverse("outcomes:overview", args=[checklist.pk]), admin)
    page.get_by_role("link", name="Upload a data set").click()
    page.get_by_label("What should the score predict?").fill("Death within 30 days")
    page.get_by_label("Bad: we want to avoid it").check()
    page.get_by_label("No, nobody acts on it").check()
    check_page(page, "outcomes-define")
    press(page, "Save and continue")
    check_page(page, "outcomes-upload")
    page.get_by_label("Table").set_input_files(shared("outcomes/gusto.csv"))
    press(page, "Upload")
    check_page(page, "outcomes-confirm")
    press(page, "Yes, continue")
    check_page(page, "outcomes-job")
    wait_for(page, "Set up the check")

    page.get_by_label("No: they are all the cases").check()
    page.get_by_text("Use only some rows").click()
    page.get_by_label("Choose rows by").select_option("sex")
    page.get_by_role("checkbox", name="female").check()
    expect(page.locator("#counts")).to_contain_text("Not among the rows chosen", timeout=30_000)
    check_page(page, "outcomes-set-up")
    page.get_by_label("Choose rows by").select_option("")
    page.get_by_text("Card, comparisons and seed").click()
    page.get_by_label("Compare with a machine-learning model").uncheck()
    press(page, "Check the card")
    wait_for(page, "Verdict")
    expect(page.locator("#ranking")).to_contain_text("0.794")
    check_page(page, "outcomes-report")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    pdf = page.request.get(page.get_by_role("link", name="Download PDF").get_attribute("href"))
    assert pdf.body().startswith(b"%PDF")

    press(page, "Recalibrate")
    wait_for(page, "Ask the panel")
    check_page(page, "outcomes-recalibration")
    recalibration = page.url
    page.locator("[href$='card=link']").click()
    page.get_by_label("One miss is as bad as").fill("20")
    # With a miss worth 20 false alarms, flag from a risk of 1 in 21, which lies between totals of 2 and 3.
    expect(page.locator("#cutoff")).to_contain_text("a miss costing 20", timeout=30_000)
    check_page(page, "outcomes-cut-off")
    press(page, "Propose these bands")
    page.get_by_role("button", name="Publish").click()
    page.wait_for_load_state()
    checklist.refresh_from_db()
    assert (checklist.current.version, checklist.current.card.bands[0].below) == (2, 3)
    assert checklist.current.card.risk.outcome == "Death within 30 days"

    page.goto(recalibration)
    for box in page.get_by_role("checkbox").all():
        box.set_checked(box.input_value() == "age")
    press(page, "Send back to the panel")
    page.wait_for_url(lambda url: "/outcomes/" not in url)
    assert list(Round.objects.get().rules["evidence"]) == ["age"]
    page.get_by_role("link", name="Outcomes", exact=True).click()
    check_page(page, "outcomes-overview")


def test_outcomes_are_recorded_on_a_phone_and_from_a_file(visit, checklist, scorecard, define, admin):
    define("Ends uninformatively")
    assess_cases(scorecard, admin, noun="trial", count=4)
    page = visit(reverse("outcomes:follow_up", args=[checklist.pk]), admin, phone=True)

    page.get_by_role("form", name="Simulated trial 3").get_by_role("button", name="Yes").click()
    expect(page.locator(".follow-up li").nth(1)).to_contain_text("Saved: yes", timeout=30_000)
    check_page(page, "outcomes-follow-up")

    page.goto(reverse("outcomes:upload_outcomes", args=[checklist.pk]))
    table = b"Trial,Site,Failed\nSimulated trial 1,a,Y\nSimulated trial 2,b,N\nAnother,c,N\n"
    page.get_by_label("Table").set_input_files(
        {"name": "outcomes.csv", "mimeType": "text/csv", "buffer": table}
    )
    press(page, "Upload")
    page.get_by_label("case references").select_option("Trial")
    page.get_by_label("Which column holds “").select_option("Failed")
    expect(page.locator("#effect")).to_contain_text("2 of 3 outcomes", timeout=30_000)
    check_page(page, "outcomes-upload-outcomes")
    press(page, "Record these outcomes")
    page.get_by_text("Outcomes added: 2").wait_for()
    assert sorted(Outcome.objects.values_list("value", flat=True)) == [0, 1, 1]

    page.goto(reverse("outcomes:erase", args=[checklist.pk]))
    check_page(page, "outcomes-erase")
