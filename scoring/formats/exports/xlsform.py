"""An XLSForm, which ODK and KoboToolbox turn into a form that works offline."""

import io
import re
from collections.abc import Sequence

import xlsxwriter

from scoring.card import Card, Numeric
from scoring.errors import BadInput
from scoring.formats import form
from scoring.formats.edition import fingerprint
from scoring.formats.names import identifiers, plain_codes, slug, unused
from scoring.formats.plan import Plan
from scoring.formats.printer import Printer, search_pattern
from scoring.program import Program, compile_card, tree
from scoring.program.fields import Field, fields_of

Row = dict[str, str]

_RESERVED = ("meta", "data", "name", "instanceid")
_MOST_IN_CELL = 32_767
_JOINER = "\u2060"


def write(card: Card) -> bytes:
    program = compile_card(card)
    steps = form.form_steps(program)
    shown = form.switches(steps)
    plan = Plan(steps, ["complete", *(each.step for each in form.outputs(program)), *shown])
    printer = XPath(program, plan)
    survey = [
        {
            "type": "note",
            "name": printer.name_for("about_this_card"),
            "label": _plain(form.introduction(card)),
        },
        *_questions(program, printer),
        *(_calculate(printer.steps[name], printer.stored(name)) for name in plan.steps),
        *_results(program, printer),
    ]
    choices = [
        {
            "list_name": printer.fields[name],
            "name": printer.codes[name][option.code],
            "label": _plain(option.label),
        }
        for name, field in program.fields.items()
        for option in field.options
    ]
    settings = {
        "form_title": _inert(card.title),
        "form_id": slug(card.title),
        "version": f"{card.version or 0}-{fingerprint(card)[:8]}",
    }
    return _workbook({"survey": survey, "choices": choices, "settings": [settings]})


class XPath(Printer):
    # In ODK Collect the `max` of two negative numbers is zero.
    has_min_and_max = False

    def __init__(self, program: Program, plan: Plan) -> None:
        self.plan = plan
        self.fields = identifiers(program.fields, _RESERVED)
        self.codes = {name: plain_codes(field) for name, field in program.fields.items()}
        self.labels = {name: field.item.label for name, field in program.fields.items()}
        self._taken = {*_RESERVED, *self.fields.values()}
        results = [each.step for each in form.outputs(program)]
        self.steps = {
            name: self.name_for(name if name in results else slug(f"step {name}")) for name in plan.steps
        }

    def name_for(self, stem: str) -> str:
        return unused(stem, self._taken)

    def stored(self, step: str) -> str:
        """A calculation holds text, in which "false" would be true. So a truth is kept as 1 or 0."""
        text = self(self.plan.steps[step])
        if step in self.plan.truths:
            return self.choose(text, "1", "0")
        text = self.nearest(text, 6) if step in ("risk", "estimate") else text
        # Calculations are sent with the answers, so a partial total must not be among them.
        return self.choose(self.ref("complete"), text, "''") if form.needs_all_answers(step) else text

    def ref(self, step: str) -> str:
        name = f"${{{self.steps[step]}}}"
        return f"({name} = 1)" if step in self.plan.truths else f"number({name})"

    def filled(self, field: str) -> str:
        return f"(string-length({self._answer(field)}) > 0)"

    def entered(self, field: str) -> str:
        return f"number(coalesce({self._answer(field)}, 0))"

    def chosen(self, field: str, codes: Sequence[str]) -> str:
        return self.operation(
            "or", [f"selected({self._answer(field)}, '{self.codes[field][code]}')" for code in codes]
        )

    def contains(self, search: tree.Contains) -> str:
        if len(pattern := search_pattern(search)) > _MOST_IN_CELL // 2:
            raise BadInput(
                f"“{self.labels[search.field]}” is searched for more words than an XLSForm's cell holds. "
                "Shorten the list, or choose another format."
            )
        return f"regex(concat(' ', {self._answer(search.field)}, ' '), '{pattern}')"

    def operation(self, sign: str, parts: Sequence[str]) -> str:
        return super().operation("div" if sign == "/" else sign, parts)

    def _answer(self, field: str) -> str:
        return f"${{{self.fields[field]}}}"


def _inert(text: str) -> str:
    """Text in which nothing reads as a reference to an answer or a list."""
    return re.sub(r"(\$|instance)(?=[{(])", rf"\1{_JOINER}", text)


def _plain(text: str) -> str:
    """A label that shows as it was typed, where Markdown and tags would otherwise be read."""
    return re.sub(r"<(?=[A-Za-z/])", f"<{_JOINER}", re.sub(r"([*_#\\])", r"\\\1", _inert(text)))


def _calculate(name: str, calculation: str) -> Row:
    return {"type": "calculate", "name": name, "calculation": calculation}


def _questions(program: Program, printer: XPath) -> list[Row]:
    required = form.required_fields(program)
    rows: list[Row] = []
    for opens, item in form.with_sections(program.card):
        if opens:
            rows.append({"type": "note", "name": printer.name_for("section"), "label": f"## {_plain(opens)}"})
        rows += [
            _question(field, printer)
            | {
                "name": printer.fields[field.name],
                "label": _plain(form.field_label(field)),
                "hint": _plain(form.field_hint(field)),
                "required": "yes" * (field.name in required),
                "relevant": printer.ref(f"applies:{item.key}") if item.when else "",
            }
            for field in fields_of(item)
        ]
    return rows


def _question(field: Field, printer: XPath) -> Row:
    item = field.item
    if field.kind == "choice":
        row = {"type": f"select_one {printer.fields[field.name]}"}
        if field.role == "special":
            row["constraint"] = printer.negation(printer.filled(item.key))
            row["constraint_message"] = "Give either a number or this answer, not both."
        return row
    if not isinstance(item, Numeric):
        return {"type": "text", "appearance": "multiline"}
    # ODK's integers stop at nine digits.
    row = {"type": "integer" if item.whole and max(map(abs, item.valid or [0])) < 1e9 else "decimal"}
    if limits := item.typed_limits:
        row["constraint"] = f". >= {printer.number(limits[0])} and . <= {printer.number(limits[1])}"
        row["constraint_message"] = _plain(f"{form.number_hint(item)}.")
    return row


def _results(program: Program, printer: XPath) -> list[Row]:
    card, complete = program.card, printer.ref("complete")

    def note(stem: str, label: str, relevant: str) -> Row:
        return {"type": "note", "name": printer.name_for(stem), "label": label, "relevant": relevant}

    rows = [
        note(f"flag_{at}", f"**{_plain(form.flag_text(flag))}**", printer.ref(f"flag:{at}"))
        for at, flag in enumerate(card.flags)
    ]
    lines = [f"{_plain(label)}: **${{{printer.steps[step]}}}**" for step, label in form.outputs(program)]
    rows.append(note("result", "\n".join(lines), complete))
    rows.append(
        note("no_result", "There is no total until every answer is given and plausible.", f"not({complete})")
    )
    return rows + [
        note(
            f"band_{at}",
            _plain(form.sentences(f"Band: {band.label}", band.advice)),
            printer.ref(f"in_band:{at}"),
        )
        for at, band in enumerate(card.bands)
    ]


def _workbook(sheets: dict[str, list[Row]]) -> bytes:
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            _add_sheet(book, name, rows)
    return output.getvalue()


def _add_sheet(book: xlsxwriter.Workbook, name: str, rows: list[Row]) -> None:
    # Only the choices can be empty, and that sheet still needs its header.
    columns = list(dict.fromkeys(key for row in rows for key in row)) or ["list_name", "name", "label"]
    sheet = book.add_worksheet(name)
    sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
    sheet.set_column(0, len(columns) - 1, 28)
    sheet.freeze_panes(1, 0)
    for line, row in enumerate(rows, 1):
        for key, text in row.items():
            # XlsxWriter cuts a text that is too long, and says so only by returning an error code.
            if text and sheet.write_string(line, columns.index(key), text):
                raise BadInput(f"The formula of “{row['name']}” is too long for a cell of an XLSForm.")
