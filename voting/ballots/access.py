"""How an expert, who has no account, is recognised: by a link, and by the browser that claimed it."""

import functools
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from accounts.links import digest, new_token
from checklists.access import View
from voting.models import Expert

DEVICE_COOKIE = "weighin_device"
_A_YEAR = 365 * 24 * 3600


def no_such_link(request: HttpRequest) -> HttpResponse:
    return render(request, "voting/expert/no_link.html", status=404)


def by_private_link(view: View) -> View:
    """Call the view with the expert whom the route's `token` stands for, and then the token."""

    @login_not_required
    @never_cache
    @functools.wraps(view)
    def checked(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponseBase:
        expert = Expert.objects.select_related("panel__checklist").filter(link_digest=digest(token)).first()
        return view(request, expert, token, **kwargs) if expert else no_such_link(request)

    return checked


def with_device(view: View) -> View:
    """Give the view, as `device`, a secret that this browser keeps."""

    @login_not_required
    @never_cache
    @functools.wraps(view)
    def remembering(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        device = request.COOKIES.get(DEVICE_COOKIE) or new_token()
        response = view(request, device=device, **kwargs)
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(DEVICE_COOKIE, device, _A_YEAR, secure=secure, httponly=True, samesite="Lax")
        return response

    return remembering
