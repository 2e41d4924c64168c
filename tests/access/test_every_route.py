"""Crosses every route with every role, another checklist's admin and a stranger."""

import importlib
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from accounts.models import AuditEvent
from checklists.actions import create_checklist
from tests.access.table import ANYONE, MEMBERS

ROUTES = [
    route
    for path in sorted((Path(__file__).parent / "routes").glob("*.py"))
    for route in importlib.import_module(f"tests.access.routes.{path.stem}").ROUTES
]


def site_routes(resolver, prefix="", inherited=()):
    for entry in resolver.url_patterns:
        names = (*inherited, *entry.pattern.regex.groupindex)
        if not isinstance(entry, URLResolver):
            yield f"{prefix}{entry.name}", names
        elif getattr(entry.urlconf_module, "__name__", "") != "allauth.urls":
            yield from site_routes(entry, f"{prefix}{entry.namespace}:" if entry.namespace else prefix, names)


def test_every_route_is_in_the_table():
    assert {name for name, _ in site_routes(get_resolver())} == {route.name for route in ROUTES}


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.name)
def test_a_route_lets_in_only_those_allowed(route, checklist, scorecard, people):
    others = create_checklist(card=scorecard.card, by=people["other_admin"])
    arguments = route.arguments(SimpleNamespace(checklist=checklist, scorecard=scorecard, people=people))
    scoped = "checklist" in dict(site_routes(get_resolver()))[route.name]
    url = reverse(route.name, kwargs=arguments | ({"checklist": checklist.pk} if scoped else {}))

    def attempt(who, method, url):
        with transaction.atomic():
            client = Client()
            if who != "stranger":
                client.force_login(people[who])
            before = AuditEvent.objects.count()
            response = getattr(client, method)(url)
            changed = AuditEvent.objects.count() != before
            transaction.set_rollback(True)
        to_sign_in = response.get("Location", "").startswith(reverse("account_login"))
        return "sign in" if to_sign_in else response.status_code, changed

    for who in sorted(ANYONE):
        for method in ("get", "post"):
            status, changed = attempt(who, method, url)
            if who in route.allowed:
                assert status in (200, 204, 302, 400, 405, 422), (who, method, status)
            else:
                refusals = {"sign in"} if who == "stranger" else {403, 404} if who in MEMBERS else {404}
                assert status in (refusals if scoped else refusals | {401, 403, 404}), (who, method, status)
                assert not changed, (who, method)

    if scoped and any(isinstance(value, UUID) for value in arguments.values()):
        crossed = reverse(route.name, kwargs=arguments | {"checklist": others.pk})
        for method in ("get", "post"):
            assert attempt("other_admin", method, crossed) in ((404, False), (405, False)), method
