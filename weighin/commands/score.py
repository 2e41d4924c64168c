"""Score a table of cases with a card.

Writes CSV: the input columns, then total, score, band, risk and problem.
"""

import argparse
import sys

from scoring.cases.options import add_matching_options, matching_from
from scoring.cases.table import REASONS, names_of, read_cases
from scoring.library import open_card
from scoring.program import compile_card
from scoring.tables import write_csv
from scoring.tables.options import add_reading_options, table_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("card", metavar="CARD", help="a card file, or the name of a library card")
    parser.add_argument("cases", metavar="CASES", help="a CSV or xlsx file, or - for standard input")
    add_matching_options(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    program = compile_card(open_card(args.card))
    table = table_from(args.cases, args, expects=names_of(program.card))
    cases = read_cases(program, table, matching_from(args))
    for note in cases.notes:
        print(f"{table.name}: {note}", file=sys.stderr)
    write_csv(cases.scored(), sys.stdout.buffer)
    if excluded := cases.excluded:
        reasons = ", ".join(f"{count:,} with {REASONS[reason]}" for reason, count in excluded.items())
        print(
            f"{sum(excluded.values()):,} of {len(table):,} rows could not be scored: {reasons}. "
            "The column “problem” says why.",
            file=sys.stderr,
        )
