"""Requests that collide, sent to the site at `url`. Each race asserts that one consistent result is left."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

from django.urls import reverse

from accounts.models import AuditEvent, User
from checklists.actions import create_checklist
from checklists.cards.actions import propose_card, to_accept
from checklists.members.actions import invite_member
from scoring.card import make_card
from scoring.panel.frozen import freeze
from tests.sites import Browser
from tests.support import EXAMPLE, PASSWORD
from tests.voting.panel import Panel, fields
from voting.links import invitation_token
from voting.models import Result
from voting.rounds.pooling import counted_ballots


def together(*requests, spread=0.0):
    """The replies to requests that start within `spread` seconds of each other."""
    gate = threading.Barrier(len(requests))

    def send(request):
        gate.wait()
        time.sleep(random.uniform(0, spread))
        return request()

    with ThreadPoolExecutor(len(requests)) as pool:
        replies = list(pool.map(send, requests))
    assert max(reply.status for reply in replies) < 500
    return replies


def close_against_saves(url, admin):
    """A change is in the result if it was acknowledged, and nowhere if it was refused."""
    panel = _panel(admin, 6)
    for who in range(6):
        panel.vote(who, [100, 10, 10, 10, 10])
    saves = [partial(Browser(url).post, panel.own_url(who, "save"), {"w#late": 90}) for who in range(6)]
    closes = [partial(Browser(url, admin).post, panel.url("close")) for _ in range(2)]

    replies = together(*saves, *closes, spread=0.05)

    for expert, reply in zip(panel.experts, replies, strict=False):
        assert expert.ballots.get().typed["w#late"] == {200: "90", 422: "10"}[reply.status]
    voices = [ballot.voice for ballot in counted_ballots(panel.round)]
    again = freeze(panel.sheet.tally(voices, named=False)[0])
    stored = Result.objects.get(round=panel.round).figures
    assert [row["points"] for row in stored["items"]] == [row["points"] for row in again["items"]]
    assert _events(panel.checklist, "round.closed") == 1


def the_chair_against_first_ballots(url, admin):
    """A first ballot locks its row and then the trail, and so do all of the chair's changes to that row."""
    panel = _panel(admin, 6)
    ballot = fields([100, 10, 10, 10, 10]) | {"finish": "1"}
    votes = [partial(Browser(url).post, panel.own_url(who), ballot) for who in range(6)]
    pages = [reverse("voting:expert", args=[panel.checklist.pk, expert.pk]) for expert in panel.experts]
    changes = [
        partial(Browser(url, admin).post, page, {action: "1"})
        for page, action in zip(pages, ("revoke", "reissue", "erase"), strict=False)
    ]
    leaving = partial(Browser(url).post, reverse("voting:details", args=[panel.token(3)]), {"withdraw": "1"})

    together(*votes, *changes, leaving, partial(Browser(url, admin).post, panel.url("close")), spread=0.05)

    for action in ("invitation.revoked", "invitation.reissued", "expert.erased", "expert.withdrew"):
        assert _events(panel.checklist, action) == 1, action
    assert Result.objects.get(round=panel.round).flow["finished"] == panel.round.ballots.counted().count()


def two_publications(url, admin):
    checklist = _checklist(admin)
    proposals = [
        propose_card(checklist_id=checklist.pk, card=make_card(EXAMPLE | {"title": title}), by=admin)
        for title in ("One", "Other")
    ]
    presses = [
        partial(
            Browser(url, admin).post,
            reverse("checklists:publish", args=[checklist.pk, proposal.pk]),
            [("revision", proposal.revision), ("version", 1)]
            + [("accepted", caution) for caution in to_accept(proposal, None)],
        )
        for proposal in proposals * 2
    ]

    together(*presses)

    checklist.refresh_from_db()
    assert list(checklist.scorecards.exclude(version=None)) == [checklist.current]
    assert (checklist.current.version, _events(checklist, "card.published")) == (1, 1)


def an_experts_invitation_used_twice(url, admin):
    panel = _panel(admin, 3)
    link = reverse("voting:invitation", args=[panel.experts[0].pk, invitation_token(panel.experts[0])])

    replies = together(*(partial(Browser(url).post, link, {"consent": "on"}) for _ in range(3)))

    [private_link] = [reply.location for reply in replies if reply.location]
    assert Browser(url).get(private_link).status == 302
    assert _events(panel.checklist, "invitation.claimed") == 1


def a_members_invitation_used_twice(url, admin):
    checklist, users = _checklist(admin), User.objects.count()
    token = invite_member(checklist_id=checklist.pk, role="viewer", note="", by=admin)
    forms = [{"name": "Newcomer", "email": f"{uuid4()}@example.org", "password": PASSWORD} for _ in range(2)]

    together(*(partial(Browser(url).post, reverse("checklists:join", args=[token]), form) for form in forms))

    assert (checklist.members.count(), User.objects.count()) == (2, users + 1)


RACES = [
    close_against_saves,
    the_chair_against_first_ballots,
    two_publications,
    an_experts_invitation_used_twice,
    a_members_invitation_used_twice,
]


def _checklist(admin):
    return create_checklist(card=make_card(EXAMPLE), by=admin)


def _panel(admin, size):
    panel = Panel(_checklist(admin), admin, [""] * size)
    panel.open()
    return panel


def _events(checklist, action):
    return AuditEvent.objects.filter(scope=checklist.pk, action=action).count()
