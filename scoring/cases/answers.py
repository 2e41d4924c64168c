"""Reads one typed or picked answer into the fields of its item."""

import functools
import math
from typing import Any, TypeAlias

from scoring.card import Item, Numeric, Option, Text, YesNo
from scoring.card.base import fold
from scoring.errors import BadInput
from scoring.numbers import read_number, show
from scoring.program.fields import UNREAD, Field, special_field, unit_field

# The values that one text gives to fields, and why it cannot be read.
Meaning: TypeAlias = tuple[dict[str, Any], str | None]

MOST_TEXT = 100_000

_YES_NO = {
    **dict.fromkeys(["y", "true", "t", "1", "checked"], "yes"),
    **dict.fromkeys(["n", "false", "f", "0", "unchecked"], "no"),
}


def meaning_of(box: Field, text: str) -> Meaning:
    """What a form's box or a table's cell says. One that cannot be read is marked so, never left blank."""
    try:
        if not text:
            return {}, None
        if box.role == "answer":
            return read_answer(box.item, text), None
        if (position := find_option(box.options, text)) is not None:
            return {box.name: position}, None
        raise BadInput(f"“{text[:40]}” is not one of: {', '.join(option.code for option in box.options)}.")
    except BadInput as error:
        return {box.name: UNREAD[box.kind]}, str(error)


def read_answer(item: Item, text: str) -> dict[str, Any]:
    """Field name -> value, for an answer that is not blank.

    A pick is its code or its label. A number may be followed by its unit, or be a special answer.
    """
    if isinstance(item, Text):
        if len(text) > MOST_TEXT:
            raise BadInput(f"The text can be {MOST_TEXT:,} characters long at most.")
        return {item.key: text}
    position = find_option(item.options, text, yes_no=_takes_yes_no(item, text))
    if isinstance(item, Numeric):
        return _read_measurement(item, text) if position is None else {special_field(item.key): position}
    if position is None:
        raise BadInput(f"“{text[:40]}” is not an answer here. Use one of: {_listed(item.options)}.")
    return {item.key: position}


def _takes_yes_no(item: Item, text: str) -> bool:
    if isinstance(item, YesNo):
        return True
    codes = {fold(option.code) for option in item.options}
    # Among three answers or more, 1 may be the number of any.
    return codes == {"yes", "no"} or (codes > {"yes", "no"} and text.isalpha())


def find_option(options: tuple[Option, ...], text: str, *, yes_no: bool = False) -> int | None:
    """The position of the option that the text names, ignoring case and spaces. "1.0" names "1"."""
    positions = _positions(options)
    if (name := fold(text)) in positions:
        return positions[name]
    name = _as_number(name) or name
    if name not in positions and yes_no:
        name = _YES_NO.get(name, name)
    return positions.get(name)


def explain_number(item: Numeric, value: float, unit: int) -> str:
    """Why a number, given in the item's unit at that position, is not accepted."""
    suffix = f" {item.units[unit]}" if item.unit else ""
    low, high = item.valid or (-1e15, 1e15)
    if unit:
        other = item.other_units[unit - 1]
        low, high = (round(edge * other.over / other.times - other.offset, 2) for edge in (low, high))
    if item.whole and low <= value <= high:
        return f"{show(value)} is not a whole number."
    shown = show(value) if abs(value) < 1e16 else f"{value:g}"
    return f"{shown}{suffix} is outside the plausible range, {show(low)} to {show(high)}{suffix}."


@functools.lru_cache(maxsize=4096)
def _positions(options: tuple[Option, ...]) -> dict[str, int]:
    names = {fold(name): at for at, o in enumerate(options) for name in (o.code, o.label, *o.matches)}
    numbers: dict[str, set[int]] = {}
    for name, at in names.items():
        numbers.setdefault(_as_number(name) or name, set()).add(at)
    return {name: min(found) for name, found in numbers.items() if len(found) == 1} | names


def _as_number(text: str) -> str | None:
    try:
        number = read_number(text)
    except BadInput:
        return None
    return repr(number).removesuffix(".0") if math.isfinite(number) else None


def _read_measurement(item: Numeric, text: str) -> dict[str, Any]:
    typed = fold(text)
    endings = {
        fold(spelt): at for at, unit in enumerate(item.units) for spelt in (unit.lstrip("°"), unit) if spelt
    }
    ending = max((ending for ending in endings if typed.endswith(ending)), key=len, default="")
    if not ending or not typed.removesuffix(ending):
        return {item.key: read_number(text)}
    fields: dict[str, Any] = {item.key: read_number(typed.removesuffix(ending))}
    return fields | {unit_field(item.key): endings[ending]} if item.other_units else fields


def _listed(options: tuple[Option, ...]) -> str:
    return ", ".join(option.code for option in options[:12]) + (", …" if len(options) > 12 else "")
