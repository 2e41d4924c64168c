"""The whole validation of a card on a study."""

import importlib

from scoring.card import Card
from scoring.stats.logistic import one_thread
from scoring.validation.accuracy import accuracy, curves, fitted_link, rates_by
from scoring.validation.breakdowns import by_band, by_subgroup, over_time
from scoring.validation.checks import run_checks
from scoring.validation.cohort import Cohort, gather, plain
from scoring.validation.comparisons import compare
from scoring.validation.cutoffs import counts_by_total
from scoring.validation.design import Design
from scoring.validation.report import describe
from scoring.validation.study import Progress, Report, Result, Settings, Study, no_progress
from scoring.validation.verdicts import judge, left_out_cautions


def validate(card: Card, study: Study, settings: Settings, progress: Progress | None = None) -> Report:
    tell = progress or no_progress
    if card.estimate:
        # That package builds on this one, so it cannot be imported at the top.
        estimates = importlib.import_module("scoring.derivation.estimates")
        return estimates.validate_estimate(card, study, settings, tell)
    tell(0, "Scoring the cases")
    with one_thread():
        return _validate(gather(card, study, settings), tell)


def _validate(cohort: Cohort, tell: Progress) -> Report:
    study = cohort.study
    result = cohort.summary() | accuracy(cohort, cohort.by_score) | _by_total(cohort)
    result["held_out"] = study.held_out is not None
    result["apparent"] = result["seen_before"]["answer"] == "yes" and not result["held_out"]
    result["curves"] = curves(cohort)
    tell(0.15, "Looking at subgroups and time")
    result |= {"subgroups": by_subgroup(cohort), "drift": over_time(cohort)}
    tell(0.3, "Checking the items")
    design = Design(cohort.program, study.answers, cohort.used, cohort.y, cohort.sign)
    result["checks"] = run_checks(cohort, design, result["fitted_link"])
    result["items"] = [
        {"key": term.item.key, "label": term.item.label, "points": term.swing @ design.points[term.slots]}
        | {"log_odds": effect.value, "se": effect.se, "separated": effect.separated}
        for term, effect in zip(design.terms, design.effects, strict=True)
    ]
    del design
    tell(0.55, "Comparing with other predictions")
    result["comparisons"] = compare(cohort, lambda share, doing: tell(0.6 + 0.35 * share, doing))
    tell(0.95, "Writing the report")
    result = plain(result)
    result |= judge(result) | {"cautions": left_out_cautions(result)}
    return Report(result, plain(describe(result)))


def _by_total(cohort: Cohort) -> Result:
    counts, link = cohort.by_total, cohort.link
    log_odds = link.intercept + link.slope * counts.x if link else None
    return {
        "range": [cohort.program.lowest, cohort.program.highest],
        "link": cohort.card.risk and cohort.card.risk.model_dump(),
        "link_tested": link is not None,
        "fitted_link": fitted_link(cohort),
        "by_total": rates_by(counts, log_odds, cohort.sampling),
        "bands": by_band(cohort, counts),
        "counts": counts_by_total(counts, cohort.sign, cohort.sampling),
    }
