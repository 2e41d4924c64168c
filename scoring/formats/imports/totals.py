"""Reads points and conditions out of another program's formulas.

A total is split into the terms of its sum. The terms that read one question are worked out for each of its
answers, so nested ifs, reversed scales and multipliers all come out as points.
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from scoring.formats.imports.draft import Data, Draft, leave_unscored
from scoring.formats.imports.formula import (
    COMPARISONS,
    Answer,
    Call,
    Formula,
    Unreadable,
    fields_in,
    number_of,
    walk,
    work_out,
)

_BOUNDS = {"<": "below", "<=": "up_to", ">": "above", ">=": "at_least"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}


@dataclass
class Question:
    item: Data
    # For a pick: the card's code of each answer -> what the file's formulas see for it.
    values: dict[str, Any] = field(default_factory=dict)


@dataclass
class Total:
    """What a formula says, in the card's terms."""

    start: float = 0
    clamp: list[float] | None = None
    points: dict[str, Data] = field(default_factory=dict)  # by field: what to change in its item
    combined: list[tuple[Data, float]] = field(default_factory=list)  # a condition, and its points
    guards: list[tuple[Formula, bool]] = field(default_factory=list)  # a test, and what a total needs of it
    lost: list[str] = field(default_factory=list)  # the fields of terms that a card cannot hold
    notes: list[str] = field(default_factory=list)


def read_total(formula: Formula, questions: Mapping[str, Question]) -> Total:
    total = Total()
    by_fields: dict[tuple[str, ...], list[Formula]] = {}
    for term in _terms(_unwrapped(formula, total)):
        by_fields.setdefault(tuple(fields_in(term)), []).append(term)
    for fields, terms in by_fields.items():
        summed = Call("+", tuple(terms))
        try:
            if not fields:
                total.start += work_out(summed, {})
            elif len(fields) == 1 and fields[0] in questions:
                total.points[fields[0]] = _points(summed, fields[0], questions[fields[0]], total)
            else:
                read = [_combined(term, questions) for term in terms]
                total.combined += [(condition, then - otherwise) for condition, then, otherwise in read]
                total.start += sum(otherwise for _, _, otherwise in read)
        except Unreadable:
            total.lost += fields or ["a constant"]
    return total


def apply_total(total: Total, name: str, questions: Mapping[str, Question], draft: Draft) -> None:
    for field_name, question in questions.items():
        if field_name in total.points:
            question.item.update(total.points[field_name])
        else:
            leave_unscored(question.item)
    kept = [_withhold(test, needed, questions, draft) for test, needed in total.guards]
    if not all(kept):
        total.notes.append(
            "part of its rule for when there is no total was left out. A blank still gives none."
        )
    labels = {question.item["key"]: question.item["label"] for question in questions.values()}
    for condition, points in total.combined:
        label = "Combination of " + ", ".join(dict.fromkeys(labels[key] for key in _keys(condition)))
        draft.add("combination", label[:500], kind="yes_no", points=points, yes_if=condition)
    draft.settings |= {"start": total.start, "clamp": total.clamp}
    draft.notes += [f"“{name}”: {note}" for note in total.notes]
    if total.lost:
        lost = dict.fromkeys(
            questions[each].item["label"] if each in questions else each for each in total.lost
        )
        draft.notes.append(
            f"The draft's total differs from “{name}”. A card cannot hold the part that reads: "
            f"{', '.join(lost)}. Add those points by hand."
        )


def _keys(condition: Data) -> Iterator[str]:
    if "item" in condition:
        yield condition["item"]
    for part in condition.get("any", []) + condition.get("all", []):
        yield from _keys(part)


def _unwrapped(formula: Formula, total: Total) -> Formula:
    """The sum inside a guard against blanks, a rounding and a clamp."""
    match formula:
        case Call("if", (test, inner, "" | "NaN")):
            total.guards += _guards(test, True)
            return _unwrapped(inner, total)
        case Call("if", (test, "" | "NaN", inner)):
            total.guards += _guards(test, False)
            return _unwrapped(inner, total)
        case Call("round", (inner, *places)):
            if not (places and isinstance(places[0], float) and places[0] >= 6):
                total.notes.append("it is rounded, and the draft's total is not.")
            return _unwrapped(inner, total)
        case Call("min" | "max" as name, (float(limit), inner) | (inner, float(limit))):
            low, high = total.clamp or (-1e12, 1e12)
            total.clamp = [low, min(high, limit)] if name == "min" else [max(low, limit), high]
            return _unwrapped(inner, total)
    return formula


def _guards(test: Formula, needed: bool) -> Iterator[tuple[Formula, bool]]:
    if isinstance(test, Call) and test.name == ("and" if needed else "or"):
        for part in test.parts:
            yield from _guards(part, needed)
    elif not all(
        "" in part.parts for part in walk(test) if isinstance(part, Call) and part.name not in ("and", "or")
    ):
        yield test, needed


def _withhold(test: Formula, needed: bool, questions: Mapping[str, Question], draft: Draft) -> bool:
    """Make the answers that fail a guard, such as "99, Refused", withhold the total. False if it cannot."""
    try:
        (name,) = fields_in(test)
        question = questions[name]
        failing = [
            code for code, seen in question.values.items() if bool(work_out(test, {name: seen})) != needed
        ]
    except (Unreadable, ValueError, KeyError):
        return False
    if failing and question.item["kind"] == "choice":
        return draft.withhold(question.item, failing)
    return bool(question.values) and not failing


def _counts(formula: Formula, item: Data) -> tuple[float, float] | None:
    """The values that count, if the formula is a number held between limits."""
    match formula:
        case Answer():
            low, high = item.get("valid", (-math.inf, math.inf))
            return low, high
        case Call("min" | "max" as name, (float(limit), inner) | (inner, float(limit))):
            if held := _counts(inner, item):
                return (held[0], min(held[1], limit)) if name == "min" else (max(held[0], limit), held[1])
    return None


def _terms(formula: Formula, factor: float = 1) -> Iterator[Formula]:
    match formula:
        case Call("+", parts):
            for part in parts:
                yield from _terms(part, factor)
        case Call("*", (float(by), inner) | (inner, float(by))):
            yield from _terms(inner, factor * by)
        case Call("/", (inner, float(by))) if by:
            yield from _terms(inner, factor / by)
        case _:
            yield Call("*", (float(factor), formula))


def _points(term: Call, name: str, question: Question, total: Total) -> Data:
    item = question.item

    def at(value: Any) -> float:
        return number_of(work_out(term, {name: value}))

    if item["kind"] == "yes_no":
        no, yes = at(question.values["no"]), at(question.values["yes"])
        # An item that does not apply gives nothing, so it cannot hand its points for No to the start.
        if no and "when" in item:
            levels = [
                {"code": code, "label": code.title(), "points": p} for code, p in (("no", no), ("yes", yes))
            ]
            return {"kind": "choice", "levels": levels}
        total.start += no
        return {"points": yes - no}
    if item["kind"] == "choice":
        return {
            "levels": [level | {"points": at(question.values[level["code"]])} for level in item["levels"]]
        }
    if item["kind"] != "number":
        raise Unreadable
    counted = {_counts(part.parts[1], item) for part in term.parts if isinstance(part, Call)}
    if len(counted) == 1 and (counts := counted.pop()) and -math.inf < counts[0] < counts[1] < math.inf:
        return {
            "kind": "per_unit",
            "points": (at(counts[1]) - at(counts[0])) / (counts[1] - counts[0]),
            "counts": counts,
        }
    edges = sorted(_edges(term, name))
    marks = [(edges[0] - 1 if edges else 0, {"below": edges[0]} if edges else {})]
    for edge, after in itertools.zip_longest(edges, edges[1:]):
        marks.append((edge, {"up_to": edge}))
        marks.append((edge + 1, {}) if after is None else ((edge + after) / 2, {"below": after}))
    levels = [edge | {"points": at(value)} for value, edge in marks]
    kept = [level for level, after in itertools.pairwise(levels) if level["points"] != after["points"]]
    return {"kind": "ranges", "levels": [*kept, levels[-1]]}


def _edges(term: Formula, name: str) -> set[float]:
    """The numbers that the field is compared with. Any other use of it makes no ranges."""
    edges, compared = set(), 0
    for part in walk(term):
        if isinstance(part, Call) and part.name in COMPARISONS and Answer(name) in part.parts:
            compared += 1
            edges |= {number_of(each) for each in part.parts if each not in (Answer(name), "")}
    if compared != sum(part == Answer(name) for part in walk(term)):
        raise Unreadable
    return edges


def _combined(term: Formula, questions: Mapping[str, Question]) -> tuple[Data, float, float]:
    match term:
        case Call("*", (float(factor), Call("if", (test, then, otherwise)))):
            values = [factor * number_of(work_out(value, {})) for value in (then, otherwise)]
            return read_condition(test, questions), values[0], values[1]
    raise Unreadable


def read_condition(formula: Formula, questions: Mapping[str, Question], depth: int = 1) -> Data:
    """A test of answers as a card's condition."""
    match formula:
        case Call("and" | "or" as name, parts) if depth < 7 and len(parts) <= 200:
            read = [read_condition(part, questions, depth + 1) for part in parts]
            return {"all" if name == "and" else "any": read}
        case Call(sign, (float() | str() as value, Answer() as answer)) if sign in COMPARISONS:
            return read_condition(Call(_MIRRORED[sign], (answer, value)), questions, depth)
        case Call(sign, (Answer(name), float() | str() as value)) if (
            sign in COMPARISONS and name in questions
        ):
            item, values = questions[name].item, questions[name].values
            if codes := [code for code, seen in values.items() if work_out(formula, {name: seen})]:
                return {"item": item["key"], "is": codes}
            if item["kind"] == "number" and sign != "<>":
                bounds = [_BOUNDS[sign]] if sign in _BOUNDS else ["at_least", "up_to"]
                return {"item": item["key"], **dict.fromkeys(bounds, number_of(value))}
    raise Unreadable
