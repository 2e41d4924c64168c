"""The two methods for an outcome that happens or does not: whole points, and weights of evidence."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from scoring.derivation import integer
from scoring.derivation.model import Fitted, Model
from scoring.derivation.plan import ALTERNATIVES, MOST_ITEMS, Plan
from scoring.derivation.problem import Candidate, Problem, Rows, pose, refit
from scoring.derivation.selection import ItemSet, SetSearch, pulls
from scoring.derivation.terms import Sample, Term
from scoring.numbers import PLACES, Floats, largest_remainder, round_half_away
from scoring.stats.logistic import logit
from scoring.stats.patterns import tally

# Items are chosen on at most this many cases of each outcome. More would hardly change the choice.
MOST_SEARCHED = 30_000
# And weighted on at most this many, by when the error is well below a rounded point.
MOST_FITTED = 200_000
# No sound item moves the log-odds this far.
RUNAWAY = 9
SIZES_BEYOND = 2


def fit_integer(terms: Sequence[Term], sample: Sample, plan: Plan, *, extras: bool) -> Fitted:
    """With `extras`, also the alternatives and the best card of each size."""
    candidates = [
        # Every band beyond the second is one more chance to fit noise.
        Candidate(
            term.values,
            _must_rise(term, plan),
            term.choices.forced,
            len(term.n) - 2 + term.searched,
            term.is_yes_no,
        )
        for term in terms
    ]
    most = min(plan.most_items, len(terms))
    sizes = range(1, min(most + SIZES_BEYOND, len(terms), MOST_ITEMS) + 1) if extras else ()
    rivals = ALTERNATIVES if extras or plan.alternative else 0
    problem = _pose(terms, candidates, sample, plan)
    leaders, by_size = integer.search(problem, most, plan.max_points, sizes=sizes, rivals=rivals)

    def model(solution: integer.Solution) -> Model:
        return _linked(_tidied({terms[at]: own for at, own in solution.points.items()}, plan), sample)

    models = [model(solution) for solution in leaders] or [_linked({}, sample)]
    return Fitted(models, {size: model(solution) for size, solution in by_size.items()})


def fit_woe(terms: Sequence[Term], sample: Sample, plan: Plan, *, extras: bool) -> Fitted:
    # A multiple of Akaike's penalty. With few events, dropping a weak item costs more accuracy than keeping
    # a useless one; with many, an item that cannot clear a high bar only lengthens the card.
    rarer = len(sample.outcome) * min(sample.rules.mean, 1 - sample.rules.mean)
    bar = float(np.clip(rarer / 1000, 0.5, 2))
    candidates = [
        Candidate(
            term.values, _must_rise(term, plan), term.choices.forced, bar * (len(term.n) - 1 + term.searched)
        )
        for term in terms
    ]
    problem = _pose(terms, candidates, sample, plan)
    path = _forward(problem, plan.most_items, SIZES_BEYOND * extras)
    best = min((each for each in path if len(each.items) <= plan.most_items), key=lambda each: each.price)

    def rough(each: ItemSet) -> Model:
        points = {
            terms[at]: coef * terms[at].values for at, coef in zip(each.items, each.coef[1:], strict=True)
        }
        return Model(points, 0, each.coef[0], 1)

    model = _scaled(_regressed(rough(best), sample, plan), sample, plan)
    if not extras:
        return Fitted([model])
    by_size = {len(each.items): rough(each) for each in path if each.items} | {len(best.items): model}
    return Fitted([model], by_size, [terms[at] for at in _held_back(problem, best, terms, plan)])


def _must_rise(term: Term, plan: Plan) -> bool:
    """A weight of evidence is a trend, so reversing it takes a decision beforehand."""
    own = term.choices
    by_default = plan.method == "woe" and own.reversal != "accept" and not own.forced
    return bool(own.direction) or own.reversal == "prevent" or by_default


def _thinned(sample: Sample, most: int, seed: int) -> tuple[Rows, Floats, Floats]:
    """The rows, outcomes and weights of at most this many cases of each outcome."""
    rng = np.random.default_rng(seed)
    classes = [np.flatnonzero(sample.outcome == value) for value in (0, 1)]
    kept = [rng.choice(each, most, replace=False) if len(each) > most else each for each in classes]
    stands_for = np.array([len(whole) / len(part) for whole, part in zip(classes, kept, strict=True)])
    positions = np.sort(np.concatenate(kept))
    outcome = sample.outcome[positions]
    return sample.some(positions), outcome, (stands_for / stands_for.min())[outcome.astype(np.intp)]


def _pose(terms: Sequence[Term], candidates: Sequence[Candidate], sample: Sample, plan: Plan) -> Problem:
    rows, outcome, weights = _thinned(sample, MOST_SEARCHED, plan.seed)
    bands = np.array([term.bands(rows) for term in terms], np.uint8).reshape(len(terms), len(rows))
    return pose(candidates, bands, outcome, weights)


def _forward(problem: Problem, most: int, beyond: int) -> list[ItemSet]:
    """The best set of each size, until `beyond` further items have failed to earn their place."""
    sets = SetSearch(problem, 1 if most >= min(MOST_ITEMS, len(problem.candidates)) else 3)
    path = sets.best(sets.least)[:1]
    for size in range(sets.least + 1, most + beyond + 1):
        sets.grow(size)
        if size == most:
            sets.swap(size, leaders=1)
        if not (found := sets.best(size, size)):
            break
        path.append(found[0])
        if size - len(min(path, key=lambda each: each.price).items) > SIZES_BEYOND - 1:
            break
    return [sets.best(len(each.items), len(each.items))[0] for each in path]


def _held_back(problem: Problem, best: ItemSet, terms: Sequence[Term], plan: Plan) -> list[int]:
    """The undecided terms that would clearly improve the card, but only in reverse."""
    undecided = np.array([not (term.choices.direction or term.choices.reversal) for term in terms], bool)
    pull = pulls(problem, best)
    clear = -pull * np.abs(pull) / 2 > [each.cost + 3 for each in problem.candidates]
    return [] if len(best.items) >= plan.most_items else np.flatnonzero(clear & undecided).tolist()


def _regressed(rough: Model, sample: Sample, plan: Plan) -> Model:
    """The maximum-likelihood fit, as log-odds. Items that come out reversed are dropped."""
    terms = list(rough.points)
    rows, outcome, weights = _thinned(sample, MOST_FITTED, plan.seed)
    design = np.ones((len(terms) + 1, len(rows)))
    for row, term in zip(design[1:], terms, strict=True):
        row[:] = term.earned(term.values, rows)
    start = np.array([rough.intercept, *(rough.points[t] @ t.values / (t.values @ t.values) for t in terms)])
    coef, separated = _steady_fit(design, weights, weights * outcome, start, np.ones(len(terms)))
    points = {term: own * term.values for term, own in zip(terms, coef[1:], strict=True)}
    wrong = [term for term, own in zip(terms, coef[1:], strict=True) if own < 0 and _must_rise(term, plan)]
    if wrong:
        return _regressed(
            Model({t: p for t, p in points.items() if t is not wrong[0]}, 0, coef[0], 1), sample, plan
        )
    return Model(points, 0, coef[0], 1, separated)


def _steady_fit(
    design: Floats, n: Floats, events: Floats, start: Floats, units: Floats
) -> tuple[Floats, bool]:
    """Maximum likelihood, unless a coefficient runs away. Then a normal prior holds all of them back.

    `units` is how far each row of the design goes in one item. The prior has SD 2.5 on that scale.
    """
    coef = refit(design, n, events, start, ridge=1e-8 * units**2, close=1e-10 * n.sum() ** 1.5)[0]
    if separated := bool((np.abs(coef[1:]) * units > RUNAWAY).any()):
        flat = np.append(logit(events.sum() / n.sum()), 0 * units)
        coef = refit(design, n, events, flat, ridge=(units / 2.5) ** 2, close=1e-9)[0]
    return coef, separated


def _scaled(fit: Model, sample: Sample, plan: Plan) -> Model:
    if not fit.points:
        return fit
    if plan.scale == "hundred":
        spans = np.array([np.ptp(own) for own in fit.points.values()])
        least = np.array([term.choices.forced for term in fit.points]) * spans.sum() / 80
        shares = largest_remainder(np.maximum(spans, least))
        points = {
            term: round_half_away(np.round((own - own.min()) / np.ptp(own) * share, PLACES))
            for (term, own), share in zip(fit.points.items(), shares, strict=True)
            if share
        }
        model = _linked(points, sample)
        return dataclasses.replace(model, separated=model.separated or fit.separated)
    # The points count the odds of the good outcome, and the intercept is shared equally between the items.
    slope = np.log(2) / plan.double_odds * (1 if plan.wanted else -1)
    shift = sampling_shift(sample.rules.mean, plan)
    share = (plan.even_odds + (fit.intercept + shift) / slope) / len(fit.points)
    exact = {term: share + own / slope for term, own in fit.points.items()}
    points = {term: round_half_away(own, plan.decimals) for term, own in exact.items()}
    # The start makes up for what rounding does to the average case, so the scale stays true.
    drift = sum(term.n @ (exact[term] - own) for term, own in points.items()) / len(sample.outcome)
    for term in [term for term, own in points.items() if not (np.ptp(own) or term.choices.forced)]:
        drift += points.pop(term)[0]
    start = float(round_half_away(drift, plan.decimals))
    return Model(points, start, -slope * plan.even_odds - shift, slope, fit.separated)


def sampling_shift(rate: float, plan: Plan) -> float:
    """What turns log-odds among cases sampled by outcome into the population's."""
    return float(logit(plan.population_rate) - logit(rate)) if plan.population_rate else 0.0


def _tidied(points: dict[Term, Floats], plan: Plan) -> dict[Term, Floats]:
    """Without negative points, where the limit allows that.

    A yes that takes points away then makes a start, which is worth having only if no total is below zero.
    """
    all_narrow = all(np.ptp(own) <= plan.max_points for own in points.values())

    def zero(term: Term, own: Floats) -> float:
        if term.is_yes_no and not all_narrow:
            return own[0]
        return own.min() if np.ptp(own) <= plan.max_points else 0

    return {term: own - zero(term, own) for term, own in points.items()}


def _linked(points: dict[Term, Floats], sample: Sample) -> Model:
    """Whole points, with the link that fits their totals."""
    base = float(logit(sample.rules.mean))
    if not points:
        return Model({}, 0, base, 0)
    totals = Model(points, 0, 0, 0).totals(sample.rows, len(sample.outcome)).astype(np.intp)
    lowest = totals.min()
    n, events = tally(totals - lowest, sample.outcome, 0)
    design = np.array([np.ones(len(n)), lowest + np.arange(len(n))])
    widest = np.array([max(np.ptp(own) for own in points.values())])
    (intercept, slope), separated = _steady_fit(design, n, events, np.array([base, 0]), widest)
    return Model(points, 0, intercept, slope, separated) if slope > 0 else Model({}, 0, base, 0)
