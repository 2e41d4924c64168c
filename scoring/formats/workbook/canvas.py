"""The look of the calculator's front sheet, and the ways of writing on it."""

import math
from enum import IntEnum
from typing import Any

from xlsxwriter import Workbook

from scoring.formats.workbook.seal import CALCULATOR

BRAND, MUTED, LINE = "#0F6466", "#52646A", "#DCE3E4"
_TONES = {
    "plain": ("#0A4A4C", "#E4F2F1"),
    "good": ("#17603A", "#E0F3E7"),
    "watch": ("#6F5200", "#FCF2CF"),
    "poor": ("#8C3F06", "#FDE6D2"),
    "bad": ("#9C1C24", "#FCE4E4"),
    "faded": ("#7C8D92", "#F5F7F7"),
}
# Item, answer, unit, points and note. After them the hidden column F holds what colours a row.
WIDTHS = (38, 36, 12, 8, 48)
HIDDEN = len(WIDTHS)


class State(IntEnum):
    ANSWERED = 1
    OPEN = 2
    WRONG = 3
    SKIPPED = 4
    WITHHELD = 5


class Canvas:
    def __init__(self, book: Workbook) -> None:
        self.book, self.sheet = book, book.add_worksheet(CALCULATOR)
        self._styles: dict[str, Any] = {}

    def style(self, **look: Any) -> Any:
        if (key := repr(sorted(look.items()))) not in self._styles:
            base = {"valign": "vcenter", "align": "left", "text_wrap": True, "font_color": "#16262B"}
            self._styles[key] = self.book.add_format(base | look)
        return self._styles[key]

    def text(self, row: int, column: int, text: str, **look: Any) -> None:
        self.sheet.write_string(row, column, text, self.style(**look))

    def formula(self, row: int, column: int, formula: str, when_empty: Any, **look: Any) -> None:
        self.sheet.write_formula(row, column, f"={formula}", self.style(**look), when_empty)

    def merge_from(self, row: int, column: int) -> None:
        self.sheet.merge_range(row, column, row, HIDDEN - 1, "", self.style())

    def across(self, row: int, text: str, **look: Any) -> None:
        self.merge_from(row, 0)
        self.text(row, 0, text, **look)
        self.fit(row, (text, sum(WIDTHS)))

    def fit(self, row: int, *texts: tuple[str, float], most: int = 409) -> None:
        """Make a row high enough for each text in a column of that width. Excel fits no merged row itself."""
        lines = [
            sum(math.ceil((len(line) + 1) / width) for line in text.split("\n")) for text, width in texts
        ]
        self.sheet.set_row(row, min(most, 7 + 15 * max(lines, default=1)))

    def highlight(self, rows: tuple[int, int], columns: tuple[int, int], test: str, tone: str) -> None:
        """Colour the cells whose row's hidden value passes the test, such as "=3"."""
        look = self.book.add_format(dict(zip(("font_color", "bg_color"), _TONES[tone], strict=True)))
        rule = {"type": "formula", "criteria": f"=$F{rows[0] + 1}{test}", "format": look}
        self.sheet.conditional_format(rows[0], columns[0], rows[1], columns[1], rule)
