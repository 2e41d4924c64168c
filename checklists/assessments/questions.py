"""A card's questions, laid out for a form."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import get_language

from checklists.templatetags.figures import points
from scoring.card import Item, Numeric, PerUnit, Ranges, Text, YesNo
from scoring.card.wording import answer_rows, per_unit_rule, precision, range_labels, yes_rule
from scoring.cases.answers import find_option
from scoring.program import Program
from scoring.program.fields import picks_field, special_field, unit_field

# Keeps an item called "reference" apart from the form's own fields.
PREFIX = "a:"


@dataclass(frozen=True)
class Pick:
    code: str
    label: str
    points: str


@dataclass(frozen=True)
class Question:
    item: Item
    id: str
    kind: str  # pick, number, text or derived
    name: str
    picks_name: str
    picks: list[Pick]
    units_name: str
    units: tuple[str, ...]
    rule: str
    scale: list[tuple[str, str]]
    keypad: str
    is_optional: bool

    @property
    def is_pair(self) -> bool:
        """Whether its answers fit side by side on a phone."""
        return len(self.picks) == 2 and all(len(pick.label + pick.points) <= 8 for pick in self.picks)


def typed_in(program: Program, sent: Mapping[str, str]) -> dict[str, str]:
    """The answers among a form's fields, by the program's field names."""
    return {name: text for name in program.fields if (text := sent.get(PREFIX + name))}


def as_picked(program: Program, answers: Mapping[str, str]) -> dict[str, str]:
    """Saved answers with each option as its code, since the API also takes a label, "Y" or "1"."""
    typed = dict(answers)
    for name, given in answers.items():
        field = program.fields[name]
        options = field.options or field.item.options
        if (position := find_option(options, given, yes_no=isinstance(field.item, YesNo))) is not None:
            del typed[name]
            typed[name if field.options else special_field(name)] = options[position].code
    return typed


def render_questions(program: Program, typed: Mapping[str, str], *, blind: bool) -> SafeString:
    """The questions with these answers filled in. A blind form shows no points."""
    return _render(program, typed, blind) if typed else _render_empty(program, blind, get_language())


@functools.lru_cache(maxsize=256)
def _render_empty(program: Program, blind: bool, _language: str) -> SafeString:
    return _render(program, {}, blind)


def _render(program: Program, typed: Mapping[str, str], blind: bool) -> SafeString:
    rows = [
        (q, typed.get(q.item.key, ""), typed.get(picks_field(q.item)), typed.get(unit_field(q.item.key)))
        for q in _questions(program, blind, get_language())
    ]
    sections = [(title, list(own)) for title, own in groupby(rows, lambda row: row[0].item.section)]
    return render_to_string("checklists/assessments/questions.html", {"sections": sections})


@functools.lru_cache(maxsize=256)
def _questions(program: Program, blind: bool, _language: str) -> list[Question]:
    items = program.card.by_key
    return [
        Question(
            item=item,
            id=SafeString(f"q{position}"),
            kind=_kind(item),
            name=PREFIX + item.key,
            picks_name=PREFIX + picks_field(item),
            picks=_picks(item, items, blind),
            units_name=PREFIX + unit_field(item.key),
            units=item.units if isinstance(item, Numeric) and item.other_units else (),
            rule="" if blind else _rule(item, items),
            scale=[] if blind else _scale(item),
            keypad=_keypad(item),
            is_optional=item.key not in program.read_by_total or item.is_optional,
        )
        for position, item in enumerate(program.card.items)
    ]


def _kind(item: Item) -> str:
    if not item.is_asked:
        return "derived"
    return "number" if isinstance(item, Numeric) else "text" if isinstance(item, Text) else "pick"


def _picks(item: Item, items: Mapping[str, Item], blind: bool) -> list[Pick]:
    earned = dict(answer_rows(item, items)) if item.options and not blind else {}
    return [
        Pick(code, label, "" if earned.get(label) is None else points(earned[label], 2))
        for code, label, _ in item.options
    ]


def _rule(item: Item, items: Mapping[str, Item]) -> str:
    return per_unit_rule(item) if isinstance(item, PerUnit) else Truncator(yes_rule(item, items)).chars(300)


def _scale(item: Item) -> list[tuple[str, str]]:
    """A number's ranges and their points, unless they depend on other answers."""
    if not isinstance(item, Ranges) or item.variants:
        return []
    # Beside a choice of units, a bare edge could be read in the wrong one.
    covered = range_labels(item.levels, item.unit if item.other_units else "", precision(item))
    return [(text, points(level.points, 2)) for text, level in zip(covered, item.levels, strict=True)]


def _keypad(item: Item) -> str:
    # A phone's number pad has no minus sign, so it is offered only where no answer can be negative.
    if not isinstance(item, Numeric) or not item.valid or item.valid[0] < 0:
        return "text"
    return "numeric" if item.whole else "decimal"
