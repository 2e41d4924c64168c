"""Report how well a card predicts the outcomes in a table."""

import argparse
import dataclasses
import sys

import numpy as np

from scoring.cases.options import matching_from
from scoring.cases.table import Matching, read_cases
from scoring.errors import BadInput
from scoring.library import open_card
from scoring.numbers import read_number
from scoring.program import compile_card
from scoring.tables import Table
from scoring.validation.cutoffs import RULES, choose_cutoff, cutoff_blocks
from scoring.validation.document import as_text, section
from scoring.validation.run import validate
from scoring.validation.study import Report, Rival, direction, rival_card
from weighin.commands import _analysis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _analysis.add_study_options(parser)
    parser.add_argument("--json", action="store_true", help="write the figures as JSON")
    group = parser.add_argument_group("more in the report")
    for option, shape, purpose in (
        ("--subgroup", "COLUMN", "the figures for each of its values"),
        ("--compare", "CARD", "another card, such as an earlier version"),
        ("--compare-score", "COLUMN", "a rival score, which runs the same way as the card's total"),
        ("--compare-risk", "COLUMN", "rival risks from 0 to 1, such as clinicians' estimates"),
    ):
        group.add_argument(
            option, action="append", default=[], metavar=shape, help=f"{purpose} (may be repeated)"
        )
    time = group.add_mutually_exclusive_group()
    time.add_argument("--date", metavar="COLUMN", help="look for drift over these dates")
    time.add_argument(
        "--row-order", action="store_true", help="look for drift: the rows are in order of time"
    )
    group.add_argument(
        "--cutoff",
        metavar="RULE=VALUE",
        help=f"choose a cut-off by {', '.join(RULES)}: cost=5 or capacity=0.15",
    )
    group.add_argument(
        "--no-boosting", action="store_true", help="skip the gradient-boosted rival, the slowest step"
    )


def run(args: argparse.Namespace) -> None:
    card = open_card(args.card)
    settings = dataclasses.replace(_analysis.settings_from(args, card), boosting=not args.no_boosting)
    with _analysis.terminal_progress() as progress:
        progress(0, "Reading the table")
        table, study = _analysis.read_study(card, args)
        wanted = args.wanted or bool(card.risk and card.risk.wanted)
        sign = 1 if card.estimate else direction(card, wanted)
        rivals = [_other_card(name, table, matching_from(args), wanted) for name in args.compare]
        rivals += [Rival(table.column(name), sign * table.numbers(name)) for name in args.compare_score]
        rivals += [_risks(table, name) for name in args.compare_risk]
        study = dataclasses.replace(
            study,
            groups={table.column(name): table.texts(name).to_numpy() for name in args.subgroup},
            time=table.moments(args.date).to_numpy()
            if args.date
            else np.arange(len(table))
            if args.row_order
            else None,
            rivals=rivals,
        )
        del table
        report = validate(card, study, settings, progress)
        if args.cutoff:
            _add_cutoff(report, args.cutoff)
        _analysis.write_pdf(report.document, args.pdf)
    sys.stdout.write(_analysis.as_json(report.result) if args.json else as_text(report.document))


def _other_card(name: str, table: Table, matching: Matching, wanted: bool) -> Rival:
    program = compile_card(open_card(name))
    shared = {
        part: {key: value for key, value in given.items() if key in program.fields}
        for part, given in dataclasses.asdict(matching).items()
    }
    return rival_card(name, program.card, read_cases(program, table, Matching(**shared)).answers, wanted)


def _risks(table: Table, column: str) -> Rival:
    values = table.numbers(column)
    if len(outside := np.flatnonzero((values < 0) | (values > 1))):
        place = table.where(int(outside[0]), table.column(column))
        raise BadInput(f"{place}: a risk lies between 0 and 1. Write 7% as 0.07, or use --compare-score.")
    return Rival(table.column(column), values, "risk")


def _add_cutoff(report: Report, given: str) -> None:
    rule, equals, value = given.partition("=")
    if not equals or "counts" not in report.result:
        raise BadInput(
            "Write --cutoff as RULE=VALUE, such as capacity=0.15, for a card with a yes-or-no outcome."
        )
    choice = report.result["cutoff"] = choose_cutoff(
        report.result["counts"], rule.strip(), read_number(value)
    )
    report.document["sections"].insert(1, section("cutoff", "The chosen cut-off", cutoff_blocks(choice)))
