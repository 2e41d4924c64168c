"""Simulated outcomes for the demo's assessments, and the runs on them."""

import math
import random
import statistics

from accounts.models import User
from checklists.models import Checklist
from outcomes.analysis.actions import start_recalibration, start_validation
from outcomes.analysis.setup import Setup
from outcomes.datasets.actions import snapshot_assessments
from outcomes.followup.actions import define_outcome, record_outcomes
from outcomes.jobs.attempts import perform
from outcomes.models import Run
from scoring.cases.single import score_case

_LEFT_TO_FOLLOW_UP = 4


def simulate_outcomes(
    checklist: Checklist, by: User, outcome: str = "Ends uninformatively", seed: int = 0, *, wait: bool = True
) -> Run:
    """Record outcomes for all but a few cases, then check and recalibrate the card. Gives the check.

    In the simulation the card is right, except that its weightiest item makes no difference, so the
    recalibration has something to send back to the panel. Without `wait`, the runs are left to a worker.
    """
    scorecard = checklist.scorecards.get(pk=checklist.current_id or "")
    definition = define_outcome(checklist_id=checklist.pk, by=by, name=f"{outcome} (simulated)")
    latest = checklist.assessments.filter(is_latest=True).exclude(total=None).order_by("assessed_at")
    points = {
        reference: score_case(scorecard.program, answers).points
        for reference, answers in latest.values_list("case__reference", "answers")
    }
    keys = next(iter(points.values()))
    overrated = max(keys, key=lambda key: statistics.pstdev(each[key] for each in points.values()))
    truth = {reference: sum(each.values()) - each[overrated] for reference, each in points.items()}
    usual = statistics.NormalDist.from_samples(truth.values())
    slope, rng = 1.8 if scorecard.card.higher_is == "worse" else -1.8, random.Random(seed)
    outcomes = {
        reference: float(rng.random() < 1 / (1 + math.exp(0.7 - slope * usual.zscore(total))))
        for reference, total in list(truth.items())[:-_LEFT_TO_FOLLOW_UP]
    }
    record_outcomes(checklist_id=checklist.pk, outcomes=outcomes, by=by)

    data = snapshot_assessments(checklist_id=checklist.pk, by=by)
    setup = Setup.of_assessments(definition, data, scorecard.program)
    check = start_validation(data=data, scorecard=scorecard, setup=setup, by=by)
    recalibration = start_recalibration(run=check, method="anchored", by=by)
    for run in (check, recalibration) if wait else ():
        perform(run.job_id)
    return Run.objects.get(pk=check.pk)
