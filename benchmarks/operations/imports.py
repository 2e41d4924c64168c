"""Voting during a long import.

An admin uploads a table of 5,000,000 rows through the site and confirms it, and the worker reads it into a
data set. Meanwhile one expert saves ten times a second. The longest save shows whether anything blocked it.
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.urls import reverse

from benchmarks.operations.stage import Stage, on_both_databases, show, site
from benchmarks.operations.traffic import weights
from outcomes.models import DataSet
from tests.outcomes.support import simulated_cases
from tests.sites import Browser, wait_for


def main(rows: int) -> None:
    stage, done = Stage(experts=3), threading.Event()
    header, block = simulated_cases(1000).split(b"\n", 1)
    table = header + b"\n" + block * (rows // 1000)
    with site() as running, ThreadPoolExecutor(1) as pool:
        expert, admin, path = (
            Browser(running.url),
            Browser(running.url, stage.admin),
            stage.panel.own_url(0, "save"),
        )

        def vote() -> list[float]:
            taken: list[float] = []
            while len(taken) < 3000 and not done.wait(0.1):
                began = time.perf_counter()
                assert expert.post(path, weights(len(taken))).status == 200
                taken.append(1000 * (time.perf_counter() - began))
            return taken

        expert.post(path, weights(0))
        voting, began = pool.submit(vote), time.perf_counter()
        try:
            preview = admin.upload(reverse("outcomes:upload", args=[stage.checklist.pk]), table).location
            assert (admin.get(preview).status, admin.post(preview, {"confirm": 1}).status) == (200, 302)
            data = wait_for(DataSet.objects.filter(job__finished_at__isnull=False).first)
        finally:
            done.set()
        show("rows imported", data.rows, at_least=rows, note=f"in {time.perf_counter() - began:.0f} s")
        show(
            "longest save meanwhile, ms",
            max(voting.result()),
            at_most=1000,
            note=f"of {len(voting.result())}",
        )


if __name__ == "__main__":
    on_both_databases(main, rows=5_000_000)
