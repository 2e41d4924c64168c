import pytest

from scoring.card import make_card
from scoring.errors import BadInput
from scoring.panel.ballots import Ballot
from scoring.panel.points import aggregate, implied_points
from scoring.panel.swings import weighing
from tests.support import EXAMPLE, TIMI


def card_of(*items):
    return make_card({"title": "Test", "higher_is": "worse", "items": items})


def choice(key, *points, **more):
    levels = [{"code": f"l{at}", "label": f"Level {at}", "points": each} for at, each in enumerate(points)]
    return {"key": key, "label": key, "kind": "choice", "levels": levels, **more}


def yes_no(key, **more):
    return {"key": key, "label": key, "kind": "yes_no", **more}


def test_every_kind_of_item_has_its_ends_in_words():
    swings = weighing(make_card(EXAMPLE)).swings

    assert [(swing.worst, swing.best) for swing in swings] == [
        ("No", "Yes"), ("Yes", "No"), ("One", "Several"), ("Under 100", "Over 300"), ("0", "4 or more"),
    ]  # fmt: skip
    assert [(middle.label, middle.default) for middle in swings[3].middles] == [("100 to 300", 50)]


def test_the_worst_end_has_the_most_points_where_higher_is_worse():
    swings = {swing.key: swing for swing in weighing(make_card(TIMI)).swings}

    assert (swings["sysbp"].worst, swings["sysbp"].best) == ("Under 100 mmHg", "100 mmHg or more")
    assert (swings["Killip"].worst, swings["Killip"].middles) == ("II / III / IV", ())
    assert "Diabetes is Yes or" in swings["history"].help


def test_tied_levels_stay_tied_and_unplaced_ones_are_evenly_spaced():
    sheet = weighing(card_of(choice("a", 9, 1, 0, 1, 2), yes_no("b")))

    card, _ = aggregate(sheet, [Ballot({"a": 60, "b": 40})])

    assert card.slots == [60, 20, 0, 20, 40, 40]
    assert [middle.current for middle in sheet.middles] == pytest.approx([100 / 9, 200 / 9])


def test_unknown_is_placed_apart_from_the_middle_level():
    special = [
        {"code": "unknown", "label": "Unknown"},
        {"code": "na", "label": "Untestable", "withholds": True},
    ]
    sheet = weighing(card_of(choice("a", None, None, None, special=special), yes_no("b", lowers=True)))
    ballot = Ballot({"a": 80, "b": 20}, dict(zip((m.key for m in sheet.middles), (25, 75), strict=True)))

    card, _ = aggregate(sheet, [ballot])

    assert [middle.label for middle in sheet.middles] == ["Level 1", "Unknown"]
    assert (card.start, card.slots) == (20, [0, 20, 80, 60, -20])
    assert list(implied_points(sheet, ballot).values()) == [80, 20, 60, 20]


def test_dependent_items_are_one_swing_and_keep_their_proportions():
    follow_up = yes_no("b", points=3, when={"item": "a", "is": "yes"})
    sheet = weighing(card_of(yes_no("a", points=1), follow_up, yes_no("c", points=1)))

    card, _ = aggregate(sheet, [Ballot({"a": 4, "c": 1})])

    assert (sheet.swings[0].low, sheet.swings[0].high) == ("a: No; b: Does not apply", "a: Yes; b: Yes")
    assert card.slots == [20, 60, 20]


def test_dependent_items_cannot_mix_points_with_none():
    with pytest.raises(BadInput, match="all of them, or to none"):
        weighing(card_of(yes_no("a", points=20), yes_no("b", when={"item": "a", "is": "yes"})))


def test_an_item_voted_to_zero_can_be_voted_back_in_its_own_direction():
    card = card_of(yes_no("a"), yes_no("b", lowers=True), choice("c", None, None))
    dropped, _ = aggregate(weighing(card), [Ballot({"a": 1, "b": 0, "c": 0})])

    restored, _ = aggregate(weighing(dropped), [Ballot({"a": 5, "b": 3, "c": 2})])

    assert (restored.start, restored.slots) == (30, [50, -30, 0, 20])


def test_an_unfinished_ballot_implies_points_for_what_it_has():
    sheet = weighing(make_card(EXAMPLE))

    assert implied_points(sheet, Ballot({})) == {}
    assert implied_points(sheet, Ballot({"plan": 100, "late": None, "sites": 25})) == {
        "plan": 80,
        "sites": 20,
    }
