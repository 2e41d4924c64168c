"""A new line, or new points, for a card that estimates a number.

New points keep the card's own line from total to estimate, so each band still means the same estimates.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from scoring.card import Card, Evidence, changed
from scoring.derivation.errors import error_figures, paired
from scoring.derivation.estimates.cases import gather_estimates, summary_of
from scoring.derivation.estimates.report import describe_recalibration
from scoring.derivation.estimates.validation import measure
from scoring.derivation.estimates.verdicts import amount, left_out_cautions, verdict_on
from scoring.derivation.holdout import FOLDS, assign_folds
from scoring.derivation.notes import in_units
from scoring.derivation.outcome import LEAST_CASES
from scoring.derivation.robust import CORNER, huber, prediction_interval, readable_places, spread
from scoring.errors import BadInput
from scoring.numbers import Floats, round_half_away
from scoring.program import compile_card
from scoring.program.reweigh import with_points
from scoring.recalibration.items import level_rows, without
from scoring.validation.cohort import Cohort, plain
from scoring.validation.document import counted, listed
from scoring.validation.study import Progress, Recalibration, Result, Settings, Study
from scoring.validation.verdicts import finding

_PENALTIES = np.geomspace(1e-3, 1e7, 41)


def recalibrate_estimate(
    card: Card,
    study: Study,
    settings: Settings,
    method: str,
    progress: Progress,
    decisions: Mapping[str, str] | None = None,
) -> Recalibration:
    cohort, decisions = gather_estimates(card, study, settings), decisions or {}
    y, totals = cohort.y, cohort.totals
    if len(y) < LEAST_CASES:
        raise BadInput(f"Only {counted(len(y), 'case')} can be used. A new interval needs {LEAST_CASES}.")
    fold = assign_folds(y, FOLDS, settings.seed)
    ways = {"As it is": cohort.program.at(totals)["estimate"], "New line": np.empty(len(y))}
    for held in (fold == each for each in range(FOLDS)):
        intercept, slope = _line(cohort, ~held, method)
        ways["New line"][held] = intercept + slope * totals[held]
    link_card = _link_card(cohort, method, y - ways["New line"])
    result: Result = summary_of(cohort) | {
        "method": method,
        "items": [],
        "levels": [],
        "undecided": [],
        "bands": None,
    }
    new = link_card
    if method in ("anchored", "refit"):
        points = _Points.of(cohort, method, decisions)
        ways["New points"] = np.empty(len(y))
        for each in range(FOLDS):
            progress(each / (FOLDS + 1), "Fitting new points")
            ways["New points"][fold == each] = points.estimates(*points.fit(fold != each))[fold == each]
        new = _points_card(points, decisions, y - ways["New points"], result)
    if new is None:
        raise BadInput(
            "Higher estimates had no higher outcomes, so no line fits this card. Check the outcome."
        )
    held_out = list(ways.values())[-1]
    result |= measure(replace(cohort, program=compile_card(new)), held_out)
    result["ways"] = [{"name": name} | error_figures(y, each) for name, each in ways.items()]
    result["gain"] = paired(y, held_out, ways["New line"])
    result = plain(result)
    result |= _judge(result, link_card is not None)
    return Recalibration(new, link_card, result, plain(describe_recalibration(result)))


def _line(cohort: Cohort, rows: np.ndarray, method: str) -> tuple[float, float]:
    y, totals, line = cohort.y[rows], cohort.totals[rows], cohort.card.estimate
    assert line
    if method == "intercept" or not np.ptp(totals):
        return huber(np.empty((0, len(y))), y - line.slope * totals)[0], line.slope
    intercept, (slope,) = huber(totals[None], y)
    return intercept, slope


def _link_card(cohort: Cohort, method: str, errors: Floats) -> Card | None:
    card, line = cohort.card, cohort.card.estimate
    assert line
    intercept, slope = _line(cohort, np.ones(len(errors), bool), method)
    if slope * line.slope < 0 or not slope:
        return None
    fitted = {"intercept": float(f"{intercept:.10g}"), "slope": float(f"{slope:.10g}")}
    estimate = line.model_dump() | fitted | {"interval": prediction_interval(errors, line.coverage)}
    evidence = card.evidence.model_dump() | {
        "origin": "recalibration",
        "summary": f"The points are unchanged. The estimate was fitted to {counted(len(errors), 'case')}.",
        "seen": cohort.fingerprint.record(card, "link"),
    }
    return changed(card, version=None, estimate=estimate, evidence=evidence)


@dataclass(frozen=True, eq=False)
class _Points:
    """Estimate = a + b × the anchor's total + Σ δ × amount, with a ridge on δ. Without an anchor, b is 0."""

    cohort: Cohort
    amounts: Floats  # cases × slots
    slots: dict[str, slice]
    before: dict[str, tuple[float, ...]]
    anchor: Floats
    free: np.ndarray

    @classmethod
    def of(cls, cohort: Cohort, method: str, decisions: Mapping[str, str]) -> "_Points":
        card = cohort.card
        own = {item.key: tuple(each or 0 for each in item.slots) for item in card.items if item.is_scored}
        ends = np.cumsum([0, *map(len, own.values())])
        slots = {key: slice(ends[at], ends[at + 1]) for at, key in enumerate(own)}
        # Cases that shaped the card must not count twice, so the anchor is the last card before them.
        first = cohort.fingerprint.recognise().first
        before = dict(first.points_before) if first else own
        anchor, free = np.zeros(ends[-1]), np.ones(ends[-1], bool)
        for key, place in slots.items():
            if decisions.get(key) in ("zero", "drop"):
                free[place] = False
            elif method == "anchored" and len(before.get(key, ())) == len(own[key]):
                anchor[place] = before[key]
        amounts = cohort.program.amounts(
            {name: each[cohort.used] for name, each in cohort.study.answers.items()}
        )
        return cls(cohort, amounts, slots, before, anchor, free)

    @property
    def line(self) -> tuple[float, float]:
        line = self.cohort.card.estimate
        assert line
        return line.intercept, line.slope or 1

    def estimates(self, points: Floats, start: float) -> Floats:
        return self.line[0] + self.line[1] * (start + self.amounts @ points)

    def fit(self, rows: np.ndarray) -> tuple[Floats, float]:
        """Rounded points and their start."""
        amounts, y = self.amounts[rows], self.cohort.y[rows]
        reach = np.where(np.ptp(amounts, axis=0) > 0, np.ptp(amounts, axis=0), np.inf)
        features = np.vstack([amounts @ self.anchor, (amounts / reach * self.free).T])
        penalty = np.append(0, np.full(len(reach), _best_penalty(features, y)))
        intercept, coef = huber(features, y, penalty)
        # An answer that no case gave moves with the anchor alone.
        points = (coef[0] * self.anchor + coef[1:] / reach) / self.line[1]
        error = max(spread(y - intercept - coef @ features), spread(y) / 1000) / abs(self.line[1])
        for key, place in self.slots.items():
            item = self.cohort.card.by_key[key]
            if item.earns_one_level:
                points[place] -= points[place].min()
        sizes = np.where(np.isfinite(reach), reach, 1)
        points = np.array(
            [round_half_away(p, readable_places(error / size)) for p, size in zip(points, sizes, strict=True)]
        )
        start, _ = huber(np.empty((0, len(y))), (y - self.line[0]) / self.line[1] - amounts @ points)
        return points, float(round_half_away(start, readable_places(error)))


def _best_penalty(features: Floats, y: Floats) -> float:
    """The ridge with the greatest marginal likelihood, on outcomes whose wild errors are capped."""
    intercept, coef = huber(features, y, np.append(0, np.ones(len(features) - 1)))
    errors = y - intercept - coef @ features
    corner = 2 * CORNER * spread(errors)
    columns = np.vstack([features[1:], y - errors + errors.clip(-corner, corner)]).T
    base = np.column_stack([np.ones(len(y)), features[0]])
    columns -= base @ np.linalg.lstsq(base, columns)[0]
    x, target = columns[:, :-1], columns[:, -1]
    sizes, directions = np.linalg.eigh(x.T @ x)
    sizes, along = sizes.clip(0), directions.T @ (x.T @ target)
    left = np.maximum(target @ target - (along**2 / (sizes + _PENALTIES[:, None])).sum(axis=1), 1e-300)
    return float(
        _PENALTIES[((len(y) - 2) * np.log(left) + np.log1p(sizes / _PENALTIES[:, None]).sum(axis=1)).argmin()]
    )


def _points_card(fitter: _Points, decisions: Mapping[str, str], errors: Floats, result: Result) -> Card:
    """The card with new points. What changed is added to `result`."""
    cohort, card = fitter.cohort, fitter.cohort.card
    assert card.estimate
    points, start = fitter.fit(np.ones(len(errors), bool))
    if not points.any():
        raise BadInput("No item tells these cases' outcomes apart, so there is nothing to give points to.")
    old = np.array(card.slots, dtype=float)
    for key, place in fitter.slots.items():
        was, now = (fitter.amounts[:, place] @ each[place] for each in (old, points))
        turned = bool((was - was.mean()) @ now < -1e-9) or decisions.get(key) in ("zero", "drop")
        sentence = f"It moved the total by up to {in_units(np.ptp(was))}, and now by {in_units(np.ptp(now))}"
        row = {"key": key, "label": card.by_key[key].label, "reversed": turned, "disagrees": turned}
        result["items"].append(
            row | {"decision": decisions.get(key), "sentence": f"{sentence}{', the other way' * turned}."}
        )
    result["undecided"] = [row["key"] for row in result["items"] if row["reversed"] and not row["decision"]]
    new = without(
        with_points(card, points, start), {key for key, each in decisions.items() if each == "drop"}
    )
    source = "the earlier points and data" if fitter.anchor.any() else "data alone"
    evidence = Evidence(
        origin="recalibration",
        summary=f"Points from {source}: {counted(len(errors), 'case')}.",
        seen=cohort.fingerprint.record(changed(new, evidence=card.evidence), "points", fitter.before),
        undecided=tuple(result["undecided"]),
    )
    interval = prediction_interval(errors, card.estimate.coverage)
    estimate = card.estimate.model_dump() | {"slope": fitter.line[1], "interval": interval}
    new = changed(new, bands=card.bands, estimate=estimate, evidence=evidence)
    result["levels"] = level_rows(card, new)
    result["seen"] = [each.model_dump() for each in cohort.fingerprint.record(card, "panel", fitter.before)]
    return new


def _judge(result: Result, has_link: bool) -> Result:
    cautions = left_out_cautions(result)
    now, line, *points = (amount(way["mae"], result) for way in result["ways"])
    words = (
        f"The card is off by {now} on average. With the same points and a new line it would be off by {line}"
    )
    words += f", and with new points by {points[0]}." if points else "."
    gain = result["gain"]
    better = bool(points) and (
        not has_link or (gain["saved_ci"][0] > 0 and gain["saved"] > 0.01 * result["mae"])
    )
    findings = [finding("left_out", "poor", "Many rows left out", each) for each in cautions]
    findings.append(
        finding("recommendation", "good", "Use the new points" if better else "Keep the points", words)
    )
    if result["undecided"]:
        turned = listed(row["label"] for row in result["items"] if row["key"] in result["undecided"])
        findings.append(
            finding(
                "reversed", "watch", "Reversed by the data", f"Decide on {turned} before using new points."
            )
        )
    if result["seen_before"]["answer"] != "no":
        words = "These cases may have shaped the present points, which flatters the figures that keep them."
        findings.append(finding("apparent", "watch", "Seen before", words))
    step = "Propose the card with new points." if better else "Keep the points, and propose the new line."
    return {
        "findings": findings,
        "verdict": verdict_on(findings),
        "recommended": "points" if better else "link",
        "next_step": {"action": "publish", "text": step},
        "cautions": cautions,
    }
