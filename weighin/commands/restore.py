"""Bring a backup back, on SQLite or PostgreSQL. Stop the site first."""

import argparse
from pathlib import Path

from weighin.commands._site import say, with_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--replace", action="store_true", help="overwrite a site that holds data, after backing it up"
    )


def run(args: argparse.Namespace) -> None:
    with with_django("weighin.store.restore") as restore:
        restore.restore_backup(args.file, replace=args.replace, say=say)
    say(f"Restored {args.file}.")
