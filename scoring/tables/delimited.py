"""Reads text whose cells are parted by commas, semicolons, tabs or bars."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import polars as pl
from bs4 import UnicodeDammit
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.tables import limits
from scoring.tables.layout import TOP_ROWS, Grid, above_header, filled, find_header
from scoring.tables.reading import Reading
from scoring.tables.spelling import is_number
from scoring.tables.writing import unguarded

Body: TypeAlias = tuple[pl.DataFrame, NDArray[np.int64]]

# Where two fit equally, the earlier wins: a comma is the likeliest to be part of a cell.
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
# Larger batches are slower, as the garbage collector keeps walking through them.
_CELLS_AT_ONCE = 10_000


def read_delimited(content: bytes, reading: Reading) -> Grid:
    encodings = [reading.encoding] if reading.encoding else ["utf-8", "cp1252"]
    text = UnicodeDammit(content, user_encodings=encodings).unicode_markup or ""
    if "\x00" in text:
        raise BadInput("This is not a table of text. Save it as CSV (UTF-8) or as an .xlsx workbook.")
    data = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).encode(errors="replace")
    del text
    top_rows = TOP_ROWS + min(reading.header_row or 0, 10_000)
    separator = _find_separator(data, top_rows)
    top = list(itertools.islice(_records(data, separator), top_rows))
    rows = [(line, cells) for line, _, cells in top]
    at = find_header(rows, reading.header_row)
    _, end, header = top[at]
    source = io.BytesIO(data)
    start = sum(len(source.readline()) for _ in range(end))
    body = data[start:]
    # Polars lets a last row that has no line end be one cell too wide.
    body += b"" if body.endswith(b"\n") else b"\n"
    del data, source
    newlines = _count(body, "\n")
    limits.check_shape(newlines, len(header))
    cells, lines = _regular_body(body, separator, len(header), end, newlines) or _any_body(
        body, separator, header, end
    )
    if b"'" in body and re.search(rb"'[^\w,;]*[=+\-@]", body):
        cells = cells.select(unguarded(pl.all()))
    names = pl.select(unguarded(pl.lit(pl.Series(header)))).to_series().to_list()
    return Grid(names, cells, lines, above_header(rows, at), separator)


def _records(data: bytes, separator: str, before: int = 0) -> Iterator[tuple[int, int, list[str]]]:
    """Each row with its first and last line."""
    source = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in source:
            taken.append(line)
            yield line
        taken.append("")

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    first = before + 1
    try:
        for cells in reader:
            # A stray quotation mark would swallow the rows up to the next one.
            if len(taken) > 1 and not _is_well_quoted(taken, separator):
                raise BadInput(
                    f"Row {first} opens a quotation mark that is never closed. Close or remove it."
                )
            yield first, before + reader.line_num, cells
            first = before + reader.line_num + 1
            taken.clear()
    except csv.Error:
        raise limits.cell_too_long(first) from None


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    try:
        return bool(list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False


def _find_separator(data: bytes, top_rows: int) -> str:
    if declared := re.match(rb'"?sep=([\t;,|])', data):
        return declared[1].decode()
    sample = data[:1_000_000]
    lines = filled(sample.decode(errors="ignore").split("\n", top_rows)[:top_rows])
    if lines and not set(lines[0]) & set(_SEPARATORS) and all(map(is_number, lines[1:])):
        return _NO_SEPARATOR

    def fit(separator: str) -> tuple[int, bool, int]:
        widths = []
        try:
            for _, _, cells in itertools.islice(_records(sample, separator), top_rows):
                widths += [len(cells)] * bool(filled(cells))
        except BadInput:
            pass  # The sample may end inside a cell; a real fault is reported when the rows are read.
        width, rows = max(((w, n) for w, n in Counter(widths).items() if w > 1), key=_by_rows, default=(0, 0))
        return rows, separator != "|", width if separator != "," else min(width, 2)

    best = max(_SEPARATORS, key=fit)
    return best if best == "," or fit(best)[0] > 1 or best in "".join(lines[:1]) else ","


def _by_rows(counted: tuple[int, int]) -> tuple[int, int]:
    return counted[1], counted[0]


def _count(data: bytes, character: str) -> int:
    # Several times faster than bytes.count where the character is frequent.
    view = np.frombuffer(data, dtype=np.uint8)
    pieces = (view[at : at + 2**18] for at in range(0, view.size, 2**18))
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def _schema(width: int) -> dict[str, type[pl.String]]:
    return {f"c{at}": pl.String for at in range(width)}


def _regular_body(body: bytes, separator: str, width: int, before: int, newlines: int) -> Body | None:
    """The cells by way of polars, if every row is provably as wide as the header. Polars pads short rows."""
    quoted = b'"' in body
    if body[:1] == b"\n" or (quoted and _has_loose_quote(body, separator)):
        return None
    try:
        cells = pl.read_csv(body, has_header=False, separator=separator, schema=_schema(width))
    except pl.exceptions.PolarsError:
        return None
    lines = np.arange(before + 1, before + 1 + cells.height)
    spare = _count(body, separator) - cells.height * (width - 1)
    if quoted:
        spare -= int(_in_cells(cells, separator).sum())
    if cells.height != newlines:
        breaks = _in_cells(cells, "\n")
        lines += np.cumsum(breaks) - breaks
    elif spare:
        spare += len(re.findall(rb"\n(?=\n)", body)) * (width - 1)
    return None if spare else (cells, lines)


def _has_loose_quote(body: bytes, separator: str) -> bool:
    """Whether a quotation mark stands anywhere but around a whole cell, where parsers disagree."""
    view = np.frombuffer(b"\n" + body + b"\n", dtype=np.uint8)
    quotes = np.flatnonzero(view == ord('"'))
    outside = np.concatenate([view[quotes[::2] - 1], view[quotes[1::2] + 1]])
    return bool(quotes.size % 2) or not np.isin(outside, list(f'\n"{separator}'.encode())).all()


def _in_cells(cells: pl.DataFrame, character: str) -> NDArray[np.int64]:
    counts = cells.select(pl.sum_horizontal(pl.all().str.count_matches(character, literal=True)))
    return counts.to_series().to_numpy().astype(np.int64)


def _any_body(body: bytes, separator: str, header: list[str], before: int) -> Body:
    """The cells row by row, which is slower but can name the row at fault."""
    width = len(header)
    named = max(at + 1 for at, name in enumerate(header) if name.strip())
    records = (record for record in _records(body, separator, before) if any(map(str.strip, record[2])))
    frames, usual = [pl.DataFrame(schema=_schema(width))], 0
    lines: list[int] = []
    while batch := list(itertools.islice(records, _CELLS_AT_ONCE // width + 1)):
        usual = usual or len(batch[0][2])
        for line, _, cells in batch:
            # Spare separators are harmless only if every row has them; otherwise cells may have shifted.
            if len(cells) != usual or len(cells) < named or filled(cells[width:]):
                raise _ragged(line, cells, width, usual, batch[0][0] if not lines else lines[0])
        lines += [line for line, _, _ in batch]
        columns = list(zip(*(cells for _, _, cells in batch), strict=True))
        columns += [("",) * len(batch)] * (width - len(columns))
        frames.append(pl.DataFrame(dict(zip(_schema(width), columns, strict=False)), schema=_schema(width)))
    return pl.concat(frames, rechunk=True).select(pl.all().replace("", None)), np.array(lines, dtype=np.int64)


def _ragged(line: int, cells: list[str], width: int, usual: int, first_line: int) -> BadInput:
    line, count = (first_line, usual) if len(cells) == width else (line, len(cells))
    remedy = "Put quotation marks around a cell that holds the separator" if count > width else "Add the rest"
    return BadInput(
        f"Row {line} has {count} cell{'s' * (count != 1)}, but the header has {width}. "
        f"{remedy}, or remove the row."
    )
