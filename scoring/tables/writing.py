"""The one CSV writer. Text never becomes a formula, and numbers stay numbers."""

import codecs
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import polars as pl

_CELLS_AT_ONCE = 1_000_000
_ROWS_AT_ONCE = 5_000
# Apostrophes count too, so that taking one off again always gives back the text.
_FORMULA = r"^'*\s*[=+\-@]"
_HARMLESS = r"^\s*(?:[+-]?[0-9.,]*[0-9](?:[eE][+-]?[0-9]+)?%?|[+-]+)\s*$"
# In CSV text: whatever may be the start of such a cell, other than a bare negative number.
_SUSPECT = (
    r"(?:^|[,\n])(?:['\s&&[^\r\n]]*[=+@]|['\s&&[^\r\n]]+-|-[0-9.]*(?:[^0-9.,\r\n]|\.[,\r\n]))"
    r"""|"'*\s*[=+\-@]"""
)


def write_csv(frames: pl.DataFrame | Iterable[pl.DataFrame], file: IO[bytes], *, excel: bool = False) -> None:
    """Write to a binary file, such as `sys.stdout.buffer`."""
    file.writelines(csv_chunks(frames, excel=excel))


def csv_chunks(frames: pl.DataFrame | Iterable[pl.DataFrame], *, excel: bool = False) -> Iterator[bytes]:
    """The CSV piece by piece. `excel` adds the byte-order mark and line ends that Excel expects."""
    ending = "\r\n" if excel else "\n"
    for position, frame in enumerate([frames] if isinstance(frames, pl.DataFrame) else frames):
        if position == 0:
            header = pl.DataFrame([pl.Series(f"c{at}", [name]) for at, name in enumerate(frame.columns)])
            yield codecs.BOM_UTF8 * excel + _rows(header, ending)
        for piece in frame.iter_slices(_CELLS_AT_ONCE // max(frame.width, 1) + 1):
            yield _rows(piece, ending)


def frames_of(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[pl.DataFrame]:
    """Rows of Python values as frames for the writer, a few thousand at a time."""
    yield pl.DataFrame(schema=dict.fromkeys(header, pl.String))
    rest = iter(rows)
    while batch := list(itertools.islice(rest, _ROWS_AT_ONCE)):
        yield pl.DataFrame([_column(at, cells) for at, cells in enumerate(zip(*batch, strict=True))])


def unguarded(cells: pl.Expr) -> pl.Expr:
    """Text without the apostrophe that the writer put before it."""
    return cells.str.replace(rf"^'({_FORMULA[1:]})", "$1")


def _column(position: int, cells: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds in ({float}, {int, float}):
        return pl.Series(f"c{position}", cells, dtype=pl.Float64)
    texts = cells if kinds <= {str} else [None if cell is None else str(cell) for cell in cells]
    return pl.Series(f"c{position}", texts, dtype=pl.String).replace("", None)


def _rows(frame: pl.DataFrame, ending: str) -> bytes:
    frame = frame.with_columns(pl.col(pl.Float32, pl.Float64).fill_nan(None))
    written = _written(frame, ending)
    # One search of the finished text is far cheaper than one for each cell, and it rarely finds anything.
    if (
        not any(sign in written for sign in b"=+-@")
        or not pl.Series([written.decode()]).str.contains(_SUSPECT)[0]
    ):
        return written
    frame = frame.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    texts = frame.select(pl.col(pl.String))
    return _written(frame.with_columns(_guarded(cells) for cells in texts), ending)


def _guarded(cells: pl.Series) -> pl.Series:
    risky = cells.str.contains(_FORMULA).fill_null(False)
    return (
        ("'" + cells).zip_with(risky & ~cells.str.contains(_HARMLESS), cells).alias(cells.name)
        if risky.any()
        else cells
    )


def _written(frame: pl.DataFrame, ending: str) -> bytes:
    buffer = io.BytesIO()
    frame.write_csv(buffer, include_header=False, line_terminator=ending, float_scientific=False)
    return buffer.getvalue()
