"""No view, or difference between views, gives one expert's vote."""

import random

import pytest

from accounts.refusals import Refused
from tests.voting.panel import KEYS, by_key, fields
from voting.ballots.actions import withdraw
from voting.delphi.actions import refresh_feedback
from voting.experts.actions import change_expert, revoke_invitation
from voting.rounds.closing import NoResults

RATINGS = [
    (4, 5, 6, 4, 5),
    (5, 6, 4, 6, 4),
    (6, 4, 5, 5, 6),
    (4, 4, 6, 6, 5),
    (5, 5, 5, 4, 4),
    (6, 6, 4, 5, 6),
]


def test_small_groups_are_not_shown_or_left_over(chair, panel_of):
    panel = panel_of(["Doctors"] * 4 + ["Nurses"] * 3 + ["Patients"])
    panel.open("ratings")

    result = panel.close([(9, 9, 9, 9, 9)] * 7 + [(1, 1, 1, 1, 1)])

    assert [(group["label"], group["n"]) for group in by_key(result, "groups")["plan"]] == [
        ("Doctors", 4),
        ("Other experts", 4),
    ]
    assert "Expert 8" not in chair.get(panel.url("round")).text


def test_a_lone_drop_out_cannot_be_found_by_subtracting_rounds(chair, phone, panel_of):
    panel = panel_of(6)
    panel.open("ratings")
    panel.close(RATINGS)
    panel.again()
    second = [list(ballot) for ballot in RATINGS[:5]]
    second[0][0] = second[1][0] = second[2][1] = 7

    result = panel.close(second)

    assert result.veiled == sorted(KEYS[1:])
    assert sum(by_key(result, "counts")["plan"]) == 5
    assert {name for name, value in result.figures["items"][1].items() if value} == {
        "key",
        "label",
        "verdict",
    }
    assert [change["key"] for change in result.stability["items"]] == ["plan"]
    assert "every item is decided" not in result.stability["advice"]
    assert (result.dropouts["differed"], result.figures["alternatives"]) == (None, [])
    assert "The votes are hidden" in chair.get(panel.url("round")).text

    # A third round is also set against the first.
    panel.again()
    assert "The votes are hidden" in phone.get(panel.own_url(0)).text
    assert "late" in panel.close(second).veiled


@pytest.mark.parametrize("told", [False, True])
def test_a_small_panel_does_not_give_away_someone_who_left_before_it(panel, told):
    panel.open("ratings", small_panel=told)
    panel.close(RATINGS[:3])
    revoke_invitation(expert=panel.experts[2], by=panel.admin)
    panel.open("ratings", small_panel=True)

    assert panel.close(RATINGS[:2]).veiled == ([] if told else sorted(KEYS))


def test_a_drop_out_within_a_group_hides_the_groups(panel_of):
    panel = panel_of(["A"] * 4 + ["B"] * 3)
    panel.open("ratings")
    panel.close([*RATINGS, RATINGS[0]])
    panel.again()

    for who in (1, 2, 3):
        panel.vote(who, RATINGS[who])
    for who in (4, 5, 6):
        panel.vote(who, (8, 8, 8, 8, 8))
    result = panel.close()

    assert not result.veiled
    assert not any(by_key(result, "groups").values())


def test_a_lone_expert_merged_into_another_group_each_round_stays_hidden(panel_of):
    panel, ballots = panel_of(["A"] * 3 + ["B"] * 3 + ["Lone"]), [*RATINGS, RATINGS[0]]
    panel.open("ratings")
    assert [group["label"] for group in by_key(panel.close(ballots), "groups")["plan"]] == [
        "B",
        "Other experts",
    ]
    for expert in panel.experts[:3]:
        change_expert(expert=expert, by=panel.admin, group="Z")
    panel.again()

    assert not any(by_key(panel.close(ballots), "groups").values())


def test_a_weight_cannot_be_used_to_pick_out_a_ballot(panel_of):
    panel, ballots = panel_of(5), [(100, 10 * n, 40, 30, 10) for n in range(5)]
    panel.open(weighting="chair")
    panel.close(ballots)

    change_expert(expert=panel.experts[0], by=panel.admin, weight=4)
    with pytest.raises(Refused, match="half of the panel"):
        panel.again()
    change_expert(expert=panel.experts[0], by=panel.admin, weight=2)
    panel.again()
    with pytest.raises(NoResults, match="give their ballots away"):
        panel.close(ballots)


def test_a_group_left_with_one_ballot_closes_only_once_all_count_equally(chair, panel_of):
    panel = panel_of(["A"] * 3 + ["B"] * 3)
    panel.open("ratings", weighting="groups")

    with pytest.raises(NoResults, match="half of the panel"):
        panel.close(RATINGS[:4])
    chair.post(panel.url("amend"), {"count_equally": "on", "reason": "Group B did not answer."})

    assert panel.close().figures["experts"] == 4
    assert "counts equally" in panel.round.amendments.get().what


def test_a_recusal_between_rounds_gives_nothing_away(panel_of):
    panel = panel_of(6)
    panel.open("ratings")
    panel.close(RATINGS)
    panel.again()
    change_expert(expert=panel.experts[0], by=panel.admin, recused=["sites"])

    assert panel.close(RATINGS).veiled == ["sites"]


def test_weights_that_differ_by_one_ballot_are_not_shown(panel_of):
    panel, ballots = panel_of(4), [(100, 10 * n, 40, 30, 10) for n in range(4)]
    panel.open()
    panel.close(ballots)
    panel.again()

    with pytest.raises(NoResults, match="give their ballots away"):
        panel.close(ballots[:3])


def test_recusals_cannot_isolate_a_weight(panel):
    panel.open()
    change_expert(expert=panel.experts[0], by=panel.admin, recused=["sites"])

    with pytest.raises(NoResults, match="Sites"):
        panel.close([(100, 20, 40, 30, 10)] * 3)


def finish(panel, who, answers):
    panel.vote(who, answers)
    refresh_feedback(round_=panel.round)


def test_live_feedback_moves_in_batches_and_stays_three_from_the_results(panel_of):
    panel, rng = panel_of(12), random.Random(3)
    panel.open("ratings", real_time=True)

    for who in range(11):
        finish(panel, who, [rng.randint(1, 9) for _ in KEYS])
    finish(panel, 0, (1, 1, 1, 1, 1))
    finish(panel, 1, (1, 1, 1, 1, 1))
    withdraw(expert=panel.experts[2])
    sizes = list(panel.round.batches.order_by("id").values_list("experts", flat=True))
    finish(panel, 3, (1, 1, 1, 1, 1))
    result = panel.close()

    assert sizes == [3, 6]
    latest = panel.round.batches.latest("id")
    assert (latest.experts, latest.figures["items"][0]["counts"][0] >= 3) == (6, True)
    assert (result.figures["experts"], result.veiled) == (11, [])


def test_a_batch_waits_until_three_are_free_to_vote_on_every_item(panel_of):
    panel = panel_of(8)
    change_expert(expert=panel.experts[0], by=panel.admin, recused=["sites"])
    panel.open("ratings", real_time=True)

    for who in range(7):
        finish(panel, who, RATINGS[who % 6])

    assert [batch.experts for batch in panel.round.batches.all()] == [4]


def test_revoking_the_ballots_held_back_does_not_isolate_the_last(panel_of):
    panel = panel_of(7)
    panel.open("ratings", real_time=True)
    for who, answers in enumerate(RATINGS):
        finish(panel, who, answers)

    for who in (3, 4):
        revoke_invitation(expert=panel.experts[who], by=panel.admin)

    assert panel.close().veiled == sorted(KEYS)


def test_live_feedback_comes_only_after_ones_own_answer_and_never_to_the_chair(chair, phone, panel_of):
    panel = panel_of(7)
    panel.open("ratings", real_time=True)
    for who, answers in enumerate(RATINGS):
        phone.post(panel.own_url(who), fields(answers) | {"finish": ""})

    def shown():
        return [
            "The panel so far" in phone.get(panel.own_url(6, "feedback"), {"key": k}).text for k in KEYS[:2]
        ]

    assert shown() == [False, False]
    panel.save(6, {"w#plan": "2"})
    assert shown() == [True, False]
    assert phone.get(panel.own_url(6)).text.count("The panel so far") == 1
    assert "The panel so far" not in chair.post(panel.url("preview"), {"w#plan": "2"}).text


def test_experts_see_results_only_once_they_are_revealed(chair, phone, panel):
    panel.open("ratings")
    assert "is open" in chair.post(panel.url("reveal"), follow=True).text
    panel.close(RATINGS[:3])
    assert phone.get(panel.own_url(0, "results")).status_code == 404

    chair.post(panel.url("reveal"))

    assert "Median 5" in phone.get(panel.own_url(0, "results")).text
