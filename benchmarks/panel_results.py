"""A round's results for 500 experts and 100 items, with 2,000 resamples and leave-one-out.

    python -m benchmarks.panel_results

Timed from simulated ballots in memory to the card with its evidence and the results frozen as JSON data,
with Kendall's W and the points under the other two pooling methods. The allowance is 100 minimal pages plus
three times the bare product of a 2,000 × 500 and a 500 × 100 matrix, both timed in the same run.
"""

import random

import numpy as np

import benchmarks.site  # noqa: F401
from benchmarks.harness import medians, report
from benchmarks.yardstick import getting, signed_in_admin
from scoring.panel.ballots import Ratings
from scoring.panel.consensus import consensus
from scoring.panel.frozen import freeze
from scoring.panel.points import aggregate
from scoring.panel.rules import Rule
from scoring.panel.swings import weighing
from tests.panels import levelled_card, random_ballots

EXPERTS, ITEMS, RESAMPLES = 500, 100, 2000


def weighing_job(levels: int, unable: float, method: str):
    sheet = weighing(levelled_card(ITEMS, levels))
    ballots = random_ballots(sheet, EXPERTS, random.Random(0), unable=unable)
    return lambda: freeze(aggregate(sheet, ballots, method=method)[1])


def rating_job():
    rng, items = random.Random(0), {str(item): f"Item {item}" for item in range(ITEMS)}
    ratings = [
        Ratings(
            {key: rng.choice([*range(1, 10), *[7, 8, 9] * 3, "X"]) for key in items}, group=rng.choice("abc")
        )
        for _ in range(EXPERTS)
    ]
    return lambda: freeze(consensus(items, ratings, Rule(every_group=True)))


def main() -> None:
    rng = np.random.default_rng(0)
    panels, shares = rng.random((RESAMPLES, EXPERTS)), rng.random((EXPERTS, ITEMS))
    jobs = {
        "mean": weighing_job(2, 0, "mean"),
        "mean, 5% “cannot judge”": weighing_job(2, 0.05, "mean"),
        "mean, three levels an item": weighing_job(3, 0, "mean"),
        "median": weighing_job(2, 0, "median"),
        "trimmed mean": weighing_job(2, 0, "trimmed"),
        "ratings in three groups": rating_job(),
    }
    minimal = getting(signed_in_admin()[1])
    allowance = 100 * medians(minimal, repeats=200)[0] + 3 * medians(lambda: panels @ shares)[0]
    for name, taken in zip(jobs, medians(*jobs.values(), repeats=7), strict=True):
        note = f"{1000 * taken:.0f} ms of {1000 * allowance:.0f} ms"
        report(f"Results, {name}: share of the allowance", taken / allowance, at_most=1, note=note)


if __name__ == "__main__":
    main()
