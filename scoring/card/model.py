"""The card: items, points, bands and risk link, checked as a whole."""

import graphlib
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from scoring.card.base import (
    MOST_ITEMS,
    Caption,
    Edged,
    Label,
    Number,
    Part,
    Points,
    Prose,
    check_distinct,
    check_edges,
)
from scoring.card.conditions import Condition
from scoring.card.evidence import Evidence
from scoring.card.items import Item, Numeric, Text


class Band(Edged):
    label: Label
    advice: Prose = ""


class Flag(Part):
    """A warning that shows as soon as its condition holds, whatever the total."""

    when: Condition
    label: Label
    advice: Prose = ""


class Risk(Part):
    outcome: Label
    intercept: Number
    slope: Number
    wanted: bool = False
    under_current_care: bool = False


class Estimate(Part):
    """A continuous outcome: intercept + slope × total, and what to add to that for a prediction interval."""

    outcome: Label
    unit: Caption = ""
    intercept: Number
    slope: Number
    interval: tuple[Number, Number]
    coverage: Number = Field(default=0.9, gt=0, lt=1)


class About(Part):
    summary: Prose = ""
    when_to_use: Prose = ""
    pitfalls: Prose = ""
    reading: Prose = ""
    citation: Prose = ""
    terms: Prose = ""


class Card(Part):
    format: Literal["weighin/1"]
    title: Label
    version: int | None = Field(default=None, ge=1)
    based_on: Caption = ""
    adapted: bool = False
    higher_is: Literal["better", "worse"]
    start: Points = 0
    clamp: tuple[Points, Points] | None = None
    items: tuple[Item, ...] = Field(max_length=MOST_ITEMS)
    bands: tuple[Band, ...] = Field(default=(), max_length=50)
    flags: tuple[Flag, ...] = Field(default=(), max_length=200)
    risk: Risk | None = None
    estimate: Estimate | None = None
    about: About = Field(default_factory=About)
    evidence: Evidence = Field(default_factory=Evidence)

    @property
    def by_key(self) -> dict[str, Item]:
        return {item.key: item for item in self.items}

    @property
    def slots(self) -> list[float | None]:
        """Every number of points on the card, item by item. None is still to be voted on."""
        return [points for item in self.items for points in item.slots]

    @property
    def has_points(self) -> bool:
        return bool(self.slots) and None not in self.slots

    def items_with(self, points: Sequence[float | None]) -> tuple[Item, ...]:
        """The items holding other points, given in the order of `slots`."""
        if len(points) != len(self.slots):
            raise ValueError(f"The card holds {len(self.slots)} points, not {len(points)}.")
        rest = (None if value is None else float(value) for value in points)
        return tuple(item.with_slots([next(rest) for _ in item.slots]) for item in self.items)

    def dependency_order(self) -> list[Item]:
        """The items, each after all those that its conditions read."""
        items = self.by_key
        graph = {item.key: keys_read(item.conditions) for item in self.items}
        try:
            return [items[key] for key in graphlib.TopologicalSorter(graph).static_order()]
        except graphlib.CycleError as cycle:
            path = " → ".join(f"“{items[key].label}”" for key in reversed(cycle.args[1]))
            raise ValueError(f"items depend on each other in a circle: {path}") from None

    def plain(self) -> dict[str, Any]:
        """The card as the plain data of its file."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_distinct(([item.key] for item in self.items), "item keys")
        check_edges(self.bands, "band")
        check_distinct(([band.label] for band in self.bands), "bands")
        if self.clamp and self.clamp[0] >= self.clamp[1]:
            raise ValueError("“clamp” gives the lowest total, then a higher one")
        if self.risk and self.estimate:
            raise ValueError("a card has a “risk” or an “estimate”, not both")
        self._check_direction()
        items = self.by_key
        for item in self.items:
            _check_conditions(item.conditions, items, f"item “{item.label}”")
        for flag in self.flags:
            _check_conditions([flag.when], items, f"red flag “{flag.label}”")
        self.dependency_order()
        return self

    def _check_direction(self) -> None:
        if not self.risk:
            return
        rises = (self.higher_is == "better") == self.risk.wanted
        if self.risk.slope and (self.risk.slope > 0) != rises:
            raise ValueError(
                f"higher is {self.higher_is} on this card and the outcome is "
                f"{'wanted' if self.risk.wanted else 'unwanted'}, so the slope of its risk link must be "
                f"{'above' if rises else 'below'} zero; check “higher_is” and “wanted”"
            )


def keys_read(conditions: Iterable[Condition]) -> list[str]:
    """The keys of the items that these conditions test, each once."""
    return list(dict.fromkeys(leaf.item for each in conditions for leaf in each.leaves() if leaf.item))


def _check_conditions(conditions: Iterable[Condition], items: dict[str, Item], owner: str) -> None:
    for leaf in (leaf for each in conditions for leaf in each.leaves()):
        if (item := items.get(leaf.item or "")) is None:
            raise ValueError(f"{owner} depends on “{leaf.item}”, which is not an item of this card")
        if leaf.test == "is":
            codes = [option.code for option in item.options]
            if unknown := [code for code in leaf.is_ if code not in codes]:
                raise ValueError(
                    f"{owner} depends on “{unknown[0]}”, which is not an answer to “{item.label}”"
                )
        elif not isinstance(item, Numeric if leaf.test == "number" else Text):
            wanted = "a number" if leaf.test == "number" else "text"
            raise ValueError(f"{owner} reads “{item.label}” as {wanted}, which it is not")
