from django.urls import reverse
from playwright.sync_api import expect

from checklists.actions import create_checklist
from scoring.card import make_card
from tests.browsing import check_page
from tests.outcomes.support import do_jobs
from tests.support import shared


def test_bank_churn_goes_from_upload_to_a_published_card(visit, people):
    path = shared("outcomes/bank_churn.csv")
    empty = make_card({"title": "Churn", "higher_is": "worse", "items": []})
    checklist = create_checklist(card=empty, by=people["admin"])
    page = visit(reverse("outcomes:overview", args=[checklist.pk]), people["admin"])

    page.get_by_role("link", name="Build a card from data").click()
    check_page(page, "derive-start")
    page.set_input_files("[name=file]", path)
    page.get_by_role("button", name="Upload").click()
    check_page(page, "derive-confirm")
    page.get_by_role("button", name="Yes, continue").click()

    page.get_by_label("Which column").select_option("Exited")
    page.get_by_label("Its name on the card").fill("Leaves the bank")
    check_page(page, "derive-outcome")
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("A fuller card").check()
    page.get_by_label("By odds").check()
    check_page(page, "derive-method")
    page.get_by_role("button", name="Continue").click()

    page.get_by_label("Use of Gender").select_option("Leave out")
    check_page(page, "derive-columns")
    page.get_by_role("button", name="Bands: Age").click()
    expect(page.get_by_text("rises to a peak")).to_be_visible()
    check_page(page, "derive-bands")
    bands = page.locator(".evidence tbody tr")
    suggested = bands.count()
    page.get_by_role("button", name="Merge with next").first.click()
    expect(bands).to_have_count(suggested - 1)
    page.get_by_role("button", name="Split").first.click()
    expect(bands).to_have_count(suggested)
    page.get_by_label("Edge 1", exact=True).fill("21")
    page.keyboard.press("Enter")
    expect(bands.first).to_contain_text("Under 21")
    page.get_by_role("link", name="Back to the columns").click()
    page.get_by_role("button", name="Build the card").click()
    page.wait_for_url("**/jobs/**")
    do_jobs()

    expect(page.get_by_text("Cross-validated", exact=True)).to_be_visible()
    check_page(page, "derive-result")
    page.get_by_role("button", name="Propose for publication").click()
    check_page(page, "derive-proposal")
    page.get_by_role("button", name="Publish").click()
    page.wait_for_load_state()

    checklist.refresh_from_db()
    card = checklist.current.card
    assert (card.version, card.risk.outcome, card.higher_is) == (1, "Leaves the bank", "better")
    assert "Gender" not in card.by_key
    assert card.by_key["Age"].levels[0].below == 21
