"""A card as a panel weighs it: one swing for each item, or for each group of dependent items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.card import Card, Choice, Item, Measurement, PerUnit, Ranges, Text, YesNo, changed
from scoring.card.wording import describe, level_labels, slot_labels
from scoring.errors import BadInput
from scoring.numbers import PLACES, Floats, round_half_away, show
from scoring.program import Program
from scoring.program.groups import Group
from scoring.program.reweigh import ready_to_weigh

_MOST_NAMED = 4


@dataclass(frozen=True)
class Middle:
    """A level that an expert places between its swing's low end (0) and high end (100)."""

    key: str
    label: str
    default: float  # where it goes if nobody places it
    current: float | None  # where the card's points have it, if it has any
    special: bool  # an answer off the scale, such as "unknown", whose order among the others is not given


@dataclass(frozen=True)
class Swing:
    """The move from the answers that give the fewest points (`low`) to those that give the most (`high`)."""

    key: str
    label: str
    help: str
    items: tuple[str, ...]
    low: str
    high: str
    worst: str
    best: str
    middles: tuple[Middle, ...]


@dataclass(frozen=True, eq=False)
class Weighing:
    card: Card
    program: Program
    swings: tuple[Swing, ...]
    groups: tuple[Group, ...]  # one for each swing
    # By slot: its swing; its middle level or -1; its points in a swing of one, or its swing's low end.
    _swing_of: NDArray[np.intp]
    _middle_of: NDArray[np.intp]
    _base: Floats

    @cached_property
    def middles(self) -> tuple[Middle, ...]:
        return tuple(middle for swing in self.swings for middle in swing.middles)

    def points(self, weights: Floats, positions: Floats) -> Floats:
        """Unrounded points (… × slots) from weights (… × swings) and positions on 0–100 (… × middles)."""
        padded = np.concatenate([positions / 100, np.zeros((*positions.shape[:-1], 1))], axis=-1)
        return weights[..., self._swing_of] * (self._base + padded[..., self._middle_of])

    def middle_points(self, spans: Floats, positions: Floats) -> list[int]:
        """How far above its swing's low end each middle level lies, rounded as on the card."""
        middles, slots = np.unique(self._middle_of, return_index=True)
        own, low = (
            round_half_away(np.round(self.points(spans, at)[slots[middles >= 0]], PLACES))
            for at in (positions, np.zeros_like(positions))
        )
        return (own - low).astype(int).tolist()


def weighing(card: Card) -> Weighing:
    """The card's swings. Points that it already has give the order of levels, and which are tied."""
    card, program = _reopened(card)
    points = np.array(program.card.slots, dtype=float)
    swing_of, middle_of = np.zeros(len(points), dtype=np.intp), np.full(len(points), -1)
    base = np.zeros(len(points))
    items, own = program.card.by_key, card.by_key
    swings: list[Swing] = []
    groups = [group for group in program.groups if not _is_flat(group, points)]
    placed = 0
    for group in groups:
        unvoted = [None in own[item.key].slots for item in group.scored]
        if len(set(unvoted)) > 1:
            raise BadInput(
                f"“{group.scored[0].label}” and the items tied to it are weighed together. "
                "Give points to all of them, or to none."
            )
        levels = _Levels(program, items, group, points[group.slots])
        middles = levels.middles(unvoted=unvoted[0])
        swing_of[group.slots], base[group.slots] = len(swings), levels.unit
        for position, (_, slots) in enumerate(middles, placed):
            middle_of[group.slots[slots]], base[group.slots[slots]] = position, levels.floor
        placed += len(middles)
        swings.append(levels.swing(tuple(middle for middle, _ in middles)))
    return Weighing(card, program, tuple(swings), tuple(groups), swing_of, middle_of, base)


def _is_flat(group: Group, points: Floats) -> bool:
    return bool(np.ptp(group.amounts @ points[group.slots]) < 10.0**-PLACES)


def _reopened(card: Card) -> tuple[Card, Program]:
    """An item whose answers all give the same points, as after a vote of zero, is open to the vote again."""
    if card.has_points and not any(card.slots):
        card = _without_points(card, card.items)
    program = ready_to_weigh(card)
    points = np.array(program.card.slots, dtype=float)
    if flat := [item for group in program.groups if _is_flat(group, points) for item in group.scored]:
        card = _without_points(card, flat)
        program = ready_to_weigh(card)
    return card, program


def _without_points(card: Card, flat: Sequence[Item]) -> Card:
    def emptied(item: Item) -> Item:
        blank = item.with_slots([None] * len(item.slots))
        return blank.model_copy(update={"lowers": True}) if getattr(item, "lowers", False) else blank

    keys = {item.key for item in flat}
    return changed(card, items=[emptied(item) if item.key in keys else item for item in card.items])


class _Levels:
    """The levels that one group can reach, each from 0 (its fewest points) to 1 (its most)."""

    def __init__(self, program: Program, items: dict[str, Item], group: Group, points: Floats) -> None:
        self.program, self.items, self.group = program, items, group
        self.first = group.scored[0]
        totals = group.amounts @ points
        low, span = totals.min(), np.ptp(totals)
        self.of_case = np.round((totals - low) / span, PLACES)
        # The lowest level of such an item can be zero.
        lone = len(group.scored) == 1 and self.first.earns_one_level
        self.floor = 0.0 if lone else low / span
        self.unit = (points - low) / span + self.floor

    def swing(self, middles: tuple[Middle, ...]) -> Swing:
        scored = self.group.scored
        low, high = self._words(0), self._words(1)
        worst, best = (low, high) if self.program.card.higher_is == "better" else (high, low)
        notes = [item.help for item in scored]
        if len(scored) == 1 and isinstance(self.first, YesNo) and self.first.yes_if:
            notes.append(f"Yes if {describe(self.first.yes_if, self.items)}.")
        if len(scored) == 1 and self.first.when:
            notes.append(f"Asked only if {describe(self.first.when, self.items)}.")
        return Swing(
            self.first.key, " + ".join(item.label for item in scored), " ".join(filter(None, notes)),
            tuple(item.key for item in scored), low, high, worst, best, middles,
        )  # fmt: skip

    def middles(self, *, unvoted: bool) -> list[tuple[Middle, list[int]]]:
        """Each middle level with its slots. Several items weighed together keep their proportions."""
        item, amounts = self.first, self.group.amounts
        levels = np.unique(self.of_case)
        if len(self.group.scored) > 1 or len(levels) < 3:
            return []
        own = len(item.own_slots)
        earned = amounts[:, 1:] if isinstance(item, PerUnit) else amounts
        fixed = np.unique([0, 1, *self.of_case[~earned.any(axis=1)]])
        even = np.interp(np.arange(len(levels)), np.searchsorted(levels, fixed), fixed)
        tied: dict[tuple[float, int], list[int]] = {}
        for slot in np.flatnonzero(amounts.any(axis=0)).tolist():
            level = self.of_case[amounts[:, slot].argmax()]
            if level not in fixed and not (isinstance(item, PerUnit) and slot == 0):
                # Before a vote, "unknown" is tied to the middle of the scale only by its placeholder.
                tied.setdefault((level, slot if unvoted and slot >= own else 0), []).append(slot)
        labels = slot_labels(item, self.items)
        return [
            (
                Middle(
                    f"{item.key}#{slots[0] + 1}",
                    _any_of([labels[slot] for slot in slots]),
                    round(100 * float(level if unvoted else even[np.searchsorted(levels, level)]), 6),
                    current=None if unvoted else round(100 * float(level), 6),
                    special=slots[0] >= own,
                ),
                slots,
            )
            for (level, _), slots in sorted(tied.items())
        ]

    def _words(self, level: int) -> str:
        cases = np.flatnonzero(self.of_case == level)
        if len(self.group.scored) == 1:
            return _any_of(self._answers(self.first, 0, cases))
        run, first, parts = self.program.run(self.group.cases()), 0, []
        # With the picked answers named, a range needs no word on the condition under which it holds.
        plain = not any(isinstance(item, Measurement | Text) for item in self.group.items)
        for item in self.group.items:
            if item.is_scored:
                parts.append(f"{item.label}: {self._answers(item, first, cases[:1], plain=plain)[0]}")
                first += len(item.slots)
            elif (
                isinstance(item, Choice | YesNo)
                and item.is_asked
                and (not item.when or run[f"applies:{item.key}"][cases[0]])
            ):
                parts.append(f"{item.label}: {item.options[run.answers[item.key][cases[0]]].label}")
        return "; ".join(parts)

    def _answers(self, item: Item, first: int, cases: NDArray[np.intp], *, plain: bool = False) -> list[str]:
        """What these cases answer to one item, whose slots begin at `first`."""
        amounts = self.group.amounts[cases, first : first + len(item.slots)]
        labels, nothing = slot_labels(item, self.items), "No"
        if isinstance(item, Ranges) and plain:
            own = [label for _, levels in item.scales for label in level_labels(item, levels)]
            labels[: len(own)] = own
        if isinstance(item, PerUnit):
            nothing, labels[0] = _counted_ends(item)
        applies = np.ones(len(cases), dtype=bool)
        if item.when:
            applies = self.program.run(self.group.cases())[f"applies:{item.key}"][cases]
        return [
            *[nothing] * bool((applies & ~amounts.any(axis=1)).any()),
            *(labels[slot] for slot in np.flatnonzero(amounts.any(axis=0))),
            *["Does not apply"] * (not applies.all()),
        ]


def _counted_ends(item: PerUnit) -> tuple[str, str]:
    least, most = item.valid or (-np.inf, np.inf)
    low, high = max(least, item.counts[0]), min(most, item.counts[1])
    unit = f" {item.unit}" if item.unit else ""
    return (
        f"{show(low)}{unit}{' or less' * (0 != low > least)}",
        f"{show(high)}{unit}{' or more' * (high < most)}",
    )


def _any_of(labels: Sequence[str]) -> str:
    more = [f"{len(labels) - _MOST_NAMED} more"] if len(labels) > _MOST_NAMED else []
    return " / ".join([*labels[:_MOST_NAMED], *more])
