"""A REDCap data dictionary: one instrument whose calculated fields give the total."""

import html
import math
import re
from collections.abc import Sequence

import polars as pl

from scoring.card import Card, Numeric
from scoring.formats import form
from scoring.formats.names import identifiers, plain_codes, slug, unused
from scoring.formats.plan import Plan
from scoring.formats.printer import Printer, digits
from scoring.program import Program, compile_card, tree
from scoring.program.fields import Field, fields_of
from scoring.tables import csv_chunks

# The name that REDCap's API gives each column -> its heading in a file.
COLUMNS = {
    "field_name": "Variable / Field Name",
    "form_name": "Form Name",
    "section_header": "Section Header",
    "field_type": "Field Type",
    "field_label": "Field Label",
    "select_choices_or_calculations": "Choices, Calculations, OR Slider Labels",
    "field_note": "Field Note",
    "text_validation_type_or_show_slider_number": "Text Validation Type OR Show Slider Number",
    "text_validation_min": "Text Validation Min",
    "text_validation_max": "Text Validation Max",
    "identifier": "Identifier?",
    "branching_logic": "Branching Logic (Show field only if...)",
    "required_field": "Required Field?",
    "custom_alignment": "Custom Alignment",
    "question_number": "Question Number (surveys only)",
    "matrix_group_name": "Matrix Group Name",
    "matrix_ranking": "Matrix Ranking?",
    "field_annotation": "Field Annotation",
}
Row = dict[str, str]


def write(card: Card) -> bytes:
    form.refuse_text(card, "REDCap's calculations cannot search for whole words")
    program = compile_card(card)
    steps = form.form_steps(program)
    # REDCap advises against calculations that read others, so the total is written out in full.
    shown = form.switches(steps)
    results = {
        f"result#{step}": tree.Ref(step) for step in [*shown, *(each.step for each in form.outputs(program))]
    }
    plan = Plan(steps | results, ["complete", "total", *results], inline=1500, longest=1500)
    printer = Calculation(program, plan)
    # REDCap adds a field named after the instrument.
    instrument = (
        printer.name_for(f"{slug(card.title, 50)}_complete")
        .replace("_complete_", "_")
        .removesuffix("_complete")
    )
    rows = [
        _row(printer.name_for("record_id"), "text", "Record ID"),
        _row(printer.name_for("about_this_card"), "descriptive", form.introduction(card)),
        *_questions(program, printer),
        *_calculations(program, plan, printer),
        *_results(program, printer),
    ]
    for row in rows:
        row["form_name"] = instrument
    columns = {heading: [row.get(name) or None for row in rows] for name, heading in COLUMNS.items()}
    return b"".join(csv_chunks(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), excel=True))


class Calculation(Printer):
    def __init__(self, program: Program, plan: Plan) -> None:
        self.plan = plan
        # Items keep their names and all else gives way, so that exported data can be scored as they are.
        self.fields = identifiers(program.fields)
        self.codes = {name: plain_codes(field) for name, field in program.fields.items()}
        self._taken = set(self.fields.values())
        self.total = self.name_for("total")
        workings = [
            name
            for name in plan.steps
            if name not in ("complete", "total") and not name.startswith("result#")
        ]
        self.workings = {name: self.name_for(f"step_{at}") for at, name in enumerate(workings, 1)}

    def name_for(self, stem: str) -> str:
        return unused(stem, self._taken)

    def whole(self, step: str) -> str:
        return self(self.plan.steps[f"result#{step}"])

    def ref(self, step: str) -> str:
        if step in ("complete", "total"):
            return f"[{self.total}]" if step == "total" else f"([{self.total}] <> '')"
        name = f"[{self.workings[step]}]"
        return f"({name} = 1)" if step in self.plan.truths else name

    def filled(self, field: str) -> str:
        return f"({self.entered(field)} <> '')"

    def entered(self, field: str) -> str:
        return f"[{self.fields[field]}]"

    def chosen(self, field: str, codes: Sequence[str]) -> str:
        # Unquoted, a code of 0 would also match a blank.
        tests = [f"{self.entered(field)} = '{self.codes[field][code]}'" for code in codes]
        return f"({' or '.join(tests)})"

    def negation(self, test: str) -> str:
        return f"({self.choose(test, '1', '0')} = 0)"

    def exp(self, value: str) -> str:
        return f"(({math.e})^({value}))"


def _plain(text: str) -> str:
    """Text that stays text. REDCap reads HTML, [pipes] and {embedded fields}, and | parts its choices."""
    escaped = html.escape(text, quote=False).replace("\n", "<br>")
    return re.sub(r"[\[\]{}|]|^[=+@-]", lambda found: f"&#{ord(found[0])};", escaped)


def _row(name: str, kind: str, label: str, **more: str) -> Row:
    return {"field_name": name, "field_type": kind, "field_label": _plain(label), **more}


def _questions(program: Program, printer: Calculation) -> list[Row]:
    required = form.required_fields(program)
    rows, section = [], ""
    for opens, item in form.with_sections(program.card):
        section = (opens or section) if item.section else ""
        for field in fields_of(item):
            rows.append(
                _question(field, printer)
                | {
                    "section_header": _plain(section),
                    "field_note": _plain(form.field_hint(field)),
                    "branching_logic": printer.whole(f"applies:{item.key}") if item.when else "",
                    "required_field": "y" * (field.name in required),
                }
            )
            section = ""
    return rows


def _question(field: Field, printer: Calculation) -> Row:
    name, label, item = printer.fields[field.name], form.field_label(field), field.item
    if field.kind == "choice":
        codes = printer.codes[field.name]
        choices = " | ".join(f"{codes[option.code]}, {_plain(option.label)}" for option in field.options)
        kind = "radio" if len(codes) <= 12 else "dropdown"
        return _row(name, kind, label, select_choices_or_calculations=choices)
    if not isinstance(item, Numeric):
        return _row(name, "notes", label)
    row = _row(name, "text", label)
    row["text_validation_type_or_show_slider_number"] = "integer" if item.whole else "number"
    if limits := item.typed_limits:
        low, high = (math.ceil(limits[0]), math.floor(limits[1])) if item.whole else limits
        row |= {"text_validation_min": digits(low), "text_validation_max": digits(high)}
    return row


def _calculations(program: Program, plan: Plan, printer: Calculation) -> list[Row]:
    """The total and any hidden steps, each after those that it reads."""
    rows = []
    for step, node in plan.steps.items():
        if step == "total":
            formula = printer.choose(printer(plan.steps["complete"]), printer(node), "''")
            row = _row(printer.total, "calc", form.outputs(program)[0].label, section_header="Result")
            row["field_note"] = "Blank until every answer is given and plausible."
        elif step in printer.workings:
            formula = printer.choose(printer(node), "1", "0") if step in plan.truths else printer(node)
            row = _row(printer.workings[step], "calc", step, field_annotation="@HIDDEN")
        else:
            continue
        rows.append(row | {"select_choices_or_calculations": formula})
    return rows


def _results(program: Program, printer: Calculation) -> list[Row]:
    card = program.card
    rows = []
    for step, label in form.outputs(program)[1:]:
        formula = printer.choose(printer.ref("complete"), printer.whole(step), "''")
        rows.append(_row(printer.name_for(step), "calc", label, select_choices_or_calculations=formula))
    notices = [
        (f"in_band:{at}", form.sentences(f"Band: {band.label}", band.advice))
        for at, band in enumerate(card.bands)
    ]
    notices += [(f"flag:{at}", form.flag_text(flag)) for at, flag in enumerate(card.flags)]
    return rows + [
        _row(printer.name_for(slug(step)), "descriptive", text, branching_logic=printer.whole(step))
        for step, text in notices
    ]
