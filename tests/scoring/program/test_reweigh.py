import numpy as np
import pytest

from scoring.card import make_card
from scoring.cases.single import score_case
from scoring.errors import BadInput
from scoring.numbers import largest_remainder
from scoring.program import compile_card
from scoring.program.reweigh import ready_to_weigh, to_hundred
from tests.generated import random_card


def test_any_points_become_whole_and_reach_exactly_0_and_100():
    refused = 0
    for seed in range(200):
        try:
            program = ready_to_weigh(random_card(seed))
        except BadInput:
            refused += 1
            continue
        points = np.random.default_rng(seed).normal(size=len(program.card.slots))

        card = to_hundred(program, points)

        result = compile_card(card)
        assert (result.lowest, result.highest) == (0, 100), seed
        assert all(value == int(value) for value in [card.start, *card.slots]), seed
    assert refused < 40  # those with a condition inside the range of a per-unit item


def test_items_that_take_points_away_set_the_start():
    items = [
        {"key": "a", "label": "A", "kind": "yes_no"},
        {"key": "b", "label": "B", "kind": "yes_no", "lowers": True},
        {"key": "c", "label": "C", "kind": "per_unit", "counts": [1, 4], "lowers": True},
    ]
    program = ready_to_weigh(make_card({"title": "T", "higher_is": "better", "items": items}))

    card = to_hundred(program, np.array(program.card.slots) * [5, 3, 2])

    assert (card.start, card.slots) == (50, [50, -30, -20])
    assert score_case(compile_card(card), {"a": "no", "b": "no", "c": 2}).total == 43.333333333


def test_equal_remainders_favour_the_larger_weight_then_the_earlier():
    assert largest_remainder([1, 1, 1]).tolist() == [34, 33, 33]
    assert largest_remainder([20.5, 79.5]).tolist() == [20, 80]


def test_no_weight_at_all_is_refused():
    program = ready_to_weigh(random_card(1, conditions=False))

    with pytest.raises(BadInput, match="above zero"):
        to_hundred(program, np.zeros(len(program.card.slots)))
