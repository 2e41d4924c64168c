"""A condition on other answers: the one mechanism behind skips, variants, "any of" and red flags."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from scoring.card.base import MOST_NESTING, Code, Key, Label, Number, Part

Test = Literal["is", "number", "has_link", "keywords", "mail_domains", "any", "all"]


def _one_or_many(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class Condition(Part):
    """One test of one item, or `any` or `all` of several conditions.

    A test of an answer that is blank, or of an item that does not apply, does not hold.
    """

    item: Key | None = None
    is_: Annotated[tuple[Code, ...], BeforeValidator(_one_or_many)] = Field(default=(), alias="is")
    above: Number | None = None
    at_least: Number | None = None
    below: Number | None = None
    up_to: Number | None = None
    has_link: bool = False
    keywords: tuple[Label, ...] = Field(default=(), max_length=2000)
    mail_domains: tuple[Label, ...] = Field(default=(), max_length=2000)
    any_: tuple["Condition", ...] = Field(default=(), alias="any", max_length=200)
    all_: tuple["Condition", ...] = Field(default=(), alias="all", max_length=200)

    @property
    def bounds(self) -> list[tuple[Literal[">", ">=", "<", "<="], float]]:
        """The comparisons that a number must pass."""
        signs: tuple[Literal[">", ">=", "<", "<="], ...] = (">", ">=", "<", "<=")
        edges = (self.above, self.at_least, self.below, self.up_to)
        return [(sign, edge) for sign, edge in zip(signs, edges, strict=True) if edge is not None]

    @property
    def test(self) -> Test:
        return self._tests()[0]

    @property
    def parts(self) -> tuple["Condition", ...]:
        return self.any_ or self.all_

    def leaves(self) -> Iterator["Condition"]:
        """Every test of a single item within this condition."""
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()

    def _depth(self) -> int:
        return 1 + max((part._depth() for part in self.parts), default=0)

    def _tests(self) -> list[Test]:
        given: dict[Test, object] = {
            "is": self.is_,
            "number": self.bounds,
            "has_link": self.has_link,
            "keywords": self.keywords,
            "mail_domains": self.mail_domains,
            "any": self.any_,
            "all": self.all_,
        }
        return [test for test, value in given.items() if value]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self._tests()) != 1:
            raise ValueError("a condition makes exactly one test; join several with “any” or “all”")
        if (self.item is None) != bool(self.parts):
            raise ValueError("a test names its “item”, and “any” and “all” name none")
        if None not in (self.above, self.at_least) or None not in (self.below, self.up_to):
            raise ValueError("a condition has one lower limit and one upper limit at most")
        if self._depth() > MOST_NESTING:
            raise ValueError(f"conditions can be nested {MOST_NESTING} deep at most")
        return self
