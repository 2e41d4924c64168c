"""The rows of results, which stay in view above the questions."""

from typing import Any

from scoring.card import Card
from scoring.card.wording import band_tone
from scoring.formats import form
from scoring.formats.workbook.canvas import BRAND, HIDDEN, MUTED, WIDTHS, Canvas, State
from scoring.formats.workbook.seal import CALCULATOR
from scoring.formats.workbook.workings import Workings
from scoring.program import Program


def result_rows(card: Card) -> dict[str, int]:
    shown = {"total": True, "band": card.bands, "outcome": card.risk or card.estimate, "flags": card.flags}
    return {name: row for row, name in enumerate((name for name in shown if shown[name]), 2)}


class Results:
    """`states` is the address of the items' states."""

    def __init__(self, canvas: Canvas, workings: Workings, program: Program, states: str) -> None:
        self.canvas, self.workings, self.program, self.card = canvas, workings, program, program.card
        self.rows, self.states = result_rows(program.card), states

    def write(self) -> None:
        card, workings = self.card, self.workings
        self._total()
        if card.bands:
            self._band()
        if card.risk or card.estimate:
            step = "risk" if card.risk else "estimate"
            look = '[<0.0005]"<0.1%";[>=0.9995]">99.9%";0.0%' if card.risk else "#,##0.0##"
            value = self._if_complete(workings.ref(step), workings.when_empty(step))
            self._line("outcome", form.outcome_name(card), value, num_format=look)
        if card.flags:
            self._flags()

    def _if_complete(self, formula: str, value: Any, otherwise: str = "") -> tuple[str, Any]:
        """A guarded formula, and what it gives on the empty form."""
        guarded = f'IF({self.workings.ref("complete")},{formula},"{otherwise}")'
        return guarded, value if self.workings.when_empty("complete") else otherwise

    def _line(self, name: str, label: str, value: tuple[str, Any], **look: Any) -> None:
        row = self.rows[name]
        self.canvas.text(row, 0, label, bold=True)
        self.canvas.fit(row, (label, WIDTHS[0]))
        self.canvas.formula(row, 1, *value, **{"bold": True, "align": "center", **look})
        self.canvas.book.define_name(f"result_{name}", f"={CALCULATOR}!$B${row + 1}")

    def _total(self) -> None:
        row, workings = self.rows["total"], self.workings
        value = self._if_complete(workings.ref("total"), workings.when_empty("total"), "No total yet")
        look = {"font_size": 18, "font_color": BRAND, "bg_color": "#E4F2F1"}
        self._line("total", form.outputs(self.program)[0].label, value, **look)
        self.canvas.sheet.set_row(row, 32)
        count = {state: f"COUNTIF({self.states},{state.value})" for state in State}
        direction = f"Higher is {self.card.higher_is}."
        formula = (
            f'IF({workings.ref("complete")},"{direction}",'
            f'IF({count[State.WRONG]}>0,"Correct each answer whose note begins with Check.",'
            f'IF({count[State.WITHHELD]}>0,"One of the answers leaves no total.",'
            f'"Answers still needed: "&{count[State.OPEN]})))'
        )
        waiting = sum(workings.when_empty(f"state:{item.key}") == State.OPEN for item in self.card.items)
        self.canvas.merge_from(row, 2)
        empty = f"Answers still needed: {waiting}" if waiting else direction
        self.canvas.formula(row, 2, formula, empty, font_color=MUTED, indent=1)

    def _band(self) -> None:
        row, bands, canvas = self.rows["band"], self.card.bands, self.canvas
        position, empty = (
            f"{self.workings.ref('band')}+1",
            int(min(self.workings.when_empty("band"), len(bands) - 1)),
        )

        def of_band(texts: list[str]) -> tuple[str, Any]:
            return self._if_complete(f"INDEX({self.workings.listed(texts)},{position})", texts[empty])

        self._line("band", "Band", of_band([band.label for band in bands]))
        canvas.merge_from(row, 2)
        canvas.formula(row, 2, *of_band([band.advice for band in bands]), indent=1)
        canvas.fit(row, *((band.advice, sum(WIDTHS[2:])) for band in bands), most=52)
        canvas.formula(row, HIDDEN, *self._if_complete(position, empty + 1))
        for at, band in enumerate(bands, 1):
            canvas.highlight((row, row), (1, 1), f"={at}", band_tone(self.card, band))

    def _flags(self) -> None:
        row, canvas, workings = self.rows["flags"], self.canvas, self.workings
        texts = [form.sentences(flag.label, flag.advice)[:1000] + " " for flag in self.card.flags]
        # Joined a cell at a time, since one formula could not hold them all.
        raised, none = '""', "None on the answers so far."
        for at, text in enumerate(texts):
            more = f'{raised}&IF({workings.ref(f"flag:{at}")},{workings.listed([text])},"")'
            raised = workings.cell(f"#flags up to {at}", more, "")
        canvas.merge_from(row, 1)
        shown = (f'IF({raised}="","{none}",{raised})', none)
        self._line("flags", "Red flags", shown, bold=False, align="left", indent=1)
        canvas.fit(row, ("".join(texts), sum(WIDTHS[1:])), most=82)
        canvas.formula(row, HIDDEN, f"LEN({raised})", 0)
        canvas.highlight((row, row), (0, HIDDEN - 1), ">0", "bad")
