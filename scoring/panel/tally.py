"""A round's ballots as arrays, in an order that depends on nothing but their contents."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.card import Card, Item, changed
from scoring.errors import BadInput
from scoring.numbers import PLACES, Floats
from scoring.panel.averages import average, average_many
from scoring.panel.ballots import Ballot, as_arrays, expert_weights
from scoring.panel.pooling import METHODS, check_linked, pool
from scoring.panel.swings import Weighing
from scoring.program.reweigh import to_hundred


@dataclass(frozen=True, eq=False)
class Tally:
    """NaN marks what an expert did not judge. Experts who judged nothing are left out."""

    weighing: Weighing
    shares: Floats  # ballots × swings, each row adding up to one
    positions: Floats  # ballots × middle levels, on 0–100
    counts: Floats  # how much each ballot counts
    recused: Floats
    fingerprint: int

    @classmethod
    def of(cls, weighing: Weighing, ballots: list[Ballot]) -> Self:
        if not ballots:
            raise BadInput("There are no ballots to pool.")
        weights, positions = as_arrays(weighing, ballots)
        cast = np.flatnonzero(~np.isnan(weights).all(axis=1))
        shares = weights[cast] / np.nansum(weights[cast], axis=1, keepdims=True)
        check_linked(shares, [swing.label for swing in weighing.swings])
        counts = expert_weights(ballots)[cast]
        contents = np.column_stack([shares, positions[cast] / 100, counts / counts.max()])
        rows = [row.tobytes() for row in np.nan_to_num(contents * 10**PLACES + 0.3, nan=-1).astype("<i8")]
        order = sorted(range(len(rows)), key=rows.__getitem__)
        digest = hashlib.sha256(b"".join(sorted(rows))).digest()
        recused = np.array([ballot.recused for ballot in ballots])[cast]
        return cls(
            weighing, shares[order], positions[cast][order], counts[order], recused[order],
            int.from_bytes(digest[:16]),
        )  # fmt: skip

    def weights(self, method: str) -> Floats:
        if method not in METHODS:
            raise BadInput(f"“{method}” is not a way to pool ballots. Use one of: {', '.join(METHODS)}.")
        return pool(self.shares, self.counts, method)

    def placed(self, method: str, panels: Floats | None = None) -> Floats:
        """Where the panel, or each of several, puts the middle levels.

        Experts who left one out take no part in it. If all did, it is evenly spaced.
        """
        if panels is None:
            pooled = average(self.positions, self.counts, method)
            return np.where(np.isnan(pooled), [middle.default for middle in self.weighing.middles], pooled)
        pooled = average_many(self.positions, panels, method)
        return np.where(np.isnan(pooled), self.placed(method), pooled)


def card_from(weighing: Weighing, weights: Floats, positions: Floats) -> Card:
    """The card with whole points that reach exactly 0 and 100."""
    card = to_hundred(weighing.program, weighing.points(weights * 100, positions))
    # Zero has no sign, so an item voted down to it must say which way it points for the next vote.
    lowering = {
        item.key
        for item, old in zip(card.items, weighing.program.card.items, strict=True)
        if hasattr(item, "lowers") and item.is_scored and not any(item.slots) and _falls(old)
    }
    if not lowering:
        return card
    items = [
        item.model_copy(update={"lowers": True}) if item.key in lowering else item for item in card.items
    ]
    return changed(card, items=items)


def _falls(item: Item) -> bool:
    own = [points or 0 for points in item.own_slots]
    return own[-1] < (own[0] if len(own) > 1 else 0)
