"""A report as plain data, with every word and number ready to print. Page, PDF and terminal lay it out."""

import itertools
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from scoring.numbers import round_half_away, typeset

Tone = Literal["good", "watch", "poor", "bad"]
Block: TypeAlias = dict[str, Any]

TONE_LABELS = {"good": "Good", "watch": "Take care", "poor": "Weak", "bad": "Problem"}
NONE = "–"
_WIDTH = 100


class Section(TypedDict):
    key: str
    title: str
    blocks: list[Block]


class Document(TypedDict):
    """The first section is the first page."""

    title: str
    subtitle: str
    sections: list[Section]


def section(key: str, title: str, blocks: Iterable[Block | None]) -> Section:
    return {"key": key, "title": title, "blocks": [block for block in blocks if block]}


def document(title: str, subtitle: str, sections: Iterable[Section]) -> Document:
    return {"title": title, "subtitle": subtitle, "sections": [each for each in sections if each["blocks"]]}


def verdict(tone: Tone, words: str, label: str = "") -> Block:
    return {"type": "verdict", "tone": tone, "label": label or TONE_LABELS[tone], "text": words}


def text(words: str) -> Block:
    return {"type": "text", "text": words}


def next_step(words: str) -> Block:
    return text(f"Next step: {words}") | {"next_step": True}


def figure(label: str, value: str, meaning: str, method: str, interval: str = "") -> dict[str, str]:
    return {"label": label, "value": value, "interval": interval, "meaning": meaning, "method": method}


def figures(*each: dict[str, str] | None) -> Block:
    return {"type": "figures", "figures": [one for one in each if one]}


def table(
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[str]],
    meaning: str = "",
    method: str = "",
    words: Sequence[int] = (0,),
) -> Block:
    """`words` gives the columns that hold text, not numbers. A column with nothing in it is left out."""
    rows = list(rows)
    kept = [at for at in range(len(columns)) if not rows or any(row[at] not in (NONE, "") for row in rows)]
    return {
        "type": "table",
        "title": title,
        "columns": [columns[at] for at in kept],
        "numeric": [at not in words for at in kept],
        "rows": [[row[at] for at in kept] for row in rows],
        "meaning": meaning,
        "method": method,
    }


def chart(key: str, title: str, alt: str, plot: dict[str, Any], meaning: str = "", method: str = "") -> Block:
    """See `charts.py` for what a plot holds."""
    words = {"title": title, "alt": alt, "meaning": meaning, "method": method}
    return {"type": "chart", "key": key, **words, "plot": plot}


def fixed(value: float | None, places: int = 2, *, signed: bool = False) -> str:
    if value is None:
        return NONE
    rounded = float(round_half_away(value, places))
    return typeset(f"{rounded:{'+' if signed and rounded else ''},.{places}f}")


def count(value: float) -> str:
    return fixed(value, 0)


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if value == 1 else 's'}"


def percent(share: float | None) -> str:
    """Never 0% or 100% for a share that is not."""
    if share is None:
        return NONE
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return fixed(100 * share, 0 if share in (0, 1) else 1) + "%"


def between(interval: Sequence[float] | None, places: int = 2) -> str:
    return " to ".join(fixed(end, places) for end in interval) if interval else ""


def between_percents(interval: Sequence[float] | None) -> str:
    return " to ".join(map(percent, interval)) if interval else ""


def with_interval(value: float | None, interval: Sequence[float] | None, places: int = 2) -> str:
    return fixed(value, places) + (f" ({between(interval, places)})" if interval else "")


def p_value(p: float | None) -> str:
    return "under 0.001" if p is not None and p < 0.001 else fixed(p, 3)


def listed(names: Iterable[str], most: int = 6) -> str:
    """“A”, “B” and “C”."""
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > most:
        quoted = [*quoted[: most - 1], f"{len(quoted) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def as_text(report: Document) -> str:
    """The report for a terminal. Charts and methods are left to the page and the PDF."""
    parts = [f"{report['title']}\n{report['subtitle']}"]
    for each in report["sections"]:
        if blocks := [lines for block in each["blocks"] if (lines := _block_text(block))]:
            parts += [f"{each['title']}\n{'=' * len(each['title'])}", *blocks]
    return "\n\n".join(parts) + "\n"


def _wrapped(words: str, indent: str = "") -> str:
    return textwrap.fill(words, _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _block_text(block: Block) -> str:
    match block["type"]:
        case "verdict":
            return _wrapped(f"{block['label']}: {block['text']}")
        case "text":
            return _wrapped(block["text"])
        case "figures":
            return "\n".join(
                f"{each['label']}: {each['value']}"
                + (f" (95% interval {each['interval']})" if each["interval"] else "")
                + f"\n{_wrapped(each['meaning'], '    ')}"
                for each in block["figures"]
            )
        case "table":
            return "\n".join(filter(None, [block["title"], _grid(block), _wrapped(block["meaning"])]))
    return ""


def _grid(block: Block) -> str:
    rows, numeric = [block["columns"], *block["rows"]], block["numeric"]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    # The widest columns of words give way, and wrap, until the table fits.
    while sum(widths) + 2 * len(widths) > _WIDTH:
        width, widest = max((0 if numeric[at] else width, at) for at, width in enumerate(widths))
        if width <= 28:
            break
        widths[widest] -= 1
    lines = []
    for row in rows:
        cells = [textwrap.wrap(cell, max(width, 1)) for cell, width in zip(row, widths, strict=True)]
        for parts in itertools.zip_longest(*cells, fillvalue=""):
            padded = (
                part.rjust(width) if right else part.ljust(width)
                for part, width, right in zip(parts, widths, numeric, strict=True)
            )
            lines.append(f"  {'  '.join(padded)}".rstrip())
    return "\n".join(lines)
