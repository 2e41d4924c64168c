"""A plain spreadsheet with a row for each item, answer and points."""

import math
import unicodedata
from typing import NamedTuple

from scoring.card.base import fold
from scoring.errors import BadInput
from scoring.formats.imports.draft import Data, Draft, Imported
from scoring.formats.imports.spans import edges_of, read_span
from scoring.formats.names import slug
from scoring.numbers import show
from scoring.tables import Table

COLUMNS = {
    "item": (
        "item",
        "question",
        "criterion",
        "variable",
        "factor",
        "risk factor",
        "characteristic",
        "feature",
    ),
    "answer": ("answer", "response", "option", "level", "choice", "category", "range", "attribute", "value"),
    "points": ("points", "point", "score", "weight", "pts"),
}
_STARTS = ("start", "base", "base points", "basepoints", "baseline score", "intercept", "constant")
_TOTALS = ("total", "total score", "total points", "maximum", "max", "maximum score", "sum")


class Answer(NamedTuple):
    line: int
    text: str
    points: float | None


def read_sheet(table: Table, title: str) -> Imported:
    item, answer, points = (next(filter(None, map(table.find, names)), None) for names in COLUMNS.values())
    if not item or not points:
        raise BadInput(
            "This is no card, FHIR Questionnaire or REDCap dictionary. "
            "A plain sheet needs the columns “item”, “answer” and “points”."
        )
    draft = Draft(title, notes=list(table.notes))
    if others := [column for column in table.columns if column not in (item, answer, points)]:
        draft.notes.append(f"These columns were not read: {', '.join(others[:20])}.")
    texts = table.frame[answer].fill_null("") if answer else [""] * len(table)
    groups: dict[str, tuple[str, list[Answer]]] = {}
    label = None
    for line, name, text, value in zip(
        table.lines, table.frame[item], texts, table.numbers(points), strict=True
    ):
        # An item's name is often written once, or in a merged cell, beside all its answers.
        if not (label := name or label):
            raise BadInput(f"Row {line} has no item.")
        given = Answer(line, " ".join(text.split()), None if math.isnan(value) else float(value))
        groups.setdefault(fold(unicodedata.normalize("NFKC", label)), (label, []))[1].append(given)
    for label, answers in groups.values():
        _add(draft, label, answers)
    return draft.finish("spreadsheet")


def _add(draft: Draft, label: str, rows: list[Answer]) -> None:
    answers = [row for row in rows if row.text or row.points is not None]
    name = fold(label).rstrip(":")
    if name in _STARTS and len(rows) == 1:
        if rows[0].points is None:
            raise BadInput(f"Row {rows[0].line}: give “{label}” its points.")
        draft.settings["start"] = draft.settings.get("start", 0) + rows[0].points
    elif name in _TOTALS or not answers:
        draft.notes.append(f"Row {rows[0].line}, “{label}”, was left out, as a total or a heading.")
    elif len(answers) == 1:
        _, text, points = answers[0]
        whole = label if fold(text) in ("", "yes") else f"{label}: {text}"
        if whole != label:
            draft.notes.append(f"“{whole}” is the only answer to its item, so it became a yes/no item.")
        draft.add(slug(label), whole, kind="yes_no", points=points)
    else:
        for row in answers:
            if not row.text or (row.points is None and any(each.points is not None for each in answers)):
                raise BadInput(f"Row {row.line}: give each answer to “{label}” its text and its points.")
        draft.add(
            slug(label), label, **(_yes_no(answers) or _ranges(draft, label, answers) or _choice(answers))
        )


def _yes_no(answers: list[Answer]) -> Data | None:
    points = {fold(answer.text): answer.points for answer in answers}
    if len(answers) == 2 and set(points) == {"yes", "no"} and not points["no"]:
        return {"kind": "yes_no", "points": points["yes"]}
    return None


def _choice(answers: list[Answer]) -> Data:
    return {
        "kind": "choice",
        "levels": [{"code": a.text[:200], "label": a.text, "points": a.points} for a in answers],
    }


def _ranges(draft: Draft, label: str, answers: list[Answer]) -> Data | None:
    """A number, where the answers are ranges in one unit that run on from each other to an open end."""
    try:
        spans = {span: answer for answer in answers if (span := read_span(answer.text))}
        order = sorted(spans, key=lambda span: (span.low, not span.low_in))
        units = {span.unit for span in spans} - {""}
        if len(spans) < len(answers) or len(units) > 1 or math.isfinite(order[-1].high):
            return None
        edges = edges_of(order, printed=True)
    except BadInput as error:
        draft.notes.append(f"“{label}” is a list to pick from, not a number: {str(error).rstrip('.')}.")
        return None
    if steps := [
        (s.high, e["below"]) for s, e in zip(order, edges, strict=True) if s.high_in and "below" in e
    ]:
        low, high = map(show, steps[0])
        draft.notes.append(
            f"“{label}”: a value between two ranges, such as between {low} and {high}, joins the lower."
        )
    levels = [edge | {"points": spans[span].points} for span, edge in zip(order, edges, strict=True)]
    item: Data = {"kind": "ranges", "levels": levels, "unit": min(units, default="")}
    if math.isfinite(low_end := order[0].low):
        item["valid"] = [low_end if order[0].low_in else low_end + 1e-6, 1e12]
    return item
