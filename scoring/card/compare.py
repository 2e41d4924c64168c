"""A card as a list of statements, and what differs between two cards."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from scoring.card.items import Item, Numeric
from scoring.card.model import Card
from scoring.card.wording import answer_rows, band_ranges, conversion, describe, yes_rule
from scoring.numbers import show

ABOUT = {
    "summary": "What it is",
    "when_to_use": "When to use it",
    "pitfalls": "Pitfalls",
    "reading": "How the sources were read",
    "citation": "Source",
    "terms": "Terms of reuse",
}


class Line(NamedTuple):
    part: str  # item, bands, flags, scoring or wording
    item: str | None  # its key
    what: str
    value: str


class Change(NamedTuple):
    subject: str
    what: str
    before: str | None
    after: str | None


def outline(card: Card) -> list[Line]:
    """Everything on the card that a user of it would notice."""
    items = card.by_key
    lines = [Line("wording", None, "Title", card.title)]
    lines += [Line("scoring", None, *said) for said in _scoring(card)]
    lines += [Line("item", item.key, *said) for item in card.items for said in _item(item, items)]
    for band, covers in zip(card.bands, band_ranges(card), strict=True):
        lines += [
            Line("bands", None, band.label, covers),
            Line("bands", None, f"{band.label}: advice", band.advice),
        ]
    for flag in card.flags:
        lines.append(Line("flags", None, flag.label, describe(flag.when, items)))
        lines.append(Line("flags", None, f"{flag.label}: advice", flag.advice))
    lines += [Line("wording", None, label, getattr(card.about, name)) for name, label in ABOUT.items()]
    return [line for line in lines if line.value]


def differences(old: Card, new: Card) -> list[Change]:
    before, after = _statements(old), _statements(new)
    subjects = {"bands": "Bands", "flags": "Red flags", "scoring": "Total", "wording": "Text"}
    labels = {item.key: item.label for item in (*old.items, *new.items)}
    order = {subject: at for at, subject in enumerate(dict.fromkeys(key[:2] for key in after | before))}
    return [
        Change(subjects[part] if key is None else labels[key], what, before.get(place), after.get(place))
        for place in sorted(after | before, key=lambda place: order[place[:2]])
        for part, key, what in [place]
        if before.get(place) != after.get(place)
    ]


def _statements(card: Card) -> dict[tuple[str, str | None, str], str]:
    said: dict[tuple[str, str | None, str], list[str]] = {}
    for line in outline(card):
        said.setdefault((line.part, line.item, line.what), []).append(line.value)
    return {place: "; ".join(values) for place, values in said.items()}


def _scoring(card: Card) -> Iterator[tuple[str, str]]:
    yield "Higher is", card.higher_is
    yield "Start", show(card.start)
    if card.clamp:
        yield "Held within", " to ".join(map(show, card.clamp))
    if link := card.risk:
        yield (
            "Outcome",
            link.outcome + " (wanted)" * link.wanted + ", under current care" * link.under_current_care,
        )
        yield "Log-odds", _straight_line(link.intercept, link.slope)
    if line := card.estimate:
        yield f"Estimate of {line.outcome}", _straight_line(line.intercept, line.slope)
        yield "Its interval", " to ".join(show(end, 6, signed=True) for end in line.interval)


def _straight_line(intercept: float, slope: float) -> str:
    return f"{show(intercept, 6)} {'−' if slope < 0 else '+'} {show(abs(slope), 6)} × total"


def item_notes(item: Item, items: Mapping[str, Item]) -> Iterator[tuple[str, str]]:
    """The rules of an item other than its points."""
    if item.when:
        yield "Asked only if", describe(item.when, items)
    if rule := yes_rule(item, items):
        yield "Yes if", rule
    if item.is_optional:
        yield "Left blank", "nothing is found in it"
    if isinstance(item, Numeric):
        if item.valid:
            yield "Plausible", " to ".join(map(show, item.valid)) + f" {item.unit}".rstrip()
        if item.decimals is not None:
            yield "Rounded to", f"the nearest {show(10.0**-item.decimals)}"
        if item.whole:
            yield "Takes", "whole numbers"
        for other in item.other_units:
            yield f"From {other.unit}", conversion("value", other)
    yield from (("A blank in a table", f"counts as {each.label}") for each in item.special if each.blank)


def _item(item: Item, items: Mapping[str, Item]) -> Iterator[tuple[str, str]]:
    yield from [("Item", item.label), ("Help", item.help), ("Section", item.section)]
    yield "Unit", item.unit if isinstance(item, Numeric) else ""
    yield from item_notes(item, items)
    for answer, points in answer_rows(item, items):
        yield answer, "no points" if points is None else show(points, signed=True)
