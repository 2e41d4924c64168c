"""What every part of the card file shares: strict keys, bounded text and finite numbers."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from scoring.numbers import PLACES, show

MOST_ITEMS = 1000
MOST_LEVELS = 200
MOST_NESTING = 8

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# NFKC would map these too, but it also turns 10² into 102.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class Part(BaseModel):
    """A frozen piece of a card. Unknown keys are refused."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, validate_by_name=True, defer_build=True
    )


def fold(text: str) -> str:
    """The form in which names and answers are compared: without case or spare spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)
    return " ".join(text.split()).casefold()


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _whole_number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _printable(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("holds a control character; type the text again")
    return text


def _usable_key(key: str) -> str:
    if "#" in key or not key.isprintable():
        raise ValueError("cannot hold “#”, a tab or a line break")
    return key


Number = Annotated[
    float,
    Field(ge=-1e15, le=1e15, allow_inf_nan=False),
    BeforeValidator(_not_boolean),
    PlainSerializer(lambda value: int(value) if value == int(value) else value),
]
Points = Annotated[Number, AfterValidator(lambda value: round(value, PLACES) + 0.0)]
Key = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_usable_key)]
Code = Annotated[
    str,
    Field(min_length=1, max_length=200),
    BeforeValidator(_whole_number_as_text),
    AfterValidator(_printable),
]
Label = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_printable)]
Caption = Annotated[str, Field(max_length=500), AfterValidator(_printable)]
Prose = Annotated[str, Field(max_length=10_000), AfterValidator(_printable)]


class Edged(Part):
    """One of an ordered list of ranges, given by its upper edge. The last has none."""

    below: Number | None = None
    up_to: Number | None = None

    @property
    def edge(self) -> float | None:
        return self.up_to if self.below is None else self.below


def check_edges(ranges: Sequence[Edged], what: str) -> None:
    """Refuse a list of ranges that would leave a gap, an overlap or an empty range."""
    if any(each.below is not None and each.up_to is not None for each in ranges):
        raise ValueError(f"a {what} has either “below” or “up_to”, not both")
    if ranges and ranges[-1].edge is not None:
        raise ValueError(f"the last {what} takes everything that is left, so it has no upper edge")
    edges = [(each.edge, each.below is None) for each in ranges[:-1] if each.edge is not None]
    if len(edges) < len(ranges) - 1:
        raise ValueError(f"every {what} but the last needs an upper edge, “below” or “up_to”")
    for earlier, later in itertools.pairwise(edges):
        if later <= earlier:
            raise ValueError(f"{what} edges must rise, but {show(later[0])} follows {show(earlier[0])}")


def check_distinct(names: Iterable[Iterable[str]], what: str) -> None:
    """Refuse a name that two things share. Each thing brings all the names that it answers to."""
    seen: set[str] = set()
    for own in names:
        folded = {fold(name): name for name in own}
        if shared := sorted(seen & folded.keys()):
            raise ValueError(f"two {what} are both called “{folded[shared[0]]}”; rename one")
        seen |= folded.keys()
