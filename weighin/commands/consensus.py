"""Decide from experts' ratings which items belong.

Writes CSV, a row for each item. In RATINGS, X means "cannot judge" and a blank is a skipped item.
"""

import argparse
import re
import sys
from collections import Counter

from scoring.errors import BadInput
from scoring.numbers import read_number, show
from scoring.panel.consensus import consensus
from scoring.panel.options import add_panel_options, require_groups, weighted_as_asked
from scoring.panel.rules import QUANTILE_TYPES, USUAL_AGREEMENT, Rule
from scoring.panel.tables import EXPERT, read_ratings
from scoring.tables import frames_of, write_csv
from scoring.tables.options import table_from

_COLUMNS = ("n", "median", "share", "verdict", "unable", "q1", "q3", "low_share", "ipr", "ipras")
_SHARE_ONLY = ("threshold", "oppose", "oppose_limit", "out_at_most", "count_unable", "groups_equal")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ratings", metavar="RATINGS", help="a table with a column “expert” and one for each item")
    add(
        "--rule", choices=("share", "rand"), default="share", help="a share threshold (default), or RAND/UCLA"
    )
    add("--scale", type=int, default=9, help="the highest rating (default: 9)")
    add("--agree", type=_ratings, metavar="7-9", help="the ratings that agree (default: 7-9, 5-7 or 4-5)")
    add("--threshold", type=_percent, metavar="70", help="the percentage that must agree (default: 70)")
    add(
        "--oppose",
        type=_ratings,
        metavar="1-3",
        help="the ratings that oppose (default: the mirror of --agree)",
    )
    add(
        "--oppose-limit",
        type=_percent,
        metavar="15",
        help="an item is in only if under this percentage oppose",
    )
    add("--out-at-most", type=_percent, metavar="50", help="an item is out if at most this percentage agree")
    add("--count-unable", action="store_true", help="count X in the denominator")
    add("--every-group", action="store_true", help="the rule must hold in each group of the column “group”")
    add("--quantile", type=int, choices=QUANTILE_TYPES, default=7, help="the quantile type (default: 7)")
    add_panel_options(parser)


def run(args: argparse.Namespace) -> None:
    rule = _rule(args)
    items, ratings = read_ratings(table_from(args.ratings, args, expects=[EXPERT]), rule.scale)
    if rule.every_group:
        require_groups(ratings, "--every-group")
    result = consensus(items, weighted_as_asked(ratings, args), rule, named=True)
    rows = [[item.key, *(_cell(getattr(item, name)) for name in _COLUMNS)] for item in result.items]
    write_csv(frames_of(("item", *_COLUMNS), rows), sys.stdout.buffer)
    verdicts = Counter(item.verdict for item in result.items)
    notes = [
        rule.describe(),
        f"Experts: {result.experts}. In: {verdicts['in']}. Out: {verdicts['out']}. "
        f"Undecided: {verdicts['undecided']}.",
        f"Verdicts that would change without some one expert: {result.without_one}.",
    ]
    if result.concordance:
        notes.append(f"Kendall's W is {result.concordance.w:.3f}. {result.concordance.meaning}")
    print(*notes, sep="\n", file=sys.stderr)


def _rule(args: argparse.Namespace) -> Rule:
    if args.rule == "rand" and (given := [name for name in _SHARE_ONLY if getattr(args, name)]):
        raise BadInput(f"--{given[0].replace('_', '-')} belongs to share rules, not to --rule rand.")
    if not (agree := args.agree or USUAL_AGREEMENT.get(args.scale)):
        raise BadInput(f"Say which ratings agree on a scale of 1–{args.scale}, with --agree.")
    return Rule(
        args.rule, args.scale, agree, 70 if args.threshold is None else args.threshold, args.oppose,
        args.oppose_limit, args.out_at_most, args.every_group, args.count_unable, args.quantile,
    )  # fmt: skip


def _cell(value: float | str | None) -> str | None:
    return (
        value if value is None or isinstance(value, str) else show(value) if value % 1 == 0 else repr(value)
    )


def _ratings(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,2})\s*(?:[-–]\s*(\d{1,2})\s*)?", text)):
        raise argparse.ArgumentTypeError("write a range of ratings, such as 7-9")
    return int(found[1]), int(found[2] or found[1])


def _percent(text: str) -> float:
    try:
        return read_number(text.removesuffix("%"))
    except BadInput:
        raise argparse.ArgumentTypeError("write a percentage, such as 70") from None
