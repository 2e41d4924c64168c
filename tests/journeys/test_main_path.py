"""In Chromium, by clicks alone: draft, vote, publish, assess, export, recalibrate, trace."""

import io
import itertools

import openpyxl
from django.urls import reverse
from playwright.sync_api import expect

from accounts.signup import first_admin_token
from checklists.models import Assessment, Checklist
from tests.browsing import check_page, follow, press
from tests.outcomes.support import do_jobs
from tests.support import PASSWORD

ITEMS = ("Fell before", "Unsteady", "Takes sedatives")


def make_account(page, name, button):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("E-mail address").fill(f"{name.lower()}@example.org")
    page.get_by_label("Choose a password").fill(PASSWORD)
    press(page, button)


def download(page, name):
    return page.request.get(page.get_by_role("link", name=name).get_attribute("href")).body()


def simulated_falls():
    """Twenty cases of each kind. The more points, the more of them fall."""
    rows = [
        f"{fell},{unsteady},{sedatives},{int(case < 2 + 8 * fell + 5 * unsteady + 3 * sedatives)}"
        for fell, unsteady, sedatives in itertools.product((0, 1), repeat=3)
        for case in range(20)
    ]
    table = "\n".join([",".join([*ITEMS, "Outcome"]), *rows])
    return {"name": "simulated.csv", "mimeType": "text/csv", "buffer": table.encode()}


def test_from_a_list_of_items_to_a_recalibrated_card(visit):
    admin = visit(reverse("first_admin", args=[first_admin_token()]))
    make_account(admin, "Admin", "Create my account")
    check_page(admin, "path-first-page")
    follow(admin, "New checklist")
    admin.get_by_label("Name").fill("Falls")
    admin.get_by_label("Worse").check()
    admin.get_by_label("Items, one on each line").fill("\n".join(ITEMS))
    check_page(admin, "path-new")
    press(admin, "Create checklist")
    check_page(admin, "path-draft")
    follow(admin, "Start a vote")
    admin.get_by_label("Experts, one on each line").fill("Expert 1\nExpert 2\nExpert 3")
    check_page(admin, "path-new-round")
    press(admin, "Open the vote")
    check_page(admin, "path-round")

    # All three weigh the items 5 : 3 : 2, though the last cannot judge one.
    for number, weights in enumerate([(100, 60, 40), (100, 60, 40), (100, None, 40)], 1):
        expert = visit(admin.get_by_label(f"Invitation for Expert {number}").input_value(), phone=True)
        expert.get_by_label("agree to take part").check()
        press(expert, "Start")
        for item, weight in zip(ITEMS, weights, strict=True):
            question = expert.get_by_role("group", name=item)
            if weight:
                question.get_by_label("Weight").fill(str(weight))
            else:
                question.get_by_label("Cannot judge").check()
                check_page(expert, "path-ballot")
        press(expert, "Finish")
        expect(expert.get_by_text("Your ballot is in")).to_be_visible()

    admin.reload()
    press(admin, "Close the round")
    check_page(admin, "path-results")
    press(admin, "Propose the card")
    follow(admin, "Set the bands")
    for row, (edge, name) in enumerate([("30", "Low"), ("70", "Raised"), (None, "High")], 1):
        band = admin.get_by_role("group", name=f"Band {row}")
        band.get_by_label("Name of the band").fill(name)
        if edge:
            band.get_by_label("Upper edge", exact=True).fill(edge)
    check_page(admin, "path-bands")
    press(admin, "Save")
    press(admin, "Publish as version 1")
    expect(admin.get_by_text("Version 1 is published")).to_be_visible()
    assert Checklist.objects.get().current.card.slots == [50, 30, 20]

    assert download(admin, "PDF scorecard").startswith(b"%PDF")
    assert b"[fell_before]" in download(admin, "REDCap dictionary")
    sheet = openpyxl.load_workbook(io.BytesIO(download(admin, "Excel calculator"))).active
    assert "Fell before" in [cell.value for row in sheet for cell in row]

    follow(admin, "Manage")
    press(admin, "Make a link")
    check_page(admin, "path-members")
    clinician = visit(admin.get_by_label("Invitation link").input_value(), phone=True)
    check_page(clinician, "path-join")
    make_account(clinician, "Clinician", "Create my account and join")
    follow(clinician, "Assess a case")
    clinician.get_by_label("Case reference").fill("Simulated case 1")
    for item, answer in zip(ITEMS, ("Yes", "No", "Yes"), strict=True):
        clinician.get_by_role("group", name=item).get_by_label(answer).check()
    expect(clinician.locator(".brief-total")).to_have_text("Total 70")
    check_page(clinician, "path-assess")

    follow(admin, "Outcomes")
    follow(admin, "Upload a data set")
    admin.get_by_label("What should the score predict?").fill("A fall")
    admin.get_by_label("Bad: we want to avoid it").check()
    admin.get_by_label("No, nobody acts on it").check()
    press(admin, "Save and continue")
    admin.get_by_label("Table").set_input_files(simulated_falls())
    press(admin, "Upload")
    press(admin, "Yes, continue")
    admin.get_by_label("No: they are all the cases").check()
    check_page(admin, "path-set-up")
    for button, awaited in [
        ("Check the card", "Recalibrate"),
        ("Recalibrate", "Propose with the same points"),
    ]:
        press(admin, button)
        admin.wait_for_url("**/jobs/*/")
        do_jobs()
        admin.get_by_role("button", name=awaited, exact=True).first.wait_for()
        check_page(admin, f"path-{button.split()[0].lower()}")
    press(admin, "Propose with the same points")
    check_page(admin, "path-proposal")
    press(admin, "Publish as version 2")
    expect(admin.get_by_role("heading", name="From total to risk")).to_be_visible()

    # The form was opened under version 1, and is saved against it.
    press(clinician, "Save")
    clinician.wait_for_url("**/assessments/*/?saved")
    check_page(clinician, "path-result")
    saved = Assessment.objects.get()
    assert (saved.scorecard.version, saved.total, saved.band, saved.risk) == (1, 70, "High", None)

    # An auditor asks where one item's points came from.
    follow(admin, "Unsteady")
    check_page(admin, "path-history")
    expect(admin.locator(".lineage > li").first).to_contain_text("Kept the points")
    voted = admin.locator(".lineage > li", has_text="Set these points")
    expect(voted).to_contain_text("3 experts")
    voted.get_by_role("link", name="See the evidence").click()
    expect(admin.get_by_text("The results of 3 ballots")).to_be_visible()
    follow(admin, "Overview")
    check_page(admin, "path-home")
    follow(admin, "Manage")
    follow(admin, "Audit trail")
    check_page(admin, "path-trail")
    expect(admin.get_by_role("row", name="Card published")).to_have_count(2)
