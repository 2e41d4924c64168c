"""A scorecard to print, tick and add up with a pen."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scoring.card import Card, Item, Numeric, PerUnit, Range, Ranges
from scoring.card.wording import (
    band_ranges,
    band_tone,
    conversion,
    describe,
    per_unit_rule,
    precision,
    range_labels,
    yes_rule,
)
from scoring.formats import form
from scoring.formats.edition import ADAPTED, edition, version_name
from scoring.numbers import show, show_percent, typeset
from scoring.printing import render_pdf
from scoring.program import Program, compile_card
from scoring.program.ladder import ladder

_MOST_TOTALS = 42


def write(card: Card) -> bytes:
    program, items = compile_card(card), card.by_key
    data = {
        "title": card.title,
        "summary": card.about.summary,
        "version": version_name(card),
        "footer": f"{card.title[:80]} · {edition(card)}",
        "adapted": ADAPTED * card.adapted,
        "items": [{"section": opens, **_item(item, items)} for opens, item in form.with_sections(card)],
        "start": _signed(card.start, plus=False) if card.start else "",
        "adding": _adding(program),
        "bands": [
            {"range": covered, "label": band.label, "advice": band.advice, "tone": band_tone(card, band)}
            for band, covered in zip(card.bands, band_ranges(card), strict=True)
        ],
        "flags": [
            {"label": flag.label, "advice": flag.advice, "when": describe(flag.when, items)}
            for flag in card.flags
        ],
        "outcome": _outcome(program),
        "notes": [note for note in form.small_print(card) if note[0] != "Adapted"],
    }
    return render_pdf(Path(__file__).with_name("scorecard.typ"), data)


def _signed(points: float, *, plus: bool = True) -> str:
    return typeset(show(points, signed=plus))


def _item(item: Item, items: Mapping[str, Item]) -> dict[str, Any]:
    notes = [item.help]
    if item.when:
        notes.append(f"Only if {describe(item.when, items)}; otherwise skip it")
    if rule := yes_rule(item, items):
        notes.append(f"Yes if {rule}")
    if isinstance(item, Numeric):
        notes += [f"{item.unit} = {conversion(other.unit, other, 15)}" for other in item.other_units]
    points = form.option_points(item)
    picks = [
        [option.label, _signed(points[option.code]) if option.code in points else ""]
        for option in item.options
    ]
    for pick, special in zip(reversed(picks), reversed(item.special), strict=False):
        pick[1] = "no total" if special.withholds else pick[1]
    rows = [{"when": "", "picks": picks}] if picks else []
    if isinstance(item, Ranges):
        lead = ["If", *["Else if"] * len(item.variants)]
        scales = [
            {
                "when": f"{word} {describe(when, items)}" if when else "Otherwise" * bool(item.variants),
                "picks": _ranges(item, levels),
            }
            for word, (when, levels) in zip(lead, item.scales, strict=True)
        ]
        rows = scales + rows
    return {
        "label": item.label,
        "unit": _unit(item) if isinstance(item, Numeric) else "",
        "notes": form.sentences(*notes),
        "write_in": item.kind in ("per_unit", "number", "text"),
        "rule": f"Points: {per_unit_rule(item)}" if isinstance(item, PerUnit) else "",
        "rows": rows,
        "scored": item.is_scored,
    }


def _unit(item: Numeric) -> str:
    rounded = f"rounded to {show(10.0**-item.decimals)}" if item.decimals else "rounded"
    return item.unit if item.decimals is None or item.whole else f"{item.unit}, {rounded}".lstrip(", ")


def _ranges(item: Ranges, levels: Sequence[Range]) -> list[list[str]]:
    return [
        [f"{level.label} ({covered.lower()})" if level.label else covered, _signed(level.points or 0)]
        for level, covered in zip(levels, range_labels(levels, decimals=precision(item)), strict=True)
    ]


def _adding(program: Program) -> str:
    card = program.card
    held = ""
    if card.clamp:
        low, high = map(show, card.clamp)
        held = f"A sum under {low} counts as {low}, and one over {high} as {high}"
    return form.sentences(
        f"Add up the points{', with the start' if card.start else ''}",
        held,
        f"Totals run from {form.span(program)}, and higher is {card.higher_is}",
        "A blank answer is not zero: it leaves no total",
    )


def _outcome(program: Program) -> dict[str, Any] | None:
    card = program.card
    link = card.risk or card.estimate
    if not link:
        return None
    totals = ladder(program, _MOST_TOTALS)
    slope = f"{'−' if link.slope < 0 else '+'} {show(abs(link.slope))}"
    line = f"{_signed(link.intercept, plus=False)} {slope} × total"
    if card.estimate:
        values = [_signed(float(f"{value:.4g}"), plus=False) for value in program.at(totals)["estimate"]]
        low, high = (_signed(float(f"{end:.4g}")) for end in card.estimate.interval)
        coverage = show_percent(card.estimate.coverage)
        rule = f"For any total: {line}. For its {coverage} interval, add {low} and {high}."
    else:
        values = [show_percent(risk, int(risk < 0.0995)) for risk in program.at(totals)["risk"]]
        rule = f"For any total: 1 ÷ (1 + exp(−z)), where z = {line}."
    return {
        "title": form.outcome_name(card),
        "heading": form.outcome_name(card).split(":")[0],
        "pairs": [[_signed(total, plus=False), value] for total, value in zip(totals, values, strict=True)],
        "rule": rule,
    }
