"""Trade-off questions against two-item elimination, on simulated experts.

    python -m benchmarks.tradeoffs

The baseline asks random two-item questions until its answers imply all the rest, then takes the points that
satisfy them by the widest margin (a linear programme). The same expert then gets half as many of our
questions, rounded down. The error is that of the worst item's weight, in points of 100, and each figure is
the median over experts. Their true points are drawn so that any split of 100 is equally likely.

Two harder settings follow. Near-even weights (Dirichlet 3) suit the widest margin best. With wrong answers,
a random tenth of the answers to both methods are reversed.

Choosing a question is timed from the stored answers, at the last question of a session.
"""

import itertools

import numpy as np
from scipy.optimize import linprog

import benchmarks.site  # noqa: F401
from benchmarks.harness import medians, report
from benchmarks.yardstick import getting, signed_in_admin
from scoring.numbers import Floats
from scoring.panel.swings import weighing
from scoring.panel.tradeoffs import next_question
from tests.panels import answer_tradeoffs, levelled_card, simulated_levels, worst_item_error

# Items, levels, simulated experts.
SHAPES = ((10, 2, 40), (5, 3, 40), (8, 4, 5))


def eliminate(truth: Floats, rng: np.random.Generator, wrong: float = 0) -> tuple[int, float]:
    """The baseline's number of questions and its worst-item error."""
    items, levels = truth.shape
    steps = np.diff(truth).ravel()
    moves = [
        (item, np.isin(range(len(steps)), item * (levels - 1) + np.arange(low, high)) * 1.0)
        for item in range(items)
        for low, high in itertools.combinations(range(levels), 2)
    ]
    pairs = np.array([one - two for (a, one), (b, two) in itertools.combinations(moves, 2) if a != b])
    known, whole = np.eye(len(steps)), np.ones((1, len(steps)))

    def may_exceed(pair: Floats) -> bool:
        return linprog(-pair, -known, np.zeros(len(known)), whole, [100]).fun < -1e-7

    for pair in rng.permutation(pairs * np.sign(pairs @ steps)[:, None]):
        if may_exceed(-pair) and (not wrong or may_exceed(pair)):
            known = np.vstack([known, -pair if rng.random() < wrong else pair])
    margins = np.column_stack([-known, np.ones(len(known))])
    found = linprog([0] * len(steps) + [-1], margins, np.zeros(len(known)), [[1] * len(steps) + [0]], [100]).x
    return len(known) - len(steps), np.abs(found[:-1].reshape(items, -1).sum(axis=1) - truth[:, -1]).max()


def compare(items: int, levels: int, experts: int, evenness: int, wrong: float) -> Floats:
    """Medians of questions and error: the baseline's, ours at half of them, and ours by the stopping rule."""
    sheet, rows = weighing(levelled_card(items, levels)), []
    for expert in range(experts):
        rng = np.random.default_rng([items, levels, expert])
        truth = simulated_levels(items, levels, rng, evenness)
        asked, error = eliminate(truth, rng, wrong)
        half = answer_tradeoffs(sheet, truth, rng, wrong=wrong, most=asked // 2, precise=0)
        full = answer_tradeoffs(sheet, truth, rng, wrong=wrong)
        ours = [(len(answers), worst_item_error(sheet, truth, answers)) for answers in (half, full)]
        rows.append([(asked, error), *ours])
    return np.median(rows, axis=0)


def main() -> None:
    minimal = getting(signed_in_admin()[1])
    for items, levels, experts in SHAPES:
        for name, evenness, wrong in (("", 1, 0), (", near-even", 3, 0), (", 10% wrong", 1, 0.1)):
            baseline, half, full = compare(items, levels, experts, evenness, wrong)
            report(
                f"{items} × {levels}{name}: worst-item error in {half[0]:g} questions",
                half[1],
                at_most=None if name else round(baseline[1], 2),
                note=f"baseline {baseline[1]:.2f} in {baseline[0]:g}; "
                f"at the end {full[1]:.1f} in {full[0]:g}",
            )
    for items, levels in ((10, 2), (5, 3), (8, 4), (20, 4)):
        sheet, rng = weighing(levelled_card(items, levels)), np.random.default_rng(0)
        answers = answer_tradeoffs(sheet, simulated_levels(items, levels, rng), rng)[:-1]
        page, ours = medians(minimal, lambda: next_question(sheet, answers, 0))  # noqa: B023
        report(
            f"{items} × {levels}: next question, in minimal pages",
            ours / page,
            at_most=10,
            note=f"{1000 * ours:.1f} ms",
        )


if __name__ == "__main__":
    main()
