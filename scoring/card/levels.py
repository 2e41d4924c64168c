"""What items are built from: answers to pick, ranges of a number, and other units."""

from typing import NamedTuple, Self

from pydantic import Field, model_validator

from scoring.card.base import (
    MOST_LEVELS,
    Caption,
    Code,
    Edged,
    Label,
    Number,
    Part,
    Points,
)
from scoring.card.conditions import Condition


class Option(NamedTuple):
    """An answer that is picked, not typed."""

    code: str
    label: str
    matches: tuple[str, ...] = ()


class Level(Part):
    code: Code
    label: Label
    points: Points | None = None
    matches: tuple[Code, ...] = Field(default=(), max_length=10_000)


class Special(Level):
    """An answer off the scale: "unknown" with points, or "not assessable", which withholds the total."""

    withholds: bool = False
    blank: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.withholds and (self.points is not None or self.blank):
            raise ValueError("an answer that withholds the total has no points and does not stand for blanks")
        return self


class Range(Edged):
    label: Caption = ""
    points: Points | None = None


class Variant(Part):
    """Ranges that replace an item's own when a condition holds. The first that holds counts."""

    when: Condition
    levels: tuple[Range, ...] = Field(min_length=1, max_length=MOST_LEVELS)


class OtherUnit(Part):
    """A value in this unit becomes (value + offset) × times / over in the item's own unit."""

    unit: Label
    offset: Number = 0
    times: Number = Field(default=1, gt=0)
    over: Number = Field(default=1, gt=0)
