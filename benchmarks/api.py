"""The API's batch scoring, against an endpoint that only parses and echoes the same JSON.

Both are routes of the same API, with the same token check, called in one process through Django's test
client with a body that is already encoded. The echo uses the standard library's `json`, as django-ninja does
by default; a second echo uses pydantic's faster parser, which is the one that this API reads with.
The cases are the simulated 20-item ones of `benchmarks.score`. Other routes are compared with a
minimal page. All times are medians of jobs that take turns.
"""

import itertools
import json
from collections.abc import Callable

from benchmarks import site  # noqa: F401

# isort: split
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.test import Client
from django.urls import path
from ninja import NinjaAPI
from pydantic_core import from_json, to_json

from benchmarks import yardstick
from benchmarks.harness import medians, report
from benchmarks.score import CARD, simulated_cases
from checklists.actions import create_checklist
from checklists.cards.actions import propose_card, publish_card
from checklists.models import Role
from scoring.card import make_card
from weighin.api.gate import gated
from weighin.api.tokens import create_token

baseline = NinjaAPI(urls_namespace="baseline", openapi_url=None)


@baseline.post("/echo")
def echo(request: HttpRequest) -> JsonResponse:
    return JsonResponse(json.loads(request.body))


@baseline.post("/fast-echo")
def fast_echo(request: HttpRequest) -> HttpResponse:
    return HttpResponse(to_json(from_json(request.body)), content_type="application/json")


def main() -> None:
    yardstick.urlpatterns += [
        path(str(route.pattern), gated(route.callback)) for route in baseline.urls[0][:2]
    ]
    admin, browser = yardstick.signed_in_admin()
    checklist = create_checklist(card=make_card(CARD), by=admin)
    publish_card(scorecard=propose_card(checklist_id=checklist.pk, card=make_card(CARD), by=admin), by=admin)
    secret = create_token(checklist_id=checklist.pk, name="Benchmark", role=Role.ADMIN, by=admin)
    client, keys = Client(headers={"Authorization": f"Bearer {secret}"}), itertools.count()

    def posting(url: str, body: object) -> Callable[[], None]:
        content = json.dumps(body).encode()

        def post() -> None:
            response = client.post(
                url, content, "application/json", headers={"Idempotency-Key": str(next(keys))}
            )
            if response.status_code not in (200, 201):
                raise RuntimeError(f"{url} answered {response.status_code}")

        return post

    for count, target in ((10_000, 3), (100_000, None)):
        body = {"cases": simulated_cases(count).drop("id").to_dicts()}
        jobs = (
            posting("/api/v1/cards/current/score-batch", body),
            posting("/echo", body),
            posting("/fast-echo", body),
        )
        ours, echoed, fast = medians(*jobs, repeats=100_000 // count + 1)
        note = f"{ours * 1000:.0f} ms, {echoed * 1000:.0f} ms"
        report(f"API, a batch of {count:,} cases / echo", ours / echoed, at_most=target, note=note)
        report(f"API, a batch of {count:,} cases / echo by pydantic's parser", ours / fast, at_most=target)

    case = {"answers": simulated_cases(1, 0).drop("id").row(0, named=True)}
    for name, job in (
        ("score one case", posting("/api/v1/cards/current/score", case)),
        ("save an assessment", posting("/api/v1/assessments", case)),
        ("a page of 100 assessments", yardstick.getting(client, "/api/v1/assessments")),
        ("a card", yardstick.getting(client, "/api/v1/cards/current")),
    ):
        ours, minimal = medians(job, yardstick.getting(browser), repeats=100)
        report(f"API, {name} / minimal page", ours / minimal, at_most=10, note=f"{ours * 1000:.1f} ms")


if __name__ == "__main__":
    main()
