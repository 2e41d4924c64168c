"""The reports on a card that estimates a number."""

from scoring.derivation.estimates.verdicts import amount
from scoring.derivation.notes import in_units
from scoring.validation import document as doc
from scoring.validation import plots
from scoring.validation.document import Block, Document, Section, count, counted, fixed, percent
from scoring.validation.report import NOT_CAUSE, finding_blocks, kind_of, title_of
from scoring.validation.study import Result

_LEAN = (
    "Welch's test of each part's errors against the rest, with wild errors capped and Holm's correction. "
    "A flag needs p under 0.01 and a shift of a quarter of the usual error."
)


def describe(result: Result) -> Document:
    parts = [_parts("By band", result["bands"]), *(_parts(g["name"], g["rows"]) for g in result["subgroups"])]
    parts.append(_parts("Over time", result["drift"]["periods"]) if result["drift"] else None)
    sections = [
        _first_page(result),
        doc.section("accuracy", "How close it comes", [_figures(result), doc.text(NOT_CAUSE)]),
        doc.section("parts", "Where it differs", parts),
        doc.section("comparisons", "Beside other predictions", [_comparisons(result)]),
        _cases(result),
    ]
    return doc.document(title_of(result), f"{kind_of(result)} {_on_cases(result)}", sections)


def describe_recalibration(result: Result) -> Document:
    ways = doc.table(
        "Each way of estimating",
        ["Card", "Mean error", "R²"],
        [[row["name"], in_units(row["mae"]), fixed(row["r2"])] for row in result["ways"]],
        "A smaller error is better.",
        "Five-fold cross-validation of the whole procedure, tuning and rounding included.",
    )
    rows = [[row["item"], row["answer"], row["before"], row["after"]] for row in result["levels"]]
    levels = doc.table("", ["Item", "Answer", "Before", "After"], rows, words=(0, 1)) if rows else None
    sections = [
        _first_page(result),
        doc.section("accuracy", "How close the new card comes", [_figures(result), ways]),
        doc.section("points", "The points", [levels]),
        _cases(result),
    ]
    return doc.document(title_of(result), f"Recalibration {_on_cases(result)}", sections)


def _on_cases(result: Result) -> str:
    return f"on {counted(result['n'], 'case')}, estimating “{result['outcome']}”"


def _first_page(result: Result) -> Section:
    rows, unit = result["by_estimate"], f" ({result['unit']})" * bool(result["unit"])
    x = [row["estimate"] for row in rows]
    ends = [min(*x, *(row["outcome"] for row in rows)), max(*x, *(row["outcome"] for row in rows))]
    seen = {
        "x": x,
        "y": [row["outcome"] for row in rows],
        "intervals": [row["outcome_range"] for row in rows],
    }
    chart = doc.chart(
        "calibration",
        "Outcomes against estimates",
        "; ".join(
            f"estimated {in_units(row['estimate'])}, came to {in_units(row['outcome'])}" for row in rows
        ),
        {
            "x": plots.axis(f"Estimate{unit}"),
            "y": plots.axis(f"Outcome{unit}"),
            "series": [
                plots.line("Perfect", ends, ends, "guide"),
                {"kind": "points", "label": "Median and quartiles", "style": "main", **seen},
            ],
        },
        "Points on the line mean that the estimates were right for a typical case.",
        "Up to ten equal groups of cases by estimate. Each shows its median and quartiles.",
    )
    blocks = [*finding_blocks(result["findings"]), chart, doc.next_step(result["next_step"]["text"])]
    return doc.section("verdict", "Verdict", blocks)


def _figures(result: Result) -> Block:
    def between(name: str) -> str:
        return " to ".join(map(in_units, result[f"{name}_ci"]))

    low, high = result["estimate"]["interval"]
    return doc.figures(
        doc.figure(
            "Mean error",
            amount(result["mae"], result),
            "How far off an estimate was on average. Half were within "
            f"{amount(result['median_error'], result)}.",
            "The mean absolute error, with a normal interval.",
            between("mae"),
        ),
        doc.figure(
            "R²",
            fixed(result["r2"]),
            "The share of the outcome's variance that the estimates account for: 1 is all and 0 is none.",
            "1 − squared error ÷ variance, without refitting, so it can fall below 0. Delta-method interval.",
            doc.between(result["r2_ci"]),
        ),
        doc.figure(
            "Root mean square error",
            amount(result["rmse"], result),
            "Like the mean error, but large misses count for more.",
            "The square root of the mean squared error.",
        ),
        doc.figure(
            "Outcome minus estimate",
            amount(result["bias"], result),
            "The average. The card aims at a typical case, so a few huge outcomes put this above 0. "
            "Allow for it when you add up many estimates.",
            "The mean error with its sign, with a normal interval.",
            between("bias"),
        ),
        doc.figure(
            "Calibration slope",
            fixed(result["calibration_slope"]),
            "1 is right. Below 1, the estimates are too extreme; above 1, too alike.",
            "Huber's regression of the outcome on the estimate.",
            doc.between(result["calibration_slope_ci"]),
        ),
        doc.figure(
            "Inside the interval",
            percent(result["coverage"]),
            f"The interval runs from {in_units(-low)} below the estimate to {amount(high, result)} above it.",
            "The share of cases inside it, with Wilson's interval. It holds on average, not at "
            "each estimate.",
            doc.between_percents(result["coverage_ci"]),
        ),
    )


def _parts(title: str, rows: list[Result]) -> Block | None:
    figures = ("estimate", "outcome", "mae")
    cells = [
        [r["label"], count(r["n"]), *(in_units(r[f]) for f in figures), "Differs" * r["flagged"]]
        for r in rows
    ]
    columns = ["Part", "Cases", "Middle estimate", "Middle outcome", "Mean error", "Flag"]
    meaning = "“Differs” means that the errors lean another way there than elsewhere."
    return doc.table(title, columns, cells, meaning, _LEAN, words=(0, 5)) if rows else None


def _comparisons(result: Result) -> Block | None:
    rows = [[r["name"], count(r["n"]), fixed(r["rival"]), fixed(r["card"])] for r in result["comparisons"]]
    meaning = "How well each puts the cases in the order of their outcomes: 1 is perfectly and 0 not at all."
    method = "The size of Spearman's rank correlation, on the cases that have both."
    return (
        doc.table("", ["Rival", "Cases", "Rival's order", "This card's"], rows, meaning, method)
        if rows
        else None
    )


def _cases(result: Result) -> Section:
    lost = result["left_out"]
    words = f"{counted(result['n'], 'case')} counted, of {counted(result['n'] + lost['rows'], 'row')}."
    rows = [[each["reason"], count(each["rows"])] for each in lost["reasons"]]
    table = doc.table("Rows left out", ["Reason", "Rows"], rows, "A blank is never read as zero.")
    return doc.section("cases", "The cases", [doc.text(words), table if rows else None])
