"""The voting pages, a save, the next trade-off question and the closing of a large round.

Everything goes through Django's test client, with all middleware, on a panel of 500 simulated experts in
five groups and 100 yes/no items. Each figure is a ratio of median CPU times; the jobs take turns.

- Pages are set against the minimal page. A result is drawn once in a process, so that first view is apart.
- A save changes one answer of a full ballot. It is set against a bare view that reads and updates one row
  in a transaction.
- A trade-off is the post of one answer and the reply with the next pair, on 8 items of 4 levels.
- Closing is the post that closes a round of 500 finished ballots, with 2,000 resamples and leave-one-out.
  Its budget is 100 minimal pages plus three products of 2,000 × 500 resampled counts with the ballots.
  It happens once, and is timed by the clock.
"""

import itertools
import re
import time
from collections.abc import Callable

import numpy as np

import benchmarks.site  # noqa: F401

# isort: split
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.test import Client
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from benchmarks import yardstick
from benchmarks.harness import medians, report
from checklists.actions import create_checklist
from checklists.models import Checklist
from scoring.card import Card
from tests.panels import levelled_card
from tests.voting.panel import Panel
from voting.models import Ballot
from voting.room.actions import open_room
from voting.rounds.closing import reveal_results

EXPERTS, ITEMS, RESAMPLES = 500, 100, 2000
FORM = "application/x-www-form-urlencoded"
rng = np.random.default_rng(1)
admin, chair = yardstick.signed_in_admin()
minimal = yardstick.getting(chair)


@login_not_required
@csrf_exempt
@transaction.atomic
def bare(request: HttpRequest, key: str) -> HttpResponse:
    row = Checklist.objects.select_for_update().get(pk=key)
    row.name = request.POST["name"]
    row.save(update_fields=["name"])
    return HttpResponse("saved")


yardstick.urlpatterns.insert(0, path("bare/<uuid:key>/", bare))


def ratio(job: Callable[[], object], baseline: Callable[[], object] = minimal, repeats: int = 15) -> float:
    taken, usual = medians(job, baseline, repeats=repeats, clock=time.process_time)
    return taken / usual


def posting(client: Client, url: str, body: Callable[[], str], status: int = 200) -> Callable[[], None]:
    def post() -> None:
        if (answered := client.post(url, body(), content_type=FORM).status_code) != status:
            raise RuntimeError(f"{url} answered {answered}")

    return post


def panel_on(card: Card, experts: int) -> Panel:
    checklist = create_checklist(card=card, by=admin)
    return Panel(checklist, admin, [f"Group {at % 5}" for at in range(experts)])


def fill(panel: Panel, lowest: int, highest: int) -> None:
    """Finish every ballot. Rows are written directly, in the form that a save gives them."""
    sheet, now = panel.sheet, timezone.now()
    for key in panel.round.ballots.values_list("id", flat=True):
        votes = [highest, *rng.integers(lowest, highest + 1, len(sheet.questions) - 1).tolist()]
        typed = {question.field: str(vote) for question, vote in zip(sheet.questions, votes, strict=True)}
        Ballot.objects.filter(pk=key).update(
            answers={name: [text, 1_800_000_000_000] for name, text in typed.items()},
            cast=sheet.read(typed, (), 0).cast | {"remarks": [[sheet.questions[key.int % 3].key, "Why?"]]},
            started_at=now,
            finished_at=now,
        )


def pages(urls: dict[str, str], client: Client = chair) -> None:
    for name, url in urls.items():
        report(f"{name} / minimal page", ratio(yardstick.getting(client, url)), at_most=10)


def once(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def closing(panel: Panel, name: str) -> None:
    """Close the open round, against the budget, and draw its results."""
    counts, ballots = rng.random((RESAMPLES, EXPERTS)), rng.random((EXPERTS, ITEMS))
    # By the clock and apart: threads spin on after a product, which would inflate the page and so the budget.
    [page], [product] = medians(minimal), medians(lambda: counts @ ballots)
    taken = once(posting(chair, panel.url("close"), str, 302))
    note = f"{1000 * taken:.0f} ms; a page {1000 * page:.1f} ms, the product {1000 * product:.1f} ms"
    report(f"Closing {name} / budget", taken / (100 * page + 3 * product), at_most=1, note=note)
    report(
        "  its results, first view / minimal page", once(yardstick.getting(chair, panel.url("round"))) / page
    )


def saving(panel: Panel, name: str) -> None:
    phone, values = Client(), itertools.cycle(range(1, 10))
    phone.get(panel.own_url(0))
    save = posting(phone, panel.own_url(0, "save"), lambda: f"w%23i1={next(values)}")
    baseline = posting(phone, f"/bare/{panel.checklist.pk}/", lambda: f"name={next(values)}")
    report(f"A save, {name} / bare transaction", ratio(save, baseline, 200), at_most=2)


def large_panel() -> None:
    panel, phone = panel_on(levelled_card(ITEMS, 2), EXPERTS), Client()
    checklist = panel.checklist.pk
    invitation = reverse("voting:expert", args=[checklist, panel.experts[1].pk])
    for kind, lowest, highest in (("swing", 0, 100), ("ratings", 1, 9)):
        panel.open(kind)
        fill(panel, lowest, highest)
        pages({f"Open round, {kind}": panel.url("round")})
        pages({f"Ballot, {kind}": panel.own_url(0)}, phone)
        saving(panel, f"{kind}, 100 items")
        closing(panel, f"{kind}, 500 × 100")
        pages({f"Results, {kind}": panel.url("round")})
        if kind == "ratings":
            pages({"Comments": panel.url("comments"), "Items": panel.url("items")})
        panel.again()
        fill(panel, lowest, highest)
        pages({f"Ballot with feedback, {kind}": panel.own_url(0)}, phone)
        closing(panel, f"a second round, {kind}")
    pages({name: reverse(f"voting:{name}", args=[checklist]) for name in ("rounds", "new_round", "experts")})
    pages(
        {"One expert": invitation, "Invitation": re.search(r'/invite/[^"]+', chair.get(invitation).text)[0]}
    )
    open_room(checklist_id=checklist, by=admin)
    reveal_results(round_=panel.round, by=admin)
    home = reverse("voting:home", args=[panel.token(0)])
    pages({"Projector": reverse("voting:room", args=[checklist])})
    pages({"Results on a phone": home}, phone)
    pulse = re.search(r'hx-get="([^"]+)"', phone.get(home).text)[1]
    report("A phone's poll / minimal page", ratio(lambda: phone.get(pulse), repeats=100), at_most=1)


def with_middle_levels(items: int) -> None:
    panel, name = panel_on(levelled_card(items, 3), 3), f"swing, {items} items of 3 levels"
    panel.open()
    fill(panel, 0, 100)
    saving(panel, name)
    pages({f"Ballot, {name}": panel.own_url(0)}, Client())


def trade_offs() -> None:
    panel, phone = panel_on(levelled_card(8, 4), 3), Client()
    panel.open("tradeoffs")
    url = panel.own_url(0)
    shown = [phone.get(url).text]

    def answer() -> None:
        name, value = re.search(
            f'id="{rng.choice(["left", "right"])}" name="(.+?)" value="(.+?)"', shown[0]
        ).groups()
        shown[0] = phone.post(url, {name: value}, headers={"HX-Request": "true"}).text

    report("A trade-off and the next pair / minimal page", ratio(answer, repeats=35), at_most=10)


if __name__ == "__main__":
    trade_offs()
    with_middle_levels(15)
    with_middle_levels(ITEMS)
    large_panel()
