"""A calculator for Excel and LibreOffice, with the table of points from which the card can be read back."""

import io

from xlsxwriter import Workbook

from scoring.card import Card
from scoring.formats.points_table import Row, table_of
from scoring.formats.workbook.canvas import BRAND, LINE
from scoring.formats.workbook.front import Front
from scoring.formats.workbook.seal import PLACEHOLDER, POINTS, sealed
from scoring.program import compile_card

_OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
_NOTE = (
    "The calculator does not read this sheet. To change the card, edit this sheet and import it in Weighin."
)


def write(card: Card) -> bytes:
    program, output = compile_card(card), io.BytesIO()
    with Workbook(output, _OPTIONS) as book:
        book.set_properties({"title": card.title[:255]})
        front = Front(book, program)
        _points_sheet(book, card)
        front.write()
    return sealed(output.getvalue())


def _points_sheet(book: Workbook, card: Card) -> None:
    sheet = book.add_worksheet(POINTS)
    text = book.add_format({"num_format": "@", "bottom": 1, "bottom_color": LINE})
    number = book.add_format({"bottom": 1, "bottom_color": LINE, "bold": True, "align": "center"})
    for column, width in enumerate((40, 36, 9, 10, 10, 18, 14, 60)):
        sheet.set_column(column, column, width)
    sheet.write_string(0, 0, _NOTE, book.add_format({"italic": True}))
    sheet.write_row(
        1, 0, Row._fields, book.add_format({"bold": True, "font_color": "white", "bg_color": BRAND})
    )
    sheet.freeze_panes(2, 0)
    for line, row in enumerate([*table_of(card), Row(kind="seal", code=PLACEHOLDER)], 2):
        for column, value in enumerate(row):
            if isinstance(value, int | float):
                sheet.write_number(line, column, value, number)
            elif value:
                sheet.write_string(line, column, value, text)
    sheet.protect(options={"format_columns": True})
