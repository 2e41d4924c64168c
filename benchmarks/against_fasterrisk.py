"""The integer method against FasterRisk 0.1.10, on mammo, adult and bank_marketing.

    uv venv peer && uv pip install --python peer fasterrisk==0.1.10 "numpy<2"
    python -m benchmarks.against_fasterrisk --python peer/bin/python

Both sides get the same file, without every fifth row, and at most K items with points within ±5. Loss is the
mean log loss on those rows; ours is that of the finished card, through the evaluator. Each side's time runs
from a table in memory to its best card. Ours includes reading the columns from text and banding them. Two
more ratios are given, for work that FasterRisk does not do: with cross-validation, alternatives and the
cards of other sizes, and for the whole command from start-up. FasterRisk takes about three minutes in all.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import DATA, ROOT, WEIGHIN, medians, report
from scoring.cases.table import read_cases
from scoring.derivation.plan import Plan
from scoring.derivation.run import derive, fit_card
from scoring.program import compile_card
from scoring.stats.logistic import log_loss
from scoring.tables import read_table

PEER = Path(__file__).with_name("peers") / "fasterrisk_fit.py"
SETS = ("mammo", "adult", "bank_marketing")


def compare(name: str, train: Path, items: int, python: str) -> None:
    peer = json.loads(subprocess.check_output([python, PEER, train, str(items)]).splitlines()[-1])
    table = read_table(train)
    plan = Plan(outcome=table.columns[0], items=items)
    command = [*WEIGHIN, "derive", train, "--outcome", plan.outcome, "--items", str(items)]
    fit, whole, launched = medians(
        lambda: fit_card(table, plan),
        lambda: derive(table, plan),
        lambda: subprocess.run(command, cwd=ROOT, check=True, capture_output=True),
        repeats=3,
    )
    card = fit_card(table, plan)
    assert card.risk
    assert len(card.items) <= items
    assert all(points in range(-5, 6) for points in card.slots)
    log_odds = card.risk.intercept + card.risk.slope * read_cases(compile_card(card), table).totals
    loss = log_loss(log_odds, table.numbers(plan.outcome), 1) / len(table)
    label = f"{name}, K = {items}"
    report(
        f"{label}: loss above FasterRisk's",
        loss - peer["loss"],
        at_most=0,
        note=f"{loss:.5f}, {peer['loss']:.5f}",
    )
    times = f"{fit:.2f} s, {peer['seconds']:.1f} s"
    report(
        f"{label}: times faster", peer["seconds"] / fit, at_least=None if name == "mammo" else 30, note=times
    )
    report(f"{label}: times faster, with cross-validation", peer["seconds"] / whole, note=f"{whole:.2f} s")
    report(f"{label}: times faster, the whole command", peer["seconds"] / launched, note=f"{launched:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", required=True, help="the Python that has FasterRisk")
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--items", nargs="+", type=int, default=(5, 10))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.sets:
            cases = pl.read_csv(DATA / "outcomes" / f"{name}.csv")
            cases.filter(np.arange(len(cases)) % 5 != 4).write_csv(train := Path(folder) / f"{name}.csv")
            for items in args.items:
                compare(name, train, items, args.python)


if __name__ == "__main__":
    main()
