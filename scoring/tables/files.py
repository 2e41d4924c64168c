"""The way in: a file or a frame becomes a `Table`."""

import codecs
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import polars as pl

from scoring.errors import BadInput
from scoring.tables import limits
from scoring.tables.delimited import read_delimited
from scoring.tables.frames import read_frame
from scoring.tables.layout import Grid, tidy
from scoring.tables.reading import Ambiguous, Reading
from scoring.tables.table import Table
from scoring.tables.workbooks import read_workbook

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(
    source: Any, *, name: str | None = None, reading: Reading | None = None, expects: Iterable[str] = ()
) -> Table:
    """Read a path, the bytes of a CSV or xlsx file, or a polars or pandas frame.

    `expects` are column names that tell the right sheet of a workbook from the others.
    """
    if isinstance(source, Table):
        return source if reading is None else replace(source, reading=reading)
    reading = reading or Reading()
    is_path = isinstance(source, str | os.PathLike)
    is_file = is_path or isinstance(source, bytes)
    name = name or (str(source) if is_path else "The table")
    try:
        grid = _read_file(source, reading, list(expects)) if is_file else read_frame(source)
        _check_cells(grid)
        grid, repeated = tidy(grid, keep_rows=not is_file)
    except Ambiguous as error:
        raise Ambiguous(f"{name}: {error.question}", error.option, error.choices) from None
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    return Table(name, grid.cells, grid.lines, reading, grid.notes, grid.separator, grid.sheet, repeated)


def head_of(file: IO[bytes], size: int = 4_000_000) -> tuple[bytes, bool]:
    """About `size` bytes of whole rows for a preview, and whether that is all. A workbook cannot be cut."""
    content = file.read(size)
    if len(content) < size or content.startswith(_ZIP):
        return content + file.read(), True
    end = content.rfind(b"\n", 0, -1)
    quotes = content.count(b'"', 0, end)
    while end > 0 and quotes % 2:
        end, after = content.rfind(b"\n", 0, end), end
        quotes -= content.count(b'"', max(end, 0), after)
    if end <= 0:
        return content + file.read(), True
    return content[: end + 1 + content.startswith(codecs.BOM_UTF16_LE)], False


def _read_file(source: Any, reading: Reading, expects: list[str]) -> Grid:
    limits.check_bytes(len(source) if isinstance(source, bytes) else Path(source).stat().st_size)
    content = source if isinstance(source, bytes) else Path(source).read_bytes()
    if content.startswith(_OLD_EXCEL):
        raise BadInput("This is an old .xls workbook, or it has a password. Save it as plain .xlsx or CSV.")
    if content.startswith(_ZIP):
        return read_workbook(content, reading, expects)
    return read_delimited(content, reading)


def _check_cells(grid: Grid) -> None:
    longest = grid.cells.select(pl.all().str.len_bytes().max()).row(0)
    for column, size in zip(grid.cells, longest, strict=True):
        if (size or 0) > limits.MOST_CELL_LENGTH:
            for row in (column.str.len_chars() > limits.MOST_CELL_LENGTH).arg_true():
                raise limits.cell_too_long(int(grid.lines[row]))
