"""Between rounds: feedback, moderation, changes to the items, and amendments."""

from datetime import UTC, datetime

from checklists.drafts.actions import edit_draft
from checklists.models import Draft
from scoring.card import changed
from tests.voting.panel import by_key
from voting.models import Round

# In, undecided, in, out, undecided.
FIRST = [(9, 2, 8, 1, 5), (8, 5, 7, 2, 5), (7, 9, 9, 3, 6)]
RULE = {
    "rules-scale": 9,
    "rules-kind": "share",
    "rules-threshold": 70,
    "rules-oppose_limit": 15,
    "rules-quantile": 7,
}


def first_round(panel):
    panel.open("ratings")
    panel.vote(
        0, FIRST[0], **{"c#late": "As head of ward 5, I doubt it", "suggestions": "Has a board\n\nIs funded"}
    )
    panel.vote(1, FIRST[1], **{"c#late": "Rude words"})
    panel.vote(2, FIRST[2])
    panel.close()
    return panel.round


def labels():
    return [item.label for item in Draft.objects.get().card.items]


def test_the_next_round_shows_ones_own_answer_and_only_moderated_comments(chair, phone, panel):
    comment = first_round(panel).comments.get(text__contains="ward")
    chair.post(panel.url("comments"), {str(comment.pk): "I <doubt> it", "shown": comment.pk})
    panel.again()

    page = phone.get(panel.own_url(1))

    assert [entry.question.key for entry in page.context["entries"]] == ["late", "arms"]
    assert [entry.earlier.own for entry in page.context["entries"]] == ["5", "5"]
    assert "I &lt;doubt&gt; it" in page.text
    assert not any(trace in page.text for trace in ("ward 5", "Rude words", " checked"))
    assert phone.post(panel.own_url(2), {"keep": "", "w#arms": "1"}, follow=True).text.count(" checked") == 2
    assert panel.round.ballots.get(expert=panel.experts[2]).typed == {"w#late": "9", "w#arms": "1"}


def test_rewording_merging_and_adding_reach_the_next_round_with_their_history(chair, phone, panel):
    first, items = first_round(panel), panel.url("items")
    suggestion = first.comments.get(text="Has a board")

    chair.post(items, {"keys": "plan", "label": "Has a signed plan", "reason": "It was vague."})
    chair.post(items, {"keys": ["late", "arms"], "label": "Changed after the start"})
    chair.post(items, {"label": "Has a safety board", "suggestion": suggestion.pk})
    assert "already has an item" in chair.post(items, {"label": "has a safety  board"}).text
    typed = {"key": "typed", "label": "Typed in the editor", "kind": "yes_no"}
    edit_draft(
        checklist_id=first.checklist_id, edit=lambda c: changed(c, items=[*c.items, typed]), by=panel.admin
    )
    panel.again()

    page = phone.get(panel.own_url(0))
    asked = ["Has a signed plan", "Changed after the start", "Has a safety board", "Typed in the editor"]
    assert [entry.question.label for entry in page.context["entries"]] == asked
    assert "It was “Has an analysis plan”. It was vague." in page.text
    assert list(panel.checklist.item_changes.values_list("change", "before", "after")) == [
        ("reworded", "Has an analysis plan", asked[0]),
        ("merged", "Started late; Extra arms", asked[1]),
        ("added", "", asked[2]),
        ("added", "", asked[3]),
    ]


def test_verdicts_of_all_rounds_flow_into_the_draft(chair, panel):
    first_round(panel)
    panel.again()
    result = panel.close([{"late": 8, "arms": 5}, {"late": 7, "arms": 5}, {"late": 9, "arms": 6}])
    new_round = f"{panel.checklist.get_absolute_url()}rounds/new/"
    assert "still holds 1 item" in chair.get(new_round).text

    chair.post(panel.url("items"), {"apply": ""})
    assert labels() == ["Has an analysis plan", "Started late", "Sites", "Extra arms"]
    chair.post(panel.url("items"), {"apply": "", "undecided": "on"})

    assert labels() == ["Has an analysis plan", "Started late", "Sites"]
    assert "still holds" not in chair.get(new_round).text
    assert [(each["key"], each["stable"]) for each in result.stability["items"]] == [
        ("late", False),
        ("arms", True),
    ]
    assert "You can stop" in chair.get(panel.url("round")).text


def test_ratings_never_become_a_card(chair, panel):
    first_round(panel)

    assert "gives no card" in chair.post(panel.url("propose"), follow=True).text


def test_drop_outs_who_differed_are_reported(panel_of):
    panel = panel_of(12)
    panel.open("ratings")
    panel.close([(9, 9, 8, 8, 9)] * 7 + [(1, 2, 1, 2, 1)] * 5)
    panel.again()

    dropouts = panel.close([(9, 9, 8, 8, 9)] * 7).dropouts

    assert (dropouts["stayed"], dropouts["left"], dropouts["differed"]) == (7, 5, True)


def test_rules_lock_at_opening_and_change_only_by_a_dated_amendment(chair, panel):
    panel.open("ratings")
    deadline = {"deadline": "2099-07-01T12:00", "time_zone": "America/New_York"}

    chair.post(panel.url("edit_round"), RULE | {"rules-threshold": 10})
    assert "is required" in chair.post(panel.url("amend"), RULE | {"rules-threshold": 60}).text
    assert (
        "what the experts are asked"
        in chair.post(panel.url("amend"), RULE | {"rules-scale": 7, "reason": "x"}).text
    )
    assert "Nothing was changed" in chair.post(panel.url("amend"), RULE | {"reason": "x"}).text
    chair.post(panel.url("amend"), RULE | deadline | {"rules-threshold": 60, "reason": "A reviewer asked."})
    result = panel.close([(9, 9, 9, 9, 9), (9, 9, 9, 9, 9), (5, 9, 9, 9, 9)])

    assert by_key(result, "verdict")["plan"] == "in"
    assert Round.objects.get().deadline == datetime(2099, 7, 1, 16, tzinfo=UTC)
    assert [each.reason for each in panel.round.amendments.all()] == ["A reviewer asked."] * 2
    assert "at least 60%" in chair.get(panel.url("round")).text


def test_the_rand_rule_needs_nine_points(chair, panel):
    panel.prepare("ratings")

    refused = chair.post(panel.url("edit_round"), RULE | {"rules-kind": "rand", "rules-scale": 5})
    chair.post(panel.url("edit_round"), RULE | {"rules-kind": "rand"})
    panel.close(FIRST)

    assert "needs a scale of 1–9" in refused.text
    assert "IPRAS 6.85" in chair.get(panel.url("round")).text  # 7, 8, 9: 2.35 + 1.5 × |5 − 8|
