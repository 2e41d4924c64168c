"""Each kind of round, on every kind of item."""

import re

import numpy as np
import pytest
from django.urls import reverse

from checklists.models import Scorecard
from scoring.card import changed
from scoring.library import open_card
from scoring.panel.tradeoffs import contrasts
from scoring.validation.memory import remember
from scoring.validation.study import Study
from tests.voting.panel import by_key, fields
from voting.models import Round
from voting.rounds.closing import propose_from_round
from voting.rounds.review import send_back


def test_a_budget_must_add_up_to_100(panel):
    panel.open("budget")

    short = panel.save(0, fields((50, 10, 15, 20, 0)), finish=True)
    result = panel.close([(50, 10, 15, 20, 5), (50, 10, 15, "20,5", 4.5), (50, 10, 15, 19.5, 5.5)])

    assert (short.finished, short.reading.progress, short.reading.points) == (False, "5 left to give", {})
    assert by_key(result) == {"plan": 50, "late": 10, "sites": 15, "size": 20, "arms": 5}


def test_placed_middle_levels_reach_the_card(panel):
    panel.open()
    for who, place in enumerate((10, 20, 30)):
        panel.vote(who, (100, 0, 0, 100, 0), **{"m#size#2": str(place)})

    assert panel.close().card.by_key["size"].slots == [0, 10, 50]


def test_trade_offs_through_the_page_recover_an_experts_points(phone, panel):
    panel.open("tradeoffs", small_panel=True)
    truth = [[0, 40], [0, 10], [0, 25], [0, 10, 20], [0, 5]]
    url = panel.own_url(0)
    assert "still some pairs" in panel.save(0, {}, finish=True).reading.fault
    page = phone.get(url)

    while found := re.search(r'id="left" name="(.+?)" value="left (.+?)"', page.text):
        lead = sum(truth[at][a] - truth[at][b] for at, a, b in contrasts(panel.sheet.weighing, found[2]))
        # Higher is better on this card, so the case with fewer points is at higher risk.
        answer = {found[1]: f"{'equal' if not lead else 'left' if lead < 0 else 'right'} {found[2]}"}
        page = phone.post(url, answer, headers={"HX-Request": "true"})
    phone.post(url, {"finish": ""})

    assert list(by_key(panel.close()).values()) == pytest.approx([40, 10, 25, 20, 5], abs=7)


def test_a_trade_off_that_cannot_be_read_is_asked_again(panel):
    panel.open("tradeoffs")

    step = panel.save(0, {"t#0": "left 99:1:0", "t#1": "sideways", "t#x": "left"}).reading.step

    assert (step.answered, step.field) == (0, "t#0")


def test_written_and_generated_cases_give_the_edges_that_the_panel_used(chair, phone, panel, scorecard):
    rules = {"rules-source": scorecard.pk, "rules-bands": "Fine\nWorrying", "rules-generated": 10}
    chair.post(
        reverse("voting:new_round", args=[panel.checklist.pk]), rules | {"kind": "cutoffs", "later": ""}
    )
    panel.round = Round.objects.get()
    case = {"field0": "yes", "field1": "no", "field2": "one", "field3": "50", "field4": "2"}

    assert "needs a total" in chair.post(panel.url("cases"), case | {"field4": ""}).text
    for arms in "123":
        chair.post(panel.url("cases"), case | {"field4": arms})
    chair.post(panel.url("cases"), {"drop": "written2"})
    chair.post(panel.url("open"))
    panel.round.refresh_from_db()
    assert "otal" not in phone.get(panel.own_url(0)).text.partition("<main")[2]
    # The written cases total 52.5 and 55. On this card, low totals are the worrying ones.
    panel.close([{each.key: int(each.total >= 55) for each in panel.sheet.examples}] * 3)
    chair.post(panel.url("propose"))

    proposal = Scorecard.objects.get(version=None)
    assert [(band.label, band.below) for band in proposal.card.bands] == [("Worrying", 54), ("Fine", None)]
    assert (proposal.card.slots, proposal.parent) == (scorecard.card.slots, scorecard)
    panel.again()
    assert "otal" not in phone.get(panel.own_url(0)).text.partition("<main")[2]


def test_cut_offs_on_a_proposal_descend_from_it(panel):
    panel.open()
    panel.close([(100, 20, 40, 30, 10)] * 3)
    voted = propose_from_round(round_=panel.round, by=panel.admin)
    panel.open("cutoffs", source=voted, rules={"bands": ["Fine", "Worrying"], "generated": 4})
    panel.close([{each.key: int(each.total >= 50) for each in panel.sheet.examples}] * 3)

    assert propose_from_round(round_=panel.round, by=panel.admin).parent == voted


def test_a_second_look_moves_only_its_items_and_remembers_the_cases_shown(phone, panel, scorecard):
    rng, program = np.random.default_rng(0), scorecard.program
    answers = {
        name: rng.integers(0, 2, 50).astype(field.blank(0).dtype) + (name == "size")
        for name, field in program.fields.items()
    }
    seen = remember(scorecard.card, Study(answers, rng.integers(0, 2, 50).astype(float)))
    card = changed(scorecard.card, evidence={"seen": seen, "spread": {"plan": 7}})

    for _ in range(2):
        panel.round = send_back(
            checklist_id=panel.checklist.pk, card=card, evidence={"plan": "Data: 15."}, by=panel.admin
        )
    page = phone.get(panel.own_url(0))
    new = panel.close([{"plan": 15}] * 3).card

    assert (Round.objects.count(), "Data: 15." in page.text, len(page.context["entries"])) == (1, True, 1)
    # 15 beside 10, 20, 20 and 10, scaled from 75 to 100.
    assert new.slots == [20, -13, 0, 27, 0, 14, 27, 13]
    assert seen
    assert (new.evidence.seen, new.evidence.resampled) == (seen, ())


@pytest.mark.parametrize("name", ["news2", "clinical-trial-risk", "lead-scoring", "glasgow-coma-scale"])
def test_every_kind_of_round_works_on_every_kind_of_item(chair, panel, name):
    card = open_card(name)
    last = [item.key for item in card.items if item.is_scored][-1]
    rules = {"cutoffs": {"bands": ["A", "B"], "generated": 4}, "review": {"evidence": {last: "Data."}}}

    for kind, answer in (("swing", 100), ("ratings", 9), ("cutoffs", 0), ("review", 30)):
        panel.open(kind, card=card, rules=rules.get(kind, {}))
        assert chair.get(panel.own_url(0)).status_code == 200
        result = panel.close([dict.fromkeys((each.key for each in panel.sheet.questions), answer)] * 3)

        assert result.figures["experts"] == 3
        assert chair.get(panel.url("round")).status_code == 200
        if panel.sheet.family == "weights":
            proposal = chair.post(panel.url("propose")).url
            program = Scorecard.objects.get(pk=proposal.split("/")[-2]).program
            assert (program.lowest, program.highest) == (0, 100)
