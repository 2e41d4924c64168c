"""A fitted model as an ordinary card, whose items read the columns that it was learnt from."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from scoring.card import Range
from scoring.card.base import fold
from scoring.card.wording import range_labels
from scoring.derivation.columns import BLANK_CODE, Categories, Numbers
from scoring.derivation.linear import Line
from scoring.derivation.model import Model
from scoring.derivation.terms import Term
from scoring.numbers import PLACES, Floats
from scoring.tables.spelling import is_number

Data = dict[str, Any]


def items_of(model: Model) -> tuple[list[Data], float]:
    """The items, the weightiest first, and the start. A yes/no item's points for no go into the start."""
    items: dict[str, Data] = {}
    keys: dict[str, str] = {}
    start = model.start
    for term, points in sorted(model.points.items(), key=lambda each: -_reach(*each)):
        name = term.column.name
        if name not in keys:
            keys[name] = _unused(name.replace("#", " ").strip()[:96] or "item", items)
        # The label finds the column when the key cannot be its name.
        item: Data = {"key": keys[name], "label": label_of(name) if keys[name] == name else name[:500]}
        if term.is_yes_no:
            start, points = start + points[0], np.round(points - points[0], PLACES)
        if term.condition:
            items.setdefault(keys[name], item | {"kind": "text", "optional": True})
            key = _unused(f"{keys[name][:80]} {'link' if term.condition.has_link else 'words'}", items)
            test = term.condition.model_copy(update={"item": keys[name]})
            items[key] = {
                "key": key,
                "label": title_of(term),
                "kind": "yes_no",
                "points": points[1],
                "yes_if": test,
            }
        else:
            special = _special(term, points[len(points) - len(term.column.special) :])
            items[keys[name]] = item | _scale(term, points) | {"special": special}
    return list(items.values()), round(float(start), PLACES)


def label_of(name: str) -> str:
    camel = re.fullmatch(r"(?:[A-Z][a-z]+){2,}", name)
    parted = re.sub(r"\B[A-Z]", lambda start: f" {start[0].lower()}", name) if camel else name
    words = " ".join(parted.replace("_", " ").split()) or name
    return (words[0].upper() + words[1:] if words[:2].islower() else words)[:500]


def title_of(term: Term) -> str:
    label = label_of(term.column.name)
    if not term.condition:
        return label
    if term.condition.has_link:
        return f"{label[:400]} has a link"
    return f"{label[:200]} mentions {_either([f'“{word}”' for word in term.condition.keywords], 4)}"[:500]


def band_labels(term: Term) -> list[str]:
    column = term.column
    if isinstance(column, Numbers):
        own = range_labels([*(Range(below=edge) for edge in term.edges), Range()])
    elif isinstance(column, Categories) and not column.yes_no:
        own = [_either(names) for names in term.groups]
    else:
        own = ["No", "Yes"]
    return own + [_special_label(code) for code in column.special]


def _reach(term: Term, points: Floats) -> float:
    return abs(points[0]) * np.ptp(term.counts) if isinstance(term, Line) else np.ptp(points)


def _scale(term: Term, points: Floats) -> Data:
    """Bands that earn the same points become one."""
    if isinstance(term, Line):
        return {"kind": "per_unit", "points": points[0], "counts": term.counts}
    if isinstance(term.column, Numbers):
        levels = [
            {"below": e, "points": points[at]}
            for at, e in enumerate(term.edges)
            if points[at] != points[at + 1]
        ]
        return {"kind": "ranges", "levels": [*levels, {"points": points[term.size - 1]}]}
    assert isinstance(term.column, Categories)
    if term.column.yes_no:
        return {"kind": "yes_no", "points": points[1]}
    names = term.column.names
    earned = points[term.band_of[: len(names)]]
    if len(names) == 1:
        # A column that is either ticked or blank still needs a second answer on a form.
        names, earned = (*names, _unused("Other", names)), points
    # A few answers each keep their own line, so that a form can record which one it was.
    apart = len(names) <= 6 or not np.ptp(earned)
    groups = (
        [[at] for at in range(len(names))]
        if apart
        else [np.flatnonzero(earned == p) for p in np.unique(earned)]
    )
    if len(groups) > 200:
        groups = [[0], list(range(1, len(names)))]
    return {"kind": "choice", "levels": [_level([names[at] for at in own], earned[own[0]]) for own in groups]}


def _level(names: Sequence[str], points: float) -> Data:
    return {"code": names[0], "label": _either(names), "points": points, "matches": names[1:]}


def _special(term: Term, points: Floats) -> list[Data]:
    taken = [*term.column.special, *getattr(term.column, "names", ())]
    return [
        {
            "code": _unused("blank", taken),
            "label": _unused(_special_label(code), taken),
            "points": own,
            "blank": True,
        }
        if code == BLANK_CODE
        else {"code": code, "label": _special_label(code), "points": own}
        for code, own in zip(term.column.special, points, strict=True)
    ]


def _special_label(code: str) -> str:
    return "Not recorded" if code == BLANK_CODE else f"Code {code}" if is_number(code) else code


def _either(names: Sequence[str], most: int = 60) -> str:
    """ "A, B or C", within the length of a label."""
    shown = list(names[:most])
    while len(shown) > 1 and len(", ".join(shown)) > 420:
        shown.pop()
    if more := len(names) - len(shown):
        shown.append(f"{more} more")
    joint = "; " if any("," in name for name in shown) else ", "
    return " or ".join(filter(None, [joint.join(shown[:-1]), shown[-1]]))


def _unused(name: str, taken: Iterable[str]) -> str:
    folded = set(map(fold, taken))
    tries = (name, *(f"{name} {count}" for count in range(2, len(folded) + 3)))
    return next(each for each in tries if fold(each) not in folded)
