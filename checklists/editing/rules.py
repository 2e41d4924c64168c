"""Conditions and edges, between the card file and their rows in a form."""

from typing import Any

from django.utils.translation import gettext as _

from accounts.refusals import Refused
from checklists.editing.boxes import Box

Plain = dict[str, Any]

_SIDES = {"from": ("above", "at_least"), "to": ("below", "up_to")}


def condition_form(condition: Plain | None) -> Plain:
    """The form always shows a group, so that a second test can be added to a lone one."""
    form = _part_form(condition) if condition else {"join": "all", "parts": []}
    return form if "parts" in form else {"join": "all", "parts": [form]}


def _part_form(condition: Plain) -> Plain:
    for join in ("any", "all"):
        if join in condition:
            return {"join": join, "parts": [_part_form(part) for part in condition[join]]}
    form = {"item": condition["item"], "is": condition.get("is", [])}
    for side, signs in _SIDES.items():
        if sign := next((sign for sign in signs if sign in condition), None):
            form[side] = {"sign": sign, "edge": condition[sign]}
    for test in ("has_link", "keywords", "mail_domains"):
        if test in condition:
            form |= {"search": test, "words": "" if test == "has_link" else "\n".join(condition[test])}
    return form


def read_condition(box: Box) -> Plain | None:
    if box["join"]:
        parts = [part for row in box["parts"] if (part := read_condition(row))]
        return {box["join"].typed: parts} if len(parts) > 1 else parts[0] if parts else None
    if not box["item"].typed:
        raise Refused(_("Choose the item that each condition tests, or remove the condition."))
    tests: list[Plain] = [{"is": box["is"].each_typed}] if box["is"] else []
    edges = {box[side]["sign"].typed: box[side]["edge"].as_number(_("Condition")) for side in _SIDES}
    if bounds := {sign: edge for sign, edge in edges.items() if edge is not None}:
        tests.append(bounds)
    if (search := box["search"].typed) == "has_link":
        tests.append({search: True})
    elif search and (
        words := [w.strip() for line in box["words"].lines for w in line.split(",") if w.strip()]
    ):
        tests.append({search: words})
    if not tests:
        raise Refused(_("Say what each condition looks for, or remove the condition."))
    tests = [{"item": box["item"].typed, **test} for test in tests]
    return tests[0] if len(tests) == 1 else {"any": tests}


def edged_form(rows: list[Plain]) -> list[Plain]:
    """Ranges or bands, with each upper edge as a sign and a number."""
    return [
        row | {"sign": "up_to" if "up_to" in row else "below", "edge": row.get("up_to", row.get("below"))}
        for row in rows
    ]


def read_edge(row: Box, what: str) -> Plain:
    edge = row["edge"].as_number(what)
    return {} if edge is None else {"up_to" if row["sign"].typed == "up_to" else "below": edge}


def renamed(data: Any, old: str, new: str) -> Any:
    """Card data in which conditions test the key `new` wherever they tested `old`."""
    if isinstance(data, dict):
        return {
            key: new if (key, value) == ("item", old) else renamed(value, old, new)
            for key, value in data.items()
        }
    return [renamed(value, old, new) for value in data] if isinstance(data, list) else data
