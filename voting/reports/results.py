"""One closed round's results, from the figures frozen at its closing."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from scoring.panel.frozen import thaw
from scoring.panel.pooling import METHODS
from scoring.panel.rules import Rule
from voting.kinds import KINDS, sheet_of
from voting.kinds.base import Plain
from voting.kinds.weighting import Weighting
from voting.models import Round
from voting.reports.blocks import (
    ABSENT,
    Block,
    bars,
    captioned,
    chip,
    heading,
    indented,
    note,
    number,
    percent,
    small,
    strip,
    table,
    text,
)

_GROUPS_ACROSS = 5
VERDICTS = {
    "in": (gettext_lazy("In"), "good"),
    "out": (gettext_lazy("Out"), "bad"),
    "undecided": (gettext_lazy("Undecided"), "watch"),
}


def results(round_: Round) -> Iterator[Block]:
    result = round_.result
    yield heading(f"{round_}: {KINDS[round_.kind].label}", 2)
    if result.figures is None:
        yield note(result.withheld, "watch")
        return
    yield text(outcome(round_)) | {"type": "lead"}
    if isinstance(sheet := sheet_of(round_), Weighting):
        yield from _weights(result.figures, sheet)
    else:
        yield from (_ratings if sheet.family == "ratings" else _cutoffs)(result.figures)
    if result.veiled or any(row.get("withheld") for row in result.figures.get("items", ())):
        yield small(_("A dash stands where the figures would give an expert's vote away."))
    if found := result.figures.get("concordance"):
        test = {**found, "p": "< 0.001" if found["p"] < 0.001 else f"= {number(found['p'], 3)}"}
        figure = _("Agreement: Kendall's W is %(w).3f (χ² = %(chi2).1f, df = %(df)d, p %(p)s).")
        yield text(figure % test, found["meaning"])
    if (moved := result.stability) and moved["items"]:
        counts = {"stable": moved["stable"], "all": len(moved["items"]), "round": round_.previous}
        yield text(_("Items whose result was stable since %(round)s: %(stable)d of %(all)d.") % counts)
    if result.dropouts:
        yield text(_("Attrition:"), result.dropouts["meaning"])


def outcome(round_: Round) -> str:
    """What a round decided, in a sentence."""
    figures, family = round_.result.figures, KINDS[round_.kind].family
    if figures is None:
        return _("It gave no results.")
    if family == "ratings":
        verdicts = [row["verdict"] for row in figures["items"]]
        counts = {name: verdicts.count(name) for name in VERDICTS} | {"all": len(verdicts)}
        return _("Items rated: %(all)d; in: %(in)d; out: %(out)d; undecided: %(undecided)d.") % counts
    if family == "weights":
        most = max(figures["items"], key=lambda row: row["points"])
        return _(
            "The panel shared 100 points among %(all)d items. The largest share went to “%(label)s”: "
            "%(points)d."
        ) % (most | {"all": len(figures["items"])})
    if not figures["edges"]:
        return _("The panel's placements gave no edge.")
    starts = zip(figures["used"][1:], figures["edges"], strict=True)
    edges = [_("“%(band)s” from %(edge)s") % {"band": band, "edge": number(edge, 9)} for band, edge in starts]
    return _("Proposed bands: “%(first)s” for the lowest totals, %(rest)s.") % {
        "first": figures["used"][0],
        "rest": ", ".join(edges),
    }


def _ratings(figures: Plain) -> Iterator[Block]:
    rule, rows = thaw(Rule, figures["rule"]), figures["items"]
    marked = [rating - 1 for rating in rule.agreeing]
    own = (
        {"ipr": "IPR", "ipras": "IPRAS"}
        if rule.kind == "rand"
        else {"share": _("High"), "low_share": _("Low")}
    )

    def line(row: Plain) -> list[Any]:
        verdict = chip(*VERDICTS[row["verdict"]])
        if row["median"] is None:
            return [row["label"], *[ABSENT] * 6, verdict]
        median = f"{number(row['median'])} ({number(row['q1'], 2)}–{number(row['q3'], 2)})"
        measures = [number(row[name], 2) if rule.kind == "rand" else percent(row[name], 1) for name in own]
        return [
            row["label"],
            bars(row["counts"], marked),
            row["n"],
            row["unable"],
            median,
            *measures,
            verdict,
        ]

    ratings = _("Ratings 1–%d") % rule.scale
    header = [_("Item"), ratings, "n", _("Unable"), _("Median (IQR)"), *own.values(), _("Verdict")]
    yield table(header, map(line, rows), numeric=range(2, 7))
    yield small(
        _(
            "The darker bars are the high ratings. “Unable” counts “cannot judge”; n is the denominator. "
            "IQR gives the quartiles."
        )
    )
    yield from _by_group(rows)
    if others := [
        [each["label"], each["accepted"], "; ".join(each["changed"])]
        for each in figures["alternatives"]
        if each["changed"]
    ]:
        yield table(
            [_("Under another rule"), _("In"), _("Verdicts that change")], others, numeric=[1], wide=[2]
        )
    if same := [each["label"] for each in figures["alternatives"] if not each["changed"]]:
        yield text(
            _("No verdict changes with any of these: %s.")
            % "; ".join(label[0].lower() + label[1:] for label in same)
        )
    yield text(_("Verdicts that would change without some one expert: %d.") % figures["without_one"])


def _by_group(rows: list[Plain]) -> Iterator[Block]:
    medians = [{g["label"]: f"{number(g['median'])} (n = {g['n']})" for g in row["groups"]} for row in rows]
    labels = list(dict.fromkeys(label for own in medians for label in own))
    for first in range(0, len(labels), _GROUPS_ACROSS):
        groups = labels[first : first + _GROUPS_ACROSS]
        lines = [
            [row["label"], *(own.get(g, ABSENT) for g in groups)]
            for row, own in zip(rows, medians, strict=True)
        ]
        yield table([_("Median by group"), *groups], lines, numeric=range(1, len(groups) + 1))


def _weights(figures: Plain, sheet: Weighting) -> Iterator[Block]:
    ends = {swing.key: f"{swing.low} → {swing.high}" for swing in sheet.weighing.swings}
    rows = figures["items"]
    top = max(max(row["points"], row["high"] or 0, *row["votes"][-1:]) for row in rows)
    others = {name: points for name, points in figures["by_method"].items() if name != figures["method"]}
    lines: list[list[Any]] = []
    for row in rows:
        shown: list[Any] = [ABSENT] * 4
        if row["low"] is not None:
            drawn = strip(row["votes"], row["low"], row["high"], row["weight"], top)
            shown = [
                drawn,
                f"{number(row['low'])}–{number(row['high'])}",
                number(row["spread"]),
                row["judged"],
            ]
        lines.append(
            [
                captioned(row["label"], ends[row["key"]]),
                row["points"],
                *shown,
                *(points[row["key"]] for points in others.values()),
            ]
        )
        lines += [
            [
                indented(middle["label"]),
                middle["points"],
                "",
                "",
                "",
                middle["placed"],
                *[""] * len(others),
            ]
            for middle in row["middles"]
        ]
    bootstrap = figures["interval"] == "bootstrap"
    header = [
        _("Item"), _("Points"), _("Votes, 0 to %s") % number(top, 0),
        _("95% interval") if bootstrap else _("Range"), _("SD"), "n",
        *(METHODS[name] for name in others),
    ]  # fmt: skip
    yield table(header, lines, numeric=[1, *range(3, len(header))])
    interval = (
        _(
            "The interval is a percentile bootstrap over experts (seed %d), or the range where under ten "
            "judged an item."
        )
        % figures["seed"]
        if bootstrap
        else _(
            "The range is given where a bootstrap would be too narrow, as with under ten experts, or would "
            "single out an expert by their weight."
        )
    )
    yield small(
        f"{interval} "
        + _(
            "Ticks are votes, and SD is their standard deviation. Indented levels show their points above "
            "the item's lowest level. The last columns give the points under other ways of pooling."
        )
    )
    if bound := figures["without_one"]:
        words = ngettext(
            "Leaving out any one expert moves no item by more than %d point.",
            "Leaving out any one expert moves no item by more than %d points.",
            bound,
        )
        yield text(words % bound)


def _cutoffs(figures: Plain) -> Iterator[Block]:
    yield text(
        figures["meaning"],
        _("Weighted by how many places apart the panel puts each such pair, the inversions come to %s.")
        % number(figures["weighted_inversions"]),
    )
    rows = [
        [
            small("; ".join(f"{label}: {answer}" for label, answer in case["lines"])),
            number(case["total"], 2),
            bars(case["counts"], [figures["bands"].index(case["card_band"])]) if case["counts"] else ABSENT,
            case["panel_band"],
            case["card_band"],
            percent(case["against"]),
        ]
        for case in figures["cases"]
    ]
    header = [_("Case"), _("Total"), _("Choices"), _("Panel's median"), _("Proposed band"), _("Against")]
    yield table(header, rows, numeric=[1, 5])
    yield small(
        _(
            "The bars count the choices of: %s. The darker one is the proposed band, and “Against” is the "
            "share who chose another."
        )
        % ", ".join(figures["bands"])
    )
