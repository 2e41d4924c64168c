"""A calculator in one HTML file. It loads nothing, sends nothing and stores nothing."""

import base64
import hashlib
import json
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from scoring.card import Card, Item, Numeric, Ranges
from scoring.card.wording import answer_rows, band_ranges, band_tone, yes_rule
from scoring.formats import form
from scoring.formats.edition import ADAPTED, edition
from scoring.formats.plan import Plan
from scoring.formats.printer import Printer
from scoring.numbers import show, typeset
from scoring.program import Program, compile_card, tree
from scoring.program.fields import Field, fields_of

_PARTS = Path(__file__).with_name("calculator")
_SHUT = "default-src 'none'; form-action 'none'"
_SIGNS = {"=": "===", "and": "&&", "or": "||"}


def write(card: Card) -> bytes:
    program, items = compile_card(card), card.by_key
    style = _part("style.css")
    script = f"const card = {_literal(_facts(program))};\n{_steps(program)}\n{_part('script.js')}"
    page = Template(_part("page.html")).substitute(
        title=escape(card.title),
        edition=escape(edition(card)),
        summary=escape(card.about.summary),
        adapted=_tag("p", ADAPTED, "note tone-watch") if card.adapted else "",
        items="\n".join(
            (_tag("h2", opens) if opens else "") + _item(item, position, items)
            for position, (opens, item) in enumerate(form.with_sections(card))
        ),
        flags="".join(_tag("p", form.flag_text(flag), "note tone-bad flag", "hidden") for flag in card.flags),
        scale=escape(form.scale(program)),
        bands="".join(
            f"<li>{_tag('span', band.label, f'chip tone-{band_tone(card, band)}')} {escape(covered)}</li>"
            for band, covered in zip(card.bands, band_ranges(card), strict=True)
        ),
        notes="".join(_tag("h3", heading) + _tag("p", text) for heading, text in form.small_print(card)),
        style=style,
        script=script,
        policy=f"{_SHUT}; style-src {_hash(style)}; script-src {_hash(script)}",
    )
    return page.encode()


class JavaScript(Printer):
    """The functions that it calls are in `calculator/script.js`."""

    def ref(self, step: str) -> str:
        return f"s[{_literal(step)}]"

    def filled(self, field: str) -> str:
        return f'(a[{_literal(field)}] !== "")'

    def entered(self, field: str) -> str:
        return f"readNumber(a[{_literal(field)}])"

    def chosen(self, field: str, codes: Sequence[str]) -> str:
        return f"{_literal(codes)}.includes(a[{_literal(field)}])"

    def contains(self, search: tree.Contains) -> str:
        return self.call(
            "contains", f"a[{_literal(search.field)}]", _literal(search.separators), _literal(search.needles)
        )

    def call(self, function: str, *arguments: str) -> str:
        return super().call(f"Math.{function}" if function in ("min", "max", "exp") else function, *arguments)

    def operation(self, sign: str, parts: Sequence[str]) -> str:
        return super().operation(_SIGNS.get(sign, sign), parts)

    def negation(self, test: str) -> str:
        return f"(!{test})"

    def choose(self, test: str, then: str, otherwise: str) -> str:
        return f"({test} ? {then} : {otherwise})"

    def round(self, value: str, places: int) -> str:
        return self.nearest(value, places)


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _literal(value: object) -> str:
    """JSON that cannot close the script element around it."""
    return json.dumps(value).replace("<", "\\u003c")


def _steps(program: Program) -> str:
    steps, printer = form.form_steps(program), JavaScript()
    lines = [f"  {printer.ref(name)} = {printer(node)};\n" for name, node in Plan(steps, steps).steps.items()]
    return f"function run(a) {{\n  const s = {{}};\n{''.join(lines)}  return s;\n}}"


def _facts(program: Program) -> dict[str, object]:
    card, needed = program.card, form.needed_keys(program)
    return {
        "name": f"{card.title} ({edition(card)})",
        "highest": show(program.highest),
        "outcome": form.outcome_name(card),
        "interval": card.estimate and [show(100 * card.estimate.coverage), *card.estimate.interval],
        "items": [
            {"key": item.key, "label": item.label, "needed": item.key in needed} for item in card.items
        ],
        "bands": [{"label": b.label, "advice": b.advice, "tone": band_tone(card, b)} for b in card.bands],
    }


def _tag(name: str, text: str, classes: str = "", more: str = "") -> str:
    attributes = " ".join(filter(None, [name, classes and f'class="{classes}"', more]))
    return f"<{attributes}>{escape(text)}</{name}>"


def _points(points: float | None) -> str:
    return "" if points is None else _tag("b", typeset(show(points, signed=True)))


def _item(item: Item, position: int, items: dict[str, Item]) -> str:
    parts = [f'<legend><span>{escape(item.label)}</span><span class="chip earned" hidden></span></legend>']
    if item.help:
        parts.append(_tag("p", item.help, "hint"))
    if rule := yes_rule(item, items):
        parts.append(_tag("p", f"Yes if {rule}.", "hint"))
    parts += [_field(field, position) for field in fields_of(item)]
    if isinstance(item, Numeric):
        problem = f"{form.number_hint(item)} is needed, with no thousands separator."
        parts.append(_tag("p", problem, "problem", f'id="why{position}" hidden'))
        if item.is_scored:
            rows = "".join(f"<li>{_tag('span', a)}{_points(p)}</li>" for a, p in answer_rows(item, items))
            title = "Ranges and points" if isinstance(item, Ranges) else "How it counts"
            parts.append(f'<details><summary>{title}</summary><ul class="ranges">{rows}</ul></details>')
    return f'<fieldset class="panel item">{"".join(parts)}</fieldset>'


def _field(field: Field, position: int) -> str:
    item = field.item
    named = f'data-field="{escape(field.name)}" aria-label="{escape(form.field_label(field))}"'
    if field.kind == "text":
        return f'<textarea {named} rows="3"></textarea>'
    if field.kind == "number" and isinstance(item, Numeric):
        # A phone's decimal keypad has no minus sign.
        keypad = "decimal" if item.valid and item.valid[0] >= 0 else "text"
        unit = "" if item.other_units else _tag("span", item.unit, "unit")
        return f'<input class="number" {named} inputmode={keypad} aria-describedby=why{position}>{unit}'
    if field.role != "answer":
        options = [_tag("option", o.label, more=f'value="{escape(o.code)}"') for o in field.options]
        none = '<option value="">Or, with no number…</option>' * (field.role == "special")
        return f'<select {named} class="{field.role}">{none}{"".join(options)}</select>'
    points = form.option_points(item)
    options = [
        f'<label class="option"><input type="radio" name="q{position}" data-field="{escape(field.name)}" '
        f'value="{escape(each.code)}">{_tag("span", each.label)}{_points(points.get(each.code))}</label>'
        for each in field.options
    ]
    across = " across" * all(len(option.label) <= 8 for option in field.options)
    return f'<div class="options{across}">{"".join(options)}</div>'
