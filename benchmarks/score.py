"""The `score` command on a million rows, and on one case from a cold start.

The table is simulated: an id, 8 yes/no answers, 6 choices and 6 numbers, with 1% of the rows holding a blank.
Its baseline is a fresh Python process in which polars reads the file with its defaults and writes it again.
The same is done for the table as a continental Excel saves it (semicolons, decimal commas, CRLF, blanks in a
fifth of the rows). The cold start's baseline is a fresh process that imports Django, numpy and polars.
All times are wall-clock medians of whole processes that take turns.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import WEIGHIN, medians, peak_megabytes, report

ROWS = 1_000_000
LEVELS = ["none", "mild", "moderate", "severe"]
RANGES = [{"below": 20, "points": 3}, {"up_to": 50, "points": 0}, {"below": 80, "points": 1}, {"points": 4}]
KINDS = {
    "sign": (8, {"kind": "yes_no", "points": 2}),
    "grade": (
        6,
        {"kind": "choice", "levels": [{"code": c, "label": c, "points": p} for p, c in enumerate(LEVELS)]},
    ),
    "value": (5, {"kind": "ranges", "valid": [0, 100], "decimals": 1, "levels": RANGES}),
    "count": (1, {"kind": "per_unit", "points": 0.5, "counts": [0, 10]}),
}
CARD = {
    "format": "weighin/1",
    "title": "Simulated",
    "higher_is": "worse",
    "items": [
        {"key": f"{stem}{at}", "label": f"{stem} {at}", **item}
        for stem, (count, item) in KINDS.items()
        for at in range(count)
    ],
    "bands": [{"below": 25, "label": "Low"}, {"label": "High"}],
    "risk": {"outcome": "Simulated event", "intercept": -5, "slope": 0.1},
}
COPY = "import sys, polars as pl; pl.read_csv(sys.argv[1], {0}).write_csv(sys.stdout.buffer, {0})"


def simulated_cases(rows: int, blank_rows: float = 0.01) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    draw = {
        "yes_no": lambda: pl.Series(["no", "yes"]).gather(rng.integers(0, 2, rows)),
        "choice": lambda: pl.Series(LEVELS).gather(rng.integers(0, 4, rows)),
        "ranges": lambda: pl.Series(rng.uniform(0, 100, rows).round(1)),
        "per_unit": lambda: pl.Series(rng.integers(0, 12, rows)),
    }
    columns = {
        item["key"]: draw[item["kind"]]().set(pl.Series(rng.random(rows) < blank_rows / 20), None)
        for item in CARD["items"]
    }
    return pl.DataFrame({"id": np.arange(rows), **columns})


def compare(name: str, card: Path, table: Path, options: str, target: float | None) -> None:
    output, peaks = table.with_suffix(".out"), []
    ours, copy = medians(
        lambda: peaks.append(peak_megabytes([*WEIGHIN, "score", card, table], output)),
        lambda: peak_megabytes([sys.executable, "-c", COPY.format(options), table], output),
        repeats=5,
    )
    report(f"score, {name} / polars copy", ours / copy, at_most=target, note=f"{ours:.2f} s, {copy:.2f} s")
    report(f"score, {name}: peak MB", max(peaks), at_most=target and 1500)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        card, table = Path(folder) / "card.json", Path(folder) / "cases.csv"
        card.write_text(json.dumps(CARD))
        simulated_cases(1).write_csv(table)
        ours, imports = medians(
            lambda: peak_megabytes([*WEIGHIN, "score", card, table]),
            lambda: peak_megabytes([sys.executable, "-c", "import django, numpy, polars"]),
            repeats=11,
        )
        note = f"{ours:.2f} s, {imports:.2f} s"
        report("score, one case from a cold start / imports", ours / imports, at_most=2, note=note)
        simulated_cases(ROWS).write_csv(table)
        compare("1,000,000 × 20", card, table, "", 3)
        simulated_cases(ROWS, 0.2).write_csv(table, separator=";", decimal_comma=True, line_terminator="\r\n")
        compare("the same from Excel", card, table, "separator=';', decimal_comma=True", None)


if __name__ == "__main__":
    main()
