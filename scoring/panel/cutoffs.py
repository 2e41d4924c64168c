"""Where the bands' edges lie, from example cases that experts put into bands without seeing their totals."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.card import Band, Card, changed
from scoring.card.base import fold
from scoring.errors import BadInput
from scoring.numbers import PLACES, Floats, show
from scoring.panel.ballots import MOST_DISPUTED, Placements, expert_weights, weights_identify
from scoring.panel.concordance import mid_ranks
from scoring.panel.examples import Example


@dataclass(frozen=True)
class CaseResult:
    key: str
    lines: tuple[tuple[str, str], ...]
    total: float
    counts: tuple[int, ...]  # how many experts chose each band
    panel_band: str  # the median choice
    card_band: str  # under the proposed edges
    against: float  # the share of experts who chose another band than that
    inversions: int  # with how many other cases it stands in the wrong order


@dataclass(frozen=True)
class Cutoffs:
    experts: int
    bands: tuple[str, ...]  # as offered, lowest totals first
    used: tuple[str, ...]  # those that get a range of totals
    edges: tuple[float, ...]  # the total at which each used band but the first begins
    agreement: float
    pairs: int  # of cases that the panel puts in an order
    inversions: int
    weighted_inversions: float
    cases: tuple[CaseResult, ...]  # by total
    most_disputed: tuple[str, ...]
    meaning: str


def cutoffs(
    examples: Sequence[Example],
    bands: Sequence[str],
    placements: Sequence[Placements],
    higher_is: str = "worse",
) -> Cutoffs:
    """The edges under which most placements match. Cases that nobody placed are left out."""
    if len(bands) < 2:
        raise BadInput("Cut-offs need at least two bands.")
    placed = {key for each in placements for key in each.answers}
    cases = sorted((case for case in examples if case.key in placed), key=lambda case: case.total)
    totals, total_of = np.unique([case.total for case in cases], return_inverse=True)
    if len(totals) < 2:
        raise BadInput("Cut-offs need placed cases with at least two different totals.")
    heads, votes = _votes(cases, len(bands), placements)
    by_total = np.zeros((len(totals), len(bands)))
    np.add.at(by_total, total_of, votes)
    band_of = np.array(_best_bands(by_total, lean_high=higher_is == "worse"))
    steps = np.flatnonzero(np.diff(band_of))
    edges = tuple(_edge(totals[at], totals[at + 1]) for at in steps)
    used = tuple(bands[at] for at in np.unique(band_of))
    shown = heads if weights_identify(expert_weights(placements)) else votes
    shares = shown / shown.sum(axis=1, keepdims=True)
    order = np.round(shares @ np.arange(len(bands)), PLACES)
    wrong, distances = inversions(order, totals[total_of])
    matching = heads[np.arange(len(cases)), band_of[total_of]]
    results = tuple(
        CaseResult(
            case.key, case.lines, case.total, tuple(heads[at].tolist()),
            bands[_median(shares[at], lean_high=higher_is == "worse")], bands[band_of[total_of[at]]],
            float(1 - matching[at] / heads[at].sum()), int(wrong[at].sum()),
        )
        for at, case in enumerate(cases)
    )  # fmt: skip
    disputed = sorted(
        (case for case in results if case.against), key=lambda case: (-case.against, -case.inversions)
    )
    agreement, pairs, inverted = (
        float(matching.sum() / heads.sum()),
        int((order[:, None] < order).sum()),
        int(wrong.sum()) // 2,
    )
    meaning = (
        f"These edges match {show(100 * agreement, 0)}% of the experts' placements. The card puts "
        f"{inverted} of {pairs} pairs of cases in the opposite order to the panel's."
    )
    meaning += " That is most of them: check the card's direction." * (2 * inverted > pairs)
    meaning += "".join(
        f" “{band}” suits no total best, so it gets no range." for band in bands if band not in used
    )
    return Cutoffs(
        sum(bool(each.answers) for each in placements), tuple(bands), used, edges, agreement, pairs, inverted,
        float(distances.sum() / 2), results, tuple(case.key for case in disputed[:MOST_DISPUTED]), meaning,
    )  # fmt: skip


def with_edges(card: Card, result: Cutoffs) -> Card:
    """The card with the proposed bands. One that keeps its name keeps its advice."""
    if len(result.used) < 2:
        raise BadInput("The panel put cases of every total in one band, so there is no edge to propose.")
    advice = {fold(band.label): band.advice for band in card.bands}
    edges = itertools.zip_longest(result.used, result.edges)
    return changed(
        card,
        bands=[Band(label=label, below=edge, advice=advice.get(fold(label), "")) for label, edge in edges],
    )


def inversions(reference: Floats, totals: Floats) -> tuple[Floats, Floats]:
    """Cases × cases: which pairs the two put in opposite orders, and how many places apart in `reference`."""
    ranks = mid_ranks(reference[None])[0]
    apart = ranks[:, None] - ranks
    wrong = (apart * (totals[:, None] - totals) < 0).astype(float)
    return wrong, wrong * np.abs(apart)


def _votes(
    cases: Sequence[Example], bands: int, placements: Sequence[Placements]
) -> tuple[np.ndarray, Floats]:
    """Cases × bands, in heads and in weight."""
    row = {case.key: at for at, case in enumerate(cases)}
    heads, votes = np.zeros((len(cases), bands), dtype=int), np.zeros((len(cases), bands))
    for each, weight in zip(placements, expert_weights(placements), strict=True):
        for key, band in each.answers.items():
            if key not in row or band not in range(bands):
                raise BadInput("A ballot names a case or a band that is not in this round.")
            heads[row[key], band] += 1
            votes[row[key], band] += weight
    return heads, votes


def _best_bands(votes: Floats, *, lean_high: bool) -> list[int]:
    """For each total in rising order, a band, never falling, by dynamic programming.

    Most weight matches; among equals, the rest lies fewest bands away; then the riskier band is taken.
    """
    positions = np.arange(votes.shape[1])
    away = votes @ np.abs(positions[:, None] - positions)
    best: list[tuple[tuple[float, ...], list[int]]] = [((0, 0, 0), [])] * len(positions)
    for matched, missed in zip(votes.tolist(), away.tolist(), strict=True):
        best = [
            (
                (
                    round(a + matched[band], PLACES),
                    round(b - missed[band], PLACES),
                    c + (band if lean_high else -band),
                ),
                [*path, band],
            )
            for band, ((a, b, c), path) in enumerate(itertools.accumulate(best, max))
        ]
    return max(best)[1]


def _median(shares: Floats, *, lean_high: bool) -> int:
    return int(np.searchsorted(np.round(np.cumsum(shares), PLACES), 0.5, "right" if lean_high else "left"))


def _edge(below: float, above: float) -> float:
    """Half-way between two totals, as a whole number where one lies between them."""
    middle = round(float(below + above) / 2, PLACES)
    return next(
        (float(whole) for whole in (math.ceil(middle), math.floor(middle)) if below < whole <= above), middle
    )
