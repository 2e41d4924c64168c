"""The panel's uncertainty for one case."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scoring.cases.single import read_case
from scoring.numbers import round_half_away
from scoring.program import Program


def band_share(program: Program, typed: Mapping[str, Any]) -> float | None:
    """The share of resampled panels whose points put this case in the band that the card gives it.

    None for an incomplete case, and for a card without bands or without resampled points.
    """
    card = program.card
    rows = card.evidence.resampled
    width = 1 + len(card.slots)
    if len(card.bands) < 2 or not rows or any(len(row) != width for row in rows):
        return None
    answers, problems = read_case(program, typed)
    run = program.run(answers)
    if problems or not run["complete"]:
        return None
    totals = round_half_away(np.array(rows) @ np.append(1, program.amounts(answers)), program.places)
    bands = program.at(np.clip(totals, *card.clamp) if card.clamp else totals)["band"]
    return float(np.mean(bands == run["band"]))
