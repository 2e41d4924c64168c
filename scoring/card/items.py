"""The kinds of item. Each knows the answers that it takes and where it holds points."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from scoring.card.base import (
    MOST_LEVELS,
    Caption,
    Key,
    Label,
    Number,
    Part,
    Points,
    Prose,
    check_distinct,
    check_edges,
)
from scoring.card.conditions import Condition
from scoring.card.levels import Level, Option, OtherUnit, Range, Special, Variant


def _repointed(holders: Sequence[Any], points: Iterator[float | None]) -> tuple[Any, ...]:
    return tuple(holder.model_copy(update={"points": next(points)}) for holder in holders)


class BaseItem(Part):
    key: Key
    label: Label
    help: Prose = ""
    section: Caption = ""
    when: Condition | None = None
    special: tuple[Special, ...] = Field(default=(), max_length=20)

    @property
    def is_scored(self) -> bool:
        return bool(self.own_slots)

    @property
    def is_asked(self) -> bool:
        """Whether a person answers it. Otherwise it is worked out from other answers."""
        return True

    @property
    def is_optional(self) -> bool:
        """Whether a blank counts as an answer."""
        return False

    @property
    def earns_one_level(self) -> bool:
        """Whether each case earns exactly one of its slots, so that moving them all changes no gap."""
        return False

    @property
    def named_units(self) -> tuple[str, ...]:
        """The units that an answer may be given in, its own first. Empty if it names none."""
        return ()

    @property
    def options(self) -> tuple[Option, ...]:
        """The answers to pick from, special ones last."""
        return tuple(Option(each.code, each.label, each.matches) for each in self.special)

    @property
    def rules(self) -> tuple[Condition, ...]:
        """The conditions that decide its points, once it applies."""
        return ()

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.when, *self.rules) if self.when else self.rules

    @property
    def counted_special(self) -> tuple[Special, ...]:
        return tuple(each for each in self.special if not each.withholds)

    @property
    def withholding_codes(self) -> tuple[str, ...]:
        return tuple(each.code for each in self.special if each.withholds)

    @property
    def slots(self) -> list[float | None]:
        """Every number of points that it holds: the scale's, then those of its special answers."""
        own = self.own_slots
        return own + [each.points for each in self.counted_special] if own else []

    def with_slots(self, points: Sequence[float | None]) -> Self:
        """A copy that holds `points`, given in the order of `slots`."""
        if not self.is_scored:
            return self
        rest = iter(points)
        update = self._own_update(rest)
        special = [each if each.withholds else _repointed([each], rest)[0] for each in self.special]
        return self.model_copy(update={**update, "special": tuple(special)})

    @property
    def own_slots(self) -> list[float | None]:
        """The first of `slots`: those of its scale, without its special answers."""
        return []

    def _own_update(self, points: Iterator[float | None]) -> dict[str, Any]:
        return {"points": next(points), "lowers": False}

    @model_validator(mode="after")
    def _check_answers(self) -> Self:
        check_distinct(([o.code, o.label, *o.matches] for o in self.options), "answers")
        if sum(each.blank for each in self.special) > 1:
            raise ValueError("only one special answer can stand for blanks")
        if len({points is None for points in self.slots}) > 1:
            raise ValueError("give points to every answer, or to none and leave them to a vote")
        if not self.is_scored and any(each.points for each in self.special):
            raise ValueError("an unscored item gives no points")
        return self


def _check_lowers(lowers: bool, points: float | None) -> None:
    if lowers and points is not None and points > 0:
        raise ValueError("“lowers” contradicts points above zero; write the points as a negative number")


class YesNo(BaseItem):
    kind: Literal["yes_no"]
    points: Points | None = None
    lowers: bool = False
    scored: bool = True
    yes_if: Condition | None = None

    @property
    def is_asked(self) -> bool:
        return self.yes_if is None

    @property
    def options(self) -> tuple[Option, ...]:
        return (Option("no", "No"), Option("yes", "Yes"), *super().options)

    @property
    def rules(self) -> tuple[Condition, ...]:
        return (self.yes_if,) if self.yes_if else ()

    @property
    def own_slots(self) -> list[float | None]:
        return [self.points] if self.scored else []

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_lowers(self.lowers, self.points)
        if not self.scored and self.points:
            raise ValueError("an unscored item gives no points")
        if self.yes_if and self.special:
            raise ValueError("an item worked out from other answers has no special answers of its own")
        return self


class Choice(BaseItem):
    kind: Literal["choice"]
    levels: tuple[Level, ...] = Field(min_length=2, max_length=MOST_LEVELS)
    scored: bool = True

    @property
    def earns_one_level(self) -> bool:
        return self.scored and not self.when

    @property
    def options(self) -> tuple[Option, ...]:
        return (*(Option(each.code, each.label, each.matches) for each in self.levels), *super().options)

    @property
    def own_slots(self) -> list[float | None]:
        return [level.points for level in self.levels] if self.scored else []

    def _own_update(self, points: Iterator[float | None]) -> dict[str, Any]:
        return {"levels": _repointed(self.levels, points)}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.scored and any(level.points for level in self.levels):
            raise ValueError("an unscored item gives no points")
        return self


class Numeric(BaseItem):
    """An item that is answered with a number."""

    unit: Caption = ""
    valid: tuple[Number, Number] | None = None
    decimals: int | None = Field(default=None, ge=0, le=6)
    whole: bool = False
    other_units: tuple[OtherUnit, ...] = Field(default=(), max_length=10)

    @property
    def units(self) -> tuple[str, ...]:
        return (self.unit, *(other.unit for other in self.other_units))

    @property
    def named_units(self) -> tuple[str, ...]:
        return self.units if self.unit else ()

    @property
    def typed_limits(self) -> tuple[float, float] | None:
        """What a box can check as it is typed. With a choice of units, that waits for the conversion."""
        return None if self.other_units else self.valid

    @model_validator(mode="after")
    def _check_number(self) -> Self:
        if self.valid and self.valid[0] >= self.valid[1]:
            raise ValueError("“valid” gives the lowest plausible value, then a higher one")
        if self.other_units and not self.unit:
            raise ValueError("name the item's own unit before adding others")
        if self.other_units and self.whole:
            raise ValueError("a converted value is rarely whole; state “decimals” in place of “whole”")
        check_distinct(([unit] for unit in self.units), "units")
        return self


class Ranges(Numeric):
    kind: Literal["ranges"]
    levels: tuple[Range, ...] = Field(min_length=1, max_length=MOST_LEVELS)
    variants: tuple[Variant, ...] = Field(default=(), max_length=MOST_LEVELS)
    lowers: bool = False

    @property
    def rules(self) -> tuple[Condition, ...]:
        return tuple(variant.when for variant in self.variants)

    @property
    def earns_one_level(self) -> bool:
        return not self.when

    @property
    def scales(self) -> list[tuple[Condition | None, tuple[Range, ...]]]:
        """Each list of ranges with its condition, in the order in which they are tried."""
        return [*((variant.when, variant.levels) for variant in self.variants), (None, self.levels)]

    @property
    def own_slots(self) -> list[float | None]:
        return [level.points for _, levels in self.scales for level in levels]

    def _own_update(self, points: Iterator[float | None]) -> dict[str, Any]:
        variants = [
            each.model_copy(update={"levels": _repointed(each.levels, points)}) for each in self.variants
        ]
        return {"variants": tuple(variants), "levels": _repointed(self.levels, points), "lowers": False}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for _, levels in self.scales:
            check_edges(levels, "range")
        return self


class PerUnit(Numeric):
    """Gives points × value, with the value held within `counts`.

    With `full_range`, it gives none at the low count and all its points at the high one.
    """

    kind: Literal["per_unit"]
    points: Points | None = None
    counts: tuple[Number, Number]
    full_range: bool = False
    lowers: bool = False

    @property
    def own_slots(self) -> list[float | None]:
        return [self.points]

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_lowers(self.lowers, self.points)
        if self.counts[0] >= self.counts[1]:
            raise ValueError("“counts” gives the lowest value counted, then a higher one")
        return self


class Measurement(Numeric):
    """A number that gives no points itself. Conditions can read it."""

    kind: Literal["number"]


class Text(BaseItem):
    """Free text that gives no points itself. Conditions can read it."""

    kind: Literal["text"]
    # A blank then counts as a text in which nothing is found.
    optional: bool = False

    @property
    def is_optional(self) -> bool:
        return self.optional

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.special:
            raise ValueError("a text item has no special answers")
        return self


Item = Annotated[YesNo | Choice | Ranges | PerUnit | Measurement | Text, Field(discriminator="kind")]
