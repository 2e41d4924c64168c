"""How many cases anchored recalibration saves, against scikit-learn's default logistic regression.

For each of five data sets and each of 30 draws, a third of the rows is held out, and the same regression,
fitted to all the rest, is the reference. The panel is simulated: the reference's coefficients, each times
lognormal noise (σ = 0.4), made into a whole-point card. A scrambled panel has the same points dealt to the
wrong items. Cases are drawn from the rest without replacement.

The figure is the held-out log loss above the reference's, averaged over the draws, then the geometric mean
over the sets. Anchored is scored as the finished card, with whole points and its link. Its multiple is the
number of cases at which the regression does as well, over its own cases: each set's is read off that set's
curve, and then their geometric mean is taken.

The priors were chosen on seeds from 1000 up, with several kinds of panel. This benchmark uses 0 to 29.
"""

from collections import defaultdict
from collections.abc import Iterable
from statistics import geometric_mean

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.checklists_with_outcomes import CHECKLISTS, card_of, load, study_of
from benchmarks.harness import report
from scoring.card import Card
from scoring.program import compile_card
from scoring.program.reweigh import ready_to_weigh, to_hundred
from scoring.recalibration.points import new_points
from scoring.stats.logistic import fit_logistic, log_loss, logit, with_intercept
from scoring.stats.patterns import collapse
from scoring.validation.cohort import gather
from scoring.validation.study import Settings

REGRESSION_SIZES = (100, 200, 300, 400, 600, 900, 1400)


def panel_card(points: np.ndarray) -> Card:
    return to_hundred(ready_to_weigh(card_of(points)), points)


def one_draw(x: np.ndarray, y: np.ndarray, seed: int) -> dict[tuple[str, int], float]:
    """(Method, cases) -> held-out log loss above the reference's."""
    rng = np.random.default_rng(seed)
    held_out, rest = np.split(rng.permutation(len(y)), [len(y) // 3])
    test, train = collapse(x[held_out], y[held_out]), collapse(x[rest], y[rest])
    reference = fit_logistic(
        with_intercept(train.x), train.events, train.n, penalty=[0] + [1] * x.shape[1]
    ).coef
    floor = log_loss(with_intercept(test.x) @ reference, test.events, test.n)
    points = reference[1:] * rng.lognormal(0, 0.4, x.shape[1])
    panel, scrambled = panel_card(points), panel_card(rng.permutation(points))

    log_odds = {}
    for size in (size for size in REGRESSION_SIZES if size < len(rest)):
        rows = rest[:size]
        log_odds["regression", size] = LogisticRegression().fit(x[rows], y[rows]).decision_function(test.x)
    for name, card, size in (
        ("anchored", panel, 100),
        ("anchored", panel, 200),
        ("scrambled", scrambled, 400),
    ):
        rows = rest[:size]
        new = new_points(gather(card, study_of(x[rows], y[rows]), Settings()), {}).card
        log_odds[name, size] = logit(compile_card(new).run(study_of(test.x, test.events).answers)["risk"])
    return {
        key: (log_loss(each, test.events, test.n) - floor) / len(held_out) for key, each in log_odds.items()
    }


def excess_losses(name: str, seeds: Iterable[int]) -> dict[tuple[str, int], float]:
    x, y = load(name)
    draws = defaultdict(list)
    for seed in seeds:
        for key, loss in one_draw(x, y, seed).items():
            draws[key].append(loss)
    return {key: float(np.mean(losses)) for key, losses in draws.items()}


def multiple(losses: dict[tuple[str, int], float], size: int) -> float:
    """Excess loss falls about as 1 / cases, so the curve is read on that scale, and never past its end."""
    sizes = np.array([each for method, each in losses if method == "regression"])[::-1]
    curve = np.maximum.accumulate([losses["regression", each] for each in sizes])
    return float(1 / np.interp(losses["anchored", size], curve, 1 / sizes) / size)


def main(seeds: Iterable[int] = range(30)) -> None:
    with threadpool_limits(1):
        sets = {name: excess_losses(name, seeds) for name in CHECKLISTS}

    def mean(*key: object) -> float:
        return geometric_mean(losses[key] for losses in sets.values())

    for size in (100, 200):
        ours, theirs = mean("anchored", size), mean("regression", 2 * size)
        name = f"Excess loss: anchored on {size} ÷ regression on {2 * size}"
        report(name, ours / theirs, at_most=1, note=f"{ours:.4f} against {theirs:.4f}")
        multiples = {name: multiple(losses, size) for name, losses in sets.items()}
        each = ", ".join(f"{name} {value:.1f}" for name, value in multiples.items())
        name = f"Cases that the regression needs ÷ anchored's {size}"
        report(name, geometric_mean(multiples.values()), at_least=2, note=each)
    ratio = mean("scrambled", 400) / mean("regression", 400)
    report("Excess loss: scrambled panel ÷ regression, both on 400", ratio, at_most=1.15)


if __name__ == "__main__":
    main()
