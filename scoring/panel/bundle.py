"""A round's unnamed ballots and settings in one file, from which anyone can recompute its card."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError

from scoring.card import Card, changed, make_card
from scoring.card.base import Number, Part
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.panel.averages import average
from scoring.panel.ballots import FEWEST_UNNAMED, Ballot
from scoring.panel.points import aggregate
from scoring.panel.pooling import scaled
from scoring.panel.swings import Weighing
from scoring.panel.swings import weighing as weighing_of
from scoring.panel.tally import Tally, card_from

MOST_BYTES = 100_000_000


class _Entry(Part):
    weights: dict[str, Number | None]
    middles: dict[str, Number] = {}
    weight: Number = 1
    experts: int = Field(default=1, ge=1)  # more than one where ballots are pooled

    def ballot(self) -> Ballot:
        return Ballot(self.weights, self.middles, weight=self.weight)


class _Bundle(Part):
    format: Literal["weighin-bundle/1"]
    method: str
    seed: int
    card: dict[str, Any]
    ballots: list[_Entry] = Field(max_length=10_000)
    result: dict[str, Any]
    # The spread and the resamples cannot be recomputed, as when ballots are pooled.
    copy_evidence: bool = False


@dataclasses.dataclass(frozen=True)
class Recomputed:
    card: Card
    experts: int
    pooled: int  # how many of their ballots the bundle holds only as one


def write_bundle(
    weighing: Weighing,
    ballots: Sequence[Ballot],
    *,
    method: str = "mean",
    seed: int = 0,
    result: Card | None = None,
) -> str:
    """The bundle as JSON. It names no expert or group, and its order follows from the ballots' contents.

    `result` is the card that the round recorded, if it did.
    """
    tally = Tally.of(weighing, list(ballots))
    card, _ = aggregate(weighing, ballots, method=method, seed=seed)
    result, hidden = result or card, _identifying(tally)
    # A median or trimmed mean cannot be rebuilt from a pool of some ballots, only from a pool of all.
    entries = _entries(tally, hidden | (hidden.any() and method != "mean"), method)
    check = Tally.of(weighing, [entry.ballot() for entry in entries])
    if difference := _difference(card_from(weighing, check.weights(method), check.placed(method)), result):
        raise BadInput(f"The stored ballots no longer give the round's card: {difference} differs.")
    bundle = _Bundle(
        format="weighin-bundle/1", method=method, seed=seed, card=weighing.card.plain(), ballots=entries,
        result=result.plain(), copy_evidence=bool(hidden.any()) or result.evidence != card.evidence,
    ).model_dump(mode="json", exclude_defaults=True)  # fmt: skip
    lines = {key: json.dumps(value, ensure_ascii=False) for key, value in bundle.items()}
    lines["ballots"] = (
        "[\n" + ",\n".join(f"    {json.dumps(e, ensure_ascii=False)}" for e in bundle["ballots"]) + "\n  ]"
    )
    return "{\n" + ",\n".join(f'  "{key}": {line}' for key, line in lines.items()) + "\n}\n"


def recompute(content: bytes | str) -> Recomputed:
    """The card from a bundle's ballots. It is refused unless it has the points that the bundle records."""
    if len(content) > MOST_BYTES:
        raise BadInput(f"A bundle can be {MOST_BYTES // 1_000_000} MB at most.")
    try:
        bundle = _Bundle.model_validate(json.loads(content))
    except ValidationError as error:
        place = " → ".join(
            map(str, min((each["loc"] for each in error.errors()), key=lambda at: at != ("format",)))
        )
        raise BadInput(
            f"This is not a bundle of ballots: see “{place or 'format'}”. Download it again."
        ) from None
    except (ValueError, RecursionError):
        raise BadInput("This is not a bundle of ballots, which is a JSON file. Download it again.") from None
    recorded = make_card(bundle.result)
    ballots = [entry.ballot() for entry in bundle.ballots]
    card, _ = aggregate(weighing_of(make_card(bundle.card)), ballots, method=bundle.method, seed=bundle.seed)
    if difference := _difference(card, recorded):
        raise BadInput(f"The ballots do not give the card that the bundle records: {difference} differs.")
    pooled = sum(entry.experts for entry in bundle.ballots if entry.experts > 1)
    card = changed(card, evidence=recorded.evidence) if bundle.copy_evidence else card
    return Recomputed(card, sum(entry.experts for entry in bundle.ballots), pooled)


def _difference(card: Card, recorded: Card) -> str:
    for item, other in zip(card.items, recorded.items, strict=False):
        if item != other:
            return f"“{item.label}”"
    return (
        ""
        if (card.start, card.slots) == (recorded.start, recorded.slots)
        else "the start or the list of items"
    )


def _identifying(tally: Tally) -> NDArray[np.bool_]:
    """The ballots that a recusal or a rare weight points to, and enough others to hide them."""
    answered = ~np.isnan(np.hstack([tally.shares, tally.positions]))
    _, kind = np.unique(tally.counts, return_inverse=True)
    hidden = tally.recused.astype(bool)
    while True:
        if hidden.any() or kind.any():
            hidden |= (np.bincount(kind, ~hidden) < FEWEST_UNNAMED)[kind]
        within = answered[hidden].sum(axis=0)
        helps = answered[:, (within > 0) & (within < FEWEST_UNNAMED)].sum(axis=1) * ~hidden
        if not helps.any():
            return hidden
        hidden[helps.argmax()] = True


def _entries(tally: Tally, hidden: NDArray[np.bool_], method: str) -> list[_Entry]:
    def entry(shares: Floats, positions: Floats, weight: float, experts: int = 1) -> _Entry:
        weights = zip(tally.weighing.swings, shares.tolist(), strict=True)
        middles = zip(tally.weighing.middles, positions.tolist(), strict=True)
        return _Entry(
            weights={
                swing.key: None if np.isnan(share) else round(100 * share, 13) for swing, share in weights
            },
            middles={
                middle.key: min(position, 100) for middle, position in middles if not np.isnan(position)
            },
            weight=weight,
            experts=experts,
        )

    entries = [
        entry(tally.shares[at], tally.positions[at], tally.counts[at]) for at in np.flatnonzero(~hidden)
    ]
    if not hidden.any():
        return entries
    weights, positions, counts = tally.weights(method), tally.placed(method), tally.counts[hidden]
    if not hidden.all():
        # With the panel's own figures in their gaps, the ballots' mean pulls exactly as they did.
        votes, placed = scaled(tally.shares, weights)[hidden], tally.positions[hidden]
        weights = average(np.where(np.isnan(votes), weights, votes), counts, method)
        positions = average(np.where(np.isnan(placed), positions, placed), counts, method)
    return [*entries, entry(weights, positions, counts.sum(), len(counts))]
