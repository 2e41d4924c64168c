"""A study lead takes 15 candidate items to a published card and its report. The panel is simulated."""

import subprocess

from django.urls import reverse
from playwright.sync_api import expect

from checklists.models import Checklist
from tests.browsing import follow, press
from tests.support import program
from tests.voting.panel import Panel


def test_two_delphi_rounds_a_live_weighting_and_cut_offs(visit, people):
    lead = visit(reverse("checklists:new"), people["admin"])
    lead.get_by_label("Name").fill("Trial risk")
    lead.get_by_label("Worse").check()
    lead.get_by_label("Items, one on each line").fill("\n".join(f"Sign {n}" for n in range(1, 16)))
    press(lead, "Create checklist")
    lead.wait_for_url("**/draft/")
    checklist = Checklist.objects.get()
    panel = Panel(checklist, people["admin"], [""] * 5)

    def vote(answers):
        expect(lead.get_by_role("button", name="Close the round")).to_be_visible()
        panel.round = checklist.rounds.latest("number")
        for who in range(5):
            panel.vote(who, answers(who))
        press(lead, "Close the round")

    follow(lead, "Start a vote")
    lead.get_by_label("Item ratings").check()
    expect(lead.get_by_label("Scale")).to_be_visible()
    press(lead, "Open the vote")
    # Four items are clearly in and nine clearly out. The panel splits on the last two.
    vote(lambda who: {f"sign_{n}": 8 if n <= 4 else 2 if n <= 13 else 1 + 2 * who for n in range(1, 16)})
    press(lead, "Prepare the next round")
    press(lead, "Open the vote")
    vote(lambda who: {"sign_14": 8, "sign_15": 2})
    follow(lead, "Update the items")
    press(lead, "Apply to the draft")

    follow(lead, "Voting")
    follow(lead, "Live room")
    press(lead, "Start a live session")
    follow(lead, "Start a new vote")
    lead.get_by_label("Swing weighting").check()
    press(lead, "Open the vote")
    vote(lambda who: {"sign_1": 100, "sign_2": 60, "sign_3": 40, "sign_4": 30, "sign_14": 20})
    press(lead, "Reveal the results")
    follow(lead, "Full results")
    press(lead, "Propose the card")

    follow(lead, "Ask the panel for cut-offs")
    press(lead, "Open the vote")
    vote(lambda who: {case.key: (case.total >= 35) + (case.total >= 65) for case in panel.sheet.examples})
    press(lead, "Reveal the results")
    follow(lead, "Full results")
    report = lead.request.get(lead.get_by_role("link", name="Study report").get_attribute("href")).body()
    press(lead, "Propose the card")
    press(lead, "Publish as version 1")
    expect(lead.get_by_text("Version 1 is published")).to_be_visible()
    expect(lead.get_by_text("is waiting")).to_have_count(0)

    checklist.refresh_from_db()
    card = checklist.current.card
    assert card.slots == [40, 24, 16, 12, 8]
    assert [band.label for band in card.bands] == ["Low risk", "Moderate risk", "High risk"]
    text = subprocess.run([program("pdftotext"), "-", "-"], input=report, capture_output=True).stdout.decode()
    assert all(words in text for words in ("Round 4", "Sign 15", "ACCORD"))
