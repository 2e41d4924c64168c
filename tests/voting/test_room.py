"""Joining a live room, following it, and what its pages cost."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.voting.panel import KEYS
from voting.models import Expert
from voting.room import joining
from voting.room.actions import open_room

CODE = reverse("voting:enter_code")


@pytest.fixture
def room(checklist, people):
    return open_room(checklist_id=checklist.pk, by=people["admin"])


def join(room, name, phone=None):
    return (phone or Client()).post(
        reverse("voting:join", args=[room.join_token]), {"name": name, "consent": "on"}
    )


def chairs(chair, room, **form):
    return chair.post(reverse("voting:room", args=[room.pk]), form)


def test_nobody_votes_until_admitted_and_one_phone_joins_once(chair, phone, panel, room):
    panel.open()
    home = join(room, "Latecomer", phone).url
    join(room, "Stranger")
    late, stranger = Expert.objects.filter(admitted=False).order_by("number")

    assert join(room, "Twice", phone).url == home
    assert phone.post(f"{home}{panel.round.pk}/save/", {"w#plan": 1}).status_code == 404
    assert phone.get(f"{home}pulse/", {"beat": "waiting"}).status_code == 204
    chairs(chair, room, admit=late.pk)
    chairs(chair, room, turn_away=stranger.pk)

    assert phone.get(f"{home}pulse/", {"beat": "waiting"})["HX-Redirect"] == home
    assert phone.get(home).url == f"{home}{panel.round.pk}/"
    assert Expert.objects.count() == panel.round.ballots.count() == 4


def test_an_invited_expert_who_comes_by_the_code_has_one_ballot(chair, panel_of, room):
    panel = panel_of(["Nurses"] * 3)
    panel.open()
    panel.token(1)
    home = join(room, "expert 1").url
    join(room, "Expert 2")

    page = chair.get(reverse("voting:room", args=[room.pk]))
    chairs(chair, room, admit="", waiting=[each.pk for each, twin in page.context["waiting"] if not twin])

    assert page.text.count("Name already in") == 1
    assert list(panel.round.ballots.values_list("group", flat=True)) == ["Nurses"] * 3
    assert Client().post(f"{home}{panel.round.pk}/save/", {"w#plan": 1}).status_code == 200


def test_ending_the_session_ends_its_code(chair, phone, room):
    chairs(chair, room, end="")

    assert join(room, "Too late").status_code == 404
    assert "No session has that code" in phone.post(CODE, {"code": room.join_code}).text
    assert "No session has that code" in phone.post(CODE, {"code": "- -"}).text


def test_guessing_is_throttled_without_locking_out_the_room(room, monkeypatch):
    monkeypatch.setattr(joining, "WRONG_PER_DEVICE", 3)
    monkeypatch.setattr(joining, "WRONG_PER_ADDRESS", 6)
    guesser, right = Client(), {"code": f" {room.join_code[:3].lower()}-{room.join_code[3:]}"}

    assert [guesser.post(CODE, {"code": "AAAAAA"}).status_code for _ in range(4)] == [200, 200, 200, 429]
    assert guesser.post(CODE, right).status_code == 429
    assert all(Client().post(CODE, right).status_code == 302 for _ in range(8))
    for _ in range(3):
        Client().post(CODE, {"code": "AAAAAA"})

    assert Client().post(CODE, right).status_code == 429
    assert join(room, "By QR code").status_code == 302


def test_no_pages_query_count_grows_with_the_panel(chair, panel, room):
    def queries():
        first = panel.open("ratings")
        for who in range(len(panel.experts)):
            panel.vote(who, [5] * len(KEYS), **{"c#plan": "Why?", "suggestions": "More"})
        panel.close()
        urls = [panel.url(name) for name in ("round", "comments", "items")]
        chair.post(reverse("voting:reveal", args=[room.pk, first.pk]))
        panel.again()
        urls += [panel.url("round"), panel.own_url(0)]
        urls += [
            reverse(f"voting:{name}", args=[room.pk]) for name in ("rounds", "new_round", "experts", "room")
        ]
        urls += [reverse(f"voting:{name}", args=[panel.token(0)]) for name in ("home", "details")]
        counts = []
        for url in urls:
            chair.get(url)
            with CaptureQueriesContext(connection) as made:
                assert chair.get(url).status_code in (200, 302)
            counts.append(len(made))
        return counts

    few = queries()
    panel.invite(["A", "B"] * 3)

    assert queries() == few


def test_a_poll_is_one_query(phone, panel, room, django_assert_num_queries):
    beat = phone.get(reverse("voting:home", args=[panel.token(0)])).context["beat"]

    with django_assert_num_queries(1):
        assert phone.get(reverse("voting:pulse", args=[panel.token(0)]), {"beat": beat}).status_code == 204
