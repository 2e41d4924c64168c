"""What every request passes first: its token, the rate limit and its role. Sessions count for nothing."""

import functools
from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.cache import add_never_cache_headers
from ninja.security import HttpBearer

from checklists.access import Delegate, View
from checklists.models import Checklist, Role
from weighin.api.tokens import REQUESTS_A_MINUTE, count_request, find_token


class ApiRequest(HttpRequest):
    by: Delegate
    checklist: Checklist


class Bearer(HttpBearer):
    """Describes the token in the schema. `gated` has already checked it."""

    def authenticate(self, request: Any, token: str) -> Delegate:
        return request.by


def error(status: int, detail: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def gated(view: View) -> View:
    @login_not_required
    @functools.wraps(view)
    def checked(request: ApiRequest, **kwargs: Any) -> HttpResponseBase:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token := find_token(secret.strip())):
            detail = "Send a valid token in the header “Authorization: Bearer TOKEN”."
            return error(401, detail, {"WWW-Authenticate": "Bearer"})
        if wait := count_request(token):
            detail = f"A token may make {REQUESTS_A_MINUTE:,} requests a minute. Send cases in batches."
            return error(429, detail, {"Retry-After": str(wait)})
        request.by, request.checklist = token.delegate, token.member.checklist
        response = view(request, **kwargs)
        if response.status_code == 405:
            return error(405, f"This address takes {response['Allow']}.", {"Allow": response["Allow"]})
        add_never_cache_headers(response)
        return response

    return checked


def needs(role: Role) -> Callable[[View], View]:
    """For `ninja.decorators.decorate_view`, so that the role is checked before the body is read."""

    def decorate(run: View) -> View:
        @functools.wraps(run)
        def checked(request: ApiRequest, **kwargs: Any) -> HttpResponseBase:
            if not request.by.role.covers(role):
                return error(403, f"This needs a token with the role “{role.value}”.")
            return run(request, **kwargs)

        return checked

    return decorate
