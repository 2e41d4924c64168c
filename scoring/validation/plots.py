"""The validation report's charts, as data. `charts.py` draws them."""

from typing import Any

import numpy as np

from scoring.numbers import show
from scoring.stats.logistic import expit
from scoring.validation.document import Block, chart, fixed, percent
from scoring.validation.study import Result

WILSON = "Bars are 95% Wilson intervals."


def axis(label: str, low: float | None = None, high: float | None = None, **more: Any) -> Result:
    return {"label": label, "limits": [low, high], **more}


def line(label: str, x: Any, y: Any, style: str = "main") -> Result:
    return {"kind": "line", "label": label, "x": x, "y": y, "style": style}


def points(label: str, x: Any, rows: list[Result], name: str, style: str = "main") -> Result:
    """The figure `name` of each row, with its interval."""
    intervals = [row.get(f"{name}_ci") for row in rows]
    return {
        "kind": "points",
        "label": label,
        "x": x,
        "y": [row[name] for row in rows],
        "intervals": intervals,
        "style": style,
    }


def totals_of(row: Result) -> str:
    return " to ".join(dict.fromkeys(show(row[end], 2) for end in ("low", "high")))


def risk_by_total(key: str, rows: list[Result], link: Result | None, meaning: str = "") -> Block:
    series = [points("What happened", [row["mean"] for row in rows], rows, "rate")]
    if link:
        totals = np.linspace(rows[0]["low"], rows[-1]["high"], 80)
        series.insert(
            0, line("What the card says", totals, expit(link["intercept"] + link["slope"] * totals), "second")
        )
    ends = [
        f"{percent(row['rate'])} at a total of {totals_of(row)}"
        + (f" (the card says {percent(row['predicted'])})" if link else "")
        for row in (rows[0], rows[-1])
    ]
    return chart(
        key,
        "The card's risk and what happened" if link else "What happened at each total",
        f"The event rate by total. It runs from {ends[0]} to {ends[1]}.",
        {
            "x": axis("Total"),
            "y": axis("Cases with the event", 0, percent=True),
            "series": series,
            "size": "wide",
        },
        meaning
        or (
            "Each dot is the share of cases at that total that had the event, and its bar shows how unsure "
            "that is."
        )
        + " The card is right where its line passes through the bars." * bool(link),
        f"{WILSON} Where there are many totals, neighbours are grouped.",
    )


def calibration(result: Result) -> Block:
    curve = result["curves"]["calibration"]
    groups = curve["groups"]
    top = min(1, 1.05 * max(max(row["predicted"], row["rate_ci"][1]) for row in groups))
    return chart(
        "calibration",
        "Predicted against observed risk",
        f"Observed against predicted risk. They differ by {fixed(100 * result['ici'], 1)} percentage points "
        "on average.",
        {
            "x": axis("Predicted risk", 0, top, percent=True),
            "y": axis("Observed rate", 0, top, percent=True),
            "series": [
                line("Perfect", [0, top], [0, top], "guide"),
                line("Smoothed", curve["predicted"], curve["smoothed"], "second"),
                points("Observed", [row["predicted"] for row in groups], groups, "rate"),
            ],
        },
        "Above the diagonal the card understates the risk, and below it the card overstates it.",
        f"{WILSON} The curve is lowess with a span of two thirds.",
    )


def roc(result: Result) -> Block:
    curve = result["curves"]["roc"]
    return chart(
        "roc",
        "ROC curve",
        "Events caught against false alarms at every cut-off. The area under it is "
        f"{fixed(result['auc'], 3)}.",
        {
            "x": axis("Non-events flagged (1 − specificity)", 0, 1, percent=True),
            "y": axis("Events caught (recall)", 0, 1, percent=True),
            "series": [
                line("Chance", [0, 1], [0, 1], "guide"),
                line("The card", curve["false_alarms"], curve["recall"]),
            ],
        },
        "Each point of the curve is one cut-off. The nearer it comes to the top left corner, the better.",
        "The empirical curve, with tied totals joined by a straight line.",
    )


def spread(result: Result) -> Block:
    shares = result["curves"]["spread"]
    means = [fixed(np.dot(shares["totals"], shares[name]), 1) for name in ("events", "others")]
    bars = [
        {
            "kind": "bars",
            "label": label,
            "x": shares["totals"],
            "y": shares[name],
            "width": shares["width"],
            "style": style,
        }
        for label, name, style in (("No event", "others", "main"), ("Event", "events", "second"))
    ]
    return chart(
        "spread",
        "Totals, split by outcome",
        f"The mean total is about {means[0]} for cases with the event and {means[1]} for those without.",
        {"x": axis("Total"), "y": axis("Share of each outcome's cases", 0, percent=True), "series": bars},
        "The less the two sets of bars overlap, the better the card tells the outcomes apart.",
        "Each set of bars adds up to 100%.",
    )


def decision_curve(result: Result) -> Block:
    thresholds, card, everyone = (
        np.array(result["curves"]["net_benefit"][name]) for name in ("thresholds", "card", "all")
    )
    top = result["rate"]
    best = card > np.maximum(everyone, 0) + 0.02 * top
    # Beyond the last threshold at which the card is of real use, the curves only hug the axis.
    last = max(thresholds[card > 0.02 * top].max(initial=0) * 1.1, min(3 * top, 0.99), 0.01)
    shown = thresholds <= last
    words = "At no threshold does the card clearly beat both acting on everyone and acting on nobody."
    if best.any():
        run = max(np.split(thresholds, np.flatnonzero(np.diff(best)) + 1)[int(not best[0]) :: 2], key=len)
        words = (
            f"The card beats both acting on everyone and acting on nobody for anyone who would act at a risk "
            f"between {percent(run[0])} and {percent(run[-1])}."
        )
    return chart(
        "decision",
        "Decision curve",
        words,
        {
            "x": axis("Risk at which you would act", 0, thresholds[shown][-1], percent=True),
            "y": axis("Net benefit per 100 cases", -15 * top, 108 * top),
            "series": [
                line("Act on nobody", [0, 1], [0, 0], "guide"),
                line("Act on everyone", thresholds[shown], 100 * everyone[shown], "second"),
                line("Use the card", thresholds[shown], 100 * card[shown]),
            ],
        },
        words,
        "Net benefit = events caught − false alarms × threshold ÷ (1 − threshold) (Vickers and Elkin 2006).",
    )


def forest(
    key: str, title: str, label: str, rows: list[Result], name: str, guide: float, meaning: str
) -> Block | None:
    """One figure with its interval for each row."""
    rows = [row for row in rows if row.get(name) is not None]
    if not rows:
        return None
    low, high = (pick(rows, key=lambda row: row[name]) for pick in (min, max))
    return chart(
        key,
        title,
        f"{label} runs from {fixed(low[name])} ({low['label']}) to {fixed(high[name])} ({high['label']}).",
        {
            "x": axis(label),
            "rows": [row["label"] for row in rows],
            "guide": guide,
            "series": [points("", list(range(len(rows))), rows, name)],
        },
        meaning,
        "Bars are 95% intervals.",
    )


def over_time(periods: list[Result]) -> Block | None:
    if periods[0]["rate"] is None:
        return None
    steps = list(range(1, len(periods) + 1))
    series = [points("What happened", steps, periods, "rate")]
    if "expected_rate" in periods[0]:
        series.insert(
            0, line("What the card expected", steps, [each["expected_rate"] for each in periods], "second")
        )
    return chart(
        "drift",
        "The event rate over time",
        f"The event rate by period: {', '.join(percent(each['rate']) for each in periods)}.",
        {
            "x": axis("Period, earliest first", ticks=steps),
            "y": axis("Cases with the event", 0, percent=True),
            "series": series,
            "size": "wide",
        },
        "The periods hold about the same number of cases each.",
        WILSON,
    )
