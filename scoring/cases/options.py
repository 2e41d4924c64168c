"""The command-line options that match a table to a card and read its outcome."""

import argparse
import sys

from scoring.cases.matching import Matching
from scoring.cases.outcome import Outcome, other_values, read_outcome
from scoring.errors import BadInput
from scoring.tables import Table


def add_matching_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("matching the table to the card (each may be repeated)")
    for option, shape, purpose in (
        ("--column", "KEY=COLUMN", "the column that answers an item"),
        ("--unit", "KEY=UNIT", "the unit of an item's numbers"),
        ("--value", "KEY:TEXT=ANSWER", "the answer that a cell's text stands for"),
    ):
        group.add_argument(option, action="append", default=[], metavar=shape, help=purpose)


def matching_from(args: argparse.Namespace) -> Matching:
    values: dict[str, dict[str, str]] = {}
    for given in args.value:
        key, colon, rest = given.partition(":")
        text, equals, answer = rest.rpartition("=")
        if not (colon and equals):
            raise BadInput(f"Write --value as KEY:TEXT=ANSWER, such as sex:2=female, not “{given}”.")
        values.setdefault(key.strip(), {})[text] = answer
    columns = {key: column or None for key, column in _pairs(args.column, "--column").items()}
    return Matching(columns, _pairs(args.unit, "--unit"), values)


def add_outcome_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--outcome", required=True, metavar="COLUMN", help="the column of outcomes")
    parser.add_argument("--event", metavar="VALUE", help="the event, unless it is 1, yes or true")
    parser.add_argument(
        "--no-event",
        action="append",
        default=[],
        metavar="VALUE",
        help="a value that means no event, if not all the others do (may be repeated)",
    )


def outcome_from(table: Table, args: argparse.Namespace) -> Outcome:
    return read_outcome(table, args.outcome, args.event, no_event_from(table, args))


def no_event_from(table: Table, args: argparse.Namespace) -> tuple[str, ...]:
    if args.no_event or args.event is None:
        return tuple(args.no_event)
    return other_values(table, args.outcome, args.event, lambda words: print(words, file=sys.stderr))


def _pairs(given: list[str], option: str) -> dict[str, str]:
    if wrong := [pair for pair in given if "=" not in pair]:
        raise BadInput(f"{option} needs an item's key, then “=”, then its value, not “{wrong[0]}”.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in given)}
