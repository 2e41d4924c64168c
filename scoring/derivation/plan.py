"""Everything that a person can decide about a derivation. With the data, it repeats the result exactly."""

import itertools
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from scoring.card.base import Caption, Code, Label, Number, Part, check_distinct, fold
from scoring.errors import BadInput
from scoring.program.text import words_in
from scoring.validation.study import Settings

Kind = Literal["number", "category", "text", "ignore"]
Method = Literal["integer", "woe", "linear"]

MOST_ITEMS = 40
MOST_BANDS = 30
MOST_SPECIAL = 19
INTEGER_ITEMS = 7
ALTERNATIVES = 3


class ColumnPlan(Part):
    """What is left as None is worked out from the data."""

    kind: Literal["number", "category", "text"] | None = None
    left_out: bool = False
    forced: bool = False
    # Whether the outcome must rise ("up") or fall with a larger number, or with yes.
    direction: Literal["", "up", "down"] = ""
    special: tuple[Code, ...] | None = Field(default=None, max_length=MOST_SPECIAL)
    edges: tuple[Number, ...] | None = Field(default=None, max_length=MOST_BANDS - 1)
    groups: tuple[tuple[Code, ...], ...] | None = Field(default=None, max_length=MOST_BANDS)
    keywords: tuple[tuple[Label, ...], ...] | None = Field(default=None, max_length=10)
    # What to do if its points would run against its own trend.
    reversal: Literal["", "accept", "prevent"] = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(later <= earlier for earlier, later in itertools.pairwise(self.edges or ())):
            raise ValueError("each edge must be higher than the one before it")
        if self.forced and self.left_out:
            raise ValueError("a column cannot be both forced in and left out")
        if not all(self.groups or ()) or not all(self.keywords or ()):
            raise ValueError("a group cannot be empty")
        if not all(words_in(word) for words in self.keywords or () for word in words):
            raise ValueError("a keyword cannot be only punctuation")
        check_distinct(([code] for code in self.special or ()), "special codes")
        check_distinct(self.groups or (), "grouped answers")
        check_distinct(self.keywords or (), "keywords")
        return self


class Plan(Part):
    outcome: Label
    event: Caption = ""
    no_event: tuple[Caption, ...] = ()
    wanted: bool = False
    sampled: bool = False
    population_rate: Number | None = Field(default=None, gt=0, lt=1)
    under_current_care: bool = False
    title: Caption = ""
    outcome_label: Caption = ""
    unit: Caption = ""
    method: Method = "integer"
    items: int | None = Field(default=None, ge=1, le=MOST_ITEMS)
    max_points: int = Field(default=5, ge=1, le=100)
    alternative: int = Field(default=0, ge=0, le=ALTERNATIVES)
    scale: Literal["hundred", "odds"] = "hundred"
    even_odds: Number = Field(default=500, ge=-1e6, le=1e6)
    double_odds: Number = Field(default=20, gt=0, le=1e4)
    decimals: int = Field(default=0, ge=0, le=6)
    least_share: Number = Field(default=0.02, ge=0, le=0.5)
    seed: int = Field(default=1, ge=0)
    columns: dict[str, ColumnPlan] = {}

    @property
    def continuous(self) -> bool:
        return self.method == "linear"

    @property
    def most_items(self) -> int:
        forced = sum(each.forced for each in self.columns.values())
        return self.items or max(forced, INTEGER_ITEMS if self.method == "integer" else MOST_ITEMS)

    @property
    def settings(self) -> Settings:
        """What the validation report needs to know."""
        event = self.event and fold(self.event) not in ("1", "yes", "true")
        named = f"{self.outcome}: {self.event}"[:500] if event else self.outcome
        return Settings(
            self.outcome_label or named, self.wanted, self.sampled, self.population_rate,
            self.under_current_care, self.seed,
        )  # fmt: skip

    def column(self, name: str) -> ColumnPlan:
        found = (own for key, own in self.columns.items() if fold(key) == fold(name))
        return self.columns.get(name) or next(found, ColumnPlan())

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def but(self, **changes: Any) -> "Plan":
        return make_plan(self.plain() | changes)

    def with_columns(self, changes: Mapping[str, Mapping[str, Any]]) -> "Plan":
        """A checked copy with some choices changed, given by column name."""
        updated = {name: self.column(name).model_dump() | dict(own) for name, own in changes.items()}
        replaced = set(map(fold, updated))
        return self.but(columns={k: v for k, v in self.columns.items() if fold(k) not in replaced} | updated)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (forced := sum(each.forced for each in self.columns.values())) > min(self.most_items, MOST_ITEMS):
            raise ValueError(f"{forced} columns are forced in, but the card may hold fewer items than that")
        if self.continuous and (self.event or self.sampled or self.population_rate):
            raise ValueError(
                "the linear method predicts a number, so it takes no event and no population rate"
            )
        if self.alternative and self.method != "integer":
            raise ValueError("only the integer method has alternatives")
        if self.scale == "odds" and self.sampled and not self.population_rate:
            raise ValueError("points that stand for odds need the population's rate, as cases were sampled")
        return self


def make_plan(data: Mapping[str, Any]) -> Plan:
    try:
        return Plan.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        fault = first["msg"].removeprefix("Value error, ").replace("Tuple", "list").replace("Input", "it")
        where = ", ".join(f"“{step}”" for step in first["loc"] if step != "columns" and isinstance(step, str))
        raise BadInput(f"{where}: {fault}." if where else f"{fault[0].upper()}{fault[1:]}.") from None
