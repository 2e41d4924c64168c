"""Turn experts' weights into a card that runs from 0 to 100.

Writes the card. In BALLOTS, X means "cannot judge"; a blank is refused.
"""

import argparse
import sys
from pathlib import Path

from scoring.card import write_card
from scoring.library import open_card
from scoring.panel.bundle import write_bundle
from scoring.panel.options import add_panel_options, weighted_as_asked
from scoring.panel.points import aggregate
from scoring.panel.pooling import METHODS
from scoring.panel.swings import weighing
from scoring.panel.tables import EXPERT, read_ballots, unused_columns
from scoring.tables.options import table_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("card", metavar="CARD", help="a card file, or the name of a library card")
    parser.add_argument(
        "ballots", metavar="BALLOTS", help="a table with a column “expert” and one for each item"
    )
    parser.add_argument("--method", choices=METHODS, default="mean", help="how to pool (default: mean)")
    parser.add_argument(
        "--seed", type=int, default=0, help="for the resampled panels; the points do not use it"
    )
    parser.add_argument("--bundle", type=Path, metavar="FILE", help="also write a bundle for `recompute`")
    add_panel_options(parser)


def run(args: argparse.Namespace) -> None:
    sheet = weighing(open_card(args.card))
    table = table_from(args.ballots, args, expects=[EXPERT, *(swing.key for swing in sheet.swings)])
    ballots = weighted_as_asked(read_ballots(table, sheet), args)
    card, result = aggregate(sheet, ballots, method=args.method, seed=args.seed)
    if args.bundle:
        bundle = write_bundle(sheet, ballots, method=args.method, seed=args.seed)
        args.bundle.write_text(bundle, encoding="utf-8")
    sys.stdout.write(write_card(card))
    notes = [card.evidence.summary]
    if unused := unused_columns(table, sheet):
        notes.append(f"Columns not used: {', '.join(unused)}.")
    if abstained := len(ballots) - result.experts:
        notes.append(f"Ballots left out because they judge no item: {abstained}.")
    if unplaced := sum(not middle.placed for item in result.items for middle in item.middles):
        notes.append(f"Middle levels that nobody placed, now evenly spaced: {unplaced}.")
    if result.concordance:
        notes.append(f"Kendall's W is {result.concordance.w:.3f}. {result.concordance.meaning}")
    if sheet.card.bands or sheet.card.risk or sheet.card.estimate:
        notes.append("The old bands and link described the old points, so the new card has none.")
    print(*notes, sep="\n", file=sys.stderr)
