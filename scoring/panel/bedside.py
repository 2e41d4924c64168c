"""The panel's uncertainty for one case."""

import functools

import numpy as np

from scoring.cases.single import Result
from scoring.numbers import Floats, round_half_away
from scoring.program import Program


def share_in_band(program: Program, result: Result) -> float | None:
    """The share of resampled panels whose points put this case in the band that the card gives it.

    None for an incomplete case, and for a card without bands or without resampled points.
    """
    if result.total is None or (panels := _resampled(program)) is None:
        return None
    totals = round_half_away(panels @ np.append(1, program.amounts_of(result.run)), program.places)
    clamp = program.card.clamp
    return float(
        np.mean(program.at(np.clip(totals, *clamp) if clamp else totals)["band"] == result.run["band"])
    )


@functools.lru_cache(maxsize=64)
def _resampled(program: Program) -> Floats | None:
    card = program.card
    rows, width = card.evidence.resampled, 1 + len(card.slots)
    return np.array(rows) if len(card.bands) > 1 and {len(row) for row in rows} == {width} else None
