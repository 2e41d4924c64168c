"""Slows the guessing of secret links, without shutting out a room that shares one address.

A route's secret is its `token` argument. An address that tries too many wrong ones can open no new link for
a while. A link that has worked in a browser goes on working there, so nobody is cut off in mid-vote.
"""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

MOST_MISSES = 100
WINDOW_SECONDS = 600
_COOKIE = "known_links"


def _proof(token: str) -> str:
    return salted_hmac("known link", token, algorithm="sha256").hexdigest()[:20]


def _counter(request: HttpRequest) -> str:
    return f"wrong-links:{request.META['REMOTE_ADDR']}"


class GuessingMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if proof := request.META.get("weighin.new_link"):
            if response.status_code == 404:
                cache.set(_counter(request), cache.get(_counter(request), 0) + 1, WINDOW_SECONDS)
            elif response.status_code < 400:
                known = f"{proof}.{request.COOKIES.get(_COOKIE, '')}"[:210]
                secure = settings.SESSION_COOKIE_SECURE
                response.set_cookie(_COOKIE, known, 90 * 86400, secure=secure, httponly=True, samesite="Lax")
        return response

    def process_view(
        self, request: HttpRequest, view: Any, args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        if "token" not in kwargs or (proof := _proof(str(kwargs["token"]))) in request.COOKIES.get(
            _COOKIE, ""
        ):
            return None
        if cache.get(_counter(request), 0) < MOST_MISSES:
            request.META["weighin.new_link"] = proof
            return None
        reason = _("Too many wrong links have been tried from your network. Try yours again in ten minutes.")
        response = render(request, "refused.html", {"reason": reason}, status=429)
        response["Retry-After"] = WINDOW_SECONDS
        return response
