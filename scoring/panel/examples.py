"""Example cases for a panel to put into bands."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.card import Condition, Item, Measurement, Numeric, PerUnit, Ranges, Text
from scoring.card.wording import level_labels, precision
from scoring.cases.single import read_case, score_case
from scoring.errors import BadInput
from scoring.numbers import round_half_away, show
from scoring.program import Program
from scoring.program.evaluate import Run
from scoring.program.fields import Answers, special_given
from scoring.program.groups import Group

MOST_EXAMPLES = 100
_DRAWN = 3000


@dataclass(frozen=True)
class Example:
    key: str
    lines: tuple[tuple[str, str], ...]  # an item and its answer, in words
    total: float  # never shown to the panel


def example_cases(program: Program, count: int = 12, seed: int = 0) -> list[Example]:
    """Distinct possible cases with totals spread evenly over the card's range, in random order.

    A small card may have fewer than `count`.
    """
    if not 2 <= count <= MOST_EXAMPLES:
        raise BadInput(f"Ask for 2 to {MOST_EXAMPLES} example cases.")
    rng = np.random.default_rng(seed)
    answers = {name: field.blank(_DRAWN) for name, field in program.fields.items()}
    # Answers drawn evenly would bunch at the middle total, so each case leans its own way.
    leaning = rng.uniform(0.01, 0.99, _DRAWN)
    for group in program.groups:
        cases, points = _ordinary_cases(program, group)
        distinct, level = np.unique(points, return_inverse=True)
        wanted = np.minimum(rng.beta(2 * leaning, 2 - 2 * leaning) * len(distinct), len(distinct) - 1).astype(
            int
        )
        sizes = np.bincount(level)
        rows = np.argsort(level, kind="stable")[
            (np.cumsum(sizes) - sizes)[wanted] + rng.integers(sizes[wanted])
        ]
        answers |= {name: values[rows] for name, values in cases.items()}
    totals = program.run(answers)["total"]
    free = np.ones(_DRAWN, dtype=bool)
    found: dict[tuple[tuple[str, str], ...], float] = {}
    for target in program.lowest + (np.arange(count) + 0.5) / count * (program.highest - program.lowest):
        while free.any():
            at = np.where(free, np.abs(totals - target), np.inf).argmin()
            case = {name: values[at : at + 1] for name, values in answers.items()}
            free &= ~np.all([_same(values, case[name]) for name, values in answers.items()], axis=0)
            if (lines := _lines(program, program.run(case), generated=True)) not in found:
                found[lines] = float(totals[at])
                break
    chosen = list(found.items())
    return [Example(f"case{n}", *chosen[at]) for n, at in enumerate(rng.permutation(len(chosen)), 1)]


def written_case(program: Program, key: str, typed: Mapping[str, Any]) -> Example:
    """An example from answers given by field name, as a form sends them."""
    result, items = score_case(program, typed), program.card.by_key
    for name, problem in result.problems.items():
        raise BadInput(f"{items[name].label}: {problem}")
    if result.total is None:
        raise BadInput(
            f"An example needs a total. Answer “{items[(*result.missing, *result.withheld)[0]].label}”."
        )
    answers = {name: np.atleast_1d(value) for name, value in read_case(program, typed)[0].items()}
    return Example(key, _lines(program, program.run(answers), generated=False), result.total)


def _same(values: Any, one: Any) -> Any:
    return np.isnan(values) if values.dtype == float and np.isnan(one[0]) else values == one


def _ordinary_cases(program: Program, group: Group) -> tuple[Answers, Any]:
    """A group's cases without "unknown" and the like, and their points."""
    given = {}
    if len(group.items) == 1 and isinstance(item := group.items[0], PerUnit):
        ends = group.cases()[item.key]
        low, high = np.clip([np.nanmin(ends), np.nanmax(ends)], *item.counts)
        places = precision(item)
        if places is None:
            places = 0 if high - low >= 3 else int(1 - np.floor(np.log10(high - low or 1)))
        values = np.unique(
            round_half_away(np.linspace(low, high, 11), places).clip(np.nanmin(ends), np.nanmax(ends))
        )
        fields = {
            name: field.blank(len(values)) for name, field in program.fields.items() if field.item is item
        }
        given[item.key] = fields | {item.key: values}
    run = program.run(cases := group.cases(given))
    points = np.asarray(sum(run[f"points:{item.key}"] for item in group.scored))
    ordinary = np.ones(len(points), dtype=bool)
    for item in group.items:
        ordinary &= special_given(item, cases) < 0
    return {name: values[ordinary] for name, values in cases.items()}, points[ordinary]


def _lines(program: Program, run: Run, *, generated: bool) -> tuple[tuple[str, str], ...]:
    """A generated case leaves out the answers behind a worked-out item, which would sit on its edges."""
    items = program.card.items
    tests = [
        leaf
        for item in items
        for condition in (item.conditions if item.is_asked else filter(None, [item.when]))
        for leaf in condition.leaves()
    ]
    amounts = iter(np.ravel(program.amounts_of(run)).tolist())
    lines = []
    for item in items:
        earned = [next(amounts) for _ in item.slots]
        own = [test for test in tests if test.item == item.key]
        if (generated and not (item.is_scored or own)) or (item.when and not run[f"applies:{item.key}"][0]):
            continue
        if generated and isinstance(item, Ranges | Measurement) and run[f"has:{item.key}"][0]:
            words = _stretch(item, float(run[f"value:{item.key}"][0]), earned, own)
        else:
            words = "" if generated and isinstance(item, Text) else _answer(item, run)
        lines += [(item.label, words)] * bool(words)
    return tuple(lines)


def _stretch(item: Ranges | Measurement, value: float, earned: list[float], tests: list[Condition]) -> str:
    """A generated number may sit on an edge or at an extreme, so its range says it better."""
    scales = [levels for _, levels in item.scales] if isinstance(item, Ranges) else []
    edges = [edge for test in tests for _, edge in test.bounds]
    if isinstance(item, Ranges) and not edges:
        return [label for levels in scales for label in level_labels(item, levels)][earned.index(1)]
    edges += [level.edge for levels in scales for level in levels if level.edge is not None]
    near = np.clip(value, np.floor(min(edges)) - 1, np.ceil(max(edges)) + 1) if edges else value
    return f"{show(near)} {item.unit}".strip()


def _answer(item: Item, run: Run) -> str:
    if not item.is_asked:
        return ("Yes" if run[f"yes:{item.key}"][0] else "No") if run[f"done:{item.key}"][0] else ""
    given = run.answers[item.key][0]
    if isinstance(item, Text):
        return given
    if item.special and (special := special_given(item, run.answers)[0]) >= 0:
        return item.special[special].label
    if not isinstance(item, Numeric):
        return item.options[given].label if given >= 0 else ""
    return f"{show(run[f'value:{item.key}'][0])} {item.unit}".strip() if run[f"has:{item.key}"][0] else ""
