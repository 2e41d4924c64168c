"""The bedside's pages against a minimal page, on a large store, and the export's time and memory.

    python -m benchmarks.bedside [ASSESSMENTS]

Each figure is a median of requests through Django's test client, taken in turns with the minimal page.
The 40-item card mixes yes/no, choice, ranges and per-unit items; "voted" adds the 111 resampled panels that
a vote keeps for a card of its size. The store holds 1,000,000 simulated assessments of a 10-item card unless
another number is given, two to a case, from two assessors. They are inserted by SQL with ids in sequence,
which suits the disk better than real ids do. The export is timed on a tenth of them and then on all; its
memory is how far the process's resident size rises while it streams.
"""

import itertools
import json
import random
import resource
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from uuid import UUID, uuid4

import benchmarks.site  # noqa: F401

# isort: split
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from benchmarks.harness import medians, report
from benchmarks.yardstick import getting, signed_in_admin
from checklists.assessments.actions import scored_fields
from checklists.assessments.tallies import recount
from checklists.cards.actions import propose_card, publish_card
from checklists.library.actions import adopt_card
from checklists.models import Assessment, Case, Checklist, Member, Role, Scorecard
from scoring.card import Card, changed, make_card
from weighin.demo.bedside import drawn_answers

KINDS: list[dict[str, Any]] = [
    {"kind": "yes_no", "points": 3},
    {"kind": "choice", "levels": [{"code": f"c{n}", "label": f"Level {n}", "points": n} for n in range(4)]},
    {"kind": "ranges", "valid": [0, 300],
     "levels": [{"below": 60, "points": 2}, {"up_to": 99, "points": 0}, {"points": 3}]},
    {"kind": "per_unit", "points": 1, "counts": [0, 4], "valid": [0, 50], "whole": True},
]  # fmt: skip


def card_of(size: int) -> Card:
    items = [{"key": f"item{n}", "label": f"Item {n}", **KINDS[n % 4]} for n in range(size)]
    return make_card({
        "title": f"{size} items", "higher_is": "worse", "items": items,
        "bands": [{"below": size, "label": "Low"}, {"below": 2 * size, "label": "Medium"}, {"label": "High"}],
        "risk": {"outcome": "Event", "intercept": -4, "slope": 1.5 / size},
    })  # fmt: skip


def published(card: Card, by: User) -> Scorecard:
    return adopt_card(card=card, by=by).scorecards.get()


def posting(
    client: Client, url: str, sent: Callable[[], dict[str, Any]], status: int = 200
) -> Callable[[], None]:
    def post() -> None:
        response = client.post(url, urlencode(sent()), "application/x-www-form-urlencoded")
        if response.status_code != status:
            raise RuntimeError(f"{url} answered {response.status_code}")

    return post


def compare(
    name: str, client: Client, job: Callable[[], None], target: float | None = 10, repeats: int = 30
) -> None:
    minimal, taken = medians(getting(client), job, repeats=repeats)
    report(f"{name} / minimal page", taken / minimal, at_most=target, note=f"{1000 * taken:.1f} ms")


def time_forms(admin: User, client: Client) -> None:
    rng, plain = random.Random(1), card_of(40)
    panels = [[0, *((points or 0) * rng.uniform(0.5, 1.5) for points in plain.slots)] for _ in range(111)]
    voted = changed(
        plain, evidence={"origin": "vote", "resampled": [[round(p) for p in row] for row in panels]}
    )
    for name, card, answered in (
        ("half filled", plain, 20),
        ("complete", plain, 40),
        ("complete, voted", voted, 40),
    ):
        scorecard = published(card, admin)
        drawn = [list(drawn_answers(scorecard.program, rng).items())[:answered] for _ in range(50)]
        forms = itertools.cycle([{f"a:{key}": value for key, value in answers} for answers in drawn])
        url = reverse("checklists:live", args=[scorecard.checklist_id, scorecard.pk])
        compare(
            f"live update, 40 items, {name}", client, posting(client, url, forms.__next__), 3, repeats=200
        )

    scorecard = published(card_of(100), admin)
    url = reverse("checklists:assess", args=[scorecard.checklist_id])
    answers = {f"a:{key}": value for key, value in drawn_answers(scorecard.program, rng).items()}
    compare("form, 100 items", client, getting(client, url))
    compare(
        "save, 100 items", client, posting(client, url, lambda: answers | {"assessment_id": uuid4()}, 302)
    )
    for route in ("assessment", "amend"):
        url = reverse(f"checklists:{route}", args=[scorecard.checklist_id, scorecard.assessments.all()[0].pk])
        compare(f"{route}, 100 items", client, getting(client, url))
    compare("library", client, getting(client, reverse("checklists:library")))
    compare("library card", client, getting(client, reverse("checklists:library_card", args=["news2"])))


@transaction.atomic
def fill_store(scorecard: Scorecard, assessors: list[User], count: int, first: int = 0) -> None:
    """Inserts by SQL, since saving a million one by one would take an hour."""
    rng, began = random.Random(first), timezone.now() - timedelta(days=400)
    results = [scored_fields(scorecard, drawn_answers(scorecard.program, rng)) for _ in range(1000)]
    stored = [(json.dumps(r["answers"]), r["total"], r["score"], r["band"], r["risk"]) for r in results]
    checklist, card, at = (
        scorecard.checklist_id.hex,
        scorecard.pk.hex,
        connection.ops.adapt_datetimefield_value,
    )
    numbers = range(first, first + count)

    def key(number: int) -> str:
        return f"{number:032x}"

    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Case._meta.db_table} (id, checklist_id, reference, key) VALUES (%s, %s, %s, %s)",
            ((key(n), checklist, f"MRN-{n:07}", f"mrn-{n:07}") for n in numbers[::2]),
        )
        cursor.executemany(
            f"INSERT INTO {Assessment._meta.db_table} (id, checklist_id, scorecard_id, case_id, assessor_id,"
            " is_latest, assessed_at, saved_at, answers, total, score, band, risk, fingerprint,"
            " occasion, flags, override_band, override_reason, is_void, revision)"
            f" VALUES ({'%s, ' * 13}'', '', '[]', '', '', false, 1)",
            (
                (key(n), checklist, card, key(n - n % 2), assessors[n % 50 < 2].pk, bool(n % 2))
                + (at(began + timedelta(seconds=30 * n)),) * 2
                + rng.choice(stored)
                for n in numbers
            ),
        )
    recount(scorecard.checklist_id)


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def time_export(client: Client, url: str) -> tuple[float, float, int]:
    """Seconds, the rise in megabytes, and rows."""
    began, before, most, rows = time.perf_counter(), resident_megabytes(), 0.0, -1
    for chunk in client.get(url).streaming_content:
        rows, most = rows + chunk.count(b"\n"), max(most, resident_megabytes() - before)
    return time.perf_counter() - began, most, rows


def time_store(admin: User, client: Client, size: int) -> None:
    assessor, own = signed_in_admin()
    old = published(card_of(10), admin)
    checklist = old.checklist_id
    Member.objects.create(checklist_id=checklist, user=assessor, role=Role.ASSESSOR)
    Checklist.objects.filter(pk=checklist).update(own_cases_only=True)
    new = publish_card(scorecard=propose_card(checklist_id=checklist, card=old.card, by=admin), by=admin)
    tenth = size // 20 * 2
    fill_store(old, [admin, assessor], tenth)
    fill_store(new, [admin, assessor], size - tenth, tenth)
    middle = UUID(int=size // 4 * 2)

    def url(route: str, *arguments: UUID) -> str:
        return reverse(f"checklists:{route}", args=[checklist, *arguments])

    pages = {
        "list": url("assessments"),
        "list, halfway back": url("assessments") + f"?before={middle}",
        "list, old version": url("assessments") + "?version=1",
        "search, one case": url("assessments") + f"?q=MRN-{middle.int:07}",
        "search, every case": url("assessments") + "?q=MRN",
        "worklist": url("worklist"),
        "worklist, halfway down": url("worklist") + f"?page={size // 110}",
        "totals": url("totals"),
        "result": url("assessment", middle),
        "form": url("assess"),
    }
    for name, address in pages.items():
        compare(f"{name}, {size:,} stored", client, getting(client, address), repeats=15)
    for name in ("list", "list, old version", "search, every case", "worklist"):
        compare(f"{name}, own cases only (4% of them)", own, getting(own, pages[name]), repeats=15)
    answers = {f"a:{key}": value for key, value in drawn_answers(new.program, random.Random(2)).items()}
    compare("save", client, posting(client, url("assess"), lambda: answers | {"assessment_id": uuid4()}, 302))

    few, few_memory, few_rows = time_export(client, url("export_assessments") + "?version=1")
    every, memory, rows = time_export(client, url("export_assessments"))
    if few_rows != tenth or rows != Assessment.objects.filter(checklist=checklist).count():
        raise RuntimeError("The export lost or repeated rows.")
    report(
        "export, ten times the rows / time", every / few, at_most=12, note=f"{rows:,} rows in {every:.1f} s"
    )
    report("export, rise in memory (MB), a tenth", few_memory)
    report("export, further rise in memory (MB), all", memory)


def main() -> None:
    admin, client = signed_in_admin()
    time_forms(admin, client)
    if size := int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000:
        time_store(admin, client, size)


if __name__ == "__main__":
    main()
