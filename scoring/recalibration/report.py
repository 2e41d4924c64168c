"""The recalibration report."""

from scoring.numbers import show
from scoring.stats.intervals import around
from scoring.validation import document as doc
from scoring.validation import plots
from scoring.validation.document import Block, Document, Section, count, fixed, percent, with_interval
from scoring.validation.report import (
    NOT_CAUSE,
    band_table,
    cases_section,
    finding_blocks,
    on_cases,
    title_of,
    total_table,
)
from scoring.validation.study import Result

_DECIDED = {
    "accept": "Reversed: accepted",
    "zero": "Held at zero",
    "drop": "Dropped",
    None: "Reversed: decide",
}
_CORRECTIONS = {"bootstrap": "the bootstrap", "cross-validation": "stratified cross-validation"}
_MOST_DRAWN = 40


def describe(result: Result) -> Document:
    reweighed = "figures" in result
    advised = result["kept"] if result["recommended"] == "link" and result["kept"] else result
    picture = None
    if advised["link"]:
        points = "new" if reweighed and advised is result else "present"
        meaning = (
            f"The line is the risk for the {points} points. The dots are the cases that it was fitted to, "
            "so new cases will agree a little less well."
        )
        picture = plots.risk_by_total("by_total", advised["by_total"], advised["link"], meaning)
    first = [*finding_blocks(result["findings"]), picture, doc.next_step(result["next_step"]["text"])]
    sections = [doc.section("verdict", "Verdict", first)]
    if reweighed:
        sections += [_honest(result), _items(result), _new_card(result)]
    if kept := result["kept"] if reweighed else result:
        sections.append(_link(result, kept))
    return doc.document(
        title_of(result), f"Recalibration {on_cases(result)}", [*sections, cases_section(result)]
    )


def _honest(result: Result) -> Section:
    figures = result["figures"]
    measures = [("AUC", "auc", 3), ("Log loss", "log_loss", 4), ("Calibration slope", "slope", 2)]
    measures += [("Brier score", "brier", 4)] * bool(result["link"])
    columns = [("link", "corrected"), ("points", "corrected"), ("points", "apparent")]
    loss = figures["link"]["corrected"]["log_loss"] or 1
    moved = None
    if result["moved_toward_data"] is not None:
        moved = doc.figure(
            "Move toward the data",
            percent(result["moved_toward_data"]),
            "How far the points went from the card toward what the data alone say. More cases, or a worse "
            "fit, take them further.",
            "The slope of result − card on data − card, over the items.",
        )
    gain = doc.figure(
        "Gain from new points",
        percent(figures["gain"] / loss),
        "How much the new points cut the error of the risks on new cases. They are advised only if the "
        "whole interval is above zero.",
        "The corrected log loss of the present points less that of the new, as a share of the former. The "
        "interval comes from each case's paired difference.",
        doc.between_percents(around(figures["gain"] / loss, figures["gain_se"] / loss)),
    )
    table = doc.table(
        "What to expect on new cases",
        ["Figure", "Present points, new link", "New points", "New points, on these cases"],
        [
            [label, *(fixed(figures[arm][kind][name], places) for arm, kind in columns)]
            for label, name, places in measures
        ],
        "A higher AUC is better, a lower log loss or Brier score is better, and a slope of 1 is right. The "
        "last column flatters the new points, and is shown only for comparison.",
        f"Corrected for optimism by {_CORRECTIONS[figures['correction']]}. The whole procedure, with its "
        f"tuning, rounding and link, was repeated {figures['resamples']} times.",
    )
    return doc.section("figures", "Are new points worth it?", [table, doc.figures(gain, moved)])


def _note(row: Result) -> str:
    if row["reversed"]:
        return _DECIDED[row["decision"]]
    if row["data"] is None:
        return "Untested"
    return "Data disagree" if row["disagrees"] else "Thin data" if row["separated"] else ""


def _items(result: Result) -> Section:
    rows = result["items"]
    drawn = (
        sorted(rows, key=lambda row: -abs(row["result"] - row["panel"]))[:_MOST_DRAWN]
        if len(rows) > _MOST_DRAWN
        else rows
    )
    start = "Panel" if result["voted"] else "Card"
    sources = ((start, "panel", "third"), ("Data alone", "data", "second"), ("Result", "result", "main"))
    moved = max(rows, key=lambda row: abs(row["result"] - row["panel"]))
    meaning = (
        "Each figure is the step from an item's least risky answer to its most risky one, in points out of "
        "100. Below zero, the item runs against the card."
    )
    if tied := [row["label"] for row in rows if row["tied"]]:
        meaning += (
            f" In {doc.listed(tied)}, answers that tie on the card are averaged over the cases, so these "
            "figures can differ from the new points."
        )
    picture = doc.chart(
        "items",
        f"{start}, data and result",
        f"Each item's points by the card, by the data and in the result. “{moved['label']}” moves most, "
        f"from {count(moved['panel'])} to {count(moved['result'])}.",
        {
            "x": plots.axis("Points out of 100"),
            "rows": [row["label"] for row in drawn],
            "series": [
                plots.points(label, list(range(len(drawn))), drawn, name, style)
                for label, name, style in sources
            ],
            "size": "wide",
        },
        meaning,
        "Bars are 95% intervals: from resampling the panel, from an unpenalised regression on all the "
        "items, and from the posterior.",
    )
    table = doc.table(
        "Each item, with 95% intervals",
        ["Item", start, "Data alone", "Result", "Note"],
        [
            [
                row["label"],
                *(with_interval(row[name], row[f"{name}_ci"], 0) for _, name, _ in sources),
                _note(row),
            ]
            for row in rows
        ],
        NOT_CAUSE,
        "The data disagree when they differ from the card by two points or more, at the 5% level with "
        "Holm's correction.",
        words=(0, 4),
    )
    checks = [
        doc.text(each["text"]) for each in result["checks"] if each["flagged"] or each["key"] == "sample_size"
    ]
    return doc.section("items", "Item by item", [picture, table, *checks])


def _new_card(result: Result) -> Section:
    rows, previous = [], None
    for row in result["levels"]:
        rows.append(
            [row["item"] if row["item"] != previous else "", row["answer"], row["before"], row["after"]]
        )
        previous = row["item"]
    rows += [["Start", "", *map(show, result["start"])]] * any(result["start"])
    meaning = "The new points are whole numbers, and reach exactly 0 and 100." + (
        f" {_formula(result['link'])}" if result["link"] else ""
    )
    blocks: list[Block | None] = [
        doc.table("Points", ["Item", "Answer", "Present", "New"], rows, meaning, words=(0, 1))
    ]
    if bands := result["bands"]:
        labels = [each["label"] for each in result["band_rates"]]
        blocks += [
            band_table(
                result["band_rates"],
                "The proposed bands",
                "What to expect of as many new cases: the events are corrected for optimism.",
            ),
            doc.table(
                "Cases by present band (rows) and proposed band (columns)",
                ["Present band", *labels],
                [[label, *map(count, row)] for label, row in zip(labels, bands["table"], strict=True)],
                f"{count(bands['moved'])} of the {count(result['n'])} cases change band, "
                f"{count(bands['to_milder'])} of them to a milder one.",
                "Each new edge stands at the risk that the old edge has in these cases. If the old total "
                "says nothing about risk, the bands keep their sizes.",
            ),
        ]
    return doc.section("card", "The card with new points", blocks)


def _formula(link: Result) -> str:
    slope = show(link["slope"], 6)
    line = f"{show(link['intercept'], 6)} {'−' if slope.startswith('-') else '+'} {slope.lstrip('-')} × total"
    return f"The log-odds of the event are {line.replace('-', '−')}."


def _link(result: Result, kept: Result) -> Section:
    words = _formula(kept["link"])
    if before := result["link_before"]:
        words += " Before: " + _formula(before).removeprefix("The log-odds of the event are ")
    area = doc.figure(
        "AUC",
        fixed(result["auc"], 3),
        "The chance that the present points rate a case with the event as likelier to have it than a case "
        "without. A new link does not change it.",
        "The area under the ROC curve, with DeLong's interval.",
        doc.between(result["auc_ci"], 3),
    )
    blocks = [
        doc.text(words),
        doc.figures(area),
        total_table(kept["by_total"]),
        band_table(kept["band_rates"]),
    ]
    return doc.section("link", "The present points with a new link", blocks)
