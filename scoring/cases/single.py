"""One case, complete or not: its result, and the reason for every point."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from scoring.card import Band, Flag, Item, Numeric, Text
from scoring.card.model import keys_read
from scoring.cases.answers import explain_number, meaning_of
from scoring.errors import BadInput
from scoring.numbers import PLACES
from scoring.program import Program, text
from scoring.program.evaluate import Run
from scoring.program.fields import BLANKS, DTYPES, fields_of, special_given, unit_field


@dataclasses.dataclass(frozen=True)
class Result:
    """Without a total, `low` and `high` are the totals still possible, and `band` is set if it is certain."""

    total: float | None
    score: int | None
    band: Band | None
    risk: float | None
    estimate: float | None
    low: float
    high: float
    flags: tuple[Flag, ...]
    # All by item key:
    points: dict[str, float]  # of the scored items whose points are known
    values: dict[str, float]  # numbers as they were scored, in the item's own unit and precision
    worked_out: dict[str, bool]  # the yes/no items that follow from other answers, where known
    matched: dict[str, list[str]]  # what such an item found in a text
    problems: dict[str, str]
    missing: tuple[str, ...]  # still needed for a total
    withheld: tuple[str, ...]  # answered "not assessable"
    skipped: tuple[str, ...]  # not applying on the answers so far
    run: Run = dataclasses.field(compare=False, repr=False)


def score_case(program: Program, typed: Mapping[str, Any]) -> Result:
    """Score answers given by field name, as a form sends them. Numbers and booleans are taken too."""
    if unknown := [name for name in typed if name not in program.fields]:
        raise BadInput(f"“{unknown[0]}” is not an item that this card asks for.")
    answers, problems = read_case(program, typed)
    run = program.run(answers)
    card = program.card
    skipped = tuple(item.key for item in card.items if item.when and not run[f"applies:{item.key}"])
    asked = [item for item in card.items if item.is_asked and item.key not in skipped]
    problems = {item.key: fault for item in asked if (fault := problems.get(item.key) or _fault(item, run))}
    withheld = tuple(item.key for item in asked if item.special and _withholds(item, run))
    answered = {item.key for item in asked if _is_answered(item, run)} - problems.keys() - set(withheld)
    points = {
        item.key: round(float(run[f"points:{item.key}"]), PLACES) + 0.0
        for group in program.groups
        for item in group.scored
        if run[f"done:{item.key}"]
    }
    complete = bool(run["complete"]) and not problems
    low, high = (float(run["total"]),) * 2 if complete else _still_possible(program, run, points, answered)
    derived = [item for item in card.items if not item.is_asked and item.key not in skipped]
    return Result(
        total=low if complete else None,
        score=int(run["score"]) if complete else None,
        band=None if problems or withheld else _certain_band(program, low, high),
        risk=float(run["risk"]) if complete and card.risk else None,
        estimate=float(run["estimate"]) if complete and card.estimate else None,
        low=low,
        high=high,
        flags=tuple(flag for position, flag in enumerate(card.flags) if run[f"flag:{position}"]),
        points=points,
        values={
            i.key: float(run[f"value:{i.key}"])
            for i in asked
            if isinstance(i, Numeric) and run[f"has:{i.key}"]
        },
        worked_out={
            i.key: bool(run[f"yes:{i.key}"]) for i in derived if run[f"done:{i.key}"] or run[f"yes:{i.key}"]
        },
        matched={item.key: words for item in derived if (words := _matched(item, run))},
        problems=problems,
        missing=() if complete else _missing(program, skipped, answered | problems.keys() | set(withheld)),
        withheld=withheld,
        skipped=skipped,
        run=run,
    )


def read_fields(program: Program, typed: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The value of each field that is not blank, and the problem of each item that has one."""
    values: dict[str, Any] = {}
    problems = {}
    # A unit written after the number outranks the unit box, so the boxes are read first.
    for name in sorted(typed, key=lambda name: program.fields[name].role == "answer"):
        field = program.fields[name]
        fields, problem = meaning_of(field, "" if typed[name] is None else str(typed[name]).strip())
        values |= fields
        if problem:
            problems[field.item.key] = problem
    return values, problems


def read_case(program: Program, typed: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """One case's answers as the evaluator takes them, and the problem of each item that has one."""
    given, problems = read_fields(program, typed)
    values = {name: BLANKS[field.kind] for name, field in program.fields.items()} | given
    # Scalars run through the evaluator several times faster than arrays of one.
    arrays = {
        name: np.array(values[name], dtype=object)
        if field.kind == "text"
        else DTYPES[field.kind](values[name])
        for name, field in program.fields.items()
    }
    return arrays, problems


def _withholds(item: Item, run: Run) -> bool:
    return (position := special_given(item, run.answers)) >= 0 and item.special[position].withholds


def _is_answered(item: Item, run: Run) -> bool:
    if isinstance(item, Numeric):
        return bool(run[f"has:{item.key}"] or special_given(item, run.answers) >= 0)
    if isinstance(item, Text):
        return item.optional or bool(run.answers[item.key] != "")
    return bool(run.answers[item.key] >= 0)


def _fault(item: Item, run: Run) -> str | None:
    if not isinstance(item, Numeric) or math.isnan(run.answers[item.key]) or run[f"has:{item.key}"]:
        return None
    if (position := special_given(item, run.answers)) >= 0:
        return f"Give either a number or “{item.special[position].label}”, not both."
    unit = max(0, int(run.answers.get(unit_field(item.key), 0)))
    return explain_number(item, float(run.answers[item.key]), unit)


def _missing(program: Program, skipped: tuple[str, ...], settled: set[str]) -> tuple[str, ...]:
    items = program.card.by_key
    needed: set[str] = set()
    waiting = [item.key for group in program.groups for item in group.scored]
    while waiting:
        if (key := waiting.pop()) not in needed:
            needed.add(key)
            item = items[key]
            waiting += keys_read(item.conditions[:1] if key in skipped else item.conditions)
    open_ = needed - settled - set(skipped)
    return tuple(key for key, item in items.items() if key in open_ and item.is_asked)


def _still_possible(
    program: Program, run: Run, points: Mapping[str, float], answered: set[str]
) -> tuple[float, float]:
    low = high = 0.0
    for group in program.groups:
        if all(item.key in points for item in group.scored):
            least = most = sum(points[item.key] for item in group.scored)
        elif given := [item for item in group.items if item.key in answered]:
            least, most = group.reach({item.key: _answers_to(item, run) for item in given})
        else:
            least, most = group.full_reach
        low, high = low + least, high + most
    return program.total_from(low), program.total_from(high)


def _answers_to(item: Item, run: Run) -> dict[str, Any]:
    return {field.name: np.atleast_1d(run.answers[field.name]) for field in fields_of(item)}


def _certain_band(program: Program, low: float, high: float) -> Band | None:
    if not program.card.bands:
        return None
    first, last = program.at(np.array([low, high]))["band"]
    return program.card.bands[int(first)] if first == last else None


def _matched(item: Item, run: Run) -> list[str]:
    tests = [leaf for rule in item.rules for leaf in rule.leaves() if leaf.test not in ("is", "number")]
    return [
        word
        for test in tests
        for word in text.found(text.search_for(test), str(run.answers[test.item or ""]))
    ]
