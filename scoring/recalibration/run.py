"""Recalibration of a card on a study, by any method."""

import importlib
from collections.abc import Mapping

import numpy as np

from scoring.card import Card, Evidence, changed
from scoring.errors import BadInput
from scoring.program import Program, compile_card
from scoring.program.reweigh import ready_to_weigh, to_hundred
from scoring.recalibration import links
from scoring.recalibration.bands import band_moves, matching_bands
from scoring.recalibration.items import item_rows, level_rows, moved_toward_data, without
from scoring.recalibration.optimism import corrected_figures
from scoring.recalibration.priors import Anchor
from scoring.recalibration.report import describe
from scoring.recalibration.reweighing import Reweighing
from scoring.recalibration.verdicts import judge
from scoring.stats.ranking import auc
from scoring.validation.accuracy import fitted_link, rates_by
from scoring.validation.breakdowns import by_band
from scoring.validation.checks import sample_size, thin_answers
from scoring.validation.cohort import Cohort, gather, plain
from scoring.validation.cutoffs import counts_by_total
from scoring.validation.design import Design
from scoring.validation.document import counted, listed
from scoring.validation.study import Progress, Recalibration, Result, Settings, Study, no_progress

METHODS = ("anchored", "link", "refit", "intercept")
DECISIONS = ("accept", "zero", "drop")
FEWEST_FOR_REFIT = 10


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
        return estimates.recalibrate_estimate(card, study, settings, method, tell)
    tell(0, "Scoring the cases")
    cohort = gather(card, study, settings)
    counts = cohort.by_score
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
    else:
        try:
            link_card = links.link_card(cohort)
        except BadInput as refusal:
            link_card, result["link_refusal"] = None, str(refusal)
        new = _reweigh(cohort, method, decisions, result, tell)
    tell(0.95, "Writing the report")
    result |= _described(cohort, new)
    result["kept"] = link_card and (_described(cohort, link_card) if link_card is not new else None)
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


def _on(cohort: Cohort, program: Program) -> Cohort:
    """The same cases, scored by another card."""
    totals = cohort.totals
    if program.card.items != cohort.card.items:
        totals = program.run(cohort.study.answers)["total"][cohort.used]
    return Cohort(program, cohort.study, cohort.settings, cohort.used, cohort.left_out, cohort.y, totals)


def _described(cohort: Cohort, card: Card) -> Result:
    scored = _on(cohort, compile_card(card))
    counts, link = scored.by_total, card.risk
    return {
        "link": link and link.model_dump(),
        "by_total": rates_by(
            counts, link.intercept + link.slope * counts.x if link else None, cohort.sampling
        ),
        "band_rates": by_band(scored),
        "counts": counts_by_total(counts, cohort.sign, cohort.sampling),
    }


def _reweigh(
    cohort: Cohort, method: str, decisions: Mapping[str, str], result: Result, tell: Progress
) -> Card:
    """The card with new points. Its figures are added to `result`."""
    card = cohort.card
    design = Design(ready_to_weigh(card), cohort.study.answers, cohort.used, cohort.y, cohort.sign)
    before, spread = _before_these_cases(cohort, design.program)
    anchor = _anchor(design, before, spread) if method == "anchored" else None
    if anchor is None and cohort.fewer < FEWEST_FOR_REFIT:
        raise BadInput(
            f"Only {counted(cohort.fewer, 'case')} had the rarer outcome, and points from data alone need "
            "at least "
            f"{FEWEST_FOR_REFIT}. Collect more cases, or start from a card's points with the anchored method."
        )
    held = np.zeros(len(design.points), dtype=bool)
    for term in design.terms:
        held[term.slots] = decisions.get(term.item.key) in ("zero", "drop")
    tell(0.15, "Fitting new points")
    procedure = Reweighing(design, anchor, held)
    fitted = procedure.fit()
    items = item_rows(card, design, anchor, fitted, decisions)
    _refuse_a_mirror_image(cohort, items)

    new = without(
        to_hundred(design.program, fitted.exact), {key for key, each in decisions.items() if each == "drop"}
    )
    totals = _on(cohort, compile_card(new)).totals
    link = procedure.link(fitted, totals[design.example])
    if link[1] * cohort.sign <= 0:
        raise BadInput("No item tells these cases' outcomes apart, so there is nothing to give points to.")
    bands = matching_bands(cohort, totals, link)
    undecided = [row["key"] for row in items if row["reversed"] and not row["decision"]]
    source = "data alone" if anchor is None else "the earlier points and data"
    evidence = Evidence(
        origin="recalibration",
        summary=f"Points from {source}: {links.on_what(cohort)}.",
        spread={key: value for key, value in spread.items() if key in new.by_key},
        seen=cohort.fingerprint.record(changed(new, evidence=card.evidence), "points", before, spread),
        undecided=tuple(undecided),
        guided_care=cohort.settings.under_current_care,
        matching_edges=tuple(band.below for band in bands if band.below is not None),
    )
    risk = (
        links.risk_link(cohort, link[0] + cohort.sampling.shift, link[1]) if cohort.sampling.known else None
    )
    new = changed(new, bands=bands, risk=risk, evidence=evidence)

    old_totals = cohort.sign * cohort.totals[design.example]
    result |= {
        "figures": corrected_figures(
            procedure,
            fitted,
            old_totals,
            cohort.sampling,
            cohort.settings.seed,
            lambda share, doing: tell(0.3 + 0.6 * share, doing),
        ),
        "anchor": "none"
        if anchor is None
        else "card"
        if np.array_equal(anchor.points, design.points)
        else "ancestor",
        "moved_toward_data": None if anchor is None else moved_toward_data(items),
        "items": items,
        "levels": level_rows(card, new),
        "start": [card.start, new.start],
        "undecided": undecided,
        "bands": band_moves(cohort, compile_card(new), totals),
        "checks": [thin_answers(design), sample_size(cohort, design, fitted_link(cohort))],
        "seen": [each.model_dump() for each in cohort.fingerprint.record(card, "panel", before, spread)],
    }
    return new


def _before_these_cases(
    cohort: Cohort, ready: Program
) -> tuple[dict[str, tuple[float, ...]], dict[str, float]]:
    """The points and the panel's spread of the last card in this line that had not seen these cases."""
    if first := cohort.fingerprint.recognise().first:
        return first.points_before, first.spread_before
    points = {
        item.key: tuple(each or 0 for each in item.slots) for item in ready.card.items if item.is_scored
    }
    return points, cohort.card.evidence.spread


def _anchor(
    design: Design, before: Mapping[str, tuple[float, ...]], spread: Mapping[str, float]
) -> Anchor | None:
    """An item that the earlier card lacked, or had in another form, starts from zero."""
    points = np.zeros(len(design.points))
    for term in design.terms:
        if len(own := before.get(term.item.key, ())) == len(term.swing):
            points[term.slots] = own
    return Anchor(design.sign * points, spread) if points.any() else None


def _refuse_a_mirror_image(cohort: Cohort, items: list[Result]) -> None:
    """New points that turn the whole card round come from a mistake about direction, not from evidence."""
    counts = cohort.by_score
    if auc(counts.x, counts.events, counts.n).interval[1] < 0.5:
        turned = sum(abs(row["result"]) for row in items if row["reversed"]) / (
            sum(abs(row["result"]) for row in items) or 1
        )
        if turned > 0.9 and sum(row["reversed"] for row in items) >= 0.7 * len(items):
            raise links.backwards(cohort)
