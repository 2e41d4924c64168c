"""The ballots, the chair's pages and a live session in Chromium, with axe on each page."""

import re

from django.urls import reverse
from playwright.sync_api import expect

from tests.browsing import check_page, follow, press
from tests.voting.panel import KEYS, by_key
from voting.links import invitation_link
from voting.models import Ballot, Round

LABELS = ("Has an analysis plan", "Started late", "Sites", "Participants", "Extra arms")


def question(page, label):
    return page.get_by_role("group", name=label)


def rate(phone, ratings):
    for key, rating in ratings.items():
        phone.locator(f'[name="w#{key}"][value="{rating}"]').check()
    press(phone, "Finish")
    expect(phone.get_by_role("heading", name="Thank you")).to_be_visible()


def test_a_live_session_of_two_rounds_with_five_phones_and_a_projector(visit, checklist, people):
    projector = visit(reverse("voting:room", args=[checklist.pk]), people["admin"])
    check_page(projector, "room-start")
    press(projector, "Start a live session")
    code = projector.locator("#join-code").inner_text()
    scanned = projector.get_by_label("Link to the session").input_value()

    phones = [visit(reverse("voting:enter_code"), phone=True)]
    check_page(phones[0], "join-code")
    phones[0].get_by_label("Join code").fill(code.lower())
    press(phones[0], "Continue")
    phones += [visit(scanned, phone=True) for _ in range(4)]
    for number, phone in enumerate(phones, 1):
        phone.get_by_label("Your name").fill(f"Expert {number}")
        phone.get_by_label("agree to take part").check()
        press(phone, "Join")
        expect(phone.get_by_text("Waiting for the chair")).to_be_visible()
    expect(projector.get_by_text("5 waiting")).to_be_visible()
    check_page(projector, "room-lobby")
    press(projector, "Admit all")
    follow(projector, "Start a new vote")
    projector.get_by_label("Item ratings").check()
    expect(projector.get_by_label("Scale")).to_be_visible()
    check_page(projector, "new-round")
    press(projector, "Open the vote")

    for phone, late, arms in zip(phones, (1, 2, 9, 9, 5), (4, 5, 7, 8, 6), strict=True):
        rate(phone, dict(zip(KEYS, (9, late, 8, 2, arms), strict=True)))
    expect(projector.locator("#count")).to_contain_text("5 of 5 finished")
    check_page(projector, "room-voting")
    press(projector, "Close the round")
    expect(phones[0].get_by_text("Round 1 has closed")).to_be_visible()
    press(projector, "Reveal the results")
    check_page(projector, "room-results")
    projector.get_by_role("group", name="Most disputed").get_by_role("button").first.click()
    expect(phones[4].locator(".spotlight")).to_contain_text("Started late")
    check_page(phones[4], "expert-results")
    check_page(projector, "room-discussing")

    press(projector, "Vote again")
    expect(question(phones[0], "Started late")).to_contain_text("Your answer: 1")
    expect(phones[0].locator(".question")).to_have_count(2)
    check_page(phones[0], "ballot-ratings")
    for phone in phones:
        rate(phone, {"late": 8, "arms": 3})
    press(projector, "Close the round")
    press(projector, "Reveal the results")

    expect(phones[2].get_by_role("heading", name="Results of Round 2")).to_be_visible()
    expect(projector.get_by_text("You can stop")).to_be_visible()
    assert by_key(Round.objects.get(number=2).result, "verdict") == {"late": "in", "arms": "out"}


def test_a_swing_ballot_saves_as_it_goes_and_says_when_it_cannot(visit, panel):
    panel.open()
    phone = visit(invitation_link(panel.experts[0]), phone=True)
    check_page(phone, "consent")
    phone.get_by_label("agree to take part").check()
    press(phone, "Start")
    weights = [question(phone, label).get_by_label("Weight") for label in LABELS]
    status = phone.locator("#saving")

    weights[0].fill("100")
    weights[1].fill("25,0")
    expect(question(phone, LABELS[0]).locator(".implied")).to_have_text("80 points")
    expect(status).to_have_text("Saved")

    phone.context.set_offline(True)
    weights[2].fill("40")
    question(phone, LABELS[2]).get_by_label("Cannot judge").check()
    press(phone, "Finish")
    expect(status).to_contain_text("Not saved")
    phone.context.set_offline(False)
    expect(status).to_have_text("Saved")
    weights[3].fill("75")
    question(phone, LABELS[3]).get_by_label("100 to 300").fill("40")
    press(phone, "Finish")
    expect(phone.get_by_role("alert").first).to_contain_text("Extra arms")
    check_page(phone, "ballot-swing")

    laptop = visit(phone.get_by_label("Your private link").input_value())
    expect(question(laptop, LABELS[2]).get_by_label("Cannot judge")).to_be_checked()
    question(laptop, LABELS[4]).locator("[type=range]").click(position={"x": 1, "y": 20})
    press(laptop, "Finish")
    expect(laptop.get_by_text("Your ballot is in")).to_be_visible()
    check_page(laptop, "expert-home")

    cast = Ballot.objects.counted().get().cast
    assert cast["votes"] == {"plan": 100, "late": 25, "sites": None, "size": 75, "arms": 0}
    assert list(cast["middles"].values()) == [40]


def test_trade_offs_can_be_undone(visit, panel):
    panel.open("tradeoffs")
    phone = visit(panel.own_url(0), phone=True)
    first = phone.locator(".pair").inner_text()

    phone.get_by_role("button", name=re.compile("^Case A")).click()
    expect(phone.get_by_text("Pair 2")).to_be_visible()
    check_page(phone, "ballot-tradeoffs")
    press(phone, "Undo")

    expect(phone.get_by_text("Pair 1")).to_be_visible()
    assert phone.locator(".pair").inner_text() == first


def test_the_remaining_pages_pass_axe(visit, panel_of, scorecard):
    panel = panel_of(["Doctors"] * 6 + ["Nurses"] * 4)
    checklist, pages = panel.checklist.pk, {}
    panel.open("ratings")
    for who in range(10):
        remarks = {"c#late": "Depends on the reason.", "suggestions": "Has a safety board"} if who < 2 else {}
        panel.vote(who, (9 - who % 3, 1 + who % 9, 7 + who % 2, 1 + who % 3, 4 + who % 4), **remarks)
    panel.close()
    pages |= {
        "results-ratings": panel.url("round"),
        "comments": panel.url("comments"),
        "items": panel.url("items"),
    }
    panel.open()
    panel.close([(100, 10 + 7 * who, 60 - 3 * who, 30 + 9 * (who % 4), 5 * (who % 3)) for who in range(10)])
    pages["results-weights"] = panel.url("round")
    rules = {"bands": ["Low risk", "Moderate risk", "High risk"], "generated": 5}
    panel.open("cutoffs", source=scorecard, rules=rules)
    cases = sorted(panel.sheet.examples, key=lambda case: case.total)
    panel.close(
        [{case.key: min(2, (at + who % 2) // 2) for at, case in enumerate(cases)} for who in range(4)]
    )
    pages |= {"results-cutoffs": panel.url("round"), "ballot-cutoffs": panel.url("preview")}
    panel.prepare("cutoffs", source=scorecard, rules=rules)
    pages |= {"round-prepared": panel.url("round"), "cases": panel.url("cases")}
    panel.open(
        "review", card=scorecard.card, rules={"evidence": {"late": "The data give it 2 points, not 10."}}
    )
    panel.invite(["Patients"] * 2)
    pages |= {
        "round-open": panel.url("round"),
        "amend": panel.url("amend"),
        "ballot-review": panel.own_url(0),
    }
    pages |= {
        name: reverse(f"voting:{name}", args=[checklist]) for name in ("rounds", "experts", "upload_ballots")
    }
    pages["expert"] = reverse("voting:expert", args=[checklist, panel.experts[-1].pk])
    pages["expert-details"] = reverse("voting:details", args=[panel.token(0)])

    page = visit("/join/", panel.admin)
    for name, url in pages.items():
        assert page.goto(url).ok, name
        check_page(page, name)
