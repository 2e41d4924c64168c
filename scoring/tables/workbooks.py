"""Reads one sheet of an xlsx workbook as text."""

import io
import zipfile
import zlib
from collections.abc import Collection

import fastexcel
import numpy as np
import polars as pl

from scoring.errors import BadInput
from scoring.tables import limits
from scoring.tables.layout import TOP_ROWS, Grid, above_header, filled, find_header
from scoring.tables.reading import Ambiguous, Reading
from scoring.tables.spelling import name_key

_DAMAGED = "This is not an .xlsx workbook, or it is damaged. Save it again as .xlsx or CSV."
# Only cells with content: a formatted empty cell closes its own tag and takes no room.
_CELL = r"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["'][A-Za-z]+\d+["'](?:[^>]*[^/>])?>"""


def check_workbook(content: bytes) -> None:
    """Refuse a workbook that would take too much memory to open."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.MOST_UNPACKED_BYTES:
                raise BadInput(
                    f"A workbook can unpack to {limits.MOST_UNPACKED_BYTES // 10**9} GB at most. "
                    "Save the sheet as CSV."
                )
            archive.getinfo("xl/workbook.xml")
            area = sum(_area(archive, part) for part in archive.infolist())
    except BadInput:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, OSError, ValueError):
        raise BadInput(_DAMAGED) from None
    if area > limits.MOST_SHEET_CELLS:
        raise BadInput(
            f"The sheets of a workbook can span {limits.MOST_SHEET_CELLS:,} cells at most. "
            "Delete stray cells far from the table, or save the sheet as CSV."
        )


def _area(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> float:
    """Rows × columns up to the farthest cell, all of which the parser allocates."""
    rows, columns, rest = 0.0, 0, b""
    with archive.open(part) as xml:
        while piece := xml.read(2**23):
            tags = pl.Series([(rest + piece).decode("latin-1")]).str.extract_all(_CELL)[0]
            rest = piece[-1000:]
            if len(tags):
                place = tags.str.extract_groups(r"""\sr=["']([A-Za-z]+)(\d+)""").struct.unnest()
                rows = max(rows, place["2"].cast(pl.Float64).to_numpy().max())
                columns = max(columns, *map(_column_number, place["1"].unique()))
    return rows * columns


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters[:8].upper())))


def read_workbook(content: bytes, reading: Reading, expects: Collection[str]) -> Grid:
    check_workbook(content)
    try:
        book = fastexcel.read_excel(content)
        names = book.sheet_names if reading.sheet is None else [_named(book.sheet_names, reading.sheet)]
        loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        sheets = {s.name: s.to_polars() for s in loaded if reading.sheet or s.visible == "visible"}
    except fastexcel.FastExcelError:
        raise BadInput(_DAMAGED) from None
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
