"""The sections of the report that set figures side by side: rivals, subgroups and periods."""

from scoring.validation import document as doc
from scoring.validation import plots
from scoring.validation.document import (
    Block,
    Section,
    count,
    counted,
    fixed,
    percent,
    with_interval,
)
from scoring.validation.study import Result
from scoring.validation.verdicts import drift_words

_DIFFERENCE_TEST = (
    "Score tests in a logistic model of the outcome on the total, corrected for their number. A flag needs "
    "p under 0.01, and odds that differ by a fifth or AUCs that differ by 0.05."
)


def _standing(row: Result) -> str:
    if row["auc"] is None:
        return "Too few cases"
    if row["p_adjusted"] >= 0.05:
        return "No clear difference"
    return "Card is better" if row["difference"] > 0 else "Card is worse"


def comparisons_section(result: Result) -> Section:
    rows = result["comparisons"]
    blocks: list[Block | None] = [
        doc.table(
            "Sorting cases: the card against each rival",
            ["Rival", "Cases", "Its AUC", "Card's lead (95% interval)", "p", "Reading"],
            [
                [
                    row["name"],
                    count(row["n"]),
                    fixed(row["auc"], 3),
                    with_interval(row.get("difference"), row.get("difference_ci"), 3),
                    doc.p_value(row.get("p_adjusted")),
                    _standing(row),
                ]
                for row in rows
            ],
            " ".join(
                _price_of_simplicity(row)
                for row in rows
                if row["role"] == "boosting" and row["auc"] is not None
            )
            or "Each rival is compared with the card on the cases that both can score.",
            "DeLong's paired test on the cases that both can score, with Holm's correction. Equal weights "
            "give every item the same swing. The trees see the raw answers and are scored by five-fold "
            "cross-validation, on at most 50,000 cases.",
            words=(0, 5),
        )
    ]
    if risks := [row for row in rows if "brier" in row]:
        blocks.append(
            doc.table(
                "Giving risks: the card against each rival",
                ["Rival", "Its Brier score", "Card's less its (95% interval)", "p"],
                [
                    [
                        row["name"],
                        fixed(row["brier"], 4),
                        with_interval(row["brier_difference"], row["brier_difference_ci"], 4),
                        doc.p_value(row["brier_p_adjusted"]),
                    ]
                    for row in risks
                ],
                "A lower Brier score is better, so a difference below zero favours the card.",
                "A paired test of each case's squared error, with Holm's correction.",
            )
        )
    return doc.section("comparisons", "Against other ways to predict", blocks)


def _price_of_simplicity(row: Result) -> str:
    if row["difference"] < 0 and row["p_adjusted"] < 0.05:
        return (
            f"The price of simplicity is {fixed(-row['difference'], 3)} of AUC: a black box on the same "
            "questions does that much better."
        )
    return "Simplicity has no clear price here: a black box on the same questions does not clearly do better."


def _breakdown(title: str, heading: str, rows: list[Result], meaning: str) -> list[Block]:
    labels = [row["label"] + " (differs)" * bool(row.get("flagged")) for row in rows]
    blocks = [
        doc.table(
            title,
            [heading, "Cases", "Events", "Event rate", "AUC (95% interval)"],
            [
                [
                    label,
                    count(row["n"]),
                    count(row["events"]),
                    percent(row["rate"]),
                    with_interval(row["auc"], row["auc_ci"]),
                ]
                for label, row in zip(labels, rows, strict=True)
            ],
            meaning,
            _DIFFERENCE_TEST,
        )
    ]
    if "brier" in rows[0]:
        ratio = "observed_expected"
        blocks.append(
            doc.table(
                f"{title}: risks",
                [heading, "Observed ÷ expected", "Intercept", "Slope", "Brier", "ICI"],
                [
                    [
                        label,
                        with_interval(row[ratio], row[f"{ratio}_ci"]),
                        fixed(row["calibration_intercept"]),
                        with_interval(row["calibration_slope"], row["calibration_slope_ci"]),
                        fixed(row["brier"], 3),
                        fixed(row["ici"], 3),
                    ]
                    for label, row in zip(labels, rows, strict=True)
                ],
                "With perfect risks, observed ÷ expected and the slope are 1, and the intercept and the "
                "ICI are 0.",
                "As for all the cases together, with 95% intervals.",
            )
        )
    return blocks


def subgroups_section(found: Result, position: int, result: Result) -> Section:
    rows, key = found["rows"], f"subgroups_{position + 1}"
    differing = [row["label"] for row in rows if row["flagged"]]
    words = (
        f"The same total means a different risk in {doc.listed(differing)}."
        if differing
        else "Some subgroups differ, but by too little to matter."
        if any(row["clear"] for row in rows)
        else "No subgroup clearly differs from the rest."
    )
    return doc.section(
        key,
        f"By {found['name']}",
        [
            doc.text(words),
            plots.forest(
                f"{key}_auc",
                "AUC by subgroup",
                "AUC",
                rows,
                "auc",
                result["auc"],
                "The dotted line is the AUC of all the cases.",
            ),
            plots.forest(
                f"{key}_ratio",
                "Observed ÷ expected by subgroup",
                "Observed ÷ expected",
                rows,
                "observed_expected",
                1,
                "Right of the dotted line, the card's risks are too low.",
            ),
            *_breakdown(
                "Each subgroup", found["name"], rows, "Small subgroups stray by chance: read the intervals."
            ),
        ],
    )


def drift_section(drift: Result | None) -> Section:
    blocks: list[Block | None] = []
    if drift:
        undated = f" Left out here for want of a date: {counted(drift['undated'], 'case')}." * bool(
            drift["undated"]
        )
        blocks.append(doc.text(drift_words(drift) + undated))
    if drift and drift["periods"]:
        tests = (
            f"Change in the event rate: p {doc.p_value(drift['rate']['p'])}. Change in what a total means: "
            f"p {doc.p_value(drift['calibration']['p'])}."
        )
        blocks += [
            plots.over_time(drift["periods"]),
            *_breakdown("Each period", "Period", drift["periods"], tests),
        ]
    return doc.section("drift", "Over time", blocks)
