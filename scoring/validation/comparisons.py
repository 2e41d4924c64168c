"""The card beside other ways to predict, on the same cases, with paired tests."""

import importlib

import numpy as np

from scoring.numbers import Floats
from scoring.stats.intervals import around, holm, two_sided
from scoring.stats.logistic import expit
from scoring.stats.patterns import collapse
from scoring.stats.ranking import compare_auc
from scoring.validation.cohort import Cohort
from scoring.validation.study import Progress, Result, Rival

# With fewer events or non-events than this, boosted trees have nothing to learn from.
FEWEST_FOR_BOOSTING = 25


def compare(cohort: Cohort, progress: Progress) -> list[Result]:
    """Each rival on the cases that it has a value for. A difference is the card's figure less the rival's."""
    rivals = [
        ("given", Rival(each.name, each.values[cohort.used], each.kind)) for each in cohort.study.rivals
    ]
    rivals += [("equal", each) for each in _equal_weights(cohort)]
    if cohort.settings.boosting and cohort.fewer >= FEWEST_FOR_BOOSTING:
        # scikit-learn takes a second to load, so it is loaded only here.
        boosting = importlib.import_module("scoring.validation.boosting")
        rivals.append(
            ("boosting", Rival("Gradient-boosted trees", boosting.held_out(cohort, progress), "risk"))
        )
    rows = [{"name": rival.name, "role": role, **_paired(cohort, rival)} for role, rival in rivals]
    for test in ("p", "brier_p"):
        tested = [row for row in rows if row.get(test) is not None]
        for row, p in zip(tested, holm([row[test] for row in tested]), strict=True):
            row[f"{test}_adjusted"] = p
    return rows


def _paired(cohort: Cohort, rival: Rival) -> Result:
    known = np.isfinite(rival.values)
    y = cohort.y[known]
    found: Result = {"n": len(y), "events": int(y.sum()), "auc": None}
    if not 0 < y.sum() < len(y):
        return found
    pairs = collapse(np.column_stack([cohort.score[known], rival.values[known]]), y)
    own, other = pairs.x.T
    test = compare_auc(own, other, pairs.events, pairs.n)
    found |= {
        "auc": test.b.value,
        "auc_ci": test.b.interval,
        "card_auc": test.a.value,
        "difference": test.difference,
        "difference_ci": test.interval,
        "difference_se": test.se,
        "p": test.p,
    }
    if rival.kind == "risk" and (log_odds := cohort.log_odds(own)) is not None:
        risk, counts = expit(log_odds), (pairs.events, pairs.n)
        gap, se = cohort.sampling.mean((1 - risk) ** 2 - (1 - other) ** 2, risk**2 - other**2, *counts)
        found |= {
            "brier": cohort.sampling.mean((1 - other) ** 2, other**2, *counts)[0],
            "brier_difference": gap,
            "brier_difference_ci": around(gap, se),
            "brier_p": two_sided(gap, se),
        }
    return found


def _equal_weights(cohort: Cohort) -> list[Rival]:
    """Dawes's (1979) yardstick. Where items have middle levels there are two ways to read it."""
    scaled: Floats = np.zeros(len(cohort.y))
    present: Floats = np.zeros(len(cohort.y))
    for item in (item for item in cohort.card.items if item.is_scored):
        # A run for each item keeps one item's points in memory at a time.
        points = cohort.sign * cohort.program.run(cohort.study.answers)[f"points:{item.key}"][cohort.used]
        if spread := np.ptp(points):
            scaled += (points - points.min()) / spread
            present += points > points.min()
    rivals = [Rival("Equal weights", np.round(scaled, 9))]
    if not np.allclose(scaled, present):
        rivals.append(Rival("One point for each item present", present))
    return rivals
