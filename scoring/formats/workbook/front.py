"""The sheet that a person fills in. The result stays in view above the questions."""

import math
from enum import IntEnum
from typing import Any

from xlsxwriter import Workbook

from scoring.card import Item, Numeric, PerUnit, YesNo
from scoring.card.wording import band_tone, describe, per_unit_rule
from scoring.formats import form
from scoring.formats.edition import ADAPTED, edition
from scoring.formats.names import identifiers
from scoring.formats.plan import Plan
from scoring.formats.workbook.seal import CALCULATOR
from scoring.formats.workbook.workings import Workings
from scoring.program import Program
from scoring.program.fields import Field, fields_of
from scoring.program.tree import Cases, Const, Filled, Node, Not, Ref, all_of

BRAND, MUTED, LINE = "#0F6466", "#52646A", "#DCE3E4"
_TONES = {
    "plain": ("#0A4A4C", "#E4F2F1"),
    "good": ("#17603A", "#E0F3E7"),
    "watch": ("#6F5200", "#FCF2CF"),
    "poor": ("#8C3F06", "#FDE6D2"),
    "bad": ("#9C1C24", "#FCE4E4"),
}
# Item, answer, unit, points and note. A hidden column after them holds each item's state.
_WIDTHS = (38, 36, 12, 8, 48)
_STATE = len(_WIDTHS)


class State(IntEnum):
    ANSWERED = 1
    OPEN = 2
    WRONG = 3
    SKIPPED = 4
    WITHHELD = 5


class Front:
    def __init__(self, book: Workbook, program: Program) -> None:
        self.book, self.program, self.card = book, program, program.card
        self.sheet = book.add_worksheet(CALCULATOR)
        self._styles: dict[str, Any] = {}
        self._names = identifiers(program.fields)
        self._items = self.card.by_key
        card = self.card
        results = ["total", *["band"] * bool(card.bands), *["outcome"] * bool(card.risk or card.estimate)]
        self.results = {name: row for row, name in enumerate(results + ["flags"] * bool(card.flags), 2)}
        self.heading = len(self.results) + 2
        self.rows: dict[str, int] = {}
        self.inputs: dict[str, str] = {}
        row = self.heading
        for opens, item in form.with_sections(card):
            row = self.rows[item.key] = row + 1 + bool(opens)
            for field in fields_of(item):
                row += field.role == "special"
                self.inputs[field.name] = f"{CALCULATOR}!${'C' if field.role == 'unit' else 'B'}${row + 1}"
        self.last = row

    def write(self) -> None:
        steps = form.form_steps(self.program)
        needed = form.needed_keys(self.program)
        steps |= {f"state:{item.key}": _state(item, steps, item.key in needed) for item in self.card.items}
        shown = [name for name in steps if not name.startswith(("wrong:", "withheld:", "in_band:"))]
        self.workings = Workings(self.book, self.program, Plan(steps, shown, inline=12), self.inputs)
        self._page()
        self._result()
        for opens, item in form.with_sections(self.card):
            if opens:
                self._across(self.rows[item.key] - 1, opens, bold=True, font_color=BRAND, bg_color="#F5F7F7")
            self._item(item)
        self._explanation()

    def style(self, **properties: Any) -> Any:
        if (key := repr(sorted(properties.items()))) not in self._styles:
            base = {"valign": "vcenter", "align": "left", "text_wrap": True, "font_color": "#16262B"}
            self._styles[key] = self.book.add_format(base | properties)
        return self._styles[key]

    def _across(self, row: int, text: str, first: int = 0, **look: Any) -> None:
        self.sheet.merge_range(row, first, row, len(_WIDTHS) - 1, "", self.style(**look))
        self.sheet.write_string(row, first, text, self.style(**look))
        self.sheet.set_row(row, _height((text, sum(_WIDTHS[first:]))))

    def _formula(self, row: int, column: int, formula: str, when_empty: Any, **look: Any) -> None:
        self.sheet.write_formula(row, column, f"={formula}", self.style(**look), when_empty)

    def _highlight(self, place: tuple[int, int, int, int], test: str, colours: tuple[str, str]) -> None:
        look = self.book.add_format({"font_color": colours[0], "bg_color": colours[1]})
        self.sheet.conditional_format(*place, {"type": "formula", "criteria": f"={test}", "format": look})

    def _page(self) -> None:
        sheet = self.sheet
        for column, width in enumerate(_WIDTHS):
            sheet.set_column(column, column, width)
        sheet.set_column(_STATE, _STATE, options={"hidden": True})
        sheet.hide_gridlines(2)
        sheet.freeze_panes(self.heading + 1, 0)
        sheet.set_selection(first := min(self.rows.values()), 1, first, 1)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        # No password: this only keeps a slip of the hand off the formulas, and makes Tab go from box to box.
        sheet.protect(options={"format_rows": True, "format_columns": True})
        self._across(
            0, self.card.title, bold=True, font_size=18, font_color="white", bg_color=BRAND, indent=1
        )
        sheet.set_row(0, 34)
        self._across(1, form.sentences(edition(self.card), ADAPTED * self.card.adapted), font_color=MUTED)
        for column, title in enumerate(("Item", "Answer", "Unit", "Points", "Notes")):
            look = self.style(bold=True, font_color=MUTED, bottom=2, valign="bottom", indent=int(column > 0))
            sheet.write_string(self.heading, column, title, look)
        sheet.set_row(self.heading, 26)

    def _result(self) -> None:
        card, ref, rows = self.card, self.workings.ref, self.results

        def line(name: str, label: str, value: str, otherwise: str = "", **look: Any) -> None:
            self.sheet.write_string(rows[name], 0, label, self.style(bold=True))
            self.sheet.set_row(rows[name], _height((label, _WIDTHS[0])))
            formula = f'IF({ref("complete")},{value},"{otherwise}")'
            self._formula(rows[name], 1, formula, otherwise, bold=True, align="center", **look)
            self.book.define_name(f"result_{name}", f"={CALCULATOR}!$B${rows[name] + 1}")

        label = form.outputs(self.program)[0].label
        line("total", label, ref("total"), "No total yet", font_size=18, font_color=BRAND, bg_color="#E4F2F1")
        self.sheet.set_row(rows["total"], 32)
        self._beside(rows["total"], *self._why_no_total(), font_color=MUTED)
        if card.bands:
            position = f"{ref('band')}+1"
            line(
                "band",
                "Band",
                f"INDEX({self.workings.listed([band.label for band in card.bands])},{position})",
            )
            advice = self.workings.listed([band.advice for band in card.bands])
            self._beside(rows["band"], f'IF({ref("complete")},INDEX({advice},{position}),"")', "")
            self.sheet.set_row(rows["band"], min(52, _height(*((band.advice, 68) for band in card.bands))))
            self._formula(rows["band"], _STATE, f"IF({ref('complete')},{position},0)", 0)
            for at, band in enumerate(card.bands, 1):
                place = (rows["band"], 1, rows["band"], 1)
                self._highlight(place, f"$F${rows['band'] + 1}={at}", _TONES[band_tone(card, band)])
        if card.risk:
            look = '[<0.0005]"<0.1%";[>=0.9995]">99.9%";0.0%'
            line("outcome", form.outcome_name(card), ref("risk"), num_format=look)
        elif card.estimate:
            line("outcome", form.outcome_name(card), ref("estimate"), num_format="#,##0.0##")
        if card.flags:
            self._flags(rows["flags"])

    def _beside(self, row: int, formula: str, when_empty: str, first: int = 2, **look: Any) -> None:
        self.sheet.merge_range(row, first, row, len(_WIDTHS) - 1, "", self.style(indent=1, **look))
        self._formula(row, first, formula, when_empty, indent=1, **look)

    def _why_no_total(self) -> tuple[str, str]:
        def count(state: State) -> str:
            return f"COUNTIF($F${self.heading + 2}:$F${self.last + 1},{state.value})"

        waiting = sum(self.workings.when_empty(f"state:{key}") == State.OPEN for key in self.rows)
        formula = (
            f'IF({self.workings.ref("complete")},"Higher is {self.card.higher_is}.",'
            f'IF({count(State.WRONG)}>0,"Correct each answer whose note begins with Check.",'
            f'IF({count(State.WITHHELD)}>0,"One of the answers leaves no total.",'
            f'"Answers still needed: "&{count(State.OPEN)})))'
        )
        return formula, f"Answers still needed: {waiting}"

    def _flags(self, row: int) -> None:
        raised = '""'
        for at, flag in enumerate(self.card.flags):
            text = self.workings.listed([form.sentences(flag.label, flag.advice)[:1000] + " "])
            more = f'{raised}&IF({self.workings.ref(f"flag:{at}")},{text},"")'
            raised = self.workings.cell(f"#flags up to {at}", more, "")
        self.sheet.write_string(row, 0, "Red flags", self.style(bold=True))
        self._beside(
            row, f'IF({raised}="","None on the answers so far.",{raised})', "None on the answers so far.", 1
        )
        self._formula(row, _STATE, f"LEN({raised})", 0)
        self._highlight((row, 0, row, 4), f"$F${row + 1}>0", _TONES["bad"])
        self.book.define_name("result_flags", f"={CALCULATOR}!$B${row + 1}")
        self.sheet.set_row(row, min(82, _height((" ".join(map(form.flag_text, self.card.flags)), 104))))

    def _item(self, item: Item) -> None:
        row, workings, key = self.rows[item.key], self.workings, item.key
        ruled = {"bottom": 1, "bottom_color": LINE}
        self.sheet.write_string(row, 0, item.label, self.style(**ruled))
        unit = item.unit if isinstance(item, Numeric) else ""
        for column, text in ((1, ""), (2, unit), (3, "")):
            self.sheet.write_string(row, column, text, self.style(font_color=MUTED, indent=1, **ruled))
        for field in fields_of(item):
            self._box(field, row + (field.role == "special"))
        done = workings.ref(f"done:{key}")
        if not item.is_asked:
            yes = workings.ref(f"yes:{key}")
            answer = f'IF({yes},"Yes",IF({done},"No",""))'
            self._formula(row, 1, answer, "No" * workings.when_empty(f"done:{key}"), indent=1, **ruled)
        if item.is_scored:
            points = f'IF({done},{workings.ref(f"points:{key}")},"")'
            empty = workings.when_empty(f"points:{key}") if workings.when_empty(f"done:{key}") else ""
            self._formula(row, 3, points, empty, bold=True, align="center", **ruled)
        hint = self._hint(item)
        fault = f"{form.number_hint(item)}." if isinstance(item, Numeric) else "Pick from the list."
        both = " Give a number or another answer, not both." * bool(
            isinstance(item, Numeric) and item.special
        )
        notes = [hint, hint, f"Check: {fault}{both}", "Does not apply.", "This answer leaves no total."]
        state, empty = workings.ref(f"state:{key}"), int(workings.when_empty(f"state:{key}"))
        self._formula(row, _STATE, state, empty)
        note = f"INDEX({workings.listed(notes)},{state})"
        self._formula(row, 4, note, notes[empty - 1] or " ", font_color=MUTED, font_size=9, indent=1, **ruled)
        answers = [(option.label, _WIDTHS[1]) for option in item.options]
        lines = [
            ("\n\n" * (item.kind == "text"), 1),
            (item.label, _WIDTHS[0]),
            (hint, _WIDTHS[4] * 1.2),
            *answers,
        ]
        self.sheet.set_row(row, _height(*lines))

    def _hint(self, item: Item) -> str:
        return form.sentences(
            item.help,
            f"Only if {describe(item.when, self._items)}" if item.when else "",
            f"Yes if {describe(item.yes_if, self._items)}" if isinstance(item, YesNo) and item.yes_if else "",
            form.number_hint(item) if isinstance(item, Numeric) else "",
            f"Points: {per_unit_rule(item)}" if isinstance(item, PerUnit) else "",
        )[:2000]

    def _box(self, field: Field, row: int) -> None:
        item, column = field.item, 2 if field.role == "unit" else 1
        # As text, a picked "1-2" does not turn into a date, nor "=1" into a formula.
        kind = "General" if field.kind == "number" else "@"
        look = self.style(
            locked=False,
            bg_color="#FFFBEB",
            border=1,
            border_color="#7C8D92",
            align="left",
            indent=1,
            num_format=kind,
        )
        self.sheet.write_blank(row, column, None, look)
        if field.role == "unit":
            self.sheet.write_string(row, column, field.options[0].label, look)
        self.book.define_name(f"answer_{self._names[field.name]}", f"={self.inputs[field.name]}")
        if field.role == "special":
            self.sheet.write_string(
                row, 0, "Or, in place of a number", self.style(font_color=MUTED, indent=2)
            )
            self.sheet.set_row(row, _height())
        if field.kind == "choice":
            source = self.workings.listed([option.label for option in field.options])
            rule = {"validate": "list", "source": f"={source}", "error_message": "Pick from the list."}
            self.sheet.data_validation(row, column, row, column, rule)
        elif isinstance(item, Numeric):
            low, high = item.valid if item.valid and not item.other_units else (-1e15, 1e15)
            rule = {
                "validate": "decimal",
                "criteria": "between",
                "error_message": form.number_hint(item)[:250],
            }
            self.sheet.data_validation(row, column, row, column, {**rule, "minimum": low, "maximum": high})

    def _explanation(self) -> None:
        card, first = self.card, self.heading + 1
        state = f"$F{first + 1}"
        self._highlight((first, 0, self.last, 4), f"{state}={State.WRONG.value}", _TONES["bad"])
        self._highlight((first, 0, self.last, 4), f"{state}={State.SKIPPED.value}", ("#7C8D92", "#F5F7F7"))
        bands = [
            form.sentences(f"{covered}: {band.label}", band.advice)
            for band, covered in zip(card.bands, form.band_ranges(card), strict=True)
        ]
        parts = [
            ("How it adds up", [form.sentences(card.about.summary, form.scale(self.program))]),
            ("Bands", bands),
            ("Red flags", [form.flag_text(flag) for flag in card.flags]),
            *((heading, [text]) for heading, text in form.small_print(card)),
        ]
        row = self.last + 1
        for heading, texts in (part for part in parts if part[1]):
            self._across(row := row + 1, heading, bold=True, font_color=BRAND, valign="bottom")
            for text in texts:
                self._across(row := row + 1, text, valign="top", font_color=MUTED)


def _height(*texts: tuple[str, float]) -> float:
    """The height of a row that shows each text in a column of that width. Excel fits no merged row itself."""
    lines = [sum(math.ceil((len(line) + 1) / width) for line in text.split("\n")) for text, width in texts]
    return min(409, 7 + 15 * max(lines, default=1))


def _state(item: Item, steps: dict[str, Node], needed: bool) -> Node:
    tests: list[tuple[Node, State]] = []
    if item.when:
        tests.append((Not(Ref(f"applies:{item.key}")), State.SKIPPED))
    for name, state in (("wrong", State.WRONG), ("withheld", State.WITHHELD)):
        if f"{name}:{item.key}" in steps:
            tests.append((Ref(f"{name}:{item.key}"), state))
    if needed:
        blank = [Not(Filled(field.name)) for field in fields_of(item) if field.role != "unit"]
        tests.append((all_of(*blank), State.OPEN))
    return Cases(tuple((test, Const(state.value)) for test, state in tests), Const(State.ANSWERED.value))
