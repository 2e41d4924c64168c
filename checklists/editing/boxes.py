"""A form of nested rows, exactly as typed. A field's name is its path, such as "levels.2.label"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from accounts.refusals import Refused
from scoring.card.base import MOST_NESTING
from scoring.errors import BadInput
from scoring.numbers import read_number, show


@dataclass(frozen=True)
class Box:
    """One place in the form. A place that holds nothing reads as blank, so templates need no checks."""

    content: Any
    path: str = ""

    def __getitem__(self, key: str) -> "Box":
        if hasattr(Box, key) or key in ("content", "path"):
            raise KeyError(key)  # Templates try a key before an attribute.
        inner = self.content.get(key) if isinstance(self.content, dict) else None
        return Box(inner, f"{self.path}.{key}".lstrip("."))

    def __bool__(self) -> bool:
        return bool(self.content) or type(self.content) in (int, float)

    def __iter__(self) -> Iterator["Box"]:
        rows = self.content if isinstance(self.content, list) else []
        return (Box(row, f"{self.path}.{at}") for at, row in enumerate(rows))

    def __len__(self) -> int:
        return len(self.content) if isinstance(self.content, list) else 0

    @property
    def typed(self) -> str:
        if type(self.content) in (int, float):
            return show(self.content) if self.content == round(self.content, 9) else repr(self.content)
        return self.content.replace("\r\n", "\n").strip() if isinstance(self.content, str) else ""

    @property
    def each_typed(self) -> list[str]:
        return [row.typed for row in self]

    @property
    def lines(self) -> list[str]:
        return [line.strip() for line in self.typed.splitlines() if line.strip()]

    def as_number(self, what: str) -> float | None:
        try:
            return read_number(self.typed) if self.typed else None
        except BadInput as error:
            raise Refused(f"{what}: {error}") from None

    def as_pair(self, what: str) -> list[float] | None:
        low, high = self["low"].as_number(what), self["high"].as_number(what)
        if low is None and high is None:
            return None
        if low is None or high is None:
            raise Refused(_("%s: give both ends.") % what)
        return [low, high]


def pair(ends: list[float] | None) -> dict[str, float]:
    return dict(zip(("low", "high"), ends or (), strict=False))


def nest(posted: Mapping[str, Any]) -> dict[str, Any]:
    """Posted fields as nested dictionaries, with lists where the names count."""
    tree: dict[str, Any] = {}
    for name in posted:
        *steps, last = name.split(".", 2 * MOST_NESTING + 8)
        place = tree
        for step in steps:
            if not isinstance(place.get(step), dict):
                place[step] = {}
            place = place[step]
        place[last] = posted[name]
    return {key: _with_lists(value) for key, value in tree.items()}


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if all(key.isdecimal() and len(key) < 7 for key in value):
        return [_with_lists(value[key]) for key in sorted(value, key=int)]
    return {key: _with_lists(inner) for key, inner in value.items()}


def rearrange(form: dict[str, Any], move: str) -> None:
    """Carry out a button's "verb path": add, insert (before the last row), group, remove or raise a row."""
    verb, _space, path = move.partition(" ")
    try:
        *steps, last = path.split(".")
        place: Any = form
        for step in steps:
            place = place[int(step)] if isinstance(place, list) else place.setdefault(step, {})
        if verb in ("add", "insert", "group"):
            rows = place.setdefault(last, [])
            row = {"join": "all", "parts": [{}, {}]} if verb == "group" else {"is_new": True}
            rows.insert(len(rows) - (verb == "insert"), row)
        elif verb == "remove":
            del place[int(last)]
        elif verb == "raise":
            place.insert(max(int(last) - 1, 0), place.pop(int(last)))
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Refused(_("That row is no longer there. Reload the page.")) from None
