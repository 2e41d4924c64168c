"""Exports and imports of a 50-item and a 500-item card.

The cards mix yes/no items, five-level choices and ranges, with bands and a risk link. Each figure is the
median CPU time of three runs in one process, on a card with new labels each time so that no cache helps. The
baseline is compiling the same card, which every export but the card file and the CSV begins with. The growth
from 50 items to 500 would be 10 if time were in proportion to size.
"""

import functools
import itertools
import time

from benchmarks.harness import medians, report
from scoring.card import Card, make_card
from scoring.formats import FORMATS, export_card
from scoring.formats.imports.files import import_card
from scoring.program import compile_card

_REPEATS = 3
_serial = itertools.count()


def card_of(size: int) -> Card:
    serial = next(_serial)
    levels = [{"code": f"c{at}", "label": f"Answer {at} of {serial}", "points": at} for at in range(5)]
    ranges = [{"below": 10, "points": 0}, {"up_to": 20.5, "points": 1.5}, {"points": 3}]
    kinds = [
        {"kind": "yes_no", "points": 2},
        {"kind": "choice", "levels": levels},
        {"kind": "ranges", "valid": [0, 100], "decimals": 1, "levels": ranges},
    ]
    items = [{"key": f"q{at}", "label": f"Question {at} of {serial}", **kinds[at % 3]} for at in range(size)]
    bands = [{"below": size, "label": "Low"}, {"label": "High"}]
    risk = {"outcome": "Event", "intercept": -3, "slope": 2 / size}
    return make_card(
        {"title": f"Card {serial}", "higher_is": "worse", "items": items, "bands": bands, "risk": risk}
    )


def seconds(job, inputs) -> float:
    waiting = list(inputs)
    return medians(lambda: job(waiting.pop()), repeats=_REPEATS, clock=time.process_time)[0]


def main() -> None:
    cards = {size: [card_of(size) for _ in range(_REPEATS + 1)] for size in (50, 500)}
    baseline = seconds(compile_card, cards[500])
    report("Compile 500 items, seconds", baseline)

    def measure(name, job, inputs):
        small, large = (seconds(job, inputs(cards[size])) for size in (50, 500))
        note = f"{large / baseline:.1f}× compiling; {large / small:.1f}× the time of 50 items"
        report(f"{name}, 500 items, seconds", large, note=note)

    for name in FORMATS:
        measure(f"Export {name}", functools.partial(export_card, name=name), list)
    for name in ("json", "csv", "xlsx", "fhir"):
        measure(
            f"Import {name}",
            functools.partial(import_card, name="card"),
            lambda some, name=name: [export_card(card, name) for card in some],
        )


if __name__ == "__main__":
    main()
