"""From a draft to a proposed card, through the pages."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from checklists.models import Scorecard, Upload
from tests.support import shared
from tests.voting.panel import by_key, fields
from voting.models import Ballot, Expert, Round
from voting.queries import describe, results_of, standing

# Each adds up to 200, so its points are half of these.
BALLOTS = [(100, 20, 40, 30, 10), (100, 30, 20, 40, 10), (100, 10, 30, 50, 10)]


def test_one_form_opens_a_vote_whose_ballots_become_a_card(chair, checklist):
    new = reverse("voting:new_round", args=[checklist.pk])
    page = chair.post(new, {"experts": "Expert 1\nExpert 2\nExpert 3"}, follow=True)
    links = re.findall(r'value="(http[^"]+/invite/[^"]+)"', page.text)
    round_ = Round.objects.get()

    for link, ballot in zip(links, BALLOTS, strict=True):
        phone = Client()
        sheet = phone.post(link, {"consent": "on"}, follow=True)
        assert " checked" not in sheet.text
        done = phone.post(sheet.request["PATH_INFO"], fields(ballot) | {"finish": ""}, follow=True)
        assert "Your ballot is in" in done.text
    assert (standing(checklist).open, standing(checklist).finished) == (round_, 3)
    assert results_of(round_) is None
    assert "3 of 3 finished" in chair.get(round_.get_absolute_url()).text

    results = chair.post(reverse("voting:close", args=[checklist.pk, round_.pk]), follow=True)
    assert "Kendall" in results.text
    assert standing(checklist).awaiting == round_
    chair.post(reverse("voting:propose", args=[checklist.pk, round_.pk]), {"method": "mean"})

    proposal = Scorecard.objects.get()
    round_.refresh_from_db()
    assert by_key(round_.result) == {"plan": 50, "late": 10, "sites": 15, "size": 20, "arms": 5}
    assert (proposal.program.lowest, proposal.program.highest) == (0, 100)
    assert (proposal.card.start, proposal.card.by_key["late"].points) == (10, -10)
    assert proposal.source_path == round_.get_absolute_url()
    assert standing(checklist).awaiting is None
    assert describe(round_)["finished"] == results_of(round_)["flow"]["finished"] == 3
    assert not round_.amendments.exists()


def test_a_double_click_opens_one_round(chair, checklist):
    form = {"experts": "3", "id": "5f0c6a52-0000-4000-8000-000000000001"}

    for _ in range(2):
        chair.post(reverse("voting:new_round", args=[checklist.pk]), form)

    assert (Round.objects.count(), Expert.objects.count()) == (1, 3)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"experts": "2"}, "cannot be anonymous"),
        ({}, "Add the experts first"),
        ({"experts": "Expert 1, one@@example"}, "Line 1"),
        ({"experts": "3", "deadline": "2020-01-01T10:00"}, "already passed"),
        ({"experts": "3", "deadline": "2099-03-29T01:30", "time_zone": "Mars/Olympus"}, "Choose a time zone"),
        ({"experts": "3", "kind": "cutoffs"}, "need a card with points"),
    ],
)
def test_a_refused_round_keeps_the_form_and_stores_nothing(chair, checklist, form, message):
    page = chair.post(
        reverse("voting:new_round", args=[checklist.pk]), form | {"instructions": "Adults only"}
    )

    assert message in page.text
    assert "Adults only" in page.text
    assert not Round.objects.exists()
    assert not Expert.objects.exists()


def test_another_pooling_rule_gives_its_own_card_and_is_an_amendment(chair, panel):
    panel.open()
    panel.close([(100, 0, 0, 0, 100), (100, 100, 0, 0, 0), (100, 100, 0, 0, 0)])

    chair.post(panel.url("propose"), {"method": "median"})

    assert Scorecard.objects.get().card.by_key["late"].points == -50
    assert by_key(panel.round.result)["late"] == 33
    assert "median" in panel.round.amendments.get().what


def test_cannot_judge_is_neither_zero_nor_blank(panel):
    panel.open()

    result = panel.close([(100, 60, 40, 0, 0), (100, 60, 40, 0, 0), (100, "X", 40, 0, 0)])

    assert by_key(result) == {"plan": 50, "late": 30, "sites": 20, "size": 0, "arms": 0}


def test_an_item_that_nobody_judged_keeps_the_round_open_unless_forced(chair, panel):
    panel.open()
    for who in range(3):
        panel.vote(who, (100, "X", 40, 0, 0))

    assert "Started late" in chair.post(panel.url("close")).text
    assert not Ballot.objects.filter(closed=True).exists()
    assert "No results can be shown" in chair.post(panel.url("close"), {"anyway": ""}, follow=True).text


@pytest.mark.parametrize("told", [False, True])
def test_two_ballots_give_results_only_if_the_experts_were_told(chair, phone, panel, told):
    panel.open(small_panel=told)
    assert ("may be worked out" in phone.get(panel.own_url(0)).text) == told

    result = panel.close(BALLOTS[:2])
    chair.post(panel.url("propose"))

    assert bool(result.figures) == bool(result.text) == Scorecard.objects.exists() == told


def upload(chair, checklist, content, kind="swing", /, **rules):
    url = reverse("voting:upload_ballots", args=[checklist.pk]) + f"?kind={kind}"
    form = {f"rules-{name}": value for name, value in rules.items()}
    return chair.post(url, form | {"file": SimpleUploadedFile("votes.csv", content)}).url


def test_imported_ballots_give_the_same_points_and_keep_no_name(chair, checklist):
    rows = [
        f"Panellist {n};" + ";".join(f"{w / 8}".replace(".", ",") for w in b) for n, b in enumerate(BALLOTS)
    ]
    confirm = upload(
        chair, checklist, "\n".join(["Expert;plan;Started late;sites;size;arms", *rows]).encode()
    )

    page = chair.post(confirm, {"confirm": ""}, follow=True)

    assert by_key(Round.objects.get().result) == {"plan": 50, "late": 10, "sites": 15, "size": 20, "arms": 5}
    assert "Panellist" not in page.text + str(list(Ballot.objects.values()))
    assert not Upload.objects.exists()


def test_a_faulty_or_tiny_table_makes_no_round(chair, checklist):
    header = b"expert,plan,late,sites,size,arms\n"

    faulty = chair.post(upload(chair, checklist, header + b"a,1,2,lots,4,5\n"), {"confirm": ""})
    tiny = chair.post(upload(chair, checklist, header + b"a,1,2,3,4,5\n"), {"confirm": ""})

    assert "row 2" in faulty.text
    assert "cannot be anonymous" in tiny.text
    assert not Round.objects.exists()


def test_the_enlight_ratings_give_the_authors_items_which_flow_into_the_draft(chair, checklist):
    content = shared("panels/enlight_round1_ratings.csv").read_bytes()
    rule = {"scale": 7, "kind": "share", "threshold": 75, "quantile": 7, "count_unable": "on"}

    chair.post(upload(chair, checklist, content, "ratings", **rule), {"confirm": ""}, follow=True)
    round_ = Round.objects.get()
    chair.post(reverse("voting:items", args=[checklist.pk, round_.pk]), {"apply": ""})

    checklist.draft.refresh_from_db()
    assert list(by_key(round_.result, "verdict").values()).count("in") == 24
    assert len(checklist.draft.card.items) == 5 + 24
