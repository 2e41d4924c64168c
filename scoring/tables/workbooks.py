"""Reads one sheet of an xlsx workbook as text."""

from collections.abc import Collection

import fastexcel
import numpy as np
import polars as pl

from scoring.errors import BadInput
from scoring.tables import limits
from scoring.tables.layout import TOP_ROWS, Grid, above_header, filled, find_header
from scoring.tables.reading import Ambiguous, Reading
from scoring.tables.spelling import name_key
from scoring.tables.unpacking import DAMAGED, check_workbook


def read_workbook(content: bytes, reading: Reading, expects: Collection[str]) -> Grid:
    check_workbook(content)
    try:
        book = fastexcel.read_excel(content)
        names = book.sheet_names if reading.sheet is None else [_named(book.sheet_names, reading.sheet)]
        loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        sheets = {s.name: s.to_polars() for s in loaded if reading.sheet or s.visible == "visible"}
    except fastexcel.FastExcelError:
        raise BadInput(DAMAGED) from None
    name = _choose({name: cells for name, cells in sheets.items() if cells.height}, expects)
    cells = sheets[name]
    limits.check_shape(*cells.shape)
    rows = list(enumerate(cells.head(TOP_ROWS + min(reading.header_row or 0, 10_000)).rows(), 1))
    at = find_header(rows, reading.header_row)
    notes = (f"The sheet “{name}” was read.",) if len(sheets) > 1 else ()
    body = cells.slice(at + 1).select(pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1"))
    return Grid(
        rows[at][1], body, np.arange(at + 2, cells.height + 1), notes + above_header(rows, at), sheet=name
    )


def _named(names: list[str], wanted: str) -> str:
    for name in names:
        if name_key(name) == name_key(wanted):
            return name
    raise Ambiguous(f"The workbook has no sheet “{wanted}”.", "sheet", {name: name for name in names})


def _choose(sheets: dict[str, pl.DataFrame], expects: Collection[str]) -> str:
    """The only sheet that holds a table, or the only one with any of the expected columns."""
    if not sheets:
        raise BadInput("The workbook is empty.")
    tops = {name: [filled(row) for row in cells.head(TOP_ROWS).rows()] for name, cells in sheets.items()}
    tables = [name for name, top in tops.items() if sum(len(row) > 1 for row in top) > 1] or list(sheets)
    wanted = set(map(name_key, expects))
    fitting = [name for name in sheets if wanted & {name_key(cell) for row in tops[name] for cell in row}]
    for found in (fitting, tables):
        if len(found) == 1:
            return found[0]
    raise Ambiguous("The workbook has several sheets with a table.", "sheet", {name: name for name in sheets})
