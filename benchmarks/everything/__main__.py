"""Times every page, API route, background job, command and public Python function, at three sizes.

    python -m benchmarks.everything [--share 0.1] [--only PATTERN]

The full store has 200 checklists, 100 items, 500 experts and 1,000,000 assessments (see `store.py`). Tables
to score have 100,000 rows of 100 items, tables to analyse 20,000, and cards are derived from 12 of their
columns. The second store has a tenth of everything but the items. The small one has 10 items, 5 experts and
100 rows. Each size has its own process and SQLite file, and the smaller two run beside the full one. It needs
Linux, and the tests' requirements.

Times are CPU times, so they leave out waiting for the disk and add up threads. Requests go through Django's
test client and all middleware. Requests and jobs are rolled back, so each meets the same store.

- An ordinary page is the median of up to nine requests, in turns with the minimal page. Its limit is 10
  minimal pages. "Cold" is the same request with every cache of cards and results emptied, as after an edit
  or a restart. Python's own imports and compiled templates stay.
- Downloads, computations, jobs and functions are timed cold: once, or thrice if that takes under a second.
  Their memory is the rise in the process's peak, and a rise under 20 MB counts as 20 MB.
- A command is timed once, from start to exit, and its memory is its peak. `serve` ends at its first page, and
  `work` when it is ready.
- Growth is full size over a tenth, with a limit of 12. What depends on the card alone is set against the
  small store, which has a tenth of the items.

It exits non-zero if a route, command or function has no entry, or if one fails. A missed limit is only shown.
"""

import argparse
import dataclasses
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmarks.everything.inputs import FULL, SMALL, Size
from benchmarks.harness import ROOT

MOST_PAGES, MOST_GROWTH, LEAST_MEGABYTES = 10, 12, 20
Row = dict[str, Any]


def measured(size: Size, pattern: str) -> dict[str, Row]:
    print(f"Timing {size}", file=sys.stderr, flush=True)
    command = [
        sys.executable,
        "-m",
        "benchmarks.everything.measure",
        pattern,
        *map(str, dataclasses.astuple(size)),
    ]
    # An installed copy has its bytecode, and the store must be this run's own.
    unwanted = ("PYTHONDONTWRITEBYTECODE", "DATABASE_URL", "WEIGHIN_")
    local = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    done = subprocess.run(command, stdout=subprocess.PIPE, cwd=ROOT, env=local)
    if done.returncode:
        sys.exit(done.returncode)
    return {row["name"]: row for row in map(json.loads, done.stdout.splitlines())}


def compared(small: Row, tenth: Row, full: Row) -> Row:
    """The full size's figures with their growth. `gap` is the worst of them as a share of its limit."""
    base = small if full["by_items"] else tenth
    row = full | {"small": small, "growth": full["seconds"] / base["seconds"]}
    if full["kind"] == "page":
        # Each is a multiple of its own run's minimal page, which cancels a busy spell.
        row["growth"] = full["pages"] / base["pages"]
        return row | {"gap": max(row["pages"] / MOST_PAGES, row["growth"] / MOST_GROWTH)}
    row["swell"] = max(full["megabytes"], LEAST_MEGABYTES) / max(base["megabytes"], LEAST_MEGABYTES)
    return row | {"gap": max(row["growth"], row["swell"]) / MOST_GROWTH}


def print_table(title: str, headings: str, rows: list[Row], figures: Any) -> None:
    if not rows:
        return
    print(f"\n{title:<62}" + "".join(f"{heading:>10}" for heading in headings.split(",")))
    for row in rows:
        cells = "".join(f"{'':>10}" if figure is None else f"{figure:>10,.1f}" for figure in figures(row))
        print(f"{row['name']:<62}{cells}{'  MISSED' * (row['gap'] > 1)}")


def print_report(rows: list[Row]) -> None:
    pages = [row for row in rows if row["kind"] == "page"]
    print_table(
        "Ordinary pages and API routes, in minimal pages",
        "small,full,cold,growth,full ms",
        pages,
        lambda r: (r["small"]["pages"], r["pages"], r["cold"], r["growth"], 1000 * r["seconds"]),
    )
    for kind in ("download", "computation", "job", "command", "function"):
        print_table(
            f"Not ordinary pages: {kind}s",
            "small ms,full ms,in pages,growth,full MB,growth",
            [row for row in rows if row["kind"] == kind],
            lambda r: (
                *(1000 * r["small"]["seconds"], 1000 * r["seconds"], r.get("pages")),
                *(r["growth"], max(r["megabytes"], 0), r["swell"]),
            ),
        )
    others = [row for row in rows if row["kind"] != "page"]
    print()
    for what, among, figure, limit in (
        ("ordinary requests cost at most {} minimal pages", pages, "pages", MOST_PAGES),
        ("do so when cold", pages, "cold", MOST_PAGES),
        ("entries grow at most {}× in time", rows, "growth", MOST_GROWTH),
        ("that are not pages grow at most {}× in memory", others, "swell", MOST_GROWTH),
    ):
        if among:
            worst, within = max(among, key=lambda row: row[figure]), sum(r[figure] <= limit for r in among)
            print(
                f"{within} of {len(among)} {what.format(limit)}.",
                f"Worst: {worst['name']}, {worst[figure]:.1f}×.",
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--share", type=float, default=1, help="of the full store's rows, such as 0.1")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression for names")
    args, began = parser.parse_args(), time.perf_counter()
    sizes = (SMALL, FULL.times(args.share / 10), FULL.times(args.share))
    with ThreadPoolExecutor(2) as lanes:
        runs = list(lanes.map(lambda size: measured(size, args.only), sizes[::-1]))[::-1]
    if not runs[0]:
        sys.exit("No name matches.")
    failed = {name: row["failed"] for run in runs for name, row in run.items() if "failed" in row}
    rows = [compared(*(run[name] for run in runs)) for name in runs[0] if name not in failed]
    print(f"Full size: {sizes[-1]}")
    print_report(sorted(rows, key=lambda row: -row["gap"]))
    print(f"The run took {time.perf_counter() - began:.0f} s.")
    if failed:
        sys.exit("\n".join(f"FAILED {name}: {reason}" for name, reason in failed.items()))


if __name__ == "__main__":
    main()
