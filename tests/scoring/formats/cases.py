"""The cards that every format is tried on, and cases on each of their edges and with each answer blank."""

import functools
import random

import numpy as np
import pytest

from scoring.card import Numeric, make_card
from scoring.cases.single import score_case
from scoring.library import library_card, library_names
from scoring.program import compile_card
from tests.generated import TEXTS, random_card

MARKUP = "</script><b>x</b> ${total} [total] #read('a') 'q' \"d\" | a\\b"

# Words that mean something to one format or another, and numbers that engines round differently.
AWKWARD = {
    "title": f"=1+1 {MARKUP}",
    "version": 7,
    "higher_is": "better",
    "start": -0.3,
    "items": [
        {"key": "total", "label": "=SUM(A1)", "kind": "choice", "section": "@one", "help": MARKUP, "levels": [
            {"code": "1", "label": "*", "points": 0.1}, {"code": "01", "label": "1-2", "points": 1.125},
            {"code": "it's &]", "label": MARKUP, "points": -1.5},
            {"code": "NA", "label": "None", "points": 0},
            {"code": "=", "label": "=2", "points": 3}, {"code": "long", "label": "é" * 300, "points": 4}]},
        {"key": "Größe (cm)", "label": "Höhe", "kind": "ranges", "decimals": 1, "section": "@one", "levels": [
            {"below": -2.4, "points": 1}, {"up_to": 38, "label": "Middle", "points": 0}, {"points": 2}],
         "special": [{"code": "?", "label": "Unknown", "points": 0.5},
                     {"code": "x", "label": "Not assessable", "withholds": True}]},
        {"key": "возраст", "label": "Возраст", "kind": "per_unit", "decimals": 0, "points": 1,
         "counts": [-3, 3], "when": {"item": "total", "is": ["1", "it's &]", "=", "long"]}},
        {"key": "record_id", "label": "Steps", "kind": "ranges", "whole": True, "valid": [0, 40],
         "levels": [*({"up_to": edge, "points": edge % 3} for edge in range(0, 36, 2)), {"points": 5}]},
    ],
    "bands": [{"below": 0.3, "label": "'Low'", "advice": MARKUP}, {"label": "+High"}],
    "flags": [{"when": {"item": "Größe (cm)", "at_least": 38.1}, "label": MARKUP}],
    "estimate": {"outcome": "Cost", "unit": "£", "intercept": 2, "slope": -1.25, "interval": [-1, 2]},
    "about": {"citation": "First line\nSecond line"},
}  # fmt: skip

WORDY = {
    "title": "Reads text",
    "higher_is": "worse",
    "items": [
        {"key": "note", "label": "Note", "kind": "text", "optional": True},
        *({"key": f"k{at}", "label": word, "kind": "yes_no", "points": 2**at,
           "yes_if": {"item": "note", "keywords": [word]}}
          for at, word in enumerate(["c++", "Café noir", "what's $5", "a\\d"])),
    ],
}  # fmt: skip
_TEXTS = [*TEXTS, "“CAFÉ —\nnoir” in C++", "What’s $5?", "a\\d", "a1 cc cafénoir", "X@GMAIL.COM.", "SEO"]

# More items and answers than one formula of any format can take.
WIDE = {
    "title": "Wide",
    "higher_is": "worse",
    "items": [
        *({"key": f"q{at}", "label": f"Q{at}", "kind": "yes_no", "points": at % 4} for at in range(32)),
        {"key": "c", "label": "C", "kind": "choice",
         "levels": [{"code": f"c{at}", "label": f"L{at}", "points": at % 5} for at in range(35)]},
    ],
    "bands": [*({"below": 2 * at, "label": f"B{at}"} for at in range(1, 20)), {"label": "Top"}],
}  # fmt: skip

_OWN = {"awkward": AWKWARD, "wordy": WORDY, "wide": WIDE}
NAMES = [*library_names(), *_OWN, *(f"generated-{seed}" for seed in range(6))]
every_card = pytest.mark.parametrize("name", NAMES)


@functools.cache
def program_of(name):
    if name.startswith("generated-"):
        return compile_card(random_card(int(name.split("-")[1])))
    return compile_card(make_card(_OWN[name]) if name in _OWN else library_card(name))


def reads_text(name):
    card = program_of(name).card
    conditions = [*(c for item in card.items for c in item.conditions), *(flag.when for flag in card.flags)]
    return any(leaf.test not in ("is", "number") for each in conditions for leaf in each.leaves())


@functools.cache
def cases_of(name):
    """Each is field name -> a number, a code or a text. A blank field is left out."""
    program, rng = program_of(name), random.Random(1)
    pool = [_random_case(program, rng) for _ in range(150)]
    run = program.run({name: _column(field, pool) for name, field in program.fields.items()})
    whole = np.flatnonzero(run["complete"])
    cases = [{}]
    for item in (item for item in program.card.items if item.is_asked):
        rows = [row for row in whole if not item.when or run[f"applies:{item.key}"][row]] or whole
        base = _without(pool[rng.choice(rows)], item)
        cases.append(base)
        if not isinstance(item, Numeric):
            answers = [option.code for option in item.options] or _TEXTS
            cases += [base | {item.key: answer} for answer in answers]
            continue
        cases += [base | {f"{item.key}#special": option.code} for option in item.options]
        cases += _around(item, [*(item.valid or ()), *getattr(item, "counts", ())], base)
        for leaf in _tests_of(item, program.card):
            cases += _around(item, [edge for _, edge in leaf.bounds], _without(pool[rng.choice(rows)], item))
        if item.kind == "ranges":
            earned, first = program.machine.amounts([program.branches[item.key]])(run), 0
            for _, levels in item.scales:
                on_scale = [row for row in rows if earned[row, first : first + len(levels)].any()]
                first += len(levels)
                for row in on_scale[:1]:
                    cases += _around(item, [level.edge for level in levels[:-1]], _without(pool[row], item))
    return [dict(case) for case in dict.fromkeys(tuple(sorted(case.items())) for case in cases)]


@functools.cache
def results_of(name):
    return [score_case(program_of(name), case) for case in cases_of(name)]


def check(name, found):
    """`found` holds, for each case, what another program gave for some of the results, or None for none."""
    results = results_of(name)
    assert {result.total is None for result in results} == {True, False} or name == "wordy"
    for case, result, theirs in zip(cases_of(name), results, found, strict=True):
        assert "total" in theirs
        ours = {key: getattr(result, key) for key in theirs}
        ours["band"] = result.band.label if result.band and result.total is not None else None
        ours["flags"] = len(result.flags)
        for key, value in theirs.items():
            close = 1e-6 if key in ("risk", "estimate") else 1e-12
            assert value == pytest.approx(ours[key], abs=close), (key, value, ours[key], case)


def _tests_of(item, card):
    conditions = [*(c for each in card.items for c in each.conditions), *(flag.when for flag in card.flags)]
    return [leaf for each in conditions for leaf in each.leaves() if leaf.item == item.key]


def _without(case, item):
    return {name: value for name, value in case.items() if name.split("#")[0] != item.key}


def _around(item, edges, base):
    """On each edge and either side of it; with a stated precision, on the halves that round across it."""
    step = 1 if item.whole else 0.01 if item.decimals is None else 10**-item.decimals / 2
    near = [round(edge + side * step, 9) for edge in edges for side in (-1, 0, 1)]
    cases = [base | {item.key: value} for value in near]
    for other in item.other_units:
        converted = (round(value * other.over / other.times - other.offset, 6) for value in near)
        cases += [base | {item.key: value, f"{item.key}#unit": other.unit} for value in converted]
    return cases


def _random_case(program, rng):
    case = {}
    for name, field in program.fields.items():
        if field.kind == "number":
            low, high = field.item.valid or (-5, 50)
            case[name] = float(rng.randint(int(low) + 1, int(min(high, low + 200))))
        elif field.role == "answer":
            case[name] = rng.choice([option.code for option in field.options] or _TEXTS)
    return case


def _column(field, pool):
    if field.role != "answer":
        return field.blank(len(pool))
    codes = [option.code for option in field.options]
    values = [codes.index(case[field.name]) if codes else case[field.name] for case in pool]
    return np.array(values, dtype=field.blank(0).dtype)
