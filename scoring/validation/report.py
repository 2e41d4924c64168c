"""The validation report: a first page for a clinician, and behind it all that a statistician asks for."""

from scoring.errors import BadInput
from scoring.numbers import show
from scoring.stats.intervals import around
from scoring.validation import document as doc
from scoring.validation import plots
from scoring.validation.cutoffs import choose_cutoff, cutoff_words
from scoring.validation.document import (
    Block,
    Document,
    Section,
    count,
    counted,
    fixed,
    percent,
    with_interval,
)
from scoring.validation.measures import calibration_figures, ranking_figures
from scoring.validation.study import Result
from scoring.validation.verdicts import drift_words, left_out_words

NOT_CAUSE = (
    "A score predicts; it does not show cause. Changing an answer need not change the outcome, and an item "
    "can look harmless because people act on it."
)
_DIFFERENCE_TEST = (
    "Score tests in a logistic model of the outcome on the total, with Holm's correction. A flag needs "
    "p under 0.01, and odds that differ by a fifth or AUCs that differ by 0.05."
)


def describe(result: Result) -> Document:
    kind = (
        "Cross-validation"
        if result["held_out"]
        else "Apparent validation"
        if result["apparent"]
        else "Validation"
    )
    return doc.document(
        title_of(result),
        f"{kind} {on_cases(result)}",
        [
            _first_page(result),
            doc.section(
                "ranking",
                "How well it sorts cases",
                [
                    ranking_figures(result),
                    plots.roc(result),
                    plots.spread(result) if _has_rates(result) else None,
                ],
            ),
            _calibration(result),
            _decisions(result),
            _comparisons(result),
            *(_subgroups(each, position, result) for position, each in enumerate(result["subgroups"])),
            _drift(result["drift"]),
            _checks(result),
            cases_section(result),
        ],
    )


def title_of(result: Result) -> str:
    return result["card"] + (f", version {result['version']}" if result["version"] else "")


def on_cases(result: Result) -> str:
    care = ", under current care" * result["under_current_care"]
    return (
        f"on {counted(result['n'], 'case')}, {count(result['events'])} with the event "
        f"“{result['outcome']}”{care}"
    )


def finding_blocks(findings: list[Result]) -> list[Block]:
    return [doc.verdict(each["tone"], each["text"], each["label"]) for each in findings]


def _has_rates(result: Result) -> bool:
    return result["rate"] is not None


def _first_page(result: Result) -> Section:
    if not _has_rates(result):
        picture = plots.spread(result)
    elif result["held_out"] and result["link_tested"]:
        picture = plots.calibration(result)
    else:
        picture = plots.risk_by_total(
            "by_total", result["by_total"], result["link"] if result["link_tested"] else None
        )
    next_step = doc.next_step(result["next_step"]["text"])
    return doc.section("verdict", "Verdict", [*finding_blocks(result["findings"]), picture, next_step])


def _rate(row: Result) -> str:
    return percent(row["rate"]) + (f" ({doc.between_percents(row['rate_ci'])})" if row["rate_ci"] else "")


def _rate_table(title: str, heading: str, labels: list[str], rows: list[Result], meaning: str) -> Block:
    rates = any(row["rate"] is not None for row in rows)
    predicted = any(row["predicted"] is not None for row in rows)
    return doc.table(
        title,
        [heading, "Cases", "Events", *["Event rate (95% interval)"] * rates, *["Card's risk"] * predicted],
        [
            [
                label,
                count(row["n"]),
                count(row["events"]),
                *[_rate(row)] * rates,
                *[percent(row["predicted"])] * predicted,
            ]
            for label, row in zip(labels, rows, strict=True)
        ],
        meaning,
        "Wilson intervals. Where cases were sampled by outcome, rates are corrected and counts are not.",
    )


def band_table(
    bands: list[Result],
    title: str = "Event rate in each band",
    meaning: str = "What each band meant for these cases.",
) -> Block | None:
    labels = [f"{band['label']} ({band['totals'].lower()})" for band in bands]
    return _rate_table(title, "Band", labels, bands, meaning) if bands else None


def total_table(rows: list[Result]) -> Block:
    labels = [plots.totals_of(row) for row in rows]
    return _rate_table(
        "Event rate by total", "Total", labels, rows, "A wide interval means that few cases had that total."
    )


def _calibration(result: Result) -> Section:
    blocks: list[Block | None] = []
    if result["link_tested"]:
        blocks += [
            calibration_figures(result),
            None if result["held_out"] else plots.calibration(result),
            plots.decision_curve(result),
        ]
    blocks += [total_table(result["by_total"]), band_table(result["bands"])]
    return doc.section(
        "calibration", "How right its risks are" if result["link_tested"] else "Events by total", blocks
    )


def _decisions(result: Result) -> Section:
    aims = [(f"Catch {share:.0%} of events", "recall", share) for share in (0.95, 0.8, 0.5)]
    aims += [(f"Flag at most {share:.0%} of cases", "capacity", share) for share in (0.15, 0.05)]
    aims += [(f"A miss costs {cost} false alarms", "cost", cost) for cost in (20, 5)]
    rows = []
    for aim, rule, value in aims:
        try:
            choice = choose_cutoff(result["counts"], rule, value)
        except BadInput:
            continue
        shares = (percent(choice[name]) for name in ("flagged", "recall", "precision", "specificity"))
        rows.append([aim, cutoff_words(choice), *shares])
    table = doc.table(
        "Cut-offs for some common aims",
        ["Aim", "Flag totals of", "Cases flagged", "Recall", "Precision", "Specificity"],
        rows,
        "Recall is the share of events flagged, precision the share of flagged cases that have the event, "
        "and "
        "specificity the share of other cases left alone. Dear misses call for recall, dear false alarms "
        "for precision.",
        "Counted on these cases, so a little optimistic for a cut-off chosen from this table.",
        words=(0, 1),
    )
    return doc.section("cutoffs", "Cut-offs", [table])


def _standing(row: Result) -> str:
    if row["auc"] is None:
        return "Too few cases"
    if row["p_adjusted"] >= 0.05:
        return "No clear difference"
    return "Card is better" if row["difference"] > 0 else "Card is worse"


def _comparisons(result: Result) -> Section:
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
            "give every item the "
            "same swing. The trees see the raw answers and are scored by five-fold cross-validation, on at "
            "most 50,000 cases.",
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


def _subgroups(found: Result, position: int, result: Result) -> Section:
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


def _drift(drift: Result | None) -> Section:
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


def _odds_ratio(item: Result) -> str:
    if item["se"] is None:
        return "Cannot be told"
    return (
        with_interval(item["log_odds"], around(item["log_odds"], item["se"]))
        + ", penalised" * item["separated"]
    )


def _checks(result: Result) -> Section:
    checks = sorted(result["checks"], key=lambda check: not check["flagged"])
    link = result["fitted_link"]
    per_point = link["slope"] * (1 if result["counts"]["side"] == "at_least" else -1) if link else None
    return doc.section(
        "checks",
        "Checks on the items",
        [
            doc.table(
                "Known weaknesses of additive scores",
                ["Check", "Result", "Finding"],
                [[each["title"], "Look" if each["flagged"] else "Clear", each["text"]] for each in checks],
                NOT_CAUSE,
                "A flag needs a finding that is large enough to matter and clear at the 1% level, allowing "
                "for the number of "
                "items. The cases needed follow Riley and others (2020), for the R² that the card's total "
                "reaches here.",
                words=(0, 1, 2),
            ),
            doc.table(
                "Each item, given the others",
                ["Item", "Points", "Log-odds its points imply", "Log-odds in the data (95% interval)"],
                [
                    [
                        item["label"],
                        show(item["points"], 2),
                        fixed(per_point and per_point * item["points"]),
                        _odds_ratio(item),
                    ]
                    for item in result["items"]
                ],
                "Each row is the step from the item's least risky answer to its most risky one. Where the "
                "implied value lies outside the interval, the card weighs the item differently from the "
                "data.",
                "One logistic regression on all the items, unpenalised unless an answer splits the "
                "outcomes perfectly.",
            ),
        ],
    )


def cases_section(result: Result) -> Section:
    lost = result["left_out"]
    words = [f"{counted(result['n'], 'case')} counted, of {counted(result['n'] + lost['rows'], 'row')}."]
    words += [left_out_words(result)] if lost["lost"] else []
    if result["population_rate"]:
        words.append(
            "The cases were sampled by outcome, so rates and risks are corrected to the population's rate "
            f"of {percent(result['population_rate'])}."
        )
    if result["under_current_care"]:
        words.append(
            "The score guided these cases' care. Treatment hides risk, so a low risk here may be the "
            "result of acting on the score."
        )
    words.append(f"Random steps used the seed {result['seed']}.")
    table = doc.table(
        "Rows left out",
        ["Reason", "Rows", "Outcome known", "Events", "Event rate"],
        [
            [
                each["reason"],
                count(each["rows"]),
                count(each["known"]),
                count(each["events"]),
                percent(each["events"] / each["known"] if each["known"] else None),
            ]
            for each in lost["reasons"]
        ],
        "A blank is never read as “no”, nor an unknown outcome as a non-event.",
        "Each row counts once, under the first reason that applies.",
    )
    return doc.section("cases", "The cases", [doc.text(" ".join(words)), table if lost["reasons"] else None])
