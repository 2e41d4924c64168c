"""The table of points."""

from scoring.card import Card
from scoring.formats.points_table import Row, table_of
from scoring.formats.printer import digits
from scoring.tables import csv_chunks, frames_of


def write(card: Card) -> bytes:
    rows = [
        (*row[:2], None if row.points is None else digits(row.points), *row[3:]) for row in table_of(card)
    ]
    return b"".join(csv_chunks(frames_of(Row._fields, rows), excel=True))
