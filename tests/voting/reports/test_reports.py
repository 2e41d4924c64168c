import subprocess

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from scoring.card import write_card
from scoring.panel.bundle import recompute
from tests.support import program
from voting.experts.actions import change_expert
from voting.reports.blocks import percent
from voting.rounds.actions import amend_round
from voting.rounds.closing import propose_from_round
from weighin.demo.voting import open_demo_round, simulate_cutoffs, simulate_panel

BALLOTS = [
    (100, 20, 30, 40, 50),
    (50, 100, 30, 10, 5),
    (80, 10, 100, 45, 0),
    (100, 5, 5, 60, 25),
    (9, 9, 9, 100, 9),
]


@pytest.fixture
def report(chair, checklist):
    def text():
        response = chair.get(reverse("voting:report", args=[checklist.pk]))
        assert response["Content-Type"] == "application/pdf"
        command = [program("pdftotext"), "-raw", "-", "-"]
        return " ".join(subprocess.check_output(command, input=response.content).decode().split())

    return text


def test_the_demos_study_is_reported_without_a_name(report, checklist, people, phone):
    keys = list(checklist.draft.card.by_key)
    proposal = simulate_panel(checklist, people["admin"])
    simulate_cutoffs(checklist, proposal, people["admin"])
    invitation = open_demo_round(checklist, people["admin"])

    text = report()

    assert list(proposal.card.by_key) == keys
    assert proposal.card.evidence.resampled
    assert phone.get(invitation).status_code == 200
    for expected in (
        "Round 1. 15 of 15 finished.",
        "Items rated: 5; in: 4; out: 0; undecided: 1.",
        "The 3 who dropped out",
        "Reworded Extra arms Extra arms, as planned",
        f"Has an analysis plan No → Yes {proposal.card.slots[0]:g}",
        "Proposed bands: “High risk” for the lowest totals",
        "Still open, and so left out: Round 5.",
        "Draft for the ACCORD checklist",
    ):
        assert expected in text
    assert "Simulated expert" not in text
    assert "advises a trial sponsor" not in text


def test_amendments_are_reported_and_their_text_stays_text(report, panel):
    panel.open("ratings", rules={"rule": {"kind": "rand"}})
    reason = '#read("/x") *bold* $x$'
    amend_round(
        round_=panel.round, reason=reason, by=panel.admin,
        deadline=None, time_zone="UTC", instructions="", rules={"rule": {"kind": "rand", "quantile": 6}},
    )  # fmt: skip
    panel.close([(9, 9, 1, 5, "X")] * 3)

    text = report()

    assert reason in text
    assert "IPRAS" in text


def test_withheld_and_veiled_rounds_give_no_votes(report, panel_of, chair):
    panel = panel_of(4)
    panel.open()
    panel.close(BALLOTS[:2])
    assert chair.get(panel.url("bundle")).status_code == 422
    panel.open("ratings")
    panel.close([(9, 5, 5, 5, 5)] * 4)
    panel.again()
    panel.close([dict.fromkeys(("late", "sites", "size", "arms"), 5)] * 3)

    text = report()

    assert "Fewer than three experts finished" in text
    assert "Started late – – – – – – Undecided" in text


@pytest.mark.parametrize(
    ("share", "shown"), [(499 / 500, ">99%"), (1 / 500, "<1%"), (1, "100%"), (0, "0%"), (None, "–")]
)
def test_the_report_never_rounds_a_share_to_all_or_none(share, shown):
    assert percent(share) == shown


def test_the_reports_queries_do_not_grow_with_the_rounds(chair, panel, checklist):
    def queries():
        panel.open()
        panel.close(BALLOTS[:3])
        with CaptureQueriesContext(connection) as made:
            assert chair.get(reverse("voting:report", args=[checklist.pk])).status_code == 200
        return len(made)

    assert queries() == queries()


def test_nothing_is_given_before_a_round_closes(chair, panel, checklist):
    panel.open()
    panel.vote(0, BALLOTS[0])

    assert chair.get(reverse("voting:report", args=[checklist.pk])).status_code == 422
    assert chair.get(panel.url("bundle")).status_code == 422


@pytest.mark.parametrize(("details", "pooled"), [({}, 0), ({"weight": 3}, 5), ({"recused": ["late"]}, 5)])
def test_the_bundle_recomputes_the_rounds_card(chair, panel_of, details, pooled):
    panel = panel_of(["Surgeons"] * 5)
    change_expert(expert=panel.experts[0], by=panel.admin, **details)
    panel.open(weighting="chair")
    result = panel.close(BALLOTS)

    bundle = chair.get(panel.url("bundle")).content

    found = recompute(bundle)
    assert (write_card(found.card), found.pooled) == (result.text, pooled)
    assert b"Expert" not in bundle
    assert b"Surgeons" not in bundle


def test_a_card_proposed_by_another_rule_has_its_bundle(chair, panel):
    panel.open()
    panel.close(BALLOTS[:3])
    proposal = propose_from_round(round_=panel.round, by=panel.admin, method="median")

    bundle = chair.get(panel.url("bundle"), {"method": "median"}).content

    assert recompute(bundle).card.slots == proposal.card.slots
    assert chair.get(panel.url("bundle"), {"method": "mode"}).status_code == 422
