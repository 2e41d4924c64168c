"""What an admin must accept before a card replaces another. It needs only the two cards."""

import itertools
import re

from scoring.card import Card, Item, PerUnit
from scoring.program import compile_card
from scoring.validation.document import listed

_HIDDEN = "The score guided care, and treatment hides risk:"
_DURATION = re.compile(r"\d+[ -](?:minute|hour|day|week|month|year)")


def cautions_for(old: Card | None, new: Card) -> list[str]:
    cautions = []
    items = new.by_key
    if undecided := [items[key].label for key in new.evidence.undecided if key in items]:
        cautions.append(f"Recalibration reversed the direction of {listed(undecided)}.")
    if old is None or not (old.has_points and new.has_points):
        return cautions
    if new.evidence.origin == "recalibration" and (swapped := _reordered(old, new)):
        cautions.append(f"Some answers to {listed(swapped)} now stand in another order of risk.")
    if stale := _stale_words(old, new):
        cautions.append(
            f"The wording of {listed(stale)} quotes figures that were written for the earlier card. "
            "Check that they still hold."
        )
    if _guided_care(new) or (_guided_care(old) and new.evidence.seen):
        if lowered := _lowered(old, new):
            cautions.append(
                f"{_HIDDEN} {listed(lowered)} would count for less, perhaps only because people act on it."
            )
        if _relaxed(old, new):
            cautions.append(
                f"{_HIDDEN} these bands put some cases in a milder band, where they may get less care."
            )
    return cautions


def _stale_words(old: Card, new: Card) -> list[str]:
    """Bands and flags that keep "from 2 points" beside new points, or "7.3% died" beside a new risk link."""
    if (old.slots, old.start) != (new.slots, new.start):
        figure = r"\d"
    elif new.risk and new.risk != old.risk:
        figure = "%"
    else:
        return []
    before, after = (
        [(band.label, band.advice) for band in card.bands]
        + [(flag.label, flag.advice) for flag in card.flags]
        for card in (old, new)
    )
    quoting = {text for words in before for text in words if re.search(figure, _DURATION.sub("", text))}
    return [words[0] for words in after if quoting.intersection(words)]


def _guided_care(card: Card) -> bool:
    return card.evidence.guided_care or bool(card.risk and card.risk.under_current_care)


def _points(item: Item) -> list[float]:
    """The points of an item's own answers, without its special ones."""
    points = [each or 0 for each in item.own_slots]
    if isinstance(item, PerUnit) and not item.full_range:
        return [0, points[0] * (item.counts[1] - item.counts[0])]
    return [0, *points] if len(points) == 1 else points


def _pairs(old: Card, new: Card) -> list[tuple[Item, list[float], list[float]]]:
    """Each scored item of the old card with its points on both cards, as shares of their ranges."""
    sizes = [program.highest - program.lowest for program in map(compile_card, (old, new))]
    later = new.by_key
    return [
        (
            item,
            [100 * each / sizes[0] for each in _points(item)],
            [100 * each / sizes[1] for each in _points(later[item.key])] if item.key in later else [],
        )
        for item in old.items
        if item.is_scored
    ]


def _steps(before: list[float], after: list[float]) -> list[tuple[float, float]]:
    """Every step up between two answers on the old card, with what it has become."""
    if len(before) != len(after):
        return [(max(before) - min(before), max(after, default=0) - min(after, default=0))]
    pairs = itertools.permutations(zip(before, after, strict=True), 2)
    return [(high[0] - low[0], high[1] - low[1]) for low, high in pairs if high[0] > low[0]]


def _lowered(old: Card, new: Card) -> list[str]:
    # Rounding alone moves an item by less than one point in a hundred.
    return [
        item.label
        for item, *points in _pairs(old, new)
        if any(now <= was - 1 for was, now in _steps(*points))
    ]


def _reordered(old: Card, new: Card) -> list[str]:
    return [
        item.label
        for item, before, after in _pairs(old, new)
        if len(before) > 2
        and not getattr(item, "variants", ())
        and any(now < 0 for _, now in _steps(before, after))
    ]


def _relaxed(old: Card, new: Card) -> bool:
    """Whether an edge has moved toward the bad end of the card, or has gone."""
    if (old.slots, old.start) == (new.slots, new.start):
        before = [(band.edge or 0, band.below is None) for band in old.bands[:-1]]
    elif new.evidence.matching_edges:
        before = [(edge, False) for edge in new.evidence.matching_edges]
    else:
        # Nothing relates the two sets of edges, so only a lost band is sure to be a relaxation.
        return len(new.bands) < len(old.bands)
    after = [(band.edge or 0, band.below is None) for band in new.bands[:-1]]
    if len(after) < len(before):
        return True
    # Bands are matched from the bad end.
    if new.higher_is == "worse":
        return any(now > was for was, now in zip(before[::-1], after[::-1], strict=False))
    return any(now < was for was, now in zip(before, after, strict=False))
