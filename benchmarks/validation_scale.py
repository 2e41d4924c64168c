"""The whole report on 1,000,000 × 20 against 100,000 × 20: time and peak memory, through the commands.

The cases are simulated, with 10 yes/no items, 4 choices, 4 ranges and 2 per-unit items, so nearly every row
has an answer pattern of its own: the worst case for collapsing. `validate` runs with subgroups, drift by
date, the boosted rival and the PDF. `recalibrate` runs with its default method. Each is timed from start to
finish, reading the CSV included. A small file shows the cost of starting up.
"""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import WEIGHIN, peak_megabytes, report
from scoring.stats.logistic import expit

ITEMS = [
    *({"kind": "yes_no", "points": 1 + at % 3} for at in range(10)),
    *[{"kind": "choice", "levels": [{"code": c, "label": c, "points": p} for p, c in enumerate("abc")]}] * 4,
    *[{"kind": "ranges", "levels": [{"below": 40, "points": 0}, {"below": 60, "points": 1}, {"points": 3}]}]
    * 4,
    *[{"kind": "per_unit", "points": 0.05, "counts": [20, 80]}] * 2,
]
CARD = {
    "format": "weighin/1",
    "title": "Simulated",
    "higher_is": "worse",
    "items": [{"key": f"x{at}", "label": f"Item {at + 1}", **item} for at, item in enumerate(ITEMS)],
    "bands": [{"below": 20, "label": "Low"}, {"label": "High"}],
    "risk": {"outcome": "Simulated event", "intercept": -6, "slope": 0.2},
}


def write_cases(path: Path, rows: int) -> None:
    rng = np.random.default_rng(8)
    columns, log_odds = {}, np.zeros(rows)
    for at, item in enumerate(ITEMS):
        if item["kind"] == "yes_no":
            values = (rng.random(rows) < 0.3).astype(np.int8)
        elif item["kind"] == "choice":
            values = rng.integers(3, size=rows)
        else:
            values = rng.normal(50, 12, rows).round(1)
        log_odds += (values - values.mean()) / values.std() * (0.1 + 0.015 * at)
        columns[f"x{at}"] = pl.Series(list("abc")).gather(values) if item["kind"] == "choice" else values
    columns["site"] = rng.integers(1, 13, rows)
    columns["day"] = np.datetime64("2024-01-01") + rng.integers(700, size=rows)
    columns["event"] = (rng.random(rows) < expit(log_odds - 2)).astype(np.int8)
    pl.DataFrame(columns).write_csv(path)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        card, cases, pdf = (Path(name, each) for each in ("card.json", "cases.csv", "report.pdf"))
        card.write_text(json.dumps(CARD))
        options = {"validate": ["--subgroup", "site", "--date", "day", "--pdf", pdf], "recalibrate": []}
        seconds, memory = {}, {}
        for rows in (1_000, 100_000, 1_000_000):
            write_cases(cases, rows)
            for command, more in options.items():
                began = time.perf_counter()
                memory[command] = peak_megabytes(
                    [*WEIGHIN, command, card, cases, "--outcome", "event", *more]
                )
                seconds[command, rows] = time.perf_counter() - began
    for command in options:
        small, large = seconds[command, 100_000], seconds[command, 1_000_000]
        report(f"{command}: seconds for 1,000 rows", seconds[command, 1_000])
        note = f"{large:.1f} s against {small:.1f} s"
        report(f"{command}: 1,000,000 rows ÷ 100,000 rows", large / small, at_most=12, note=note)
        report(f"{command}: peak MB for 1,000,000 rows", memory[command], at_most=2000)


if __name__ == "__main__":
    main()
