"""How the cases on one card are spread over its totals and bands. It shows no single case."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from checklists.assessments.results import total_text
from checklists.models import Scorecard
from checklists.templatetags.figures import number, tone
from scoring.card.wording import band_ranges

# Below this, a breakdown would as good as give each case's result.
FEWEST_SHOWN = 5
MOST_BARS = 25


class BandCount(NamedTuple):
    label: str
    covers: str
    tone: str
    cases: int
    share: str


class Bar(NamedTuple):
    label: str
    cases: int
    x: str
    y: str
    width: str
    height: str


@dataclass(frozen=True)
class Spread:
    assessments: int
    cases: int
    without_total: int
    median: str = ""
    middle_half: tuple[str, ...] = ()
    bands: tuple[BandCount, ...] = ()
    bars: tuple[Bar, ...] = ()

    @property
    def tallest(self) -> int:
        return max(bar.cases for bar in self.bars)


def spread_of(scorecard: Scorecard, *, fewest: int) -> Spread:
    """By each case's latest assessment. With fewer than `fewest` totals, only the counts are given."""
    tallies = list(scorecard.tallies.values_list("total", "cases", "assessments"))
    scored = sorted((total, cases) for total, cases, _ in tallies if total is not None and cases)
    everyone, counted = sum(cases for _, cases, _ in tallies), sum(cases for _, cases in scored)
    counts = (sum(made for _, _, made in tallies), everyone, everyone - counted)
    if counted < fewest:
        return Spread(*counts)
    program, card = scorecard.program, scorecard.card
    totals, cases = map(np.array, zip(*scored, strict=True))
    quartiles = np.quantile(totals, [0.25, 0.5, 0.75], weights=cases, method="inverted_cdf")
    low, median, high = (total_text(program, float(each)) for each in quartiles)
    in_band: Iterable[float] = (
        np.bincount(program.at(totals)["band"].astype(int), cases, len(card.bands)) if card.bands else []
    )
    bands = tuple(
        BandCount(band.label, covers, tone(band, card), int(count), f"{count / counted:.8f}")
        for band, covers, count in zip(card.bands, band_ranges(card), in_band, strict=True)
    )
    return Spread(*counts, median, (low, high), bands, _bars(totals, cases, program.lowest, program.highest))


def _bars(totals: np.ndarray, cases: np.ndarray, lowest: float, highest: float) -> tuple[Bar, ...]:
    step = (highest - lowest) / (MOST_BARS - 1)
    # Whole totals get whole steps, so that no bar covers more possible totals than its neighbour.
    step = np.ceil(step) if step > 1 or (totals == totals.round()).all() else step
    places = np.floor((np.append(totals, highest) - lowest) / step + 1e-9).astype(int)
    heights = np.bincount(places, np.append(cases, 0))
    width, tallest = 100 / len(heights), heights.max()
    return tuple(
        Bar(
            number(lowest + at * step, 2),
            int(count),
            *(
                f"{size:.2f}%"
                for size in (at * width, 86 - 86 * count / tallest, width, 86 * count / tallest)
            ),
        )
        for at, count in enumerate(heights)
    )
