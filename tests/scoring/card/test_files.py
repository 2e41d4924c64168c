import copy
import json
import random

import pytest

from scoring.card import Range, make_card, read_card, write_card
from scoring.card.wording import range_labels
from scoring.errors import BadInput
from scoring.program import compile_card
from tests.generated import random_card
from tests.support import EXAMPLE


def test_a_written_card_reads_back_the_same():
    for seed in range(40):
        card = random_card(seed)
        assert read_card(write_card(card).encode()) == card


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (["items", 2, "levels", 0, "pionts"], 1, "Item “Sites”, level “One”: the key “pionts” is unknown"),
        (["colour"], "red", "“colour” is unknown"),
        (["items", 3, "levels", 1, "up_to"], 50, "edges must rise, but 50 follows 100"),
        (["items", 3, "levels", 2, "below"], 900, "has no upper edge"),
        (["items", 1, "key"], "PLAN", "both called “PLAN”"),
        (["items", 0, "points"], True, "not true or false"),
        (["items", 0, "kind"], "slider", "“kind” must be"),
        (["items", 0, "when"], {"item": "plan", "is": "yes"}, "in a circle"),
        (["items", 0, "when"], {"item": "gone", "is": "yes"}, "not an item of this card"),
        (["items", 0, "when"], {"item": "sites", "is": "few"}, "not an answer to “Sites”"),
        (["items", 0, "when"], {"item": "sites", "above": 1}, "as a number"),
        (["items", 2, "levels", 0, "points"], None, "every answer, or to none"),
        (["risk", "slope"], 0.04, "must be below zero"),
    ],
)
def test_a_fault_is_named(path, value, words):
    card = place = copy.deepcopy(EXAMPLE)
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value

    with pytest.raises(BadInput, match=words):
        make_card(card)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"format": "weighin/1", "format": 2}', "given twice"),
        (b'{"format": }', "line 1, column 12"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "not a card file"),
        (b'{"format": "weighin/2"}', "weighin/1"),
    ],
    ids=range(5),
)
def test_a_broken_file_is_explained(content, words):
    with pytest.raises(BadInput, match=words):
        read_card(content)


def test_mangled_cards_give_only_clear_errors():
    junk = [None, True, -1, 0, 1e300, 1e-300, "", "yes", "i0", [], [1], [2, 1], {}, {"any": []}, "\ud800"]
    refused = 0
    for seed in range(600):
        rng = random.Random(seed)
        card = place = random_card(seed % 12).plain()
        while True:
            step = rng.choice(list(place) if isinstance(place, dict) else range(len(place)))
            step = "items" if place is card and rng.random() < 0.8 else step
            if not isinstance(place[step], dict | list) or rng.random() < 0.1:
                break
            place = place[step]
        place[step] = rng.choice(junk)
        try:
            write_card(compile_card(read_card(json.dumps(card))).card).encode()
        except BadInput:
            refused += 1
    assert 300 < refused < 600


def test_ranges_read_as_printed_tables_do():
    ranges = [Range(up_to=35), Range(up_to=36), Range(below=38), Range(up_to=38), Range()]

    assert range_labels(ranges, "°C", 1) == [
        "35 °C or less", "35.1 to 36 °C", "36.1 to 37.9 °C", "38 °C", "38.1 °C or more",
    ]  # fmt: skip
    assert range_labels(ranges) == ["35 or less", "Over 35 to 36", "Over 36 to under 38", "38", "Over 38"]
