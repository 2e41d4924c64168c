"""Run the site."""

import argparse
import os

import django
from django.core.management import call_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this machine only)"
    )
    parser.add_argument("--port", type=int, default=8000)


def run(args: argparse.Namespace) -> None:
    os.environ.setdefault("WEIGHIN_SITE_URL", f"http://{args.host}:{args.port}")
    django.setup()
    call_command("runsite", host=args.host, port=args.port)
