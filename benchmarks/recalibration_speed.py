"""A refit with 200 bootstrap corrections on 10,000 × 15, against R's `rms::validate`.

The cases are simulated: 15 yes/no items that share one common cause, with a logistic outcome. Both sides
start with the data in memory. R times `lrm` and `validate(B = 200)`. Weighin times the whole of
`recalibrate(method="refit")`, which also tunes its penalty, rounds to whole points and fits the link in
every resample, corrects the link-only card too, and writes its report. Both are timed in CPU seconds, on one
thread.

R is found as `Rscript` on the PATH, and needs the package rms (conda-forge has `r-rms`).
"""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.checklists_with_outcomes import card_of, study_of
from benchmarks.harness import medians, report
from scoring.recalibration.run import recalibrate
from scoring.stats.logistic import expit
from scoring.validation.study import Settings

R_SCRIPT = """
suppressMessages(library(rms))
cases <- read.csv(commandArgs(TRUE)[1])
formula <- reformulate(setdiff(names(cases), "y"), "y")
set.seed(1)
took <- system.time(result <- validate(lrm(formula, cases, x = TRUE, y = TRUE), B = 200))
cat(took[["user.self"]] + took[["sys.self"]], (result["Dxy", "index.corrected"] + 1) / 2)
"""


def simulated(cases: int, items: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    common = rng.normal(size=(cases, 1))
    x = (0.5 * common + rng.normal(size=(cases, items)) > rng.uniform(0, 1.3, items)).astype(float)
    weights = rng.uniform(0.1, 1, items)
    log_odds = x @ weights
    return x, (rng.random(cases) < expit(log_odds - log_odds.mean() - 1.5)).astype(float), weights


def in_r(rscript: str, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """CPU seconds, and the corrected AUC."""
    with tempfile.TemporaryDirectory() as folder:
        cases, script = Path(folder, "cases.csv"), Path(folder, "validate.R")
        header = ",".join(["y", *(f"x{at}" for at in range(x.shape[1]))])
        np.savetxt(cases, np.column_stack([y, x]), "%d", ",", header=header, comments="")
        script.write_text(R_SCRIPT)
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        output = subprocess.check_output([rscript, script, cases], text=True, env=one_thread)
    seconds, area = map(float, output.split())
    return seconds, area


def main() -> None:
    x, y, weights = simulated(10_000, 15, seed=5)
    card, study = card_of(np.ceil(5 * weights)), study_of(x, y)
    jobs = [lambda each=each: recalibrate(card, study, Settings(), each) for each in ("refit", "anchored")]
    with threadpool_limits(1):
        refit, anchored = medians(*jobs, repeats=7, clock=time.process_time)
    figures = jobs[0]().result["figures"]
    note = f"{figures['resamples']} resamples, corrected AUC {figures['points']['corrected']['auc']:.4f}"
    report("Seconds: refit with bootstrap correction", refit, note=note)
    report("Seconds: anchored with cross-validation", anchored)
    if not (rscript := shutil.which("Rscript")):
        print("Rscript is not on the PATH, so rms::validate was not timed.")
        return
    seconds, area = in_r(rscript, x, y)
    report(
        "rms::validate ÷ refit",
        seconds / refit,
        at_least=50,
        note=f"{seconds:.1f} s, corrected AUC {area:.4f}",
    )


if __name__ == "__main__":
    main()
