"""Invitations, the panel's list, recusal, weights, withdrawal and erasure."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from accounts.models import AuditEvent
from scoring.errors import BadInput
from tests.voting.panel import by_key, fields
from voting.experts.actions import Invitee, change_expert
from voting.experts.reading import read_lines
from voting.links import invitation_link
from voting.models import Ballot, Expert

WHOLE = (100, 23, 37, 30, 10)


def page_of(panel, who):
    return reverse("voting:expert", args=[panel.checklist.pk, panel.experts[who].pk])


def test_an_invitation_survives_a_scanner_and_is_claimed_once(phone, panel):
    panel.open()
    link = invitation_link(panel.experts[0])

    assert (
        Client().get(link).status_code
        == Client().head(link).status_code
        == phone.get(link).status_code
        == 200
    )
    assert "Tick the box" in phone.post(link, {}).text
    first, double_tap = (phone.post(link, {"consent": "on"}).url for _ in range(2))
    stranger = Client().post(link, {"consent": "on"}, follow=True)

    assert first == double_tap == phone.get(link).url
    assert "has been used" in stranger.text
    assert first not in stranger.text
    assert phone.get(link[:-3] + "x/").status_code == 404


def test_no_admin_page_or_stored_row_holds_a_private_link(chair, panel):
    panel.open()
    panel.vote(0, WHOLE)
    lists = [reverse(f"voting:{name}", args=[panel.checklist.pk]) for name in ("experts", "links")]

    seen = "".join(
        chair.get(url).getvalue().decode() for url in (panel.url("round"), page_of(panel, 0), *lists)
    )
    stored = str([list(model.objects.values()) for model in (Expert, Ballot, AuditEvent)])

    assert invitation_link(panel.experts[1]) in seen
    assert panel.token(0) not in seen + stored
    assert [e.details for e in AuditEvent.objects.filter(action__startswith="ballot.")] == [{}, {}]


def test_a_new_invitation_shows_nothing_of_the_earlier_answers(chair, phone, panel):
    panel.open()
    panel.close([WHOLE, (100, 1, 1, 1, 1), (100, 2, 2, 2, 2)])
    panel.again()
    panel.vote(0, WHOLE, **{"c#plan": "My secret"})
    old = panel.own_url(0)
    assert "Your answer:" in phone.get(old).text

    chair.post(page_of(panel, 0), {"reissue": ""})
    panel.experts[0].refresh_from_db()
    page = chair.post(invitation_link(panel.experts[0]), {"consent": "on"}, follow=True)
    kept = chair.post(page.request["PATH_INFO"], {"keep": ""}, follow=True)

    assert phone.get(old).status_code == phone.post(f"{old}save/").status_code == 404
    for text in (page.text, kept.text):
        assert "counts until you finish" in text
        assert not any(trace in text for trace in ("Your answer:", 'value="23"', "My secret", 'plan">5'))
    assert panel.round.ballots.counted().get().cast["votes"]["late"] == 23


def test_revoking_takes_effect_at_once_and_the_ballot_stops_counting(chair, phone, panel_of):
    panel = panel_of(5)
    panel.open()
    panel.vote(3, (0, 0, 0, 0, 100))
    unclaimed = invitation_link(panel.experts[4])

    for who in (3, 4):
        chair.post(page_of(panel, who), {"revoke": ""})

    assert phone.post(panel.own_url(3, "save"), fields(WHOLE)).status_code == 404
    assert phone.post(unclaimed, {"consent": "on"}).status_code == 404
    assert by_key(panel.close([WHOLE] * 3))["arms"] == 5


def test_withdrawing_deletes_open_answers_and_leaves_closed_rounds(phone, panel):
    first = panel.open()
    panel.close([WHOLE] * 3)
    panel.open()
    panel.vote(0, WHOLE)

    assert (
        "You have withdrawn"
        in phone.post(reverse("voting:details", args=[panel.token(0)]), {"withdraw": ""}).text
    )

    assert list(panel.round.ballots.filter(excluded=True).values_list("answers", "cast")) == [({}, None)]
    assert first.ballots.counted().count() == 3
    assert phone.get(panel.own_url(0)).status_code == 404
    assert panel.open(small_panel=True).ballots.count() == 2


def test_erasing_leaves_no_identity_and_the_same_results(chair, panel):
    change_expert(expert=panel.experts[0], by=panel.admin, name="Erasable", conflicts="Holds shares")
    panel.open()
    figures = panel.close([WHOLE] * 3).figures

    chair.post(page_of(panel, 0), {"erase": ""})

    stored = str([list(model.objects.values()) for model in (Expert, Ballot, AuditEvent)])
    assert not any(trace in stored for trace in ("Erasable", "expert1@", "Holds shares"))
    assert chair.get(panel.url("round")).context["result"].figures == figures
    assert AuditEvent.objects.filter(action="expert.erased").exists()
    assert chair.post(page_of(panel, 0), {"reissue": ""}).status_code == 422


def test_a_recused_expert_is_not_asked_and_a_later_recusal_takes_their_vote_out(chair, phone, panel_of):
    panel = panel_of(5)
    panel.open()
    consent = {"consent": "on", "recused": "late", "conflicts": "Runs late trials"}

    page = phone.post(invitation_link(panel.experts[3]), consent, follow=True)
    phone.post(page.request["PATH_INFO"], fields((100, 100, 40, 0, 0)) | {"finish": ""})
    panel.vote(4, (100, 100, 40, 0, 0))
    chair.post(page_of(panel, 4), {"weight": 1, "recused": "late"})
    panel.invite([""])
    panel.vote(5, (0, 100, 0, 0, 0))
    change_expert(expert=panel.experts[5], by=panel.admin, recused=["late"])
    result = panel.close([(100, 60, 40, 0, 0)] * 3)

    assert 'name="w#late"' not in page.text
    assert "Runs late trials" in chair.get(page_of(panel, 3)).text
    assert (result.figures["experts"], by_key(result)["late"], by_key(result, "judged")["late"]) == (5, 30, 3)


@pytest.mark.parametrize(("weighting", "points"), [("equal", 67), ("groups", 50), ("chair", 33)])
def test_who_counts_how_much_is_fixed_at_opening(panel_of, weighting, points):
    panel = panel_of(["A"] * 6 + ["B"] * 3)
    for expert in panel.experts[6:]:
        change_expert(expert=expert, by=panel.admin, weight=4)
    panel.open(weighting=weighting)
    change_expert(expert=panel.experts[0], by=panel.admin, weight=5, group="B")

    result = panel.close([(100, 0, 0, 0, 0)] * 6 + [(0, 100, 0, 0, 0)] * 3)

    assert by_key(result)["plan"] == points


@pytest.mark.parametrize(
    ("text", "experts"),
    [
        ("2", [(), ()]),
        ("Expert 1\r\n\r\nExpert 2, Nurses", [("Expert 1",), ("Expert 2", "", "Nurses")]),
        ("Name\tEmail\tGroup\nExpert 1\ta@example.org\tNurses", [("Expert 1", "a@example.org", "Nurses")]),
        ('"One, A" <a@example.org>; <b@example.org>;', [("One, A", "a@example.org"), ("", "b@example.org")]),
        ("a@example.org, b@example.org", [("", "a@example.org"), ("", "b@example.org")]),
        ("a@example.org; Nurses", [("", "a@example.org", "Nurses")]),
    ],
)  # fmt: skip
def test_pasted_experts(text, experts):
    assert read_lines(text) == [Invitee(*each) for each in experts]


@pytest.mark.parametrize("text", ["Expert 1, Expert 2, Expert 3", "Expert 1, a@", "5001", "x" * 151])
def test_a_doubtful_paste_is_refused(text):
    with pytest.raises(BadInput):
        read_lines(text)


def test_an_uploaded_table_adds_each_expert_once_and_seats_them(chair, panel):
    panel.open()
    rows = (
        "Name;E-mail;Group;Weight\nAgain;EXPERT1@example.org;;\n=Zoë;z@example.org;Nurses;1,5\nB;;nurses ;\n"
    )
    file = SimpleUploadedFile("panel.csv", rows.encode("cp1252"))

    confirm = chair.post(
        reverse("voting:experts", args=[panel.checklist.pk]), {"file": file, "upload": ""}
    ).url
    page = chair.post(confirm, {"confirm": ""}, follow=True)

    added = Expert.objects.filter(number__gt=3).order_by("number").values_list("name", "group", "weight")
    assert list(added) == [("=Zoë", "Nurses", 1.5), ("B", "Nurses", 1)]
    assert "1 expert was on the panel already" in page.text
    assert panel.round.ballots.count() == 5
    assert b"\n=Zo" not in chair.get(reverse("voting:links", args=[panel.checklist.pk])).getvalue()
