"""Each headline figure, with what it means for this card and how it is worked out."""

from scoring.validation.document import Block, between, count, figure, figures, fixed, percent
from scoring.validation.study import Result


def ranking_figures(result: Result) -> Block:
    rate = None
    if result["rate"] is not None:
        rate = figure(
            "Event rate",
            percent(result["rate"]),
            "The population's rate, as it was given."
            if result["sampled"]
            else f"{count(result['events'])} of the {count(result['n'])} cases had the event.",
            "The rate that every figure is corrected to." if result["sampled"] else "Events ÷ cases.",
        )
    return figures(
        figure(
            "AUC",
            fixed(result["auc"], 3),
            "The chance that a case with the event is rated likelier to have it than a case without. "
            "0.5 is a coin toss and 1 is perfect.",
            "The area under the ROC curve, ties counting half, with DeLong's interval.",
            between(result["auc_ci"], 3),
        ),
        rate,
    )


def calibration_figures(result: Result) -> Block:
    def measure(name: str, label: str, places: int, meaning: str, method: str) -> dict[str, str]:
        if result[name] is None:
            meaning = (
                "It cannot be worked out, because the totals split the outcomes perfectly or do not vary."
            )
        return figure(
            label, fixed(result[name], places), meaning, method, between(result.get(f"{name}_ci"), places)
        )

    return figures(
        measure(
            "observed_expected",
            "Observed ÷ expected",
            2,
            f"{count(result['observed'])} events where the card expected {count(result['expected'])}"
            f"{', at the rate of the population' * result['sampled']}. Above 1 its risks are too low, and "
            "below 1 too high.",
            "Events ÷ the sum of the risks, with a normal interval on the log scale.",
        ),
        measure(
            "calibration_intercept",
            "Calibration intercept",
            2,
            "How far all the risks should move, in log-odds. 0 is right; above it they are too low.",
            "Logistic regression with the card's log-odds as an offset, so with the slope fixed at 1.",
        ),
        measure(
            "calibration_slope",
            "Calibration slope",
            2,
            "1 is right. Below it the risks are too extreme, and above it too alike.",
            "Logistic regression of the outcome on the card's log-odds, with a Wald interval.",
        ),
        measure(
            "ici",
            "ICI",
            3,
            f"A case's risk is off by {fixed(100 * result['ici'], 1)} percentage points on average, and by "
            f"{fixed(100 * result['largest_gap'], 1)} at worst.",
            "The integrated calibration index (Austin and Steyerberg 2019): the mean gap between the risk "
            "and a lowess curve of the outcomes.",
        ),
        measure(
            "brier",
            "Brier score",
            4,
            "Lower is better. Giving every case the overall rate would score "
            f"{fixed(result['brier_without_card'], 4)}.",
            "The mean squared difference between risk and outcome, with a normal interval.",
        ),
    )
