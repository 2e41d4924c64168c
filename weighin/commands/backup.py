"""Write everything that the site stores to one archive. The site can keep running."""

import argparse
from pathlib import Path

from weighin.commands._site import say, with_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")


def run(args: argparse.Namespace) -> None:
    with with_django("weighin.store.backup") as backup:
        backup.write_backup(args.output)
    say(f"Wrote {args.output}. It holds cases, ballots and the secret key, so keep it as safe as the site.")
