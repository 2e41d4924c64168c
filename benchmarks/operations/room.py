"""A live room of 300 experts, with an analysis running.

Each expert keeps one connection, saves a weight every 3 s and asks for the room's pulse every 2 s, as the
page does. The projector polls too, and the worker validates 200,000 cases over and over. A request's time
runs from when it was due, so a backlog shows in it. Ten more clients call the bare view meanwhile.

The bare view reads one row under a lock and writes it, in the same server but past all middleware. CPU is
the web process's own (from /proc), over alternating runs of requests with nothing else going on. It leaves
out PostgreSQL's.
"""

import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

from django.urls import reverse

from benchmarks.harness import medians
from benchmarks.operations.stage import Stage, on_both_databases, show, site
from outcomes.models import UNFINISHED, Job, State
from tests.sites import Browser, wait_for
from tests.voting.panel import KEYS
from voting.models import Panel

SETTINGS = "benchmarks.bare.settings"
_RUN = 50


def main(experts: int, seconds: int) -> None:
    stage = Stage(experts)
    # A finished ballot's save does the most work. A third start empty, so the trail is written too.
    for who in range(experts * 2 // 3):
        stage.panel.vote(who, [100, 10, 10, 10, 10])
    data = stage.data_set(200_000)
    with site(DJANGO_SETTINGS_MODULE=SETTINGS) as running:
        _cost(stage, running)
        for seed in range(seconds):
            stage.analyse(data, seed)
        wait_for(Job.objects.filter(state=State.RUNNING).exists)
        before = _cpu_seconds(running)
        _hold_room(stage, running.url, seconds)
        show("share of a core that the web process used", (_cpu_seconds(running) - before) / seconds)
        show("analyses failed", Job.objects.filter(state=State.FAILED).count(), at_most=0)
        show("analyses still to do at the end", Job.objects.filter(state__in=UNFINISHED).count(), at_least=1)


def _change() -> dict[str, int]:
    return {f"w#{random.choice(KEYS[1:])}": random.randint(1, 100), "at": time.time_ns() // 1_000_000}


def _cpu_seconds(running) -> float:
    threads = Path(f"/proc/{running.process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def _cost(stage: Stage, running) -> None:
    browser, key = Browser(running.url), stage.panel.experts[0].pk

    def run_of(path: str) -> Callable[[], None]:
        def run() -> None:
            assert {browser.post(path, _change()).status for _ in range(_RUN)} == {200}

        return run

    paths = (stage.panel.own_url(0, "save"), f"/bare/{key}/", f"/dressed/{key}/")
    save, bare, dressed = medians(
        *map(run_of, paths), repeats=11, clock=lambda: 1000 * _cpu_seconds(running) / _RUN
    )
    show("CPU of a save / the bare view", save / bare, at_most=2, note=f"{save:.2f} ms / {bare:.2f} ms")
    show("CPU of a save / that view through the site's middleware", save / dressed, note=f"{dressed:.2f} ms")


def _hold_room(stage: Stage, url: str, seconds: int) -> None:
    beat, start = Panel.objects.get().beat, time.perf_counter() + 1
    waits, errors = defaultdict(list), []

    def client(browser: Browser, *habits: tuple[str, float, str, int]) -> None:
        """Each habit is a name, its period in seconds, a path and the status that it should get."""
        plan = []
        for habit in habits:
            offset = random.uniform(0, habit[1])
            plan += [(offset + habit[1] * n, habit) for n in range(int(seconds / habit[1]))]
        for due, (name, _period, path, expected) in sorted(plan):
            time.sleep(max(0, start + due - time.perf_counter()))
            try:
                if time.perf_counter() > start + seconds + 30:
                    raise TimeoutError
                posts = name in ("save", "bare")
                reply = (
                    browser.post(path, _change()) if posts else browser.get(path, **{"HX-Request": "true"})
                )
                errors.extend([reply.status] if reply.status != expected else [])
            except (OSError, HTTPException) as error:
                errors.append(type(error).__name__)
            waits[name].append((due, 1000 * (time.perf_counter() - start - due)))

    clients = [
        (
            Browser(url),
            ("save", 3, stage.panel.own_url(who, "save"), 200),
            ("pulse", 2, f"{reverse('voting:pulse', args=[token])}?beat={beat}", 204),
        )
        for who, token in enumerate(stage.tokens)
    ]
    clients += [(Browser(url), ("bare", 1, f"/bare/{each.pk}/", 200)) for each in stage.panel.experts[:10]]
    projector = f"{reverse('voting:room', args=[stage.checklist.pk])}?beat={beat}"
    clients.append((Browser(url, stage.admin), ("projector", 1.5, projector, 200)))
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(lambda each: client(*each), clients))

    note = f"of {sum(map(len, waits.values())):,} requests {set(errors) or ''}"
    show(f"errors, {len(stage.tokens)} experts for {seconds} s", len(errors), at_most=0, note=note)
    for name in ("save", "bare", "pulse"):
        show(f"95th percentile of {name}, ms", statistics.quantiles((ms for _, ms in waits[name]), n=20)[-1])
    first, last = (
        statistics.median(ms for due, ms in waits["save"] if int(3 * due / seconds) == third)
        for third in (0, 2)
    )
    note = f"{first:.0f} ms, then {last:.0f} ms"
    show("backlog: rise of the median save, first to last third, ms", last - first, at_most=100, note=note)


if __name__ == "__main__":
    on_both_databases(main, experts=300, seconds=45)
