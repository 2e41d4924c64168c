"""Print a link with which someone can choose a new password."""

import argparse

from weighin.commands._site import with_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("address", metavar="ADDRESS", help="the e-mail address of the account")
    parser.add_argument(
        "--lost-phone", action="store_true", help="also switch off the account's authenticator app"
    )


def run(args: argparse.Namespace) -> None:
    with with_django("accounts.recovery") as recovery:
        print(recovery.recovery_link(address=args.address, lost_phone=args.lost_phone))
