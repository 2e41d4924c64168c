"""The races of `tests/weighin/races.py`, many times over, against `serve`.

A deadlock or a lock that times out answers 503, which fails its race.
"""

import traceback

from accounts import audit
from benchmarks.operations.stage import on_both_databases, show, site
from benchmarks.yardstick import signed_in_admin
from tests.weighin.races import RACES


def main(repeats: int) -> None:
    admin = signed_in_admin()[0]
    with site("--no-worker") as running:
        for race in RACES:
            failed = 0
            for _ in range(repeats):
                try:
                    race(running.url, admin)
                except AssertionError:
                    traceback.print_exc()
                    failed += 1
            show(f"{race.__name__.replace('_', ' ')}, failures", failed, at_most=0, note=f"of {repeats}")
        show("errors in the log", running.printed().count(" ERROR "), at_most=0)
    show("faults in the trail", len(audit.verify().faults), at_most=0)


if __name__ == "__main__":
    on_both_databases(main, repeats=20)
