"""Where one item's points came from: the cards that led to this one, and what each did to the item."""

from dataclasses import dataclass

from checklists.models import Scorecard
from scoring.card import Card
from scoring.card.wording import answer_rows
from scoring.formats.edition import origin


@dataclass(frozen=True)
class Step:
    scorecard: Scorecard
    origin: str
    answers: list[tuple[str, float | None]] | None  # None where the card lacks the item
    set_points: bool  # False where it took them over from the card before
    spread: float | None


def lineage(scorecard: Scorecard, key: str) -> list[Step]:
    """This card first, then its parent, and so on back to the first."""
    family = {each.pk: each for each in scorecard.checklist.scorecards.select_related("published_by")}
    chain = [family[scorecard.pk]]
    while chain[-1].parent_id:
        chain.append(family[chain[-1].parent_id])
    points = [item.slots if (item := each.card.by_key.get(key)) else None for each in chain]
    return [
        Step(
            each,
            origin(each.card),
            _answers(each.card, key),
            now != before,
            each.card.evidence.spread.get(key),
        )
        for each, now, before in zip(chain, points, [*points[1:], None], strict=True)
    ]


def _answers(card: Card, key: str) -> list[tuple[str, float | None]] | None:
    items = card.by_key
    return answer_rows(items[key], items) if key in items else None
