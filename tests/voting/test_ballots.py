"""Saving, finishing, deadlines, and the races between them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounts.models import AuditEvent
from accounts.refusals import Refused
from tests.voting.panel import by_key, fields
from voting.ballots.actions import claim_invitation
from voting.models import Ballot, Expert, Round
from voting.rounds.closing import close_round

WHOLE = (100, 20, 40, 30, 10)


def own(panel, who=0):
    return panel.round.ballots.get(expert=panel.experts[who])


def test_a_late_or_repeated_save_never_undoes_a_newer_one(phone, panel):
    panel.open()
    url = panel.own_url(0, "save")

    phone.post(url, {"w#plan": "90", "at": 2000})
    phone.post(url, {"w#plan": "50", "w#late": "30", "at": 1000})
    reply = phone.post(url, {"w#plan": "90", "at": 2000}).json()

    assert own(panel).typed == {"w#plan": "90", "w#late": "30"}
    assert reply == {"progress": "2 of 5 answered", "points": {"plan": 75, "late": 25}, "problems": {}}


def test_a_clock_far_ahead_does_not_block_later_saves(panel):
    panel.open()

    panel.save(0, {"w#plan": "1"}, at=10**18)

    assert panel.save(0, {"w#plan": "2"}).typed == {"w#plan": "2"}


def test_a_save_reads_once_and_writes_once(phone, panel, django_assert_max_num_queries):
    panel.open()
    url = panel.own_url(0, "save")
    phone.post(url, {"w#plan": "90"})

    with django_assert_max_num_queries(4):  # with the transaction's start and end
        assert phone.post(url, {"w#late": "9"}).status_code == 200


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"w#late": ""}, "Answer this"),
        ({"w#late": "101"}, "from 0 to 100"),
        ({"w#late": "-1"}, "from 0 to 100"),
        ({"w#late": "nan"}, "is not a number"),
        ({"w#late": "²"}, "is not a number"),
        ({"w#plan": "99"}, "Give 100 to the item"),
        ({"m#size#2": "200"}, "from 0 to 100"),
    ],
)
def test_a_faulty_ballot_does_not_finish_and_keeps_every_answer(phone, panel, changes, message):
    panel.open()

    page = phone.post(panel.own_url(0), fields(WHOLE) | changes | {"c#sites": "<b>why</b>", "finish": ""})

    assert message in page.text
    assert 'name="w#sites" value="40"' in page.text
    assert "&lt;b&gt;why" in page.text
    assert own(panel).finished_at is None


def test_the_last_complete_state_counts(panel):
    panel.open()
    for who in range(3):
        panel.vote(who, WHOLE)
        panel.save(who, {"w#late": "0", "w#arms": "30"})
        panel.save(who, {"w#plan": "", "w#size": "99"})

    assert by_key(panel.close()) == {"plan": 50, "late": 0, "sites": 20, "size": 15, "arms": 15}


def test_a_complete_ballot_does_not_count_until_it_is_finished(panel_of):
    panel = panel_of(4)
    panel.open()
    panel.save(3, fields((0, 0, 0, 0, 100)))

    result = panel.close([WHOLE] * 3)

    assert by_key(result)["arms"] == 5
    assert result.flow == {
        "invited": 4,
        "consented": 4,
        "started": 4,
        "finished": 3,
        "withdrew": 0,
        "groups": [],
    }


def test_finishing_on_a_stale_page_keeps_what_another_device_answered(phone, panel):
    panel.open()
    since = phone.get(panel.own_url(0)).context["now"] - 1
    panel.save(0, {"w#arms": "10"})

    phone.post(panel.own_url(0), fields(WHOLE) | {"w#arms": "", "since": since, "finish": ""})

    assert own(panel).cast["votes"]["arms"] == 10


def test_an_open_round_is_not_touched_by_the_draft(phone, panel, checklist):
    panel.open()
    checklist.draft.text = checklist.draft.text.replace("Started late", "Reworded")
    checklist.draft.save()

    assert "Started late" in phone.get(panel.own_url(0)).text


@pytest.mark.parametrize("ended", ["closed", "deadline"])
def test_nothing_lands_after_the_end(phone, panel, ended):
    panel.open()
    panel.vote(0, WHOLE)
    if ended == "closed":
        panel.close()
    else:
        Round.objects.update(deadline=timezone.now() - timedelta(seconds=1))

    reply = phone.post(panel.own_url(0, "save"), {"w#late": "77"})

    assert (reply.status_code, "Not saved" in reply.json()["refused"]) == (422, True)
    assert phone.post(panel.own_url(0), {"w#late": "77", "finish": ""}).status_code == 422
    assert own(panel).cast["votes"]["late"] == 20


def test_a_preview_shows_points_and_stores_nothing(chair, panel):
    panel.open()
    events = AuditEvent.objects.count()

    assert chair.post(panel.url("preview"), fields(WHOLE) | {"at": 1}).json()["points"]["plan"] == 50
    assert chair.post(panel.url("preview"), fields(WHOLE) | {"finish": ""}).status_code == 302
    assert not Ballot.objects.exclude(answers={}).exists()
    assert AuditEvent.objects.count() == events


def race(*jobs):
    """Start the jobs together, each with its own connection. Gives what each returned, or its refusal."""
    start = threading.Barrier(len(jobs))

    def run(job):
        try:
            start.wait()
            return job()
        except Refused as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


@pytest.mark.django_db(transaction=True)
def test_races_leave_one_consistent_result(panel_of):
    panel = panel_of(9)
    panel.open()

    def claim(device):
        return lambda: claim_invitation(expert=Expert.objects.get(pk=panel.experts[0].pk), device=device)

    [panel.tokens[0]] = [each for each in race(*map(claim, "abcd")) if isinstance(each, str)]
    assert AuditEvent.objects.filter(action="invitation.claimed").count() == 1

    # Each round's votes differ. Equal ones from one or two more finishers would rightly be withheld.
    for votes in [(100, 10, 20, 30, 40), (20, 100, 50, 60, 10), (70, 30, 100, 10, 90)]:
        for who in range(9):
            panel.save(who, fields(votes), finish=who < 3)
        closers = [lambda: close_round(round_=Round.objects.get(pk=panel.round.pk), by=panel.admin)] * 2
        voters = [lambda who=who: panel.save(who, {}, finish=True) for who in range(3, 9)]
        outcomes = [not isinstance(each, Refused) for each in race(*closers, *voters)]

        assert sum(outcomes[:2]) == 1
        counted = Round.objects.get(pk=panel.round.pk).result.figures["experts"]
        assert counted == 3 + sum(outcomes[2:]) == panel.round.ballots.counted().count()
        panel.open(small_panel=True)


def test_an_experts_earlier_vote_of_one_point_is_in_the_singular(panel):
    panel.open("budget")
    votes = {"plan": 97, "late": 2, "sites": 1, "size": 0, "arms": 0}

    words = panel.sheet.in_words({"votes": votes})

    assert [words[key] for key in ("late", "sites", "size")] == ["2 points", "1 point", "0 points"]
