"""Write a card in another format, or turn another program's form into a card."""

import argparse
import sys
from pathlib import Path

from scoring.card import Card, changed
from scoring.errors import BadInput
from scoring.formats import FORMATS, export_card
from scoring.formats.imports.files import import_card
from scoring.library import open_card
from scoring.tables import Reading
from scoring.tables.reading import DECIMAL_MARKS

_BINARY = ("pdf", "xlsx", "xlsform")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a card or library name, a table of points, a FHIR Questionnaire or a REDCap dictionary",
    )
    formats = ", ".join(f"{each.name} ({each.label})" for each in FORMATS.values())
    parser.add_argument(
        "--to", required=True, type=str.lower, choices=FORMATS, metavar="FORMAT", help=formats
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write (default: standard output)")
    parser.add_argument(
        "--higher-is", choices=("better", "worse"), help="which end is good, where FILE does not say"
    )
    parser.add_argument("--sheet", metavar="NAME", help="the sheet to read, if a workbook has several tables")
    parser.add_argument(
        "--decimal", choices=DECIMAL_MARKS, help="a table's decimal mark, which settles 1,234"
    )


def run(args: argparse.Namespace) -> None:
    to_screen = args.output in (None, "-")
    if to_screen and args.to in _BINARY and sys.stdout.isatty():
        raise BadInput(f"This format is not text. Name a file for it: -o card{FORMATS[args.to].extension}")
    if not to_screen and Path(args.output).resolve() == Path(args.file).resolve():
        raise BadInput(f"{args.output} is the file to convert. Name another, so that it is not lost.")
    card = _card(args)
    if args.higher_is not in (None, card.higher_is):
        raise BadInput(f"{args.file} says that higher is {card.higher_is}. Leave out --higher-is.")
    content = export_card(card, args.to)
    if to_screen:
        sys.stdout.buffer.write(content)
    else:
        Path(args.output).write_bytes(content)


def _card(args: argparse.Namespace) -> Card:
    if not (path := Path(args.file)).is_file():
        return open_card(args.file)
    imported = import_card(path.read_bytes(), args.file, Reading(sheet=args.sheet, decimal=args.decimal))
    for note in imported.notes:
        print(f"{args.file}: {note}", file=sys.stderr)
    if imported.direction_open and not args.higher_is:
        print(
            f"{args.file}: A higher total is taken to be worse. If not, add --higher-is better.",
            file=sys.stderr,
        )
    if imported.direction_open and args.higher_is:
        return changed(imported.card, higher_is=args.higher_is)
    return imported.card
