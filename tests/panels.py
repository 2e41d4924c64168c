"""Simulated ballots."""

import functools

from scoring.card import make_card
from scoring.panel.ballots import Ballot
from scoring.panel.swings import weighing


def levelled_card(items, levels):
    options = [{"code": str(at), "label": f"Level {at}"} for at in range(levels)]
    kind = {"kind": "yes_no"} if levels == 2 else {"kind": "choice", "levels": options}
    made = [{"key": f"i{at}", "label": f"Item {at}", **kind} for at in range(items)]
    return make_card({"title": "Simulated", "higher_is": "worse", "items": made})


@functools.cache
def yes_no_sheet(items):
    return weighing(levelled_card(items, 2))


def ballots_of(rows, **voice):
    return [Ballot({f"i{at}": weight for at, weight in enumerate(row)}, **voice) for row in rows]


def random_ballots(sheet, experts, rng, *, unable=0.0):
    """The first expert judges everything, so that the ballots are linked."""
    return [
        Ballot(
            {s.key: None if expert and rng.random() < unable else rng.randint(1, 100) for s in sheet.swings},
            {middle.key: rng.randint(0, 100) for middle in sheet.middles if rng.random() < 0.8},
        )
        for expert in range(experts)
    ]
