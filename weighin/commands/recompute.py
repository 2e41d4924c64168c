"""Recompute a round's card from its bundle of unnamed ballots.

Writes the card, and fails if its points are not those that the bundle records.
"""

import argparse
import sys
from pathlib import Path

from scoring.card import write_card
from scoring.errors import BadInput
from scoring.panel.bundle import MOST_BYTES, recompute


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bundle", metavar="BUNDLE", type=Path, help="from a round's page, or `aggregate --bundle`"
    )


def run(args: argparse.Namespace) -> None:
    try:
        with args.bundle.open("rb") as file:
            found = recompute(file.read(MOST_BYTES + 1))
    except BadInput as error:
        raise BadInput(f"{args.bundle}: {error}") from None
    sys.stdout.write(write_card(found.card))
    print(f"The ballots give the recorded points exactly. Experts: {found.experts}.", file=sys.stderr)
    if found.pooled:
        print(
            f"{found.pooled} ballots are pooled to keep them unnamed, so the spread and the resampled points "
            "are copied from the bundle.",
            file=sys.stderr,
        )
