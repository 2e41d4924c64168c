"""A card as a table with a row for each answer. Nothing is said twice, so editing it edits the card."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from scoring.card import Card, Item, PerUnit, Ranges
from scoring.card.base import Edged
from scoring.formats.edition import digest, fingerprint, version_name
from scoring.formats.printer import digits

# A spreadsheet's cell holds 32,767 characters, and quoting a piece can double it.
_MOST_DETAILS = 15_000
PER_UNIT = {False: "Each unit", True: "Whole range"}


class Row(NamedTuple):
    """`kind` is an item's, or: card, start, special, band, flag, setting, more (of details) or seal."""

    item: str = ""
    answer: str = ""
    points: float | None = None
    unit: str = ""
    kind: str = ""
    key: str = ""
    code: str = ""
    details: str = ""


def table_of(card: Card) -> list[Row]:
    plain = card.plain()
    rows = [
        Row(card.title, version_name(card), kind="card", details=_details(fingerprints(card))),
        Row("Start", points=card.start, kind="start"),
    ]
    for item, data in zip(card.items, plain["items"], strict=True):
        rows += _item_rows(item, data)
    for band, data, covered in zip(card.bands, plain.get("bands", ()), _spans(card.bands), strict=False):
        rows.append(Row(band.label, covered, kind="band", details=_details(data, "label", "below", "up_to")))
    rows += [
        Row(flag["label"], kind="flag", details=_details(flag, "label")) for flag in plain.get("flags", ())
    ]
    for key in (key for key in plain if key not in ("format", "title", "start", "items", "bands", "flags")):
        rows.append(Row(kind="setting", key=key, details=_details({key: plain[key]})))
    return [piece for row in rows for piece in _pieces(row)]


def fingerprints(card: Card) -> dict[str, str]:
    """Of the whole card, of what gives its totals, and of what reads them. They show what an edit touched."""
    plain = card.plain()
    return {
        "fingerprint": fingerprint(card),
        "totals": digest([card.start, card.clamp, _unworded(plain["items"])])[:8],
        "link": digest([plain.get("risk"), plain.get("estimate")])[:8],
    }


def _unworded(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _unworded(part) for key, part in data.items() if key not in ("label", "help", "section")}
    return list(map(_unworded, data)) if isinstance(data, list) else data


def _details(data: dict[str, Any], *shown: str) -> str:
    rest = {key: value for key, value in data.items() if key not in shown}
    return json.dumps(rest, ensure_ascii=False) if rest else ""


def _pieces(row: Row) -> Iterator[Row]:
    if len(row.details) <= _MOST_DETAILS:
        yield row
        return
    yield row._replace(details="")
    for at in range(0, len(row.details), _MOST_DETAILS):
        yield Row(kind="more", details=json.dumps(row.details[at : at + _MOST_DETAILS], ensure_ascii=False))


def _spans(ranges: Sequence[Edged]) -> list[str]:
    spans = []
    for before, this in zip([None, *ranges], ranges, strict=False):
        tests = []
        if before and before.edge is not None:
            tests.append(f"{'>' if before.below is None else '>='} {digits(before.edge)}")
        if this.edge is not None:
            tests.append(f"{'<=' if this.below is None else '<'} {digits(this.edge)}")
        spans.append(" and ".join(tests) or "Any value")
    return spans


def _item_rows(item: Item, data: dict[str, Any]) -> list[Row]:
    """The first row's details hold, under "item", what concerns the whole item."""
    answers: list[tuple[Row, dict[str, Any]]] = []
    if item.kind == "yes_no":
        no = None if item.points is None else 0
        answers = [
            (Row(answer="No", points=no, code="no"), {}),
            (Row("", "Yes", item.points, code="yes"), {}),
        ]
    elif isinstance(item, PerUnit):
        answers = [(Row(answer=PER_UNIT[item.full_range], points=item.points), {})]
    elif isinstance(item, Ranges):
        conditions = [*(variant["when"] for variant in data.get("variants", ())), None]
        for (_, levels), when in zip(item.scales, conditions, strict=True):
            for level, covered in zip(levels, _spans(levels), strict=True):
                more = {"label": level.label, "when": when}
                answers.append((Row("", covered, level.points), {k: v for k, v in more.items() if v}))
    elif item.kind == "choice":
        answers = [_level(level, "") for level in data["levels"]]
    answers = (answers or [(Row(), {})]) + [_level(level, "special") for level in data.get("special", ())]
    shown = ("key", "label", "kind", "unit", "points", "levels", "variants", "special", "full_range")
    if whole := {key: value for key, value in data.items() if key not in shown}:
        answers[0][1]["item"] = whole
    common = {"item": item.label, "key": item.key, "unit": data.get("unit", "")}
    return [
        row._replace(**common, kind=row.kind or item.kind, details=_details(more)) for row, more in answers
    ]


def _level(level: dict[str, Any], kind: str) -> tuple[Row, dict[str, Any]]:
    more = {key: value for key, value in level.items() if key not in ("label", "points", "code")}
    return Row(answer=level["label"], points=level.get("points"), kind=kind, code=level["code"]), more
