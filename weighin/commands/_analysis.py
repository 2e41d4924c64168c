"""What the commands that analyse outcomes share: options, reading the cases, progress and output."""

import argparse
import importlib
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from scoring.card import Card
from scoring.cases import options as case_options
from scoring.cases.table import names_of, read_cases
from scoring.errors import BadInput
from scoring.numbers import read_number
from scoring.program import compile_card
from scoring.tables import Table
from scoring.tables.options import add_reading_options, table_from
from scoring.validation.document import Document
from scoring.validation.study import Progress, Result, Settings, Study, no_progress, outcome_name


def add_outcome_options(parser: argparse.ArgumentParser) -> None:
    case_options.add_outcome_options(parser)
    parser.add_argument("--wanted", action="store_true", help="the event is a good one, such as a sale")
    parser.add_argument("--label", metavar="TEXT", help="the event's name, for the report and the card")
    parser.add_argument(
        "--population-rate",
        metavar="RATE",
        help="the event's real rate, as 0.07 or 7%%, if cases were sampled by outcome",
    )
    parser.add_argument(
        "--sampled",
        action="store_true",
        help="cases were sampled by outcome: without the rate, give no risks",
    )
    parser.add_argument(
        "--under-current-care", action="store_true", help="the score guided these cases' care"
    )
    parser.add_argument("--seed", type=int, default=Settings.seed, metavar="N", help="for the random steps")


def add_study_options(parser: argparse.ArgumentParser) -> None:
    """The arguments of a command that takes a card and its cases."""
    parser.add_argument("card", metavar="CARD", help="a card file, or the name of a library card")
    parser.add_argument(
        "data", metavar="DATA", help="a CSV or xlsx file of cases with outcomes, or - for standard input"
    )
    add_outcome_options(parser)
    parser.add_argument(
        "--id",
        metavar="COLUMN",
        help="case references: repeats are refused, and cases seen before are recognised",
    )
    parser.add_argument(
        "--pdf", type=Path, metavar="FILE", help="also write the report, with its charts, as a PDF"
    )
    case_options.add_matching_options(parser)
    add_reading_options(parser)


def settings_from(args: argparse.Namespace, card: Card | None = None) -> Settings:
    rate = None
    if (typed := args.population_rate) is not None:
        try:
            rate = read_number(typed.strip().removesuffix("%")) / (100 if typed.strip().endswith("%") else 1)
        except BadInput as error:
            raise BadInput(f"--population-rate: {error} Write a rate such as 0.07 or 7%.") from None
    named = outcome_name(card, args.outcome, args.event, wanted=args.wanted)
    return Settings(
        outcome=(args.label or "").strip() or named,
        wanted=args.wanted,
        sampled=args.sampled,
        population_rate=rate,
        under_current_care=args.under_current_care,
        seed=args.seed,
    )


def read_study(card: Card, args: argparse.Namespace) -> tuple[Table, Study]:
    table = table_from(args.data, args, expects=[args.outcome, *names_of(card)])
    outcome = table.numbers(args.outcome) if card.estimate else case_options.outcome_from(table, args).values
    cases = read_cases(compile_card(card), table, case_options.matching_from(args))
    left_out = {"An answer cannot be read": cases.refused_by_reader}
    for note in cases.notes:
        print(f"{table.name}: {note}", file=sys.stderr)
    if len(failed := np.flatnonzero(~cases.complete)):
        first = int(failed[0])
        print(
            f"{table.name}: {len(failed):,} of {len(table):,} rows have no total and are left out. "
            f"Row {table.lines[first]} is the first: {cases.problems[first]}",
            file=sys.stderr,
        )
    return table, Study(
        cases.answers, outcome, left_out, ids=_references(table, args.id) if args.id else None
    )


def _references(table: Table, column: str) -> np.ndarray:
    ids = table.frame[table.column(column)]
    for faulty, fault in (
        (ids.is_null(), "is blank"),
        (~ids.is_first_distinct(), "repeats an earlier row's"),
    ):
        if faulty.any():
            place = table.where(int(faulty.arg_true()[0]), ids.name)
            raise BadInput(f"{place}: the reference {fault}. Give each case one row, with its own reference.")
    return ids.to_numpy()


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    with importlib.import_module("tqdm").tqdm(
        total=100, leave=False, ncols=80, nrows=24, bar_format="{percentage:3.0f}% {bar:25} {desc}"
    ) as bar:

        def show(share: float, doing: str) -> None:
            bar.n = 100 * share
            bar.set_description_str(doing)

        yield show


def write_pdf(document: Document, path: Path | None) -> None:
    if path:
        # matplotlib takes longer to load than most analyses take to run.
        charts = importlib.import_module("scoring.validation.charts").draw_charts(document)
        path.write_bytes(importlib.import_module("scoring.validation.pdf").report_pdf(document, charts))


def as_json(result: Result) -> str:
    return json.dumps(result, ensure_ascii=False, allow_nan=False) + "\n"
