"""Check that the audit trail has not been tampered with."""

import argparse
import json
from pathlib import Path

from scoring.errors import BadInput
from weighin.commands._site import with_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--receipt",
        type=Path,
        metavar="FILE",
        help="also check that the events which this file lists are still there, then bring it up to date",
    )


def run(args: argparse.Namespace) -> None:
    try:
        receipt = (
            dict(json.loads(args.receipt.read_bytes())) if args.receipt and args.receipt.exists() else {}
        )
    except (TypeError, ValueError):
        raise BadInput(f"{args.receipt} is not a receipt that this command wrote.") from None
    with with_django("accounts.audit") as audit:
        verdict = audit.verify(receipt)
    if verdict.faults:
        raise BadInput(
            "\n".join([f"The trail fails in {len(verdict.faults):,} place(s).", *verdict.faults[:20]])
        )
    if args.receipt:
        args.receipt.write_text(json.dumps(verdict.receipt, indent=1))
    print(f"All {verdict.events:,} events are intact.")
