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
from scoring.validation.side_by_side import comparisons_section, drift_section, subgroups_section
from scoring.validation.study import Result
from scoring.validation.verdicts import left_out_words

NOT_CAUSE = (
    "A score predicts; it does not show cause. Changing an answer need not change the outcome, and an item "
    "can look harmless because people act on it."
)


def describe(result: Result) -> Document:
    return doc.document(
        title_of(result),
        f"{kind_of(result)} {on_cases(result)}",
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
            comparisons_section(result),
            *(subgroups_section(each, position, result) for position, each in enumerate(result["subgroups"])),
            drift_section(result["drift"]),
            _checks(result),
            cases_section(result),
        ],
    )


def kind_of(result: Result) -> str:
    if result["held_out"]:
        return "Cross-validation"
    return "Apparent validation" if result["apparent"] else "Validation"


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
    cells = [
        [label, count(row["n"]), count(row["events"]), _rate(row), percent(row["predicted"])]
        for label, row in zip(labels, rows, strict=True)
    ]
    method = "Wilson intervals. Where cases were sampled by outcome, rates are corrected and counts are not."
    if all(row["rate"] is None for row in rows):
        title, method = f"Cases by {heading.lower()}", ""
        meaning = "The cases were sampled by outcome, so the share with the event is not a risk."
    columns = [heading, "Cases", "Events", "Event rate (95% interval)", "Card's risk"]
    return doc.table(title, columns, cells, meaning, method)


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
        "and specificity the share of other cases left alone. Dear misses call for recall, dear false "
        "alarms for precision.",
        "Counted on these cases, so a little optimistic for a cut-off chosen from this table.",
        words=(0, 1),
    )
    return doc.section("cutoffs", "Cut-offs", [table])


def _effect(item: Result) -> str:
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
                "for the number of items. The cases needed follow Riley and others (2020), for the R² that "
                "the card's total reaches here.",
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
                        _effect(item),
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
