"""The command-line options of every command that reads a panel's table."""

import argparse
from collections.abc import Sequence

from scoring.errors import BadInput
from scoring.panel.ballots import V, groups_equal
from scoring.tables.options import add_reading_options


def add_panel_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--groups-equal", action="store_true", help="count each group equally, not each expert"
    )
    add_reading_options(parser)


def weighted_as_asked(ballots: list[V], args: argparse.Namespace) -> list[V]:
    if not args.groups_equal:
        return ballots
    require_groups(ballots, "--groups-equal")
    if len({ballot.weight for ballot in ballots}) > 1:
        raise BadInput("Use either --groups-equal or a column “expert weight”, not both.")
    return groups_equal(ballots)


def require_groups(ballots: Sequence[V], option: str) -> None:
    if not all(ballot.group for ballot in ballots):
        raise BadInput(f"{option} needs a column “group” that is filled in for every expert.")
