"""Recalibration of a card on a study, by any method."""

import importlib
from collections.abc import Mapping

from scoring.card import Card
from scoring.errors import BadInput
from scoring.recalibration import links
from scoring.recalibration.bands import band_moves
from scoring.recalibration.items import level_rows, moved_toward_data
from scoring.recalibration.optimism import corrected_counts, corrected_figures
from scoring.recalibration.points import NewPoints, new_points
from scoring.recalibration.report import describe
from scoring.recalibration.verdicts import judge
from scoring.stats.logistic import one_thread
from scoring.stats.patterns import Patterns
from scoring.stats.ranking import auc
from scoring.validation.accuracy import fitted_link, rates_by
from scoring.validation.breakdowns import by_band
from scoring.validation.checks import sample_size, thin_answers
from scoring.validation.cohort import Cohort, gather, plain
from scoring.validation.cutoffs import counts_by_total
from scoring.validation.document import listed
from scoring.validation.study import Progress, Recalibration, Result, Settings, Study, no_progress

METHODS = ("anchored", "link", "refit", "intercept")
DECISIONS = ("accept", "zero", "drop")


def recalibrate(
    card: Card,
    study: Study,
    settings: Settings,
    method: str = "anchored",
    decisions: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Recalibration:
    tell, decisions = progress or no_progress, decisions or {}
    _check(card, method, decisions)
    if card.estimate:
        # That package builds on this one, so it cannot be imported at the top.
        estimates = importlib.import_module("scoring.derivation.estimates")
        return estimates.recalibrate_estimate(card, study, settings, method, tell, decisions)
    tell(0, "Scoring the cases")
    with one_thread():
        return _recalibrate(gather(card, study, settings), method, decisions, tell)


def _recalibrate(cohort: Cohort, method: str, decisions: Mapping[str, str], tell: Progress) -> Recalibration:
    card, counts = cohort.card, cohort.by_score
    area = auc(counts.x, counts.events, counts.n)
    result = cohort.summary() | {
        "method": method,
        "auc": area.value,
        "auc_ci": area.interval,
        "link_before": card.risk and card.risk.model_dump(),
        "items": [],
        "undecided": [],
        "bands": None,
        "link_refusal": None,
    }
    link_card: Card | None
    if method in ("link", "intercept"):
        new = link_card = links.link_card(cohort, keep_slope=method == "intercept")
        result |= _described(cohort.scored_by(new)) | {"kept": None}
    else:
        try:
            link_card = links.link_card(cohort)
        except BadInput as refusal:
            link_card, result["link_refusal"] = None, str(refusal)
        tell(0.15, "Fitting new points")
        made = new_points(cohort, decisions, anchored=method == "anchored")
        new = made.card
        result |= _assessed(cohort, made, tell) | {
            "kept": link_card and _described(cohort.scored_by(link_card))
        }
    tell(0.95, "Writing the report")
    result["link_counts"] = counts_by_total(cohort.by_total, cohort.sign, cohort.sampling)
    result["fitted_link"] = fitted_link(cohort)
    result = plain(result)
    result |= judge(result)
    return Recalibration(new, link_card, result, plain(describe(result)))


def _check(card: Card, method: str, decisions: Mapping[str, str]) -> None:
    if method not in METHODS:
        raise BadInput(f"The method is one of {listed(METHODS)}.")
    scored = [item.key for item in card.items if item.is_scored]
    for key, decision in decisions.items():
        if key not in scored:
            raise BadInput(f"“{key}” is not the key of a scored item. The card has {listed(scored, 12)}.")
        if decision not in DECISIONS:
            raise BadInput(f"The decision on “{key}” is one of {listed(DECISIONS)}.")
    if decisions and method in ("link", "intercept"):
        raise BadInput("A new link changes no points, so it takes no decisions on items.")


def _described(scored: Cohort, expected: Patterns | None = None) -> Result:
    """`expected` holds the counts to expect of new cases, where these ones flatter the points."""
    counts, link = scored.by_total, scored.card.risk
    log_odds = link.intercept + link.slope * counts.x if link else None
    return {
        "link": link and link.model_dump(),
        "by_total": rates_by(counts, log_odds, scored.sampling),
        "band_rates": by_band(scored, expected or counts),
        "counts": counts_by_total(expected or counts, scored.sign, scored.sampling),
    }


def _assessed(cohort: Cohort, made: NewPoints, tell: Progress) -> Result:
    design, anchor, scored = made.procedure.design, made.anchor, cohort.scored_by(made.card)
    figures = corrected_figures(
        made.procedure,
        made.fitted,
        cohort.sign * cohort.totals[design.example],
        cohort.sampling,
        cohort.settings.seed,
        lambda share, doing: tell(0.3 + 0.6 * share, doing),
    )
    expected = corrected_counts(scored.by_total, cohort.sign, figures["points"].pop("overcaught"))
    del figures["link"]["overcaught"]
    return _described(scored, expected) | {
        "figures": figures,
        "anchor": "none" if anchor is None else "ancestor" if cohort.recognition.first else "card",
        "points_seen": cohort.recognition.first is not None,
        "moved_toward_data": None if anchor is None else moved_toward_data(made.items),
        "voted": bool(cohort.card.evidence.spread) or cohort.card.evidence.origin == "vote",
        "items": made.items,
        "levels": level_rows(cohort.card, made.card),
        "start": [cohort.card.start, made.card.start],
        "undecided": made.card.evidence.undecided,
        "bands": band_moves(cohort, scored),
        "checks": [thin_answers(design), sample_size(cohort, design, fitted_link(cohort))],
        "seen": [each.model_dump() for each in made.shown],
    }
