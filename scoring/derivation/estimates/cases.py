"""The usable cases of a study whose outcome is a number."""

import numpy as np

from scoring.card import Card
from scoring.errors import BadInput
from scoring.program import compile_card
from scoring.validation.cohort import Cohort
from scoring.validation.document import counted
from scoring.validation.study import Result, Settings, Study, sort_rows

FEWEST = 5


def gather_estimates(card: Card, study: Study, settings: Settings) -> Cohort:
    if settings.sampled or settings.population_rate:
        raise BadInput("This card estimates a number, so there is no event rate to correct for sampling.")
    program = compile_card(card)
    used, left_out = sort_rows(program, study)
    y = study.outcome[used].astype(float)
    if len(y) < FEWEST:
        raise BadInput(f"Only {counted(len(y), 'case')} had both a total and an outcome. It takes {FEWEST}.")
    if y.min() == y.max():
        raise BadInput("Every usable case has the same outcome, so there is nothing to estimate.")
    if np.abs(y).max() > 1e12:
        raise BadInput("An outcome is above a million million. Correct it, or use a larger unit.")
    # An outcome of 1 is no event here.
    left_out |= {"events": None, "reasons": [each | {"events": None} for each in left_out["reasons"]]}
    return Cohort(program, study, settings, used, left_out, y, program.run(study.answers)["total"][used])


def summary_of(cohort: Cohort) -> Result:
    assert cohort.card.estimate
    return cohort.summary() | {"events": None, "unit": cohort.card.estimate.unit}
