"""A large data set from upload to report through the site, and the Outcomes pages against a minimal page.

    python -m benchmarks.outcomes [ROWS]

Requests go through Django's test client, and jobs through a real worker process. The file is that of
`validation_scale`, with 1,000,000 rows and 20 items unless another number is given. The baseline is
`weighin validate` on the same file, with the same subgroup and date, from start to finish. While each job
runs, a small write is timed every 50 ms: the longest shows how long a vote could have had to wait.

Before that, another checklist gets as many assessments, two to a case, as in `bedside`. Outcomes are
uploaded for a tenth of the cases and inserted by SQL for the rest, which is the follow-up list's worst case:
nothing is waiting.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import benchmarks.site  # noqa: F401

# isort: split
from bs4 import BeautifulSoup
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from accounts.models import User
from benchmarks.bedside import card_of, compare, fill_store, published
from benchmarks.harness import ROOT, WEIGHIN, peak_megabytes, report
from benchmarks.validation_scale import CARD, write_cases
from benchmarks.yardstick import getting, signed_in_admin
from checklists.models import Case, Checklist
from outcomes.followup.actions import define_outcome
from outcomes.models import UNFINISHED, Job, Outcome, Run, State
from scoring.card import make_card


class Site:
    def __init__(self, admin: User, client: Client) -> None:
        self.admin, self.client = admin, client
        self.longest_write = 0.0

    def send(self, url: str, **fields: Any) -> str:
        """Post a form, wait for any job that it starts, and give the address that it leads to."""
        response = self.client.post(url, fields)
        if response.status_code != 302:
            raise RuntimeError(f"{url} answered {response.status_code}")
        while Job.objects.filter(state__in=UNFINISHED).exists():
            began = time.perf_counter()
            User.objects.filter(pk=self.admin.pk).update(is_active=True)
            self.longest_write = max(self.longest_write, time.perf_counter() - began)
            time.sleep(0.05)
        if failed := Job.objects.filter(state=State.FAILED).first():
            raise RuntimeError(failed.message)
        return response["Location"]

    def fields(self, url: str) -> dict[str, str]:
        """What a page's form would send untouched."""
        form = BeautifulSoup(self.client.get(url).content, "html.parser").main.form
        plain = {
            e["name"]: e.get("value", "") for e in form.select("input:not([type=radio], [type=checkbox])")
        }
        ticked = {e["name"]: e.get("value", "on") for e in form.select("input[checked]")}
        return plain | ticked | {e.parent["name"]: e["value"] for e in form.select("option[selected]")}


@contextmanager
def timed(name: str, seconds: dict[str, float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    seconds[name] = time.perf_counter() - began
    report(f"{name}, seconds", seconds[name])


def time_data_set(site: Site, rows: int, folder: Path) -> None:
    scorecard = published(make_card(CARD), site.admin)
    checklist, cases, card = scorecard.checklist, folder / "cases.csv", folder / "card.json"
    define_outcome(checklist_id=checklist.pk, by=site.admin, name="Simulated event")
    write_cases(cases, rows)
    card.write_text(scorecard.text)

    def url(route: str, *arguments: Any) -> str:
        return reverse(f"outcomes:{route}", args=[checklist.pk, *arguments])

    seconds: dict[str, float] = {}
    with timed(f"upload of {rows:,} rows and its preview", seconds), cases.open("rb") as file:
        preview = site.send(url("upload"), file=file)
        getting(site.client, preview)()
    with timed("conversion to a data set", seconds):
        site.send(preview, confirm="")
    set_up = checklist.data_sets.get().get_absolute_url()
    with timed("set-up page", seconds):
        fields = site.fields(set_up) | {"sampled": "no", "group_1": "site", "date_column": "day"}
    with timed("check, from the button to the report", seconds):
        site.send(set_up, start="", **fields)
    check = Run.objects.get()
    if check.result["n"] != rows:
        raise RuntimeError("The check lost rows.")
    began = time.perf_counter()
    options = ["--outcome", "event", "--subgroup", "site", "--date", "day", "--pdf", folder / "report.pdf"]
    peak_megabytes([*WEIGHIN, "validate", card, cases, *options])
    command, whole = time.perf_counter() - began, sum(seconds.values())
    report("upload to report / the command", whole / command, note=f"{whole:.1f} s against {command:.1f} s")
    with timed("recalibration", seconds):
        site.send(url("recalibrate", check.pk), method="anchored")
    pages = {
        "overview": url("overview"),
        "report": url("report", check.pk),
        "recalibration": url("recalibration", Run.objects.latest("created_at").pk),
        "cut-off": url("cutoff", check.pk),
    }
    for name, address in pages.items():
        compare(name, site.client, getting(site.client, address), repeats=15)


def assessed_checklist(admin: User, size: int) -> Checklist:
    scorecard = published(card_of(10), admin)
    define_outcome(checklist_id=scorecard.checklist_id, by=admin, name="Event", horizon_days=30)
    with transaction.atomic():
        fill_store(scorecard, [admin] * 2, size)
    return scorecard.checklist


def time_assessments(site: Site, checklist: Checklist, size: int) -> None:
    def url(route: str) -> str:
        return reverse(f"outcomes:{route}", args=[checklist.pk])

    compare("follow-up, every case waiting", site.client, getting(site.client, url("follow_up")), repeats=15)
    seconds: dict[str, float] = {}
    lines = "".join(f"MRN-{number:07},{int(number % 14 == 0)}\n" for number in range(0, size // 10, 2))
    with timed(f"upload of {size // 20:,} outcomes", seconds):
        confirm = site.send(url("upload_outcomes"), file=ContentFile(f"mrn,event\n{lines}", "outcomes.csv"))
        site.send(confirm, confirm="", **site.fields(confirm))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Outcome._meta.db_table} (case_id, value, recorded_at, earlier)"
            f" SELECT id, 0, CURRENT_TIMESTAMP, '[]' FROM {Case._meta.db_table}"
            f" WHERE id NOT IN (SELECT case_id FROM {Outcome._meta.db_table})"
        )
    for name, address in {
        "follow-up, none waiting": url("follow_up"),
        "follow-up, one case": url("follow_up") + "?reference=MRN-0000002",
        "overview, with assessments": url("overview"),
    }.items():
        compare(name, site.client, getting(site.client, address), repeats=15)
    with timed(f"data set from {size:,} assessments", seconds):
        site.send(url("snapshot"))
    with timed("erasing one case from it", seconds):
        site.send(url("erase"), reference="MRN-0000002", sure="on")
    if checklist.data_sets.get().rows != size - 2:
        raise RuntimeError("The data set has lost or kept the wrong rows.")


def main() -> None:
    site, size = Site(*signed_in_admin()), int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    checklist = assessed_checklist(site.admin, size)
    command = [*WEIGHIN, "work", "--with-parent"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=ROOT), tempfile.TemporaryDirectory() as folder:
        time_assessments(site, checklist, size)
        time_data_set(site, size, Path(folder))
    report("longest small write during any job, seconds", site.longest_write)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    report("peak MB of the worker or the command", peak, at_most=2000)


if __name__ == "__main__":
    main()
