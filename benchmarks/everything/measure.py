"""Builds the store at one size, times what matches a pattern, and prints each figure as a line of JSON."""

import functools
import gc
import json
import logging
import os
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import benchmarks.site  # noqa: F401

# isort: split
from django.conf import settings
from django.core.management import get_commands
from django.db import connection

import scoring
from benchmarks.everything import tools
from benchmarks.everything.inputs import Size
from benchmarks.everything.pages import VISITS, routes
from benchmarks.everything.store import Store
from benchmarks.everything.visits import PAGE
from benchmarks.harness import ROOT, medians
from benchmarks.yardstick import getting
from weighin import cli

Job = Callable[[], object]
OURS = ("weighin", "outcomes", "voting", "checklists", "accounts", "scoring")


def uncovered() -> list[str]:
    commands = {*cli._names(), *(name for name, app in get_commands().items() if app in OURS)}
    functions = {name for name in scoring.__all__ if name.islower()}
    return sorted(
        (routes().keys() - {visit.route for visit in VISITS})
        | {f"weighin {name}" for name in commands - tools.COMMANDS.keys()}
        | {f"scoring.{name}" for name in functions - tools.FUNCTIONS.keys()}
    )


@functools.cache
def _caches() -> list[Any]:
    cached = (each for each in gc.get_objects() if type(each) is type(_caches))
    return [each for each in cached if each.__module__.partition(".")[0] in OURS]


def _once(job: Job, *, cold: bool = False) -> float:
    for cache in _caches() if cold else ():
        cache.cache_clear()
    began = time.process_time()
    job()
    return time.process_time() - began


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def time_page(job: Job, minimal: Job) -> dict[str, float]:
    repeats = 9 if _once(job) < 0.1 else 3
    seconds, usual = medians(job, minimal, repeats=repeats, clock=time.process_time)
    cold = min(_once(job, cold=True) for _ in range(2))
    return {"seconds": seconds, "pages": seconds / usual, "cold": cold / usual}


def time_work(job: Job, minimal: Job) -> dict[str, float]:
    # This starts the kernel's count of peak memory afresh.
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds = _megabytes("VmRSS"), _once(job, cold=True)
    rise = _megabytes("VmHWM") - before
    if seconds < 1:
        seconds = statistics.median([seconds, _once(job, cold=True), _once(job, cold=True)])
    usual = medians(minimal, repeats=5, clock=time.process_time)[0]
    return {"seconds": seconds, "pages": seconds / usual, "megabytes": rise}


def time_command(name: str, files: tools.Files) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.everything.child", name, *tools.COMMANDS[name](files)]
    # `restore` needs an empty site.
    apart = {"WEIGHIN_DATA_DIR": str(files.folder / "restored")} if name == "restore" else {}
    done = subprocess.run(command, cwd=ROOT, env=os.environ | apart, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return dict(zip(("seconds", "megabytes"), map(float, done.stdout.split()), strict=True))


def tasks(store: Store) -> Iterator[tuple[str, str, bool, Callable[[], dict[str, float]]]]:
    """Each one's name and kind, whether it depends on the card alone, and how to time it."""
    minimal, arguments = getting(store.clients["admin"]), routes()
    files = tools.Files(store, Path(settings.DATA_DIR))
    for visit in VISITS:
        timer, scoped = (
            time_page if visit.kind == PAGE else time_work,
            "checklist" in arguments.get(visit.route, ()),
        )
        yield visit.name, visit.kind, visit.by_items, lambda: timer(visit.ready(store, scoped), minimal)  # noqa: B023
    for prefix, kind, table in (("job: ", "job", tools.JOBS), ("scoring.", "function", tools.FUNCTIONS)):
        for name, ready in table.items():
            yield prefix + name, kind, name in tools.BY_ITEMS, lambda: time_work(ready(files), minimal)  # noqa: B023
    for name in tools.COMMANDS:
        yield (
            f"weighin {name}",
            "command",
            name in tools.BY_ITEMS,
            functools.partial(time_command, name, files),
        )


def main() -> None:
    if missing := uncovered():
        sys.exit(f"Nothing times these. Add them to pages.py or tools.py: {', '.join(missing)}.")
    pattern, size = sys.argv[1], Size(*map(int, sys.argv[2:]))
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    settings.EMAIL_HOST, settings.EMAIL_BACKEND = (
        "unused.invalid",
        "django.core.mail.backends.dummy.EmailBackend",
    )
    # A large page cache and no waiting for the disk, for the filling only.
    connection.cursor().execute("PRAGMA cache_size=-2000000").execute("PRAGMA synchronous=OFF")
    store = Store(size)
    if not pattern:
        store.fill()
    connection.close()
    for name, kind, by_items, timer in tasks(store):
        if re.search(pattern, name):
            try:
                figures: dict[str, Any] = timer()
            except Exception as error:
                figures = {"failed": f"{type(error).__name__}: {error}"}
            print(json.dumps({"name": name, "kind": kind, "by_items": by_items, **figures}), flush=True)


if __name__ == "__main__":
    main()
