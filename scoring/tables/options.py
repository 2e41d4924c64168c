"""The command-line options of every command that reads a table."""

import argparse
import dataclasses
import sys
from collections.abc import Iterable

from scoring.tables.files import read_table
from scoring.tables.reading import DATE_ORDERS, DECIMAL_MARKS, Reading
from scoring.tables.table import Table


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the table (needed only where the file leaves it open)")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--header-row", type=int, metavar="N", help="the row that holds the column names")
    group.add_argument("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, which settles 1,234")
    group.add_argument("--dates", choices=DATE_ORDERS, help="the order that settles 03/04/2026")
    group.add_argument(
        "--missing", action="append", default=[], metavar="CODE", help="a code for no answer, such as 999"
    )
    group.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")


def table_from(path: str, args: argparse.Namespace, *, expects: Iterable[str] = ()) -> Table:
    """Read a file, or standard input for "-", and say on standard error what was left out."""
    reading = Reading(**{field.name: getattr(args, field.name) for field in dataclasses.fields(Reading)})
    if path == "-":
        table = read_table(sys.stdin.buffer.read(), name="standard input", reading=reading, expects=expects)
    else:
        table = read_table(path, reading=reading, expects=expects)
    for note in table.notes:
        print(f"{table.name}: {note}", file=sys.stderr)
    return table
