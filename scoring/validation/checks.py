"""The known weaknesses of additive scores, looked for one by one.

A check raises a flag only when its finding is both clear, after allowing for the number of items tested,
and large enough to matter.
"""

import math
from statistics import NormalDist

import numpy as np

from scoring.card import Numeric, PerUnit
from scoring.numbers import Floats, show
from scoring.stats.additions import Additions, chi_square_p
from scoring.stats.intervals import Z95, holm, two_sided
from scoring.stats.logistic import cross, fit_logistic, log_loss, logit, slices, with_intercept
from scoring.stats.sample_size import cases_needed, highest_r2
from scoring.validation.accuracy import bends
from scoring.validation.breakdowns import ALPHA
from scoring.validation.cohort import Cohort
from scoring.validation.design import Design
from scoring.validation.document import count, counted, fixed, listed, p_value
from scoring.validation.study import Result, needed_items

# In log-odds. An effect of 0.1 changes the odds by about a tenth.
_NEGLIGIBLE = 0.1
_NOTABLE = 0.3
_NARROW = 3
_CORRELATED = 0.6
_PAIRED_ITEMS = 30


def run_checks(cohort: Cohort, design: Design, link: Result | None) -> list[Result]:
    """`link` is the fitted link, if there is one."""
    additions = Additions(design.finite_fit, design.x, design.events, design.n)
    return [
        _direction(design),
        _too_small(design),
        _redundant(design, link),
        _correlated(design),
        _not_linear(design, additions),
        _outliers(cohort),
        _interaction(design, additions),
        _span(cohort, link),
        thin_answers(design),
        sample_size(cohort, design, link),
    ]


def _check(key: str, title: str, found: str, otherwise: str = "None found.", **figures: object) -> Result:
    return {"key": key, "title": title, "flagged": bool(found), "text": found or otherwise, **figures}


def _named(design: Design, flags: object, sentence: str) -> tuple[str, list[str]]:
    items = [design.terms[position].item for position in np.flatnonzero(np.asarray(flags))]
    return f"{listed(item.label for item in items)}: {sentence}" if items else "", [
        item.key for item in items
    ]


def _estimates(design: Design) -> tuple[Floats, Floats]:
    return np.array([each.value for each in design.effects]), np.array([each.se for each in design.effects])


def _direction(design: Design) -> Result:
    values, errors = _estimates(design)
    against = (values < -_NEGLIGIBLE) & [term.directed for term in design.terms]
    p_values = np.where(against, [two_sided(*each) / 2 for each in zip(values, errors, strict=True)], 1)
    found, keys = _named(
        design,
        holm(p_values) < ALPHA,
        "given the other items, the outcome runs against the card's direction. Check how the answers are "
        "coded, and whether care in response to them hides the risk.",
    )
    return _check("direction", "An item against its direction", found, items=keys)


def _too_small(design: Design) -> Result:
    values, errors = _estimates(design)
    largest = np.max(np.abs(values) - Z95 * errors, initial=0)
    # The whole interval must be small: an effect that is merely uncertain is not shown to be small.
    found, keys = _named(
        design,
        np.abs(values) + Z95 * errors < max(_NEGLIGIBLE, 0.05 * largest),
        "even at the end of its interval, the effect is too small to change a decision.",
    )
    return _check("too_small", "An item too small to matter", found, items=keys)


def _redundant(design: Design, link: Result | None) -> Result:
    values, errors = _estimates(design)
    points = design.item_points
    rate = design.events.sum() / design.n.sum()
    scores = cross(points, design.events - design.n * rate, np.ones((len(points), 1)))[:, 0]
    spreads = np.sqrt(np.diag(cross(points, design.n)) * rate * (1 - rate))
    alone = (
        holm([two_sided(*each) if each[0] > 0 else 1 for each in zip(scores, spreads, strict=True)]) < ALPHA
    )
    slope = max(design.sign * link["slope"], 0) if link else 0
    claimed = slope * np.array([term.swing @ design.points[term.slots] for term in design.terms])
    nothing = (np.abs(values) < Z95 * errors) & (values + 2.576 * errors < claimed / 2)
    found, keys = _named(
        design,
        alone & (nothing | np.isinf(errors)),
        "predicts the outcome alone, but adds little or nothing once the other answers are known.",
    )
    return _check("redundant", "An item that adds nothing", found, items=keys)


def _correlated(design: Design) -> Result:
    products = cross(design.item_points, design.n)
    sizes = np.where([term.varies for term in design.terms], np.sqrt(np.diag(products)), 0)
    sizes[sizes == 0] = np.inf
    r = np.clip(np.triu(products / np.outer(sizes, sizes), 1), -1 + 1e-12, 1 - 1e-12)
    margin = NormalDist().inv_cdf(1 - ALPHA / r.size) / math.sqrt(max(design.n.sum() - 3, 1e-9))
    pairs = sorted(
        np.argwhere(np.arctanh(np.abs(r)) - margin > np.arctanh(_CORRELATED)), key=lambda at: -abs(r[*at])
    )
    named = [
        f"{listed(design.terms[each].item.label for each in at)} (r = {fixed(r[*at])})" for at in pairs[:5]
    ]
    found = (
        f"{'; '.join(named)}: each says much the same as the other, so the card may count one thing twice."
    )
    keys = [[design.terms[each].item.key for each in at] for at in pairs[:50]]
    return _check("correlated", "Correlated items", found if pairs else "", items=keys)


def _not_linear(design: Design, additions: Additions) -> Result:
    title = "A per-unit item that is not a straight line"
    tested = [position for position, term in enumerate(design.terms) if isinstance(term.item, PerUnit)]
    if not tested:
        return _check("not_linear", title, "", "The card has no per-unit items.", items=[])
    p_values = np.ones(len(design.terms))
    for position in tested:
        values = design.x[:, design.terms[position].columns.start].astype(float)
        # Rare extreme values would rule a polynomial, and raise false alarms.
        ordered = np.argsort(values)
        ends = values[ordered[np.searchsorted(np.cumsum(design.n[ordered]) / design.n.sum(), [0.02, 0.98])]]
        p = additions.p(bends(np.clip(values, *ends), design.n))
        # The test's statistic over the information is the variance of the bend in log-odds.
        large = p < chi_square_p(additions.weights.sum() * _NEGLIGIBLE**2 / 2, 2)
        p_values[position] = p if large else 1
    p_values[tested] = holm(p_values[tested])
    found, keys = _named(
        design, p_values < ALPHA, "each unit does not add the same risk. Ranges would fit better."
    )
    return _check("not_linear", title, found, items=keys)


def _outliers(cohort: Cohort) -> Result:
    items = [item for item in needed_items(cohort.program) if isinstance(item, Numeric)]
    run = cohort.program.run(cohort.study.answers)
    sentences, keys = [], []
    for item in items:
        values = run[f"value:{item.key}"][cohort.used & run[f"has:{item.key}"]]
        if len(values) >= 20 and len(far := values[_far_out(values, len(items))]):
            furthest = far[np.abs(far - np.median(values)).argmax()]
            sentences.append(f"“{item.label}” has {counted(len(far), 'value')}, such as {show(furthest, 3)}")
            keys.append(item.key)
    found = (
        f"Far from all the rest: {'; '.join(sentences[:6])}. Look for wrong units and for codes that mean "
        "“missing”."
    )
    otherwise = "None found." if items else "The card has no numeric items."
    return _check("outliers", "Outliers", found if keys else "", otherwise, items=keys)


def _far_out(values: Floats, columns: int) -> np.ndarray:
    """Values beyond a fence that widens with their number, on a log scale too, since skew is no fault."""
    reach = NormalDist().inv_cdf(1 - ALPHA / 4 / len(values) / columns) * (1.2 + 3 / math.sqrt(len(values)))

    def beyond(scaled: Floats) -> np.ndarray:
        low, middle, high = np.quantile(scaled, [0.05, 0.5, 0.95])
        spread = max(high - middle, middle - low) / 1.645
        return np.abs(scaled - middle) > reach * spread if spread else np.zeros(len(scaled), dtype=bool)

    far = beyond(values)
    if far.any() and (values > 0).sum() >= 20:
        far[values > 0] &= beyond(np.log(values[values > 0]))
    # A zero or less, where nearly every value is far from zero, is usually a code for “missing”.
    low, middle = np.quantile(values, [0.01, 0.5])
    return far | ((values <= 0) & (low > middle / 3 > 0))


def _interaction(design: Design, additions: Additions) -> Result:
    title = "The strongest interaction"
    sizes = np.diag(cross(design.item_points, design.n)) * [term.varies for term in design.terms]
    chosen = [each for each in np.argsort(-sizes)[:_PAIRED_ITEMS] if sizes[each] > 0]
    if len(chosen) < 2:
        return _check("interaction", title, "", "Fewer than two items vary.", items=[])
    points = design.item_points[:, chosen]
    points /= np.ptp(points, axis=0)
    points -= (
        sum(additions.weights[rows] @ points[rows] for rows in slices(*points.shape))
        / additions.weights.sum()
    )
    # A quick score for every pair picks a few, and a fit settles which of those is strongest.
    quick = np.triu(
        cross(points, additions.residuals) ** 2 / (cross(points**2, additions.weights) + 1e-12), 1
    )
    best = np.unravel_index(np.argsort(-quick, axis=None)[: min(3, math.comb(len(chosen), 2))], quick.shape)
    offset = design.log_odds(design.finite_fit.coef)
    before = 2 * log_loss(offset, design.events, design.n)
    trials = []
    for first, second in zip(*best, strict=True):
        x = with_intercept(points[:, first], points[:, second], points[:, first] * points[:, second])
        fit = fit_logistic(x, design.events, design.n, offset, penalty=[0, 0.1, 0.1, 0.1])
        trials.append((before - fit.deviance, fit.coef[-1], first, second))
    gain, effect, *pair = max(trials)
    p = min(1.0, chi_square_p(gain, 1) * math.comb(len(chosen), 2))
    items = [design.terms[each].item for each in sorted(chosen[each] for each in pair)]
    names = listed(item.label for item in items)
    found = (
        f"{names} together count for {'more' if effect > 0 else 'less'} than the sum of the two: the odds "
        f"are {fixed(math.exp(effect))} times what adding them gives (p {p_value(p)}). No choice of points "
        "can show that."
    )
    otherwise = (
        f"The strongest, between {names}, is {'too small to matter' if p < ALPHA else 'within chance'}."
    )
    flagged = p < ALPHA and abs(effect) > _NOTABLE
    return _check(
        "interaction", title, found if flagged else "", otherwise, items=[each.key for each in items], p=p
    )


def _span(cohort: Cohort, link: Result | None) -> Result:
    title = "A narrow span of risk"
    if link is None:
        return _check("span", title, "", "No link can be fitted to these cases.", span=None)
    reach = cohort.program.highest - cohort.program.lowest
    span = abs(link["slope"]) * reach
    words = f"From the card's best case to its worst, the log-odds span {fixed(span, 1)}"
    narrow = span + Z95 * link["slope_se"] * reach < _NARROW
    found = (
        f"{words}, where a healthy card spans about 6. No total can make a case very likely or very unlikely."
    )
    return _check("span", title, found if narrow else "", f"{words}.", span=span)


def thin_answers(design: Design) -> Result:
    unseen = [
        term.varies and not design.cases_in_slot[term.slots][: len(term.item.own_slots)].all()
        for term in design.terms
    ]
    parts = [
        _named(
            design,
            [not term.varies for term in design.terms],
            "every case has the same answer, so these cases cannot test it.",
        ),
        _named(design, unseen, "no case has one of the answers, so its points are untested."),
        _named(
            design,
            [each.separated for each in design.effects],
            "with one of the answers, every case had the same outcome, so its effect cannot be measured.",
        ),
    ]
    keys = list(dict.fromkeys(key for _, own in parts for key in own))
    return _check(
        "thin", "Answers with too little data", " ".join(words for words, _ in parts if words), items=keys
    )


def sample_size(cohort: Cohort, design: Design, link: Result | None) -> Result:
    """Riley's criteria for fitting every item afresh, expecting the R² that the card's total reaches."""
    n, rate, parameters = len(cohort.y), cohort.y.mean(), design.x.shape[1] - 1
    null = 2 * log_loss(np.array([logit(rate)]), cohort.events, n)
    reached = 1 - math.exp((link["deviance"] - null) / n) if link else 0
    # Riley and others advise 15% of the highest possible R² where nothing better is known.
    r2 = reached if reached > 0.02 * highest_r2(rate) else 0.15 * highest_r2(rate)
    criteria = cases_needed(r2, parameters, rate)
    needed = max(criteria)
    words = (
        f"Fitting all {counted(parameters, 'weight')} from data alone needs about {count(needed)} cases "
        f"({counted(math.ceil(needed * rate), 'event')}). There are {count(n)} "
        f"({counted(cohort.events, 'event')})."
    )
    found = f"{words} Anchored recalibration needs fewer, since it starts from the card's points."
    figures = {"needed": needed, "criteria": criteria, "parameters": parameters, "r2": r2}
    return _check("sample_size", "Too few events", found if n < needed else "", words, **figures)
