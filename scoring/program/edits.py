"""What a card may still claim after someone has edited it by hand."""

from typing import Any

from scoring.card import Card, Evidence, changed
from scoring.program.steps import Steps


def after_editing(before: Card, after: Card) -> Card:
    """The edited card, without a link or evidence that described other totals than it now gives."""
    if _arithmetic(before) == _arithmetic(after):
        return changed(after, evidence=_in_new_order(before, after))
    return changed(
        after,
        risk=None if after.risk == before.risk else after.risk,
        estimate=None,
        evidence=Evidence(seen=before.evidence.seen),
    )


def _arithmetic(card: Card) -> tuple[Any, ...]:
    steps = Steps(card).nodes
    deciding = {name: steps[name] for name in steps if name.startswith(("points:", "yes:", "applies:"))}
    return card.start, card.clamp, card.higher_is, card.has_points, deciding


def _in_new_order(before: Card, after: Card) -> Evidence:
    def places(card: Card) -> list[tuple[str, int]]:
        return [("", 0), *((item.key, at) for item in card.items for at in range(len(item.slots)))]

    was = {place: column for column, place in enumerate(places(before))}
    columns = [was[place] for place in places(after)]
    rows = [row for row in before.evidence.resampled if len(row) == len(was)]
    return before.evidence.model_copy(
        update={"resampled": tuple(tuple(row[c] for c in columns) for row in rows)}
    )
