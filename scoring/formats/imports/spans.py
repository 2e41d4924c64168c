"""Ranges as people write them: "<65", "65-74", "75 or more", ">= 100 and <= 300"."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from scoring.errors import BadInput
from scoring.numbers import read_number, show

_N = r"([-−]?\d+(?:[.,]\d+)?)"
# A unit may follow a number. It cannot hold a digit, so "100 mg twice in 24 h" is no range.
_UNIT = r"\s*([^\d<>=≤≥+]{0,20}?)\s*"
_BEFORE = {
    **dict.fromkeys(["<", "under", "below", "less than", "fewer than"], "<"),
    **dict.fromkeys(["<=", "=<", "≤", "up to", "at most"], "<="),
    **dict.fromkeys([">", "over", "above", "more than"], ">"),
    **dict.fromkeys([">=", "=>", "≥", "at least"], ">="),
}
_AFTER = {
    **dict.fromkeys(["or less", "or fewer", "or under", "or below", "and under", "or younger"], "<="),
    **dict.fromkeys(["+", "or more", "or over", "or above", "and over", "and above", "or older"], ">="),
}
_SIGN = f"({'|'.join(sorted(_BEFORE, key=len, reverse=True))})"
_BETWEEN = re.compile(rf"{_SIGN}? ?{_N} ?(?:-|–|—|to|and) ?{_SIGN}? ?{_N}{_UNIT}", re.IGNORECASE)
_LED = re.compile(rf"{_SIGN} ?{_N}{_UNIT}", re.IGNORECASE)
_TRAILED = re.compile(rf"{_N}{_UNIT}({'|'.join(map(re.escape, _AFTER))}){_UNIT}", re.IGNORECASE)
_SINGLE = re.compile(rf"{_N}{_UNIT}")


class Span(NamedTuple):
    low: float = -math.inf
    low_in: bool = False
    high: float = math.inf
    high_in: bool = False
    unit: str = ""


def read_span(text: str) -> Span | None:
    text = " ".join(text.split())
    if text.lower() == "any value":
        return Span()
    if found := _BETWEEN.fullmatch(text):
        first, second = (_BEFORE.get((found[at] or "").lower(), "") for at in (1, 3))
        low, high = read_number(found[2]), read_number(found[4])
        fits = "<" not in first and ">" not in second and low <= high
        return Span(low, first != ">", high, second != "<", found[5]) if fits else None
    if found := _LED.fullmatch(text):
        return _open(_BEFORE[found[1].lower()], read_number(found[2]), found[3])
    if found := _TRAILED.fullmatch(text):
        return _open(_AFTER[found[3].lower()], read_number(found[1]), found[2] or found[4])
    if found := _SINGLE.fullmatch(text):
        return Span(read_number(found[1]), True, read_number(found[1]), True, found[2])
    return None


def _open(sign: str, edge: float, unit: str) -> Span:
    return (
        Span(high=edge, high_in="=" in sign, unit=unit) if "<" in sign else Span(edge, "=" in sign, unit=unit)
    )


def edges_of(spans: Sequence[Span], *, printed: bool = False) -> list[dict[str, Any]]:
    """Each range's upper edge, as the card file gives it. Gaps and overlaps are refused.

    A `printed` table steps from 74 to 75, or from 38.0 to 38.1. What lies between joins the lower range.
    """
    edges: list[dict[str, Any]] = []
    for this, after in itertools.pairwise(spans):
        if not math.isfinite(this.high) or not math.isfinite(after.low):
            raise BadInput("only the first range and the last can be open at one end")
        if this.high == after.low and this.high_in != after.low_in:
            edges.append({"up_to" if this.high_in else "below": this.high})
        elif printed and this.high_in and after.low_in and _neighbours(this.high, after.low):
            edges.append({"below": after.low})
        else:
            fault = (
                "overlap"
                if this.high > after.low or (this.high == after.low and this.high_in)
                else "leave a gap"
            )
            raise BadInput(f"the ranges that end at {show(this.high)} and start at {show(after.low)} {fault}")
    return [*edges, {}]


def _neighbours(low: float, high: float) -> bool:
    places = max(len(show(number).partition(".")[2]) for number in (low, high))
    return round(high - low, 9) == round(10.0**-places, 9)
