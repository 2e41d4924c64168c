"""The card's steps as cells. Only functions that Excel 2010, LibreOffice and Google Sheets share are used."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from scoring.formats.form import needs_all_answers
from scoring.formats.plan import Plan
from scoring.formats.printer import Printer
from scoring.formats.workbook.seal import LISTS, WORKINGS
from scoring.program import Program, tree
from scoring.program.evaluate import Machine, Run

# What a blank or a text counts as in a number's cell: a value that no plausible range holds.
_NOT_A_NUMBER = 1e99


class Workings(Printer):
    """Writes the sheets of steps and of fixed texts. `inputs` gives each field's cell.

    Each formula is stored with its value on the empty form, for programs that show a file without
    calculating it. The card's words stay in cells, since a text in a formula is 255 characters at most.
    """

    def __init__(self, book: Workbook, program: Program, plan: Plan, inputs: dict[str, str]) -> None:
        self._fields, self._inputs = program.fields, inputs
        self._sheet, self._lists = book.add_worksheet(WORKINGS), book.add_worksheet(LISTS)
        self._sheet.set_column(0, 0, 44)
        self._sheet.set_column(1, 1, 14)
        self._lists.set_column(0, 0, 6)
        self._lists.set_column(1, 1, 80)
        for sheet in (self._sheet, self._lists):
            sheet.protect()
        self._cells: dict[str, str] = {}
        self._listed: dict[tuple[str, ...], tuple[int, int]] = {}
        self._next_line = 1
        empty = {name: field.blank(1) for name, field in program.fields.items()}
        empty |= {
            name: np.zeros(1, np.int16) for name, field in program.fields.items() if field.role == "unit"
        }
        self._empty = Run(Machine(program.fields, plan.steps), empty)
        for name, node in plan.steps.items():
            formula, value = self(node), self.when_empty(name)
            if needs_all_answers(name) and name not in plan.truths:
                formula = self.choose(self.ref("complete"), formula, '""')
                value = value if self.when_empty("complete") else ""
            self.cell(name, formula, value)

    def when_empty(self, step: str) -> Any:
        value = np.ravel(self._empty[step])[0].item()
        return value if math.isfinite(value) else _NOT_A_NUMBER

    def cell(self, name: str, formula: str, when_empty: Any) -> str:
        """The address of the step of that name, which is written the first time."""
        if name not in self._cells:
            row = len(self._cells)
            self._sheet.write_string(row, 0, name)
            self._sheet.write_formula(row, 1, f"={formula}", None, when_empty)
            self._cells[name] = f"{WORKINGS}!$B${row + 1}"
        return self._cells[name]

    def listed(self, texts: Sequence[str], column: int = 1) -> str:
        """The address of a column of these texts. Column 0 numbers them from 1."""
        if (key := tuple(texts)) not in self._listed:
            for offset, text in enumerate(texts):
                self._lists.write_number(self._next_line + offset - 1, 0, offset + 1)
                self._lists.write_string(self._next_line + offset - 1, 1, text or " ")
            self._listed[key] = (self._next_line, self._next_line + len(texts) - 1)
            self._next_line += len(texts) + 1
        ends = dict.fromkeys(f"${xl_col_to_name(column)}${line}" for line in self._listed[key])
        return f"{LISTS}!{':'.join(ends)}"

    def ref(self, step: str) -> str:
        return self._cells[step]

    def filled(self, field: str) -> str:
        test = f"LEN(TRIM(CLEAN({self._inputs[field]})))>0"
        return self.cell(f"#filled:{field}", test, self._fields[field].role == "unit")

    def entered(self, field: str) -> str:
        box = self._inputs[field]
        return self.cell(f"#number:{field}", f"IF(ISNUMBER({box}),{box},{_NOT_A_NUMBER:.0E})", _NOT_A_NUMBER)

    def chosen(self, field: str, codes: Sequence[str]) -> str:
        options = self._fields[field].options
        labels = [option.label for option in options]
        # MATCH would read * and ? in an answer as wildcards.
        same = f"EXACT(LOWER(TRIM({self.listed(labels)})),LOWER(TRIM({self._inputs[field]})))"
        found = f"SUMPRODUCT({same}*{self.listed(labels, 0)})"
        position = self.cell(f"#choice:{field}", found, int(self._fields[field].role == "unit"))
        wanted = [at for at, option in enumerate(options, 1) if option.code in codes]
        if len(wanted) == len(options):
            return f"({position}>0)"
        return self.operation("or", [f"({position}={at})" for at in wanted])

    def contains(self, search: tree.Contains) -> str:
        text = f"LOWER({self._inputs[search.field]})"
        for separator in search.separators:
            literal = f"CHAR({ord(separator)})" if separator < " " or separator == '"' else f'"{separator}"'
            text = f'SUBSTITUTE({text},{literal}," ")'
        words = self.cell(f"#words {len(search.separators)}:{search.field}", f'" "&TRIM({text})&" "', "  ")
        return f"(SUMPRODUCT(1*ISNUMBER(FIND({self.listed(search.needles)},{words})))>0)"

    def call(self, function: str, *arguments: str) -> str:
        return f"{function.upper()}({','.join(arguments)})"

    def operation(self, sign: str, parts: Sequence[str]) -> str:
        if len(parts) == 1:
            return parts[0]
        return self.call(sign, *parts) if sign in ("and", "or") else f"({sign.join(parts)})"

    def exp(self, value: str) -> str:
        return self.call("exp", self.call("min", value, "700"))

    def round(self, value: str, places: int) -> str:
        return self.nearest(value, places)
