"""The fields that a person fills in, and how their answers are held for the evaluator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scoring.card import Item, Numeric, Option, Text

# Field name -> one value per case.
#   choice: int16, the position in `Field.options`, or BLANK, or UNREADABLE
#   number: float64, with NaN for a blank and infinity for what could not be read
#   text:   Python strings in an object array, "" for a blank
Answers: TypeAlias = Mapping[str, NDArray[Any]]

BLANK = -1
UNREADABLE = -2
DTYPES: dict[str, Any] = {"choice": np.int16, "number": np.float64, "text": object}
BLANKS = {"choice": BLANK, "number": np.nan, "text": ""}
UNREAD = {"choice": UNREADABLE, "number": np.inf, "text": ""}


@dataclass(frozen=True, slots=True)
class Field:
    """One box on a form. A number may have a second box for its unit and a third for special answers."""

    name: str
    kind: Literal["choice", "number", "text"]
    role: Literal["answer", "unit", "special"]
    item: Item
    options: tuple[Option, ...] = ()

    def blank(self, cases: int) -> NDArray[Any]:
        return np.full(cases, BLANKS[self.kind], dtype=DTYPES[self.kind])


def unit_field(key: str) -> str:
    """The name of the field that holds a number's unit. Left blank, it means the item's own unit."""
    return f"{key}#unit"


def special_field(key: str) -> str:
    """The name of the field that holds a special answer in place of a number."""
    return f"{key}#special"


def picks_field(item: Item) -> str:
    """The name of the field that holds the answer picked from an item's `options`."""
    return special_field(item.key) if isinstance(item, Numeric) else item.key


def special_given(item: Item, answers: Answers) -> Any:
    """For each case, the position in `item.special` of its answer, or a negative number."""
    if not item.special:
        return BLANK
    return answers[picks_field(item)] - (len(item.options) - len(item.special))


def fields_of(item: Item) -> list[Field]:
    if not item.is_asked:
        return []
    if isinstance(item, Text):
        return [Field(item.key, "text", "answer", item)]
    if not isinstance(item, Numeric):
        return [Field(item.key, "choice", "answer", item, item.options)]
    fields = [Field(item.key, "number", "answer", item)]
    if item.other_units:
        units = tuple(Option(unit, unit) for unit in item.units)
        fields.append(Field(unit_field(item.key), "choice", "unit", item, units))
    if item.special:
        fields.append(Field(special_field(item.key), "choice", "special", item, item.options))
    return fields
