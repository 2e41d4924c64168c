"""The sheet that a person fills in."""

from typing import Any

from xlsxwriter import Workbook

from scoring.card import Item, Numeric, PerUnit
from scoring.card.wording import band_ranges, describe, per_unit_rule, yes_rule
from scoring.formats import form
from scoring.formats.edition import ADAPTED, edition
from scoring.formats.names import identifiers
from scoring.formats.plan import Plan
from scoring.formats.workbook.canvas import BRAND, HIDDEN, LINE, MUTED, WIDTHS, Canvas, State
from scoring.formats.workbook.results import Results, result_rows
from scoring.formats.workbook.seal import CALCULATOR
from scoring.formats.workbook.workings import Workings
from scoring.program import Program
from scoring.program.fields import Field, fields_of
from scoring.program.tree import Cases, Const, Filled, Node, Not, Ref, all_of


class Front(Canvas):
    def __init__(self, book: Workbook, program: Program) -> None:
        super().__init__(book)
        self.program, self.card = program, program.card
        self._names = identifiers(program.fields)
        self._items = self.card.by_key
        card = self.card
        self.heading = max(result_rows(card).values()) + 1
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
        Results(self, self.workings, self.program, f"$F${self.heading + 2}:$F${self.last + 1}").write()
        for opens, item in form.with_sections(self.card):
            if opens:
                self.across(self.rows[item.key] - 1, opens, bold=True, font_color=BRAND, bg_color="#F5F7F7")
            self._item(item)
        self._explanation()

    def _page(self) -> None:
        sheet = self.sheet
        for column, width in enumerate(WIDTHS):
            sheet.set_column(column, column, width)
        sheet.set_column(HIDDEN, HIDDEN, options={"hidden": True})
        sheet.hide_gridlines(2)
        sheet.freeze_panes(self.heading + 1, 0)
        sheet.set_selection(first := min(self.rows.values()), 1, first, 1)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        # No password: this only keeps a slip of the hand off the formulas, and makes Tab go from box to box.
        sheet.protect(options={"format_rows": True, "format_columns": True})
        self.across(0, self.card.title, bold=True, font_size=18, font_color="white", bg_color=BRAND, indent=1)
        sheet.set_row(0, 34)
        self.across(1, form.sentences(edition(self.card), ADAPTED * self.card.adapted), font_color=MUTED)
        for column, title in enumerate(("Item", "Answer", "Unit", "Points", "Notes")):
            look = self.style(bold=True, font_color=MUTED, bottom=2, valign="bottom", indent=int(column > 0))
            sheet.write_string(self.heading, column, title, look)
        sheet.set_row(self.heading, 26)

    def _item(self, item: Item) -> None:
        row, workings, key = self.rows[item.key], self.workings, item.key
        ruled: dict[str, Any] = {"bottom": 1, "bottom_color": LINE}
        self.text(row, 0, item.label, **ruled)
        unit = item.unit if isinstance(item, Numeric) else ""
        self.sheet.write_row(row, 1, [None] * 3, self.style(**ruled))
        if unit:
            self.text(row, 2, unit, font_color=MUTED, indent=1, **ruled)
        for field in fields_of(item):
            self._box(field, row + (field.role == "special"))
        done = workings.ref(f"done:{key}")
        if not item.is_asked:
            yes = workings.ref(f"yes:{key}")
            answer = f'IF({yes},"Yes",IF({done},"No",""))'
            self.formula(row, 1, answer, "No" * workings.when_empty(f"done:{key}"), indent=1, **ruled)
        if item.is_scored:
            points = f'IF({done},{workings.ref(f"points:{key}")},"")'
            empty = workings.when_empty(f"points:{key}") if workings.when_empty(f"done:{key}") else ""
            self.formula(row, 3, points, empty, bold=True, align="center", **ruled)
        hint = self._hint(item)
        fault = f"{form.number_hint(item)}." if isinstance(item, Numeric) else "Pick from the list."
        both = " Give a number or another answer, not both." * bool(
            isinstance(item, Numeric) and item.special
        )
        notes = [hint, hint, f"Check: {fault}{both}", "Does not apply.", "This answer leaves no total."]
        state, empty = workings.ref(f"state:{key}"), int(workings.when_empty(f"state:{key}"))
        self.formula(row, HIDDEN, state, empty)
        note = f"INDEX({workings.listed(notes)},{state})"
        self.formula(row, 4, note, notes[empty - 1] or " ", font_color=MUTED, font_size=9, indent=1, **ruled)
        answers = [(option.label, WIDTHS[1]) for option in item.options]
        lines = [
            ("\n\n" * (item.kind == "text"), 1),
            (item.label, WIDTHS[0]),
            (hint, WIDTHS[4] * 1.2),
            *answers,
        ]
        self.fit(row, *lines)

    def _hint(self, item: Item) -> str:
        return form.sentences(
            item.help,
            f"Only if {describe(item.when, self._items)}" if item.when else "",
            f"Yes if {rule}" if (rule := yes_rule(item, self._items)) else "",
            form.number_hint(item) if isinstance(item, Numeric) else "",
            f"Points: {per_unit_rule(item)}" if isinstance(item, PerUnit) else "",
        )[:2000]

    def _box(self, field: Field, row: int) -> None:
        item, column = field.item, 2 if field.role == "unit" else 1
        # As text, a picked "1-2" does not turn into a date, nor "=1" into a formula.
        # With a format of its own, a number shows as it counts: a typed "95%" shows as 0.95.
        kind = "General;-General" if field.kind == "number" else "@"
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
            self.text(row, 0, "Or, in place of a number", font_color=MUTED, indent=2)
            self.fit(row)
        if field.kind == "choice":
            source = self.workings.listed([option.label for option in field.options])
            rule = {"validate": "list", "source": f"={source}", "error_message": "Pick from the list."}
            self.sheet.data_validation(row, column, row, column, rule)
        elif isinstance(item, Numeric):
            low, high = item.typed_limits or (-1e15, 1e15)
            rule = {
                "validate": "decimal",
                "criteria": "between",
                "error_message": form.number_hint(item)[:250],
            }
            self.sheet.data_validation(row, column, row, column, {**rule, "minimum": low, "maximum": high})

    def _explanation(self) -> None:
        card = self.card
        for state, tone in ((State.WRONG, "bad"), (State.SKIPPED, "faded")):
            self.highlight((self.heading + 1, self.last), (0, HIDDEN - 1), f"={state.value}", tone)
        bands = [
            form.sentences(f"{covered}: {band.label}", band.advice)
            for band, covered in zip(card.bands, band_ranges(card), strict=True)
        ]
        parts = [
            ("How it adds up", [form.sentences(card.about.summary, form.scale(self.program))]),
            ("Bands", bands),
            ("Red flags", [form.flag_text(flag) for flag in card.flags]),
            *((heading, [text]) for heading, text in form.small_print(card)),
        ]
        row = self.last + 1
        for heading, texts in (part for part in parts if part[1]):
            self.across(row := row + 1, heading, bold=True, font_color=BRAND, valign="bottom")
            for text in texts:
                self.across(row := row + 1, text, valign="top", font_color=MUTED)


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
