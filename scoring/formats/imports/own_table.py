"""Reads back the table of points that the CSV and the Excel calculator hold."""

import itertools
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from scoring.card import Card, Evidence, changed, make_card
from scoring.card.base import fold
from scoring.errors import BadInput
from scoring.formats.imports.draft import Data, Imported
from scoring.formats.imports.spans import Span, edges_of, read_span
from scoring.formats.points_table import PER_UNIT, Row, fingerprints
from scoring.tables import Table

_ITEM_KINDS = ("yes_no", "choice", "ranges", "per_unit", "number", "text", "special")
_OTHER_KINDS = ("card", "start", "band", "flag", "setting", "seal")


class Line(NamedTuple):
    number: int
    row: Row
    details: Data


def is_own(table: Table) -> bool:
    return all(table.find(name) for name in ("kind", "key", "code"))


def read_own(table: Table) -> Imported:
    data: Data = {"items": [], "flags": []}
    exported: Data = {}
    by_key: dict[str, list[Line]] = {}
    bands = []
    for line in _lines(table):
        _, row, details = line
        if row.kind in _ITEM_KINDS:
            by_key.setdefault(row.key or row.item, []).append(line)
        elif row.kind == "card":
            data["title"], exported = row.item, details
        elif row.kind == "start":
            data["start"] = row.points or 0
        elif row.kind == "band":
            bands.append(line)
        elif row.kind == "flag":
            data["flags"].append({**details, "label": row.item})
        elif row.kind == "setting":
            data = details | data
    data["items"] = [_item(key, lines) for key, lines in by_key.items()]
    if bands:
        edges = _edges(bands)
        data["bands"] = [
            line.details | edge | {"label": line.row.item} for line, edge in zip(bands, edges, strict=True)
        ]
    return _as_edited(make_card(data), exported)


def _as_edited(card: Card, exported: Data) -> Imported:
    """A table that was changed is a new draft: not the published version, nor backed by its vote or data."""
    now = fingerprints(card)
    if now["fingerprint"] == exported.get("fingerprint"):
        return Imported(card)
    notes = ["The table was changed after it was exported, so it is a new draft with no version or evidence."]
    evidence = Evidence(origin="import", summary="Imported from an edited table.", seen=card.evidence.seen)
    card = changed(card, version=None, evidence=evidence)
    if (
        (card.risk or card.estimate)
        and now["totals"] != exported.get("totals")
        and now["link"] == exported.get("link")
    ):
        notes.append("Its link from total to outcome was fitted to other points, and was left out.")
        card = changed(card, risk=None, estimate=None)
    return Imported(card, tuple(notes))


@contextmanager
def _at(number: int) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"Row {number}: {str(error).rstrip('.')}.") from None


def _json(text: str, kind: type) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise BadInput("“details” cannot be read; restore that cell from the exported file")
    return value


def _lines(table: Table) -> Iterator[Line]:
    cells = {name: table.frame[table.column(name)].fill_null("").to_list() for name in Row._fields}
    cells["points"] = [None if math.isnan(points) else points for points in table.numbers("points").tolist()]
    cells["kind"] = list(map(fold, cells["kind"]))
    rows: list[tuple[int, Row, list[str]]] = []
    for number, row in zip(
        table.lines.tolist(), map(Row._make, zip(*cells.values(), strict=True)), strict=True
    ):
        with _at(number):
            if row.kind == "more" and rows:
                rows[-1][2].append(_json(row.details, str))
            elif row.kind in _ITEM_KINDS + _OTHER_KINDS:
                rows.append((number, row, [row.details]))
            else:
                raise BadInput(f"“kind” must be one of {', '.join(_ITEM_KINDS + _OTHER_KINDS[:-1])}")
    for number, row, pieces in rows:
        with _at(number):
            details = _json("".join(pieces) or "{}", dict)
        yield Line(number, row, details)


def _edges(lines: list[Line]) -> list[Data]:
    spans: list[Span] = []
    for line in lines:
        with _at(line.number):
            if (span := read_span(line.row.answer)) is None or span.unit:
                raise BadInput(f"“{line.row.answer}” is not a range; write one such as “>= 100 and < 300”")
            spans.append(span)
    with _at(lines[0].number):
        if math.isfinite(spans[0].low) or math.isfinite(spans[-1].high):
            raise BadInput(
                "the ranges must cover every number, so the first has no start and the last no end"
            )
        return edges_of(spans)


def _item(key: str, lines: list[Line]) -> Data:
    first = lines[0].row
    own = [line for line in lines if line.row.kind != "special"]
    item: Data = {}
    for number, row, details in lines:
        with _at(number):
            if (row.item, row.unit) != (first.item, first.unit) or row.kind not in (first.kind, "special"):
                raise BadInput(
                    f"its item, unit or kind differs from row {lines[0].number}, which has the same key"
                )
            if not isinstance(whole := details.pop("item", {}), dict):
                raise BadInput("“details” cannot be read; restore that cell from the exported file")
            item |= whole
    item |= {"key": key, "label": first.item, "kind": first.kind} | (
        {"unit": first.unit} if first.unit else {}
    )
    item["special"] = [_level(line) for line in lines if line.row.kind == "special"]
    if first.kind == "choice":
        return item | {"levels": list(map(_level, own))}
    if first.kind == "ranges":
        return item | _scales(own)
    with _at(lines[0].number):
        return item | _single(first.kind, [line.row for line in own])


def _level(line: Line) -> Data:
    return line.details | {
        "code": line.row.code or line.row.answer,
        "label": line.row.answer,
        "points": line.row.points,
    }


def _scales(lines: list[Line]) -> Data:
    scales = []
    for when, group in itertools.groupby(lines, lambda line: line.details.get("when")):
        rest = list(group)
        while rest:
            # Two scales in a row can share a condition. Each ends with its range that has no upper edge.
            end = next(
                (at for at, line in enumerate(rest, 1) if "<" not in line.row.answer and when), len(rest)
            )
            scale, rest = rest[:end], rest[end:]
            levels = [
                edge | {"label": line.details.get("label", ""), "points": line.row.points}
                for line, edge in zip(scale, _edges(scale), strict=True)
            ]
            scales.append({"when": when, "levels": levels})
    if scales[-1]["when"] is not None:
        raise BadInput(f"Row {lines[-1].number}: an item's last ranges are those with no condition.")
    return {"variants": scales[:-1], "levels": scales[-1]["levels"]}


def _single(kind: str, rows: list[Row]) -> Data:
    points = {fold(row.answer): row.points for row in rows}
    if kind == "yes_no":
        if len(rows) != 2 or set(points) != {"no", "yes"} or points["no"]:
            raise BadInput(
                "a yes_no item has the answers No, with no points, and Yes; otherwise make it a choice"
            )
        return {"points": points["yes"]}
    if kind == "per_unit":
        if len(rows) != 1 or not set(points) <= set(map(fold, PER_UNIT.values())):
            raise BadInput(f"a per_unit item has one answer, “{PER_UNIT[False]}” or “{PER_UNIT[True]}”")
        return {"points": rows[0].points, "full_range": fold(PER_UNIT[True]) in points}
    if len(rows) != 1 or rows[0].points is not None:
        raise BadInput(f"a {kind} item has one row and no points")
    return {}
