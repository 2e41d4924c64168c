import dataclasses
import json
import random

import pytest

from scoring.card import make_card, write_card
from scoring.errors import BadInput
from scoring.panel.ballots import groups_equal
from scoring.panel.bundle import recompute, write_bundle
from scoring.panel.points import aggregate
from scoring.panel.pooling import METHODS
from scoring.panel.swings import weighing
from tests.panels import ballots_of, random_ballots, yes_no_sheet
from tests.support import EXAMPLE

ROWS = [(10 + at, 30, 60 - at) for at in range(8)]


def entries(ballots, **options):
    return json.loads(write_bundle(yes_no_sheet(3), ballots, **options))["ballots"]


@pytest.mark.parametrize("seed", range(24))
def test_a_bundle_gives_its_card_to_the_byte(seed):
    rng, sheet, method = random.Random(seed), weighing(make_card(EXAMPLE)), list(METHODS)[seed % 3]
    ballots = random_ballots(sheet, rng.choice([1, 3, 7, 12]), rng, unable=0.15)
    if seed % 2:
        ballots = groups_equal(
            [dataclasses.replace(b, group=rng.choice("aaabbc"), recused=rng.random() < 0.1) for b in ballots]
        )

    found = recompute(write_bundle(sheet, ballots, method=method, seed=seed))

    assert write_card(found.card) == write_card(aggregate(sheet, ballots, method=method, seed=seed)[0])
    assert found.experts == len(ballots)


def test_a_bundle_shows_neither_groups_nor_the_order_of_voting():
    ballots = ballots_of(ROWS, group="Surgeons")

    bundle = write_bundle(yes_no_sheet(3), ballots)

    assert bundle == write_bundle(yes_no_sheet(3), ballots[::-1])
    assert "Surgeons" not in bundle
    assert len(entries(ballots)) == 8


def test_a_ballot_with_a_rare_weight_is_pooled_with_two_more():
    found = entries(ballots_of(ROWS) + ballots_of([(90, 5, 5)], weight=2))

    assert [(entry.get("experts", 1), entry.get("weight", 1)) for entry in found] == [(1, 1)] * 6 + [(3, 4)]


def test_a_recusal_is_pooled_until_three_stand_behind_every_figure():
    ballots = ballots_of(ROWS) + ballots_of([(90, 10, None)], recused=True)

    assert entries(ballots)[-1]["experts"] == 4
    assert not any(None in entry["weights"].values() for entry in entries(ballots))
    assert [entry["experts"] for entry in entries(ballots, method="median")] == [9]


def test_a_changed_ballot_is_found_out():
    bundle = json.loads(write_bundle(yes_no_sheet(3), ballots_of(ROWS)))
    bundle["ballots"][0]["weights"]["i0"] = 900

    with pytest.raises(BadInput, match="“Item 0” differs"):
        recompute(json.dumps(bundle))


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00\x01", b"[]", b"[" * 100_000, json.dumps(EXAMPLE)], ids=range(5)
)
def test_other_files_are_refused(content):
    with pytest.raises(BadInput, match="not a bundle"):
        recompute(content)
