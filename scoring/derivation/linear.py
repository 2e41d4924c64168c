"""A continuous outcome: forward selection and Huber's regression, with points in the outcome's own unit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scoring.derivation.binary import MOST_FITTED, MOST_SEARCHED, SIZES_BEYOND
from scoring.derivation.columns import Categories, Numbers
from scoring.derivation.edges import roundest
from scoring.derivation.model import Fitted, Model
from scoring.derivation.plan import Plan
from scoring.derivation.robust import fences, huber, pulls, readable_places, spread
from scoring.derivation.terms import MOST_BANDS, Sample, Term, band_column
from scoring.numbers import Floats, round_half_away

# Items are chosen on a sample of about this many numbers at most.
MOST_NUMBERS = 4_000_000


@dataclass(frozen=True, eq=False)
class Line(Term):
    """Points for each unit of a number, held within `counts`. Its one band holds all ordinary values."""

    counts: tuple[float, float] = (0, 1)
    trend: float = 0

    def amounts(self, rows: Any) -> Floats:
        assert isinstance(self.column, Numbers)
        return np.nan_to_num(self.column.values[rows].clip(*self.counts))

    def earned(self, points: Floats, rows: Any) -> Floats:
        return points[0] * self.amounts(rows) + super().earned(np.append(0, points[1:]), rows)

    def is_reversed(self, points: Floats) -> bool:
        return bool(points[0] * self.trend < 0)


def fit_linear(terms: Sequence[Term], sample: Sample, plan: Plan, *, extras: bool) -> Fitted:
    """`terms` were banded on an outcome without its outliers; `sample` holds the real one."""
    lines = [line for term in terms if (line := _line(term, sample))]
    width = max(sum(len(term.n) for term in (*lines, *terms)), 1)
    shuffled = np.random.default_rng(plan.seed).permutation(len(sample.outcome))
    positions = np.sort(shuffled[: np.clip(MOST_NUMBERS // width, 2000, MOST_SEARCHED)])

    def choose(banded: Sequence[Term]) -> tuple[Model, list[Model]]:
        options = [*lines, *(term for term in banded if term.usable)]
        path = _forward(options, sample.some(positions), sample.outcome[positions], plan)
        allowed = (step for step in path if len(step[1].points) <= plan.most_items)
        return min(allowed, key=lambda step: step[0])[1], [model for _, model in path]

    best, path = choose(terms)
    if any(term.searched and not term.condition for term in terms):
        best, path = choose(_banded_beside(best, terms, sample, plan))
    fitted = np.sort(shuffled[:MOST_FITTED])
    model = _rounded(_allowed_fit(list(best.points), sample.some(fitted), sample.outcome[fitted]), sample)
    by_size = {len(each.points): each for each in path if each.points} | {len(model.points): model}
    return Fitted([model], by_size if extras else {})


def _banded_beside(model: Model, terms: Sequence[Term], sample: Sample, plan: Plan) -> list[Term]:
    """Bands drawn again on what the other items leave unexplained, since one large item hides the rest."""
    errors = sample.outcome - model.predict(sample.rows, len(sample.outcome))
    errors = errors.clip(-3 * spread(errors), 3 * spread(errors))

    def again(term: Term) -> Term:
        own = (t.earned(points, sample.rows) for t, points in model.points.items() if t.column is term.column)
        return band_column(term.column, replace(Sample.of(errors + sum(own), plan), rows=sample.rows), plan)[
            0
        ]

    few = MOST_BANDS["linear"] * 2
    redrawn = [isinstance(t.column, Numbers) or t.column.size > few for t in terms]
    return [
        again(t) if r and t.searched and not t.condition else t for t, r in zip(terms, redrawn, strict=True)
    ]


def _line(term: Term, sample: Sample) -> Line | None:
    column = term.column
    if not isinstance(column, Numbers) or term.choices.edges is not None:
        return None
    values = column.values[sample.rows]
    known = ~np.isnan(values)
    if not known.any() or not np.ptp(values := values[known]):
        return None
    low, high = fences(values)
    room = (high - low) / 20
    counts = (
        0.0 if 0 <= low <= 2 * room else roundest(low - room, low),
        -roundest(-high - room, -high) + 0.0,
    )
    held = values.clip(*counts)
    trend = (held - held.mean()) @ sample.outcome.clip(*fences(sample.outcome))[known]
    band_of = np.append(np.zeros(column.size), 1 + np.arange(len(column.special))).astype(np.uint8)
    n, total = (np.append(own[: term.size].sum(), own[term.size :]) for own in (term.n, term.total))
    return Line(column, term.choices, band_of, n, total, term.rules, counts=counts, trend=float(trend))


def _basis(term: Term) -> Floats:
    """Coefficients × bands: the ways in which the term's points may vary."""
    unit = np.eye(len(term.n))
    if isinstance(term, Line):
        return unit[term.n > 0]
    if isinstance(term.column, Categories) and not term.choices.direction:
        return unit[(term.n > 0) & (np.arange(len(unit)) != term.n.argmax())]
    # One coefficient for a number's bands keeps their trend.
    return term.values[None]


def _design(term: Term, rows: Any) -> Floats:
    return np.array([term.earned(points, rows) for points in _basis(term)])


def _cost(term: Term) -> float:
    free = len(term.n) if isinstance(term, Line) else len(term.n) - 1
    return 2 * free + 3 * term.searched


def _fit(terms: Sequence[Term], rows: Any, outcome: Floats) -> Model:
    blocks = [_design(term, rows) for term in terms]
    intercept, coef = huber(np.vstack([np.empty((0, len(outcome))), *blocks]), outcome)
    own = np.split(coef, np.cumsum([len(block) for block in blocks]))
    points = {term: each @ _basis(term) for term, each in zip(terms, own, strict=False)}
    for term, each in points.items():
        # A band that these cases never had earns what the average case does.
        if not (met := np.bincount(term.bands(rows), minlength=len(each)) > 0).all():
            each[~met] = term.earned(each, rows).mean()
    return Model(points, intercept, 0, 1)


def _allowed_fit(terms: Sequence[Term], rows: Any, outcome: Floats) -> Model:
    """The fit, without any terms that break what was decided about their direction."""
    model = _fit(terms, rows, outcome)
    for term, points in model.points.items():
        if not term.choices.direction:
            wrong = term.choices.reversal == "prevent" and term.is_reversed(points)
        elif isinstance(term, Line):
            wrong = (points[0] > 0) != (term.choices.direction == "up")
        else:
            wrong = points @ (term.values - term.values.mean()) < 0
        if wrong:
            return _allowed_fit([each for each in terms if each is not term], rows, outcome)
    return model


def _forward(options: Sequence[Term], rows: Any, outcome: Floats, plan: Plan) -> list[tuple[float, Model]]:
    """Each step's price and model. A step takes the term with the best robust score test, less its cost."""
    cases = len(outcome)
    blocks = [_design(term, rows) for term in options]
    features = np.vstack([np.empty((0, cases)), *blocks])
    features -= features.mean(axis=1, keepdims=True)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-300
    places = dict(
        zip(options, np.split(np.arange(len(features)), np.cumsum([len(b) for b in blocks])), strict=False)
    )
    gram, left = features @ features.T, list(options)
    model = _fit([], rows, outcome)
    path, price = [(0.0, model)], 0.0
    while left and len(path) <= plan.most_items + SIZES_BEYOND:
        taken = np.array([at for term in model.points for at in places[term]], np.intp)
        if len(taken) > cases / 4 and not any(term.choices.forced for term in left):
            break
        pull = pulls(outcome - model.predict(rows, cases), spread(outcome))
        explained = np.linalg.pinv(gram[np.ix_(taken, taken)], 1e-10) @ gram[taken]
        score = features @ pull
        score -= score[taken] @ explained
        gains = {}
        for term in [term for term in left if term.choices.forced] or left:
            at = places[term]
            own = gram[np.ix_(at, at)] - gram[np.ix_(at, taken)] @ explained[:, at]
            gains[term] = score[at] @ np.linalg.solve(own + 1e-6 * np.eye(len(at)), score[at]) / 2 - _cost(
                term
            )
        term = max(gains, key=gains.__getitem__)
        forms = [term] if term.condition else [each for each in gains if each.column is term.column]
        fits = {each: _allowed_fit([*model.points, each], rows, outcome) for each in forms}
        if not (fits := {each: fit for each, fit in fits.items() if each in fit.points}):
            left = [each for each in left if each not in forms]
            continue
        gain, term = gains[term], _best_form(fits, rows, outcome)
        left = [
            each for each in left if each.column is not term.column or (each.condition and each is not term)
        ]
        model, price = fits[term], price - gain
        path = [(price, model)] if term.choices.forced else [*path, (price, model)]
        if len(path) - 1 - min(range(len(path)), key=lambda at: path[at][0]) >= SIZES_BEYOND:
            break
    return path


def _best_form(fits: dict[Term, Model], rows: Any, outcome: Floats) -> Term:
    """A line or bands, by their real errors. Capped errors make a steep line look like steps."""
    errors = {term: np.abs(outcome - fit.predict(rows, len(outcome))) for term, fit in fits.items()}
    cap = 6 * min(np.median(each) for each in errors.values()) or np.inf
    losses = {term: np.log(each.clip(max=cap).mean() + 1e-300) for term, each in errors.items()}
    return min(fits, key=lambda term: len(outcome) * losses[term] + 2 * _cost(term))


def _rounded(model: Model, sample: Sample) -> Model:
    """Points with no more digits than the error warrants, and a start that keeps the average estimate."""
    cases = len(sample.outcome)
    error = max(spread(sample.outcome - model.predict(sample.rows, cases)), spread(sample.outcome) / 1000)
    points = {}
    for term, own in model.points.items():
        if isinstance(term, Line):
            rate = round_half_away(own[0], readable_places(error / np.ptp(term.counts)))
            # Special codes keep their distance from the average ordinary case.
            moved = (rate - own[0]) * term.amounts(sample.rows).sum() / term.n[0]
            whole = np.append(rate, round_half_away(own[1:] + moved, readable_places(error)))
        else:
            whole = round_half_away(own - own.min(), readable_places(error))
        if whole.any() or term.choices.forced:
            points[term] = np.round(whole, 9)
    moved = model.totals(sample.rows, cases) - Model(points, 0, 0, 1).totals(sample.rows, cases)
    return Model(points, float(round_half_away(moved.mean(), readable_places(error))), 0, 1)
