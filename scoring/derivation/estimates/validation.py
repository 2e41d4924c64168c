"""The figures and verdict for a card that estimates a number."""

from typing import Any

import numpy as np
from scipy import stats

from scoring.card import Card
from scoring.derivation.errors import against_guessing, error_figures
from scoring.derivation.estimates.cases import gather_estimates, summary_of
from scoring.derivation.estimates.report import describe
from scoring.derivation.estimates.verdicts import judge
from scoring.derivation.robust import huber, pulls, spread
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.stats.intervals import around, holm, wilson
from scoring.stats.patterns import equal_parts
from scoring.validation.breakdowns import ALPHA, MOST_SUBGROUPS
from scoring.validation.cohort import Cohort, plain
from scoring.validation.document import listed
from scoring.validation.study import Progress, Report, Result, Settings, Study

# With enough cases any shift is significant. One under this share of the typical error raises no alarm.
WORTH_A_FLAG = 0.25


def validate_estimate(card: Card, study: Study, settings: Settings, progress: Progress) -> Report:
    progress(0, "Scoring the cases")
    cohort = gather_estimates(card, study, settings)
    held_out = study.held_out is not None
    estimates = (
        cohort.program.at(cohort.totals)["estimate"]
        if study.held_out is None
        else study.held_out[cohort.used]
    )
    result: Result = summary_of(cohort) | measure(cohort, estimates) | {"held_out": held_out}
    result["apparent"] = result["seen_before"]["answer"] == "yes" and not held_out
    progress(0.6, "Looking at subgroups and time")
    result["bands"] = []
    if card.bands:
        band = cohort.program.at(cohort.totals)["band"].astype(np.intp)
        result["bands"] = _parts([each.label for each in card.bands], band, cohort.y, estimates)
    result["subgroups"] = [
        {"name": name, "rows": _parts(*_subgroups(name, values[cohort.used]), cohort.y, estimates)}
        for name, values in study.groups.items()
    ]
    result["drift"] = None if study.time is None else _drift(study.time[cohort.used], cohort.y, estimates)
    result["comparisons"] = [
        _rank_agreement(rival.name, rival.values[cohort.used], cohort) for rival in study.rivals
    ]
    result = plain(result)
    result |= judge(result)
    return Report(result, plain(describe(result)))


def measure(cohort: Cohort, estimates: Floats) -> Result:
    """Accuracy, calibration, the cover of the card's interval, and what the chart draws."""
    line, y = cohort.card.estimate, cohort.y
    assert line
    errors = y - estimates
    scale = spread(errors)
    inside = int(((errors >= line.interval[0] - 1e-9) & (errors <= line.interval[1] + 1e-9)).sum())
    shift, _ = huber(np.empty((0, len(y))), errors)
    slope: Result = {"calibration_slope": None, "calibration_slope_ci": None}
    if np.ptp(estimates):
        intercept, (fitted,) = huber(estimates[None], y)
        se = 1.03 * spread(y - intercept - fitted * estimates) / estimates.std() / np.sqrt(len(y) - 2)
        slope = {"calibration_slope": fitted, "calibration_slope_ci": around(fitted, se)}
    return error_figures(y, estimates) | slope | {
        "estimate": line.model_dump(),
        "guess": against_guessing(y, estimates),
        "shift": shift,
        "shift_ci": around(shift, 1.03 * scale / np.sqrt(len(y))),
        "spread": scale,
        "coverage": inside / len(y),
        "coverage_ci": [float(end) for end in wilson(inside, len(y))],
        "outliers": int((np.abs(errors - shift) > 5 * scale + 1e-9).sum()),
        "by_estimate": _by_estimate(y, estimates),
    }  # fmt: skip


def _by_estimate(y: Floats, estimates: Floats) -> list[Result]:
    """Groups of cases, never single ones: a report must not give away anyone's outcome."""
    part = _runs(estimates, int(np.clip(len(y) // 15, 1, 10)))
    return [
        {
            "n": int(own.sum()),
            "estimate": np.median(estimates[own]),
            "outcome": np.median(y[own]),
            "outcome_range": np.quantile(y[own], [0.25, 0.75]),
        }
        for own in (part == each for each in np.unique(part))
    ]


def _runs(values: Any, parts: int) -> np.ndarray:
    """Each case's part, of about equal parts in order of value. Equal values stay together."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return equal_parts(counts, parts)[which]


def _subgroups(name: str, values: np.ndarray) -> tuple[list[str], np.ndarray]:
    labels, part = np.unique([each or "Not recorded" for each in values.tolist()], return_inverse=True)
    if len(labels) > MOST_SUBGROUPS:
        raise BadInput(
            f"“{name}” has over {MOST_SUBGROUPS} values, too many for subgroups. Group them first."
        )
    return labels.tolist(), part


def _parts(labels: list[str], part: np.ndarray, y: Floats, estimates: Floats) -> list[Result]:
    """Each part's errors, flagged where they lean clearly another way than the other parts' do."""
    errors = y - estimates
    pull = pulls(errors - np.median(errors), spread(y))
    means = [pull[part == at].mean() for at in np.unique(part)]
    rows, p_values = [], []
    for at, label in enumerate(labels):
        if (own := part == at).any():
            testable = min(own.sum(), (~own).sum()) >= 10 and pull[own].std() > 0
            # One odd part would make every other differ from "the rest".
            usual = np.median(means) if len(means) > 2 or not testable else pull[~own].mean()
            large = testable and abs(pull[own].mean() - usual) > WORTH_A_FLAG
            p_values.append(stats.ttest_ind(pull[own], pull[~own], equal_var=False).pvalue if large else 1)
            row = {"label": label, "n": int(own.sum()), "outcome": np.median(y[own])}
            rows.append(row | {"estimate": np.median(estimates[own]), "mae": np.abs(errors[own]).mean()})
    return [row | {"flagged": bool(p < ALPHA)} for row, p in zip(rows, holm(p_values), strict=True)]


def _drift(time: np.ndarray, y: Floats, estimates: Floats) -> Result:
    dated = ~np.isnat(time) if time.dtype.kind == "M" else ~np.isnan(time)
    time, rows = time[dated], []
    if len(time) >= 40 and (part := _runs(time, min(len(time) // 20, 6))).max():
        ends = [(time[part == at].min(), time[part == at].max()) for at in range(part.max() + 1)]
        labels = [
            " to ".join(
                np.datetime_as_string(each, "D") if time.dtype.kind == "M" else f"row {int(each) + 1:,}"
                for each in own
            )
            for own in ends
        ]
        rows = _parts(labels, part, y[dated], estimates[dated])
    odd = [row["label"] for row in rows if row["flagged"]]
    words = f"Errors leaned another way in {listed(odd)}." if odd else "The errors have not clearly changed."
    return {"flagged": bool(odd), "periods": rows, "text": words}


def _rank_agreement(name: str, values: Floats, cohort: Cohort) -> Result:
    """A rival comes as a score, not in the outcome's unit, so only its order can be compared."""
    both = ~np.isnan(values)

    def agreement(scores: Floats) -> float | None:
        usable = both.sum() > 2 and np.ptp(scores[both]) and np.ptp(cohort.y[both])
        return abs(stats.spearmanr(scores[both], cohort.y[both]).statistic) if usable else None

    return {"name": name, "n": int(both.sum()), "rival": agreement(values), "card": agreement(cohort.totals)}
