"""A black box on the same questions, to show the price of simplicity."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from scoring.numbers import Floats
from scoring.program.fields import special_field
from scoring.stats.logistic import expit
from scoring.stats.patterns import hash_rows
from scoring.validation.cohort import Cohort
from scoring.validation.study import Progress, needed_items

FOLDS = 5
MOST_CASES = 50_000


def held_out(cohort: Cohort, progress: Progress) -> Floats:
    """Each case's risk from trees that never saw it. Past `MOST_CASES`, only a random part gets one."""
    rng = np.random.default_rng(cohort.settings.seed)
    rows = np.arange(len(cohort.y))
    if len(rows) > MOST_CASES:
        rows = rng.choice(rows, MOST_CASES, replace=False)
    risks = np.full(len(cohort.y), np.nan)
    x, y = _features(cohort, np.flatnonzero(cohort.used)[rows]), cohort.y[rows]
    fewer = min(y.sum(), len(y) - y.sum())
    if fewer < FOLDS or not x.shape[1]:
        return risks
    # In an order of their own, the rows fall in the same folds however the file was sorted.
    order = np.argsort(hash_rows([*x.T, y], len(y)))
    rows, x, y = rows[order], x[order], y[order]
    # Few events cannot pay for deep trees, and a straw man would flatter the card.
    trees = HistGradientBoostingClassifier(
        max_depth=2 if fewer < 300 else 3 if fewer < 3000 else 5,
        learning_rate=0.1 if fewer < 300 else 0.2,
        max_iter=50,
        max_bins=63,
        l2_regularization=5,
        early_stopping=False,
        random_state=0,
    )
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=int(rng.integers(2**31)))
    # On small tables, and on busy machines, OpenMP's threads spend more time waiting than working.
    with threadpool_limits(1, user_api="openmp"):
        for fold, (train, test) in enumerate(folds.split(x, y)):
            progress(fold / FOLDS, "Comparing with gradient-boosted trees")
            log_odds = trees.fit(x[train], y[train]).decision_function(x[test])
            risks[rows[test]] = expit(log_odds + cohort.sampling.shift)
    return risks


def _features(cohort: Cohort, rows: np.ndarray) -> Floats:
    """The raw answers, so the trees can find edges that the card lacks, and items worked out from them."""
    answers = {name: values[rows] for name, values in cohort.study.answers.items()}
    run, fields = cohort.program.run(answers), cohort.program.fields
    columns = []
    for item in needed_items(cohort.program):
        if fields[item.key].kind == "number":
            columns.append(np.where(run[f"has:{item.key}"], run[f"value:{item.key}"], np.nan))
            columns += [answers[special_field(item.key)]] if item.special else []
        elif fields[item.key].kind == "choice":
            picks = answers[item.key]
            columns += [picks] if len(item.options) == 2 else [picks == each for each in np.unique(picks)]
    columns += [
        run[f"points:{item.key}"] for item in cohort.card.items if item.is_scored and not item.is_asked
    ]
    x = np.column_stack(columns).astype(float)
    # A number that nobody gave would stop the fit.
    return np.where(np.isnan(x), np.nanmin(np.vstack([x, np.zeros(x.shape[1])]), axis=0) - 1, x)
