"""The woe method against OptBinning's `Scorecard`, both with their defaults.

    uv venv peer && uv pip install --python peer optbinning==1.0.0
    python -m benchmarks.against_optbinning --python peer/bin/python

Speed and memory: 1,000,000 simulated cases with ten numeric columns (straight, curved, skewed, with blanks,
and useless), and 200,000 more held out. Each side runs in a process of its own on the same CSV files. Time
runs from a table in memory to the card; ours includes turning text into numbers. Memory is the process's
peak. The whole `derive` command, which also cross-validates, is set beside the peer's whole process.

Accuracy: each shared data set is cut in five by row number, and each fifth is held out in turn (only the
last, above 20,000 rows). Both sides are told the same columns are categories. OptBinning gives a category
that it has not seen no weight, where a card refuses the row, so such rows count at the average risk here.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import DATA, WEIGHIN, peak_megabytes, report
from scoring.cases.table import read_cases
from scoring.derivation.plan import Plan
from scoring.derivation.run import fit_card
from scoring.derivation.survey import survey
from scoring.program import compile_card
from scoring.stats.logistic import expit
from scoring.stats.ranking import auc
from scoring.tables import read_table

PEER = Path(__file__).with_name("peers") / "optbinning_fit.py"
PLAN = Plan(outcome="outcome", method="woe")
# The outcome column, the event, and a pattern for the columns that are not known in advance.
SETS = {
    "adult": ("Over50K", "1", ""),
    "appendicitis": ("DiagnosisByCriteria", "appendicitis", "TreatmentGroupBinar|AppendicitisComplications"),
    "bank_churn": ("Exited", "1", ""),
    "bank_marketing": ("sign_up", "1", ""),
    "breastcancer": ("Benign", "1", ""),
    "german_credit": ("creditability", "bad", ""),
    "gusto": ("day30", "1", ""),
    "mammo": ("Malignant", "1", ""),
    "pecarn_abdominal": ("intervention", "1", ""),
    "student_dropout": ("dropout", "1", "Target|Curricular.*"),
}
Job = dict[str, object]


def simulated(rows: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(10, rows))
    x[1] = 0.5 * x[0] + 0.85 * x[1]
    log_odds = (
        -2 + 0.8 * x[0] - 0.5 * x[1] + 0.3 * x[2] ** 2 + 0.5 * x[3] + 0.7 * (x[4] > 1)
        + 0.4 * np.tanh(2 * x[5]) + 0.2 * x[6] + 0.1 * x[7]
    )  # fmt: skip
    x[3], x[6] = 1000 * np.exp(x[3]), np.rint(50 + 12 * x[6])
    x[5, rng.random(rows) < 0.1] = np.nan
    outcome = (rng.random(rows) < expit(log_odds)).astype(int)
    return pl.DataFrame({"outcome": outcome} | {f"x{at}": own.round(4) for at, own in enumerate(x)}).fill_nan(
        None
    )


def fit_ours(job: Job) -> dict[str, float]:
    train = read_table(str(job["train"]))
    began = time.perf_counter()
    card = fit_card(train, PLAN)
    seconds = time.perf_counter() - began
    del train
    test = read_table(str(job["test"]))
    totals = read_cases(compile_card(card), test).totals
    area = auc(np.nan_to_num(totals, nan=np.nanmean(totals)), test.numbers("outcome"))
    return {"seconds": seconds, "auc": area.value}


def in_process(command: list, jobs: list[Job], folder: Path) -> tuple[list[dict[str, float]], float, float]:
    """The results, the process's peak megabytes and its seconds."""
    began = time.perf_counter()
    peak = peak_megabytes([*command, json.dumps(jobs)], folder / "out")
    return json.loads((folder / "out").read_text().splitlines()[-1]), peak, time.perf_counter() - began


def large(python: str, folder: Path) -> None:
    job: Job = {"train": str(folder / "train.csv"), "test": str(folder / "test.csv"), "categories": []}
    itself = [sys.executable, "-m", "benchmarks.against_optbinning"]
    # A child's peak memory starts from its parent's, so the parent never holds the large table.
    peak_megabytes([*itself, "--write", json.dumps(job)])
    (peer,), peer_peak, peer_whole = in_process([python, PEER], [job], folder)
    (ours,), peak, _ = in_process([*itself, "--fit"], [job], folder)
    times = f"{ours['seconds']:.2f} s, {peer['seconds']:.1f} s"
    report("1,000,000 × 10: times faster", peer["seconds"] / ours["seconds"], at_least=10, note=times)
    report(
        "1,000,000 × 10: share of its memory",
        peak / peer_peak,
        at_most=1,
        note=f"{peak:.0f}, {peer_peak:.0f} MB",
    )
    areas = f"{ours['auc']:.4f}, {peer['auc']:.4f}"
    report("1,000,000 × 10: held-out AUC above its", ours["auc"] - peer["auc"], at_least=-0.002, note=areas)
    began = time.perf_counter()
    peak = peak_megabytes([*WEIGHIN, "derive", str(job["train"]), "--outcome", "outcome", "--method", "woe"])
    whole = time.perf_counter() - began
    report("1,000,000 × 10: times faster, the whole command", peer_whole / whole, note=f"{whole:.1f} s")
    report("1,000,000 × 10: share of its memory, the whole command", peak / peer_peak, note=f"{peak:.0f} MB")


def splits(name: str, folder: Path) -> list[Job]:
    column, event, late = SETS[name]
    cases = pl.read_csv(DATA / "outcomes" / f"{name}.csv", infer_schema=False).select(
        pl.exclude(f"^({late})$")
    )
    cases = cases.with_columns(outcome=(pl.col(column) == event).cast(pl.Int8)).drop(column)
    columns = survey(read_table(cases), PLAN).findings
    categories = [c.name for c in columns if c.kind == "category" and set(cases[c.name]) - {"0", "1", None}]
    cases = cases.drop(c.name for c in columns if c.kind == "ignore")
    jobs: list[Job] = []
    for fold in range(4 if len(cases) > 20_000 else 0, 5):
        held = np.arange(len(cases)) % 5 == fold
        cases.filter(~held).write_csv(train := folder / f"{name}-train-{fold}.csv")
        cases.filter(held).write_csv(test := folder / f"{name}-test-{fold}.csv")
        jobs.append({"train": str(train), "test": str(test), "categories": categories})
    return jobs


def shared_sets(python: str, folder: Path) -> None:
    jobs = {name: splits(name, folder) for name in SETS}
    results = iter(in_process([python, PEER], [job for own in jobs.values() for job in own], folder)[0])
    gaps = []
    for name, own in jobs.items():
        ours, peer = np.mean([(fit_ours(job)["auc"], next(results)["auc"]) for job in own], axis=0)
        gaps.append(ours - peer)
        report(f"{name}: held-out AUC above its", ours - peer, note=f"{ours:.4f}, {peer:.4f}")
    report("Shared sets: mean held-out AUC above its", float(np.mean(gaps)), at_least=-0.002)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--python", help="the Python that has OptBinning")
    what.add_argument("--write", type=json.loads, help=argparse.SUPPRESS)
    what.add_argument("--fit", type=json.loads, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.write:
        simulated(1_000_000, seed=1).write_csv(args.write["train"])
        simulated(200_000, seed=2).write_csv(args.write["test"])
    elif args.fit:
        print(json.dumps([fit_ours(job) for job in args.fit]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            large(args.python, Path(folder))
            shared_sets(args.python, Path(folder))


if __name__ == "__main__":
    main()
