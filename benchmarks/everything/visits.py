"""One request to a route, ready to be sent again and again."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from bs4 import BeautifulSoup
from django.db import transaction
from django.test import override_settings
from django.urls import reverse

from benchmarks.everything.store import Store

PAGE, DOWNLOAD, COMPUTATION = "page", "download", "computation"
Given = dict[str, Any] | Callable[[Store], dict[str, Any]]


@dataclass(frozen=True)
class Visit:
    route: str
    # The route's arguments other than `checklist`.
    arguments: Given | None = None
    label: str = ""
    query: Given | None = None
    # What to post, if anything. With `form`, on top of what the page's form with that field or button holds.
    post: Given | None = None
    form: str = ""
    who: str = "admin"
    status: int | None = None
    htmx: bool = False
    kind: str = PAGE
    # Its cost depends on the card alone.
    by_items: bool = False
    # Runs first, in the request's transaction.
    before: Callable[[Store], object] | None = None

    @property
    def name(self) -> str:
        return f"{'GET' if self.post is None else 'POST'} {self.route}{', ' * bool(self.label)}{self.label}"

    def ready(self, store: Store, scoped: bool) -> Callable[[], None]:
        """A job that sends the request, reads the whole reply, checks its status and rolls back."""
        arguments, query, sent = (
            (given(store) if callable(given) else given) or {}
            for given in (self.arguments, self.query, self.post)
        )
        arguments = arguments | ({"checklist": store.checklist.pk} if scoped else {})
        url, is_api = reverse(self.route, kwargs=arguments, query=query), self.route.startswith("api:")
        client = store.clients["program" if is_api else self.who]
        headers = {"HX-Request": "true"} if self.htmx else {"Idempotency-Key": "1"} if is_api else {}
        sent = _untouched(client.get(url).text, self.form) | sent if self.form else sent
        body = json.dumps(sent) if is_api else urlencode(sent, doseq=True)
        media = "application/json" if is_api else "application/x-www-form-urlencoded"
        status = self.status or (200 if self.post is None or is_api or self.htmx else 302)

        def send() -> None:
            with transaction.atomic():
                if self.before:
                    self.before(store)
                if self.post is None:
                    response = client.get(url, headers=headers)
                else:
                    response = client.post(url, body, media, headers=headers)
                for _chunk in response:
                    pass
                transaction.set_rollback(True)
            # A button that is refused redirects too, with the reason as a message.
            said = [
                m.message for m in getattr(response.wsgi_request, "_messages", ()) if m.level_tag == "error"
            ]
            client.cookies.pop("messages", None)
            if response.status_code != status or said:
                raise RuntimeError(
                    f"{self.name} answered {response.status_code} {said or _complaint(response)}"
                )

        return override_settings(DEMO=True)(send) if self.route.startswith("demo") else send


def _untouched(page: str, having: str) -> dict[str, Any]:
    form = BeautifulSoup(page, "html.parser").select_one(f'form:has([name="{having}"])')
    fields: dict[str, list[str]] = {}
    for field in form.select(
        "[name]:is(select, textarea, [checked], input:not([type=radio], [type=checkbox]))"
    ):
        chosen = (field.find("option", selected=True) or field.option) if field.name == "select" else field
        default = "on" if field.has_attr("checked") else field.text.strip()
        fields.setdefault(field["name"], []).append(chosen.get("value", default))
    return fields


def _complaint(response: Any) -> str:
    page = BeautifulSoup(b"" if response.streaming else response.content, "html.parser")
    return " ".join((page.select_one("[role=alert], .invalid-feedback") or page.main or page).text.split())[
        :200
    ]
