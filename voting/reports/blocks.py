"""The parts that `study.typ` prints. All their text is ready to print."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format

from scoring.numbers import show, show_percent

Block = dict[str, Any]

ABSENT = "–"


def heading(words: object, level: int = 1) -> Block:
    return {"type": "heading", "text": str(words), "level": level}


def text(*sentences: object) -> Block:
    return {"type": "text", "text": " ".join(str(each) for each in sentences if each)}


def small(words: object) -> Block:
    return {"type": "small", "text": str(words)}


def note(words: object, tone: str = "plain") -> Block:
    return {"type": "note", "text": str(words), "tone": tone}


def table(
    header: Sequence[object],
    rows: Iterable[Sequence[Any]],
    *,
    numeric: Iterable[int] = (),
    wide: Iterable[int] = (0,),
) -> Block:
    """Columns count from 0, and the `wide` ones share the spare width. A cell is text or a part."""
    return {
        "type": "table",
        "header": list(map(str, header)),
        "rows": [[cell if isinstance(cell, dict) else str(cell) for cell in row] for row in rows],
        "numeric": list(numeric),
        "wide": list(wide),
    }


def captioned(words: str, caption: str) -> Block:
    return {"type": "captioned", "text": words, "caption": caption}


def indented(words: str) -> Block:
    return {"type": "indented", "text": words}


def chip(words: object, tone: str) -> Block:
    return {"type": "chip", "text": str(words), "tone": tone}


def bars(counts: Sequence[int], marked: Iterable[int] = ()) -> Block:
    """A small histogram with its counts. The `marked` positions are darker."""
    return {"type": "bars", "counts": list(counts), "marked": list(marked)}


def strip(votes: Sequence[float], low: float, high: float, centre: float, top: float) -> Block:
    """Votes as ticks and an interval as a bar, on a line from 0 to `top`."""
    ticks = sorted({round(vote / top, 2) for vote in votes})
    return {"type": "strip", "ticks": ticks, "low": low / top, "high": high / top, "centre": centre / top}


def number(value: float | None, places: int = 1) -> str:
    return ABSENT if value is None else show(value, places)


def percent(share: float | None, places: int = 0) -> str:
    return ABSENT if share is None else show_percent(share, places)


def day(moment: datetime | None) -> str:
    return date_format(timezone.localtime(moment), "j M Y") if moment else ABSENT


def days(first: datetime | None, last: datetime | None) -> str:
    return day(last) if day(first) == day(last) else f"{day(first)} – {day(last)}"
