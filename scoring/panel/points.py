"""From ballots to a card: the panel's points, how sure they are, and what would change them."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scoring.card import Card, Evidence, changed
from scoring.errors import BadInput
from scoring.library import mark_if_adapted
from scoring.numbers import Floats, largest_remainder, round_half_away
from scoring.panel.ballots import FEWEST_UNNAMED, MOST_DISPUTED, Ballot, weights_identify
from scoring.panel.concordance import Concordance, kendalls_w
from scoring.panel.pooling import METHODS, scaled
from scoring.panel.resampling import FEWEST_RESAMPLED, resample, without_one
from scoring.panel.swings import Weighing
from scoring.panel.tally import Tally, card_from


@dataclass(frozen=True)
class MiddleResult:
    key: str
    label: str
    position: float  # on 0–100 within its swing
    points: int  # above the swing's low end
    placed: int  # by how many experts


@dataclass(frozen=True)
class ItemWeight:
    """One swing's result. All figures are points out of 100."""

    key: str
    label: str
    points: int
    weight: float  # before rounding
    low: float
    high: float
    spread: float
    judged: int
    unable: int
    votes: tuple[float, ...]  # sorted, so that no two items' votes can be joined into a ballot
    middles: tuple[MiddleResult, ...]


@dataclass(frozen=True)
class Weights:
    method: str
    seed: int
    experts: int
    interval: Literal["bootstrap", "range"]
    items: tuple[ItemWeight, ...]
    concordance: Concordance | None
    by_method: dict[str, dict[str, int]]
    without_one: int | None  # leaving out any one expert moves no item by more points than this
    most_disputed: tuple[str, ...]


def implied_points(weighing: Weighing, ballot: Ballot) -> dict[str, int]:
    """By swing and by middle level, the points that one ballot gives so far."""
    weights = [ballot.weights.get(swing.key) for swing in weighing.swings]
    if not any(weights):
        return {}
    spans = largest_remainder([weight or 0 for weight in weights])
    positions = np.array([ballot.middles.get(middle.key, middle.default) for middle in weighing.middles])
    parts = iter(weighing.middle_points(spans.astype(float), positions))
    points: dict[str, int] = {}
    for swing, weight, span in zip(weighing.swings, weights, spans.tolist(), strict=True):
        own = {swing.key: span} | {middle.key: next(parts) for middle in swing.middles}
        if weight is not None:
            points |= own
    return points


def aggregate(
    weighing: Weighing, ballots: Sequence[Ballot], *, method: str = "mean", seed: int = 0
) -> tuple[Card, Weights]:
    """The card that the ballots give, and the results behind it. The order of the ballots has no effect."""
    tally = Tally.of(weighing, list(ballots))
    weights, positions = tally.weights(method), tally.placed(method)
    experts = len(tally.shares)
    # An expert with a rare weight would stand out from resampled panels, and could be the median.
    telling = weights_identify(tally.counts)
    enough = experts >= FEWEST_RESAMPLED and not telling
    interval, resampled = resample(tally, method, weights, seed) if enough else (None, ())
    items = _items(tally, weights, positions, interval)
    disputed = sorted((item for item in items if item.spread), key=lambda item: -item.spread)
    result = Weights(
        method, seed, experts, "bootstrap" if enough else "range", items, kendalls_w(tally.shares),
        _by_method(tally, [method] if telling else METHODS, {method: weights}),
        without_one(tally, method, weights),
        tuple(item.key for item in disputed[:MOST_DISPUTED]),
    )  # fmt: skip
    evidence = Evidence(
        origin="vote",
        summary=_summary(tally, method),
        spread={item.key: item.spread for item in items if item.judged >= FEWEST_UNNAMED},
        resampled=resampled,
        seen=weighing.card.evidence.seen,
    )
    return mark_if_adapted(changed(card_from(weighing, weights, positions), evidence=evidence)), result


def _items(
    tally: Tally, weights: Floats, positions: Floats, interval: Floats | None
) -> tuple[ItemWeight, ...]:
    votes = np.sort(100 * scaled(tally.shares, weights), axis=0)
    judged = (~np.isnan(votes)).sum(axis=0)
    squares = np.nansum(np.square(votes - np.nanmean(votes, axis=0)), axis=0)
    spread = np.sqrt(squares / np.maximum(judged - 1, 1))
    ends = np.array([votes[0], np.nanmax(votes, axis=0)])
    # Beside a weighted mean, the exact votes would show which of them counted for more.
    hidden = np.array([weights_identify(tally.counts[~np.isnan(column)]) for column in tally.shares.T])
    hidden |= (judged < FEWEST_UNNAMED) & (len(votes) >= FEWEST_UNNAMED)
    ends = np.where(hidden, [np.floor(ends[0] / 5) * 5, np.ceil(ends[1] / 5) * 5], ends)
    if interval is not None:
        ends = np.where(judged >= FEWEST_RESAMPLED, 100 * interval, ends)
    spread = np.where(hidden, round_half_away(spread), round_half_away(spread, 2))
    ends, votes = round_half_away(ends, 1), round_half_away(votes, 1)
    whole = largest_remainder(weights)
    parts = tally.weighing.middle_points(whole.astype(float), positions)
    placed = (~np.isnan(tally.positions)).sum(axis=0)
    middles = zip(round_half_away(positions, 1).tolist(), parts, placed.tolist(), strict=True)
    return tuple(
        ItemWeight(
            swing.key, swing.label, int(whole[at]), round(100 * float(weights[at]), 2),
            low=float(ends[0, at]), high=float(ends[1, at]),
            spread=float(spread[at]), judged=int(judged[at]), unable=len(votes) - int(judged[at]),
            votes=() if hidden[at] else tuple(votes[: judged[at], at].tolist()),
            middles=tuple(MiddleResult(middle.key, middle.label, *next(middles)) for middle in swing.middles),
        )
        for at, swing in enumerate(tally.weighing.swings)
    )  # fmt: skip


def _by_method(tally: Tally, methods: Iterable[str], known: dict[str, Floats]) -> dict[str, dict[str, int]]:
    keys = [swing.key for swing in tally.weighing.swings]
    found = {}
    for method in methods:
        # A method that gives no card, such as a median of zero for every item, is left out.
        with contextlib.suppress(BadInput):
            points = largest_remainder(known[method] if method in known else tally.weights(method))
            found[method] = dict(zip(keys, points.tolist(), strict=True))
    return found


def _summary(tally: Tally, method: str) -> str:
    experts = len(tally.shares)
    if experts == 1:
        return "Points from one expert's ballot."
    pooled = ("weighted " if np.ptp(tally.counts) else "") + METHODS[method].lower()
    return f"Points from a vote of {experts:,} experts: the {pooled} of their ballots."
