"""A table in, a card out, with its held-out accuracy and everything that a person should know about it."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from scoring.card import Card, Evidence, changed, make_card
from scoring.cases.table import read_cases
from scoring.derivation import notes
from scoring.derivation.binary import sampling_shift
from scoring.derivation.cards import items_of, label_of, title_of
from scoring.derivation.errors import against_guessing, error_figures
from scoring.derivation.holdout import HeldOut, fit, hold_out, overconfidence
from scoring.derivation.model import Fitted, Model
from scoring.derivation.plan import Plan
from scoring.derivation.robust import COVERAGE, prediction_interval
from scoring.derivation.survey import Survey, survey
from scoring.errors import BadInput
from scoring.program import compile_card
from scoring.stats.ranking import auc
from scoring.tables import Table
from scoring.validation.document import listed
from scoring.validation.memory import remember
from scoring.validation.study import Progress, Result, Study, no_progress

# The matrices are small. A second thread gains nothing, and on a busy machine each waits for the other.
_one_thread = threadpool_limits.wrap(limits=1, user_api="blas")


@dataclass(frozen=True, eq=False)
class Derivation:
    card: Card
    plan: Plan
    study: Study  # with each case's held-out prediction, ready for `validate`
    result: Result


@_one_thread
def derive(table: Table, plan: Plan, progress: Progress | None = None) -> Derivation:
    tell = progress or no_progress
    surveyed = survey(table, plan, lambda share, doing: tell(0.2 * share, doing))
    tell(0.2, "Choosing items and points")
    fitted = _fitted(surveyed, plan, extras=True)
    model = fitted.model(plan.alternative)
    held = hold_out(surveyed, fitted, plan, lambda share, doing: tell(0.3 + 0.6 * share, doing))
    tell(0.9, "Checking the card")
    result = _result(surveyed, fitted, held, plan)
    card = _card(model, surveyed, plan, table, held)
    cases = read_cases(compile_card(card), table)
    fitted_totals = model.totals(slice(None), len(held.predictions))
    for row in np.flatnonzero(~np.isclose(cases.totals[surveyed.known], fitted_totals, 1e-11, 1e-7))[:1]:
        at = int(np.flatnonzero(surveyed.known)[row])
        why = cases.problems[at] or "A cell can be read in two ways."
        raise BadInput(f"{table.name}, row {table.lines[at]} would not be scored as it was fitted. {why}")
    held_out = np.full(len(table), np.nan)
    held_out[surveyed.known] = held.predictions + sampling_shift(surveyed.sample.rules.mean, plan)
    study = Study(cases.answers, surveyed.outcome, held_out=held_out)
    # These sentences describe the present points, so they go where new points will replace them.
    summary = " ".join([notes.summary(result, plan), *result["cautions"]])[:10_000]
    evidence = Evidence(origin="derivation", summary=summary, seen=remember(card, study))
    return Derivation(changed(card, evidence=evidence), plan, study, result)


@_one_thread
def fit_card(table: Table, plan: Plan) -> Card:
    """The items, points and link alone, with no cross-validation. Not for the linear method."""
    surveyed = survey(table, plan)
    return _card(_fitted(surveyed, plan, extras=False).model(plan.alternative), surveyed, plan, table, None)


def _fitted(surveyed: Survey, plan: Plan, *, extras: bool) -> Fitted:
    fitted = fit(surveyed.terms, surveyed.sample, plan, extras=extras)
    if plan.alternative >= len(fitted.models):
        raise BadInput(f"There is no alternative {plan.alternative} to this card.")
    used = {term.column.name for term in fitted.model(plan.alternative).points}
    if lost := [
        each.name for each in surveyed.columns if plan.column(each.name).forced and each.name not in used
    ]:
        raise BadInput(
            f"{listed(lost)} would get no points, so cannot be forced in. Free it, or its direction."
        )
    if not any(points.any() for points in fitted.model(plan.alternative).points.values()):
        leaks = [each.name for each in surveyed.findings if each.warning and each.kind == "ignore"]
        aside = (
            f" {listed(leaks)} separates the outcomes perfectly, and was set aside as a give-away."
            * bool(leaks)
        )
        raise BadInput(
            f"No column predicts the outcome better than chance would.{aside} Add columns or cases."
        )
    return fitted


def _card(model: Model, surveyed: Survey, plan: Plan, table: Table, held: HeldOut | None) -> Card:
    items, start = items_of(model)
    outcome = plan.settings.outcome
    card: dict[str, Any] = {
        "title": plan.title or f"{label_of(outcome)[:300]}, from {PurePath(table.name).stem[:150]}",
        "higher_is": "better" if (model.slope > 0) == plan.wanted else "worse",
        "start": start,
        "items": items,
    }
    if plan.continuous:
        if held is None:
            raise ValueError("A prediction interval needs held-out errors.")
        interval = prediction_interval(surveyed.sample.outcome - held.predictions)
        card["estimate"] = {
            "outcome": outcome, "unit": plan.unit, "intercept": 0, "slope": 1,
            "interval": interval, "coverage": COVERAGE,
        }  # fmt: skip
    elif plan.settings.gives_risks:
        intercept = model.intercept + sampling_shift(surveyed.sample.rules.mean, plan)
        card["risk"] = {
            "outcome": outcome, "intercept": round(intercept, 9), "slope": round(model.slope, 12),
            "wanted": plan.wanted, "under_current_care": plan.under_current_care,
        }  # fmt: skip
    return make_card(card)


def _result(surveyed: Survey, fitted: Fitted, held: HeldOut, plan: Plan) -> Result:
    outcome, model = surveyed.sample.outcome, fitted.model(plan.alternative)
    result: Result = {
        "method": plan.method,
        "n": len(outcome),
        "unknown": int((~surveyed.known).sum()),
        "items": len(model.points),
        "folds": held.folds,
        "by_size": [{"items": size, "accuracy": figure} for size, figure in held.by_size.items()],
        "alternatives": [
            {"number": number, "items": [title_of(term) for term in each.points], "accuracy": figure}
            for number, (each, figure) in enumerate(zip(fitted.models, held.alternatives, strict=True))
        ],
        "set_aside": [
            {"column": each.name, "reason": each.warning or each.reason}
            for each in surveyed.findings
            if each.kind == "ignore" and each.reason
        ],
        "coded": [
            each.name
            for each in surveyed.findings
            if each.kind == "category" and each.reason and not plan.column(each.name).kind
        ],
        "reversals": notes.reversals(model, fitted),
    }
    if plan.continuous:
        errors = error_figures(outcome, held.predictions)
        result |= {name: float(errors[name]) for name in ("r2", "median_error")}
        clear = against_guessing(outcome, held.predictions)["saved_ci"][0] > 0
        result |= {"accuracy": float(errors["mae"]), "beats_guessing": clear}
    else:
        area = auc(held.predictions, outcome)
        result |= {"events": int(outcome.sum()), "accuracy": area.value, "auc_ci": area.interval}
        result["too_extreme"] = (
            overconfidence(held.predictions, outcome) if plan.settings.gives_risks else None
        )
        result["beats_guessing"] = area.interval[0] > 0.5
    return result | {
        "cautions": notes.cautions(model, surveyed, result),
        "remarks": notes.remarks(model, surveyed),
    }
