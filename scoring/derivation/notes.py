"""What a person must be told about a derived card, in sentences."""

import numpy as np

from scoring.derivation.cards import band_labels, title_of
from scoring.derivation.linear import Line
from scoring.derivation.model import Fitted, Model
from scoring.derivation.plan import Plan
from scoring.derivation.survey import Survey
from scoring.derivation.terms import Term
from scoring.derivation.woe import THIN
from scoring.numbers import show
from scoring.validation.document import count, counted, fixed, listed, with_interval
from scoring.validation.study import Result
from scoring.validation.verdicts import rarer_count

CASES_PER_ITEM = 10
CURE = "Try fewer items, or recalibrate the card on new cases."
_HOW = {
    "integer": "a search for small whole points",
    "woe": "logistic regression on weights of evidence",
    "linear": "robust linear regression",
}


def accuracy_words(result: Result, plan: Plan) -> str:
    if plan.continuous:
        error = f"{in_units(result['accuracy'])} {plan.unit}".strip()
        return (
            f"Held-out mean error {error} (median {in_units(result['median_error'])}), R² "
            f"{fixed(result['r2'])}"
        )
    return f"Held-out AUC {with_interval(result['accuracy'], result['auc_ci'], 3)}"


def in_units(value: float) -> str:
    """Three digits or more, with no exponent."""
    return fixed(value, int(np.clip(2 - np.floor(np.log10(abs(value) or 100)), 0, 9)))


def summary(result: Result, plan: Plan) -> str:
    events = "" if plan.continuous else f" ({counted(result['events'], 'event')})"
    return (
        f"Derived from {counted(result['n'], 'case')}{events} by {_HOW[plan.method]}. "
        f"{accuracy_words(result, plan)}, by {result['folds']}-fold cross-validation of the whole procedure. "
        f"{_reading(plan)}"
    ).strip()


def _reading(plan: Plan) -> str:
    if plan.continuous:
        return "The total is the estimate for a typical case with these answers."
    if plan.method == "woe" and plan.scale == "odds":
        return (
            f"A total of {show(plan.even_odds)} means even odds, and every {show(plan.double_odds)} points "
            "double the odds of the good outcome."
        )
    return ""


def reversals(model: Model, fitted: Fitted) -> list[Result]:
    """The items whose points run against their own trend, and those that were left out for that reason."""
    found = [(term, True) for term in model.reversed_terms() if not term.choices.direction]
    return [
        {
            "column": term.column.name,
            "on_card": on_card,
            "forced": term.choices.forced,
            "decided": term.choices.reversal == "accept",
            "text": _reversal_words(term, on_card),
        }
        for term, on_card in [*found, *((term, False) for term in fitted.held_back)]
    ]


def _reversal_words(term: Term, on_card: bool) -> str:
    if isinstance(term, Line):
        alone = f"the outcome is {'higher' if term.trend > 0 else 'lower'} for larger values"
    else:
        most = band_labels(term)[int(np.where(term.n > 0, term.levels, -np.inf).argmax())]
        alone = f"the outcome is {'most common' if term.rules.variance is None else 'highest'} at “{most}”"
    does = "its points run" if on_card else "it was left out, because its points would run"
    return (
        f"“{title_of(term)}” is reversed. On its own, {alone}; beside the other items, {does} the other way."
    )


def cautions(model: Model, surveyed: Survey, result: Result) -> list[str]:
    """What must be accepted before the card is published."""
    used = {term.column.name for term in model.points}
    found = [
        f"“{each.name}”: {each.warning}" for each in surveyed.findings if each.warning and each.name in used
    ]
    found += [each["text"] for each in result["reversals"] if each["on_card"]]
    if model.separated:
        found.append(
            f"{listed(map(title_of, model.points), 3)} split these cases perfectly or nearly so "
            "(separation). "
            "The data set no limit on the points, so they were held back, and the risks are not "
            "to be trusted."
        )
    fewer = rarer_count(result) if "events" in result else result["n"]
    if fewer < CASES_PER_ITEM * result["items"]:
        which = " with the rarer outcome" * ("events" in result)
        found.append(
            f"{counted(fewer, 'case')}{which} are few for {counted(result['items'], 'item')}. Other cases "
            "would probably give other items and points."
        )
    if not result["beats_guessing"]:
        found.append("On cases that it was not built from, the card did not clearly beat guessing.")
    elif result.get("too_extreme"):
        found.append(
            "On cases that it was not built from, its high risks were too high and its low ones too low "
            f"(calibration slope {fixed(result['too_extreme'])}). {CURE}"
        )
    return found


def remarks(model: Model, surveyed: Survey) -> list[str]:
    """Lesser points: bands that rest on little, and codes that were not read as amounts."""
    found = []
    for term in model.points:
        labels = ["Any value", *band_labels(term)[1:]] if isinstance(term, Line) else band_labels(term)
        found += [
            f"“{title_of(term)}”, {label}: {words}"
            for label, words in zip(labels, thin_words(term), strict=True)
            if words
        ]
        if codes := [
            code for code in term.column.special if code and code not in (term.choices.special or ())
        ]:
            found.append(
                f"“{title_of(term)}”: {listed(codes)} got points of its own, as a code and not an amount."
            )
    used = {term.column.name for term in model.points}
    suspects = [each for each in surveyed.findings if each.warning and each.kind != "ignore"]
    return found + [f"“{each.name}”: {each.warning}" for each in suspects if each.name not in used]


def thin_words(term: Term) -> list[str]:
    """For each band, why its points are uncertain, if they are."""

    def words(n: float, total: float) -> str:
        if not n:
            return "No case had this answer, so nothing is known about it."
        if term.rules.variance is None and total in (0, n):
            share = f"{'All' if total else 'None'} of its {count(n)} cases" if n > 1 else "Its one case"
            had = "had" if n > 1 or total else "did not have"
            return f"{share} {had} the event (separation), so its points are finite but uncertain."
        return f"It rests on only {counted(n, 'case')}." if n < THIN else ""

    return list(map(words, term.n, term.total))
