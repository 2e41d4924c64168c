"""A card with new points: from the anchor to its bands, its link and its evidence."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scoring.card import Card, Evidence, changed
from scoring.card.evidence import Seen
from scoring.errors import BadInput
from scoring.program import Program
from scoring.program.reweigh import ready_to_weigh, to_hundred
from scoring.recalibration import links
from scoring.recalibration.bands import matching_bands
from scoring.recalibration.items import item_rows, without
from scoring.recalibration.priors import Anchor
from scoring.recalibration.reweighing import NOTHING_PREDICTS, Fitted, Reweighing
from scoring.stats.ranking import auc
from scoring.validation.cohort import Cohort
from scoring.validation.design import Design
from scoring.validation.document import counted
from scoring.validation.study import Result

FEWEST_ANCHORED = 2
FEWEST_FOR_REFIT = 10


@dataclass(frozen=True)
class NewPoints:
    card: Card
    procedure: Reweighing
    fitted: Fitted
    anchor: Anchor | None
    items: list[Result]
    # What the old card has seen once its panel is shown these cases.
    shown: tuple[Seen, ...]


def new_points(cohort: Cohort, decisions: Mapping[str, str], *, anchored: bool = True) -> NewPoints:
    card = cohort.card
    design = Design(ready_to_weigh(card), cohort.study.answers, cohort.used, cohort.y, cohort.sign)
    before, spread = _before_these_cases(cohort, design.program)
    anchor = _anchor(design, before, spread) if anchored else None
    if cohort.fewer < (fewest := FEWEST_ANCHORED if anchor else FEWEST_FOR_REFIT):
        raise BadInput(
            f"Only {counted(cohort.fewer, 'case')} had the rarer outcome, and new points by this method need "
            f"at least {fewest}. Collect more cases, or keep the card's points."
        )
    if not any(term.varies for term in design.terms):
        raise BadInput("Every case has the same answers, so nothing can be learnt. Add more varied cases.")
    held = np.zeros(len(design.points), dtype=bool)
    for term in design.terms:
        held[term.slots] = decisions.get(term.item.key) in ("zero", "drop")
    procedure = Reweighing(design, anchor, held)
    fitted = procedure.fit()
    items = item_rows(card, design, anchor, fitted, decisions)
    _refuse_a_mirror_image(cohort, items)

    dropped = {key for key, decision in decisions.items() if decision == "drop"}
    new = without(to_hundred(design.program, fitted.exact), dropped)
    totals = cohort.scored_by(new).totals
    link = procedure.link(fitted, totals[design.example])
    if link[1] * cohort.sign <= 0:
        raise BadInput(NOTHING_PREDICTS)
    bands = matching_bands(cohort, totals, link)
    source = "data alone" if anchor is None else "the earlier points and data"
    evidence = Evidence(
        origin="recalibration",
        summary=f"Points from {source}: {links.on_what(cohort)}.",
        spread={key: value for key, value in spread.items() if key in new.by_key},
        seen=cohort.fingerprint.record(changed(new, evidence=card.evidence), "points", before, spread),
        undecided=tuple(row["key"] for row in items if row["reversed"] and not row["decision"]),
        guided_care=cohort.settings.under_current_care,
        matching_edges=tuple(band.below for band in bands if band.below is not None),
    )
    risk = None
    if cohort.sampling.known:
        risk = links.risk_link(cohort, link[0] + cohort.sampling.shift, link[1])
    new = changed(new, bands=bands, risk=risk, evidence=evidence)
    shown = cohort.fingerprint.record(card, "panel", before, spread)
    return NewPoints(new, procedure, fitted, anchor, items, shown)


def _before_these_cases(
    cohort: Cohort, ready: Program
) -> tuple[dict[str, tuple[float, ...]], dict[str, float]]:
    """The points and the panel's spread of the last card in this line that had not seen these cases."""
    if first := cohort.recognition.first:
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
