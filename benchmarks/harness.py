"""Timing and reporting, the same for every benchmark."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"
WEIGHIN = [sys.executable, "-m", "weighin"]


def medians(
    *jobs: Callable[[], object], repeats: int = 30, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each job's median seconds. The jobs take turns, after one warm-up, so a busy spell slows all alike."""
    taken: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, times in zip(jobs, taken, strict=True):
            began = clock()
            job()
            times.append(clock() - began)
    return [statistics.median(times[1:]) for times in taken]


def peak_megabytes(command: Sequence[str | Path], output: Path | str = os.devnull) -> float:
    """Run a command to its end, and give the most memory that it held."""
    with Path(output).open("wb") as sink:
        process = subprocess.Popen(command, stdout=sink, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_maxrss / 1024


def report(
    name: str, figure: float, *, at_most: float | None = None, at_least: float | None = None, note: str = ""
) -> None:
    """Print one figure beside its target."""
    target = ""
    if at_most is not None:
        target = f"at most {at_most:g}: {'met' if figure <= at_most else 'MISSED'}"
    elif at_least is not None:
        target = f"at least {at_least:g}: {'met' if figure >= at_least else 'MISSED'}"
    print(f"{name:<66}{figure:>10.4g}  {target:<24}{note}", flush=True)
