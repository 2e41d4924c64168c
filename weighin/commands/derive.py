"""Build a card from a table of cases with outcomes.

Writes the card. Its held-out accuracy, and anything that needs a decision, go to standard error.
"""

import argparse
import dataclasses
import importlib
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, get_args

from scoring.card import write_card
from scoring.cases.options import no_event_from
from scoring.derivation.plan import INTEGER_ITEMS, Method, Plan, make_plan
from scoring.derivation.run import Derivation, derive
from scoring.derivation.summary import terminal_summary
from scoring.errors import BadInput
from scoring.numbers import read_number
from scoring.tables import Table
from scoring.tables.options import add_reading_options, table_from
from scoring.tables.spelling import name_key
from scoring.validation.document import as_text
from scoring.validation.study import Progress
from weighin.commands import _analysis

# Option -> what it settles about the columns that it names, and its help.
_MARKS: dict[str, tuple[dict[str, Any], str]] = {
    "exclude": ({"left_out": True}, "leave these out, such as what is known only afterwards"),
    "include": ({"forced": True}, "force these onto the card"),
    "number": ({"kind": "number"}, "these are amounts"),
    "category": ({"kind": "category"}, "these are categories, even if written as numbers"),
    "text": ({"kind": "text"}, "these are free text, to be searched for keywords"),
    "up": ({"direction": "up"}, "the outcome must rise with these (with yes, for yes/no)"),
    "down": ({"direction": "down"}, "the outcome must fall with these"),
    "accept-reversed": ({"reversal": "accept"}, "these may run against their own trend"),
    "prevent-reversed": ({"reversal": "prevent"}, "these may not"),
}
_LISTS = {
    "edges": ("COLUMN=12,24", "fix a number's bands; an edge belongs to the band above it"),
    "special": ("COLUMN=-9,999", "codes that get a level of their own"),
    "group": ("COLUMN=A|B", "answers that share their points; those not named form one more group"),
    "keywords": ("COLUMN=free,win", "one keyword item, in place of the suggested ones"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV or xlsx file, or - for standard input")
    _analysis.add_outcome_options(parser)
    parser.add_argument(
        "--method",
        choices=get_args(Method),
        default="integer",
        help="integer (the default): a few items with small whole points; woe: a credit-style card; "
        "linear: an estimate of a number",
    )
    parser.add_argument(
        "--items", type=int, metavar="K", help=f"at most this many (integer: {INTEGER_ITEMS})"
    )
    parser.add_argument(
        "--max-points", type=int, default=5, metavar="N", help="integer: points lie within ±N"
    )
    parser.add_argument(
        "--alternative", type=int, default=0, metavar="N", help="integer: take this runner-up"
    )
    parser.add_argument("--title", default="", help="the card's title")
    parser.add_argument("--unit", default="", help="linear: the outcome's unit")
    parser.add_argument("--report", type=Path, metavar="FILE", help="also write the report, as text or .json")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="also write the report as a PDF")
    group = parser.add_argument_group("scaling the woe method's points")
    group.add_argument("--scale", choices=("hundred", "odds"), help="0 to 100 (the default), or by odds")
    group.add_argument("--even-odds", type=read_number, metavar="N", help="the total at even odds (500)")
    group.add_argument("--double-odds", type=read_number, metavar="N", help="points to double the odds (20)")
    group.add_argument("--decimals", type=int, metavar="N", help="of points scaled by odds (0)")
    group = parser.add_argument_group(
        "columns (repeat an option, or list names with commas; * is a wildcard)"
    )
    for option, (_, purpose) in _MARKS.items():
        group.add_argument(f"--{option}", action="append", default=[], metavar="COLUMNS", help=purpose)
    for option, (shape, purpose) in _LISTS.items():
        group.add_argument(f"--{option}", action="append", default=[], metavar=shape, help=purpose)
    group.add_argument(
        "--least-share", type=read_number, metavar="SHARE", help="of the cases in a band (0.02)"
    )
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    with _analysis.terminal_progress() as progress:
        progress(0, "Reading the table")
        table = table_from(args.data, args, expects=[args.outcome])
        derivation = derive(table, _plan(args, table), progress)
        del table
        if args.report or args.pdf:
            _write_report(derivation, args, progress)
    sys.stdout.write(write_card(derivation.card))
    sys.stderr.write(terminal_summary(derivation))


def _plan(args: argparse.Namespace, table: Table) -> Plan:
    odds = {name: getattr(args, name) for name in ("even_odds", "double_odds", "decimals")}
    by_odds = any(value is not None for value in odds.values())
    if (by_odds or args.scale) and args.method != "woe":
        raise BadInput("Only --method woe has its points scaled.")
    if by_odds and args.scale == "hundred":
        raise BadInput("--even-odds, --double-odds and --decimals go with --scale odds.")
    settings = dataclasses.asdict(_analysis.settings_from(args))
    same = (
        "event",
        "no_event",
        "method",
        "items",
        "max_points",
        "alternative",
        "title",
        "unit",
        "least_share",
    )
    plan = {name: getattr(args, name) for name in same} | odds
    plan |= {name: value for name, value in settings.items() if name in Plan.model_fields}
    plan |= {"outcome": table.column(args.outcome), "outcome_label": args.label}
    if args.method != "linear":
        plan["no_event"] = no_event_from(table, args)
    plan |= {"scale": "odds" if by_odds else args.scale, "columns": _columns(args, table)}
    return make_plan({name: value for name, value in plan.items() if value is not None})


def _columns(args: argparse.Namespace, table: Table) -> dict[str, dict[str, Any]]:
    columns: dict[str, dict[str, Any]] = defaultdict(dict)
    for option, (choice, _) in _MARKS.items():
        for name in (
            name for given in getattr(args, option.replace("-", "_")) for name in _named(given, table)
        ):
            if any(columns[name].get(key, value) != value for key, value in choice.items()):
                raise BadInput(f"--{option} contradicts another option for “{name}”. Keep one.")
            columns[name] |= choice
    for option, (shape, _) in _LISTS.items():
        for given in getattr(args, option):
            splits = [(given[:at], given[at + 1 :]) for at, sign in enumerate(given) if sign == "="]
            if not splits:
                raise BadInput(f"Write --{option} as {shape}, not “{given}”.")
            name, listed = next((split for split in splits if table.find(split[0])), splits[0])
            own = columns[table.column(name)]
            parts = [part.strip() for part in listed.split("|" if option == "group" else ",") if part.strip()]
            if option in ("group", "keywords"):
                own.setdefault("groups" if option == "group" else option, []).append(parts)
            else:
                own[option] = list(map(read_number, parts)) if option == "edges" else parts
    return columns


def _named(given: str, table: Table) -> list[str]:
    names = []
    for name in [given] if table.find(given) else given.split(","):
        pattern = re.escape(name_key(name)).replace(r"\*", ".*")
        names += [each for each in table.columns if re.fullmatch(pattern, name_key(each))] or [
            table.column(name)
        ]
    return names


def _write_report(derivation: Derivation, args: argparse.Namespace, progress: Progress) -> None:
    # The report's libraries take longer to load than most cards take to derive.
    report = importlib.import_module("scoring.derivation.report").report_on(derivation, progress)
    _analysis.write_pdf(report.document, args.pdf)
    if args.report:
        as_json = args.report.suffix.lower() == ".json"
        args.report.write_text(
            _analysis.as_json(report.result) if as_json else as_text(report.document), "utf-8"
        )
