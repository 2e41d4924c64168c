"""Fit a card's risk link, and its points if asked, to the outcomes in a table.

Writes the new card. The verdict goes to standard error.
"""

import argparse
import sys
from pathlib import Path

from scoring.card import write_card
from scoring.errors import BadInput
from scoring.library import mark_if_adapted, open_card
from scoring.recalibration.cautions import cautions_for
from scoring.recalibration.run import METHODS, recalibrate
from scoring.validation.document import as_text, section, verdict
from weighin.commands import _analysis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _analysis.add_study_options(parser)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="anchored",
        help="anchored (the default) moves the points as far as the evidence warrants; link keeps them; "
        "refit uses the data alone; intercept keeps the link's slope too",
    )
    parser.add_argument(
        "--decide",
        action="append",
        default=[],
        metavar="KEY=DECISION",
        help="for an item that the data reverse: accept, zero or drop (may be repeated)",
    )
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE",
        help="also write the whole report: JSON if FILE ends in .json, otherwise text",
    )


def run(args: argparse.Namespace) -> None:
    card = open_card(args.card)
    settings = _analysis.settings_from(args, card)
    if not settings.gives_risks:
        raise BadInput(
            "Cases sampled by outcome give no risk link without the population's rate. Add --population-rate."
        )
    if wrong := [each for each in args.decide if "=" not in each]:
        raise BadInput(f"Write --decide as KEY=accept, KEY=zero or KEY=drop, not “{wrong[0]}”.")
    decisions = {
        key.strip(): value.strip() for key, _, value in (each.rpartition("=") for each in args.decide)
    }
    with _analysis.terminal_progress() as progress:
        progress(0, "Reading the table")
        study = _analysis.read_study(card, args)[1]
        done = recalibrate(card, study, settings, args.method, decisions, progress)
        _analysis.write_pdf(done.document, args.pdf)
    if args.report:
        as_json = args.report.suffix.lower() == ".json"
        args.report.write_text(
            _analysis.as_json(done.result) if as_json else as_text(done.document), encoding="utf-8"
        )
    sys.stdout.write(write_card(mark_if_adapted(done.card)))

    cautions = [verdict("watch", words) for words in cautions_for(card, done.card)]
    if done.link_card and done.link_card is not done.card and done.result.get("recommended") == "link":
        cautions.append(
            verdict("watch", "This card has the new points. For the present ones, use --method link.")
        )
    if done.result.get("undecided"):
        cautions.append(
            verdict("watch", f"Decide with --decide {done.result['undecided'][0]}=accept, zero or drop.")
        )
    sections = [done.document["sections"][0], section("cautions", "Before you publish this card", cautions)]
    sys.stderr.write(as_text({**done.document, "sections": sections}))
