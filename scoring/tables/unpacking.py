"""Measures a workbook before it is opened, since a small file can ask for any amount of memory."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.errors import BadInput
from scoring.tables import limits

DAMAGED = "This is not an .xlsx workbook, or it is damaged. Save it again as .xlsx or CSV."

_NAME = r"<(?:[A-Za-z0-9_]+:)?"
_PLACE = r"""\sr\s*=\s*["']([A-Za-z]*)([0-9]+)"""
# A row's tag, or a cell's with its whole-number value. A formatted empty cell closes its own tag.
_TAG = rf"{_NAME}(?:row|c)(?:\s[^>]*[^/>]|\s)?>(?:\s*{_NAME}v>[0-9]+<)?"


def check_workbook(content: bytes) -> None:
    too_large = BadInput(
        f"A workbook can unpack to {limits.MOST_UNPACKED_BYTES // 10**9} GB at most. Save the sheet as CSV."
    )
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.MOST_UNPACKED_BYTES:
                raise too_large
            archive.getinfo("xl/workbook.xml")
            lengths = _shared_lengths(archive)
            area, text = np.sum(
                [_extent(_pieces(archive, part), lengths) for part in archive.infolist()], axis=0
            )
    except BadInput:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, OSError, ValueError):
        raise BadInput(DAMAGED) from None
    if text > limits.MOST_UNPACKED_BYTES:
        raise too_large
    if area > limits.MOST_SHEET_CELLS:
        raise BadInput(
            f"The sheets of a workbook can span {limits.MOST_SHEET_CELLS:,} cells at most. "
            "Delete stray cells far from the table, or save the sheet as CSV."
        )


def _pieces(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[pl.Series]:
    rest = b""
    with archive.open(part) as xml:
        while piece := xml.read(2**23):
            piece = rest + piece
            end = piece.rfind(b"row>") + 4 if b"row>" in piece else len(piece)
            piece, rest = piece[:end], piece[end:]
            yield pl.Series([piece.decode("latin-1")])
    yield pl.Series([rest.decode("latin-1")])


def _shared_lengths(archive: zipfile.ZipFile) -> NDArray[np.int64]:
    """The length of each text that cells share, and a last 0."""
    parts = [part for part in archive.infolist() if part.filename.lower() == "xl/sharedstrings.xml"]
    ends = [
        found.end() for found in re.finditer(rb"</(?:\w+:)?si>", archive.read(parts[0]) if parts else b"")
    ]
    return np.append(np.diff(ends, prepend=0), 0)


def _extent(pieces: Iterator[pl.Series], lengths: NDArray[np.int64]) -> tuple[float, float]:
    """What the parser allocates: rows × columns up to the farthest cell, and the shared text."""
    rows = columns = text = last_row = 0.0
    for piece in pieces:
        tags = piece.str.extract_all(_TAG)[0]
        if not len(tags):
            continue
        is_row = tags.str.contains(rf"^{_NAME}row").to_numpy()
        letters, number = tags.str.extract_groups(_PLACE).struct.unnest()
        numbers = number.cast(pl.Float64).to_numpy()
        # A tag may leave out its place, and then follows the one before it.
        unplaced = np.isnan(numbers)
        last_row = max(last_row, numbers[~unplaced].max(initial=0)) + np.sum(unplaced & is_row)
        following = np.bincount(np.cumsum(is_row)[unplaced & ~is_row]).max(initial=0)
        rows = max(rows, last_row if following else numbers[~is_row].max(initial=0))
        farthest = max(map(_column_number, letters.drop_nulls().unique()), default=0)
        columns = max(columns, farthest + following)
        shared = tags.str.extract(r"""t=["']s["'].*>([0-9]{1,9})<$""").drop_nulls().cast(pl.Int64).to_numpy()
        text += lengths.take(shared, mode="clip").sum()
    return rows * columns, text


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters[:8].upper())))
