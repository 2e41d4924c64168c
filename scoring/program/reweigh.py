"""New points for an existing card: placeholders before a vote, and whole points that reach 0 and 100."""

import numpy as np
from numpy.typing import ArrayLike

from scoring.card import Card, Choice, Evidence, Item, PerUnit, Ranges, changed
from scoring.errors import BadInput
from scoring.numbers import PLACES, Floats, largest_remainder, round_half_away
from scoring.program.compile import Program, compile_card
from scoring.program.groups import Group


def with_points(card: Card, points: ArrayLike, start: float = 0) -> Card:
    """The card with other points, in the order of its slots, and nothing that described the old ones."""
    items = card.items_with(np.round(np.asarray(points, dtype=float), PLACES).tolist())
    return changed(
        card, items=items, start=start, evidence=Evidence(seen=card.evidence.seen),
        version=None, clamp=None, bands=(), risk=None, estimate=None,
    )  # fmt: skip


def ready_to_weigh(card: Card) -> Program:
    """The card in the form that votes and data reweigh.

    Per-unit items hold points for their full range. Items still without points get placeholders from 0 to
    1 that give only the order of their levels, with special answers in the middle.
    """
    items = list(card.items)
    start = card.start
    for position, item in enumerate(items):
        if isinstance(item, PerUnit):
            items[position], least = _over_full_range(item)
            start += 0 if item.when else least
    clamp = card.clamp if card.has_points else None
    program = compile_card(
        changed(card, items=[_placeholders(item) for item in items], start=start, clamp=clamp)
    )
    for group in program.groups:
        per_unit = [item for item in group.scored if isinstance(item, PerUnit)]
        # Its best or worst case could then lie at a fraction of its points.
        if per_unit and (np.round(group.amounts, PLACES) % 1).any():
            raise BadInput(
                f"“{per_unit[0].label}” counts per unit, but a condition or its precision cuts its range "
                "short, so whole points cannot reach exactly 0 and 100. Turn it into ranges."
            )
    return program


def to_hundred(program: Program, points: ArrayLike) -> Card:
    """Whole points in proportion to `points` (one per slot) that reach exactly 0 and 100.

    `program` comes from `ready_to_weigh`. The groups share 100 by largest remainder. An item that stands
    alone has its lowest level at 0, unless it is one that takes points away, which the start makes up for.
    """
    points = np.asarray(points, dtype=float)
    spans = [np.ptp(group.amounts @ points[group.slots]) for group in program.groups]
    if not np.sum(spans) > 0:
        raise BadInput("Every item would get no points. At least one must have a weight above zero.")
    whole = np.zeros(len(points))
    start = 0.0
    for group, share in zip(program.groups, largest_remainder(spans), strict=True):
        if share:
            whole[group.slots] = whole_points(group, points[group.slots], int(share))
            start -= (group.amounts @ whole[group.slots]).min()
    return with_points(program.card, whole, round(start, PLACES))


def _over_full_range(item: PerUnit) -> tuple[PerUnit, float]:
    """The item counted across its plausible range, and the points that its low end gave before."""
    floor, ceiling = item.valid or item.counts
    low, high = max(item.counts[0], floor), min(item.counts[1], ceiling)
    if low >= high:
        raise BadInput(f"“{item.label}” counts only values that are not plausible. Mend one of its ranges.")
    wide = item.model_copy(update={"full_range": True, "counts": (low, high)})
    if item.points is None:
        return wide, 0
    rate = item.points / (item.counts[1] - item.counts[0]) if item.full_range else item.points
    least = rate * (low - item.counts[0] if item.full_range else low)
    specials = [(each.points or 0) - least for each in item.counted_special]
    return wide.with_slots([round(value, PLACES) for value in (rate * (high - low), *specials)]), least


def _placeholders(item: Item) -> Item:
    if None not in item.slots:
        return item
    if isinstance(item, Choice):
        own = np.linspace(0, 1, len(item.levels))
    elif isinstance(item, Ranges):
        own = np.concatenate([np.linspace(0, 1, len(levels)) for _, levels in item.scales])
        own = 1 - own if item.lowers else own
    else:
        own = np.array([-1.0 if getattr(item, "lowers", False) else 1.0])
    middle = own[0] / 2 if len(own) == 1 else 0.5
    return item.with_slots([*np.round(own, PLACES).tolist(), *[float(middle)] * len(item.counted_special)])


def whole_points(group: Group, points: Floats, span: int) -> Floats:
    """A group's points, scaled and rounded so that its best and worst cases lie `span` apart."""
    points = points.copy()
    first = 0
    for item in group.scored:
        own = slice(first, first := first + len(item.slots))
        if item.earns_one_level:
            points[own] -= points[own][group.amounts[:, own].any(axis=0)].min()
    exact = points * span / np.ptp(group.amounts @ points)
    whole = round_half_away(np.round(exact, PLACES))
    # Where several points add up, rounding each can miss the span. Stretch or shrink them together, one
    # rounding at a time (Sainte-Laguë's order); each moves the span by one at most, so none overshoots.
    size, sign = np.abs(exact), np.sign(exact)
    for _ in range(4 * len(points) * (span + 1)):
        gap = round(span - np.ptp(group.amounts @ whole), PLACES)
        if not gap:
            return whole
        step = np.sign(gap)
        movable = (size > 0) & (np.abs(whole) + step >= 0)
        due = np.where(movable, step * (np.abs(whole) + step / 2) / np.where(movable, size, 1), np.inf)
        whole[due.argmin()] += step * sign[due.argmin()]
    raise ArithmeticError(f"No whole points give “{group.scored[0].label}” a span of {span}.")
