"""A new risk link for points that stay as they are."""

import numpy as np

from scoring.card import Card, Evidence, Risk, changed
from scoring.errors import BadInput
from scoring.stats.logistic import fit_logistic
from scoring.stats.ranking import auc
from scoring.validation.accuracy import fitted_link
from scoring.validation.cohort import Cohort
from scoring.validation.document import count, counted, fixed


def risk_link(cohort: Cohort, intercept: float, slope: float) -> Risk:
    settings = cohort.settings
    return Risk(
        outcome=settings.outcome[:500],
        intercept=round(float(intercept), 10),
        slope=float(f"{slope:.10g}"),
        wanted=cohort.wanted,
        under_current_care=settings.under_current_care,
    )


def backwards(cohort: Cohort) -> BadInput:
    counts = cohort.by_score
    area = auc(counts.x, counts.events, counts.n)
    luck = " With so few cases that may be chance: collect more." * (area.interval[1] > 0.5)
    return BadInput(
        f"The card says that higher is {cohort.card.higher_is}, but in these cases the event is commoner at "
        f"its {'low' if cohort.sign > 0 else 'high'} totals (AUC {fixed(area.value)}). Check which value "
        f"marks the event, whether the event is a wanted one, and the card's direction.{luck}"
    )


def link_card(cohort: Cohort, *, keep_slope: bool = False) -> Card:
    """The card with the link that fits these cases best."""
    if not cohort.sampling.known:
        raise BadInput(
            "These cases were sampled by outcome, so their risks are not the population's. "
            "Give the population's rate, or publish no risk."
        )
    card = cohort.card
    link = _moved(cohort) if keep_slope else _refitted(cohort)
    made = f"Risk link fitted to {on_what(cohort)}."
    earlier = card.evidence.summary.split("Risk link fitted to ")[0][:9000]
    evidence = dict(card.evidence) | {
        "origin": "recalibration",
        "summary": f"{earlier.strip()} {made}",
        "seen": cohort.fingerprint.record(card, "link"),
        "guided_care": cohort.settings.under_current_care,
        "matching_edges": (),
    }
    return changed(card, version=None, risk=link, evidence=Evidence(**evidence))


def on_what(cohort: Cohort) -> str:
    words = f"{counted(len(cohort.y), 'case')} ({count(cohort.events)} with the event)"
    return words + ", corrected to the population's rate" * cohort.sampling.corrected


def _refitted(cohort: Cohort) -> Risk:
    if len(cohort.by_total.x) == 1:
        raise BadInput(
            "Every case has the same total, so risk cannot be related to it. Add more varied cases."
        )
    found = fitted_link(cohort)
    counts = cohort.by_score
    if found is None and auc(counts.x, counts.events, counts.n).value > 0.5:
        raise BadInput(
            "The total splits the events from the other cases perfectly, so every risk would be 0% or 100%. "
            "Collect more cases, and check that the outcome was not decided by the score."
        )
    if found is None or found["slope"] * cohort.sign < 0:
        raise backwards(cohort)
    return risk_link(cohort, found["intercept"], found["slope"])


def _moved(cohort: Cohort) -> Risk:
    if (link := cohort.link) is None:
        raise BadInput(
            "This card has no risk link for this event, so it has no slope to keep. Fit the whole link."
        )
    counts = cohort.by_total
    if auc(cohort.sign * counts.x, counts.events, counts.n).interval[1] < 0.5:
        raise backwards(cohort)
    fit = fit_logistic(np.ones((len(counts.x), 1)), counts.events, counts.n, offset=link.slope * counts.x)
    return risk_link(cohort, fit.coef[0] + cohort.sampling.shift, link.slope)
