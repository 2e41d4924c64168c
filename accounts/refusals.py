"""How an action says no, and how the user gets to read it."""

import errno
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django.views import defaults

from scoring.errors import BadInput


class Refused(BadInput):
    """An action cannot be done. The message is a sentence that the user can act on."""


@contextmanager
def shown_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Put a refusal on the form, so that the page comes back with everything that was typed."""
    try:
        yield
    except BadInput as refusal:
        form.add_error(field, str(refusal))


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error.__cause__
    return (
        getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )


class RefusalMiddleware(MiddlewareMixin):
    """Answers a refusal that no form caught, a full disk or a busy database with a sentence."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, BadInput):
            return _say(request, str(exception), 422, with_user=True)
        if response := _machine_fault(request, exception):
            logging.getLogger(__name__).error("Nothing was saved.", exc_info=exception)
        return response


def server_error(request: HttpRequest) -> HttpResponse:
    """The page for a fault that no view saw, as when a session is read or an upload is taken in."""
    return _machine_fault(request, sys.exception()) or defaults.server_error(request)


def _machine_fault(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if error and is_disk_full(error):
        status, reason = 507, _("The site's disk is full, so this was not saved. Earlier work is safe.")
    elif isinstance(error, OperationalError):
        status, reason = 503, _("The database did not answer, so this was not saved. Earlier work is safe.")
    else:
        return None
    advice = _("Go back and try again. If it keeps happening, tell whoever runs this site.")
    return _say(request, f"{reason} {advice}", status, with_user=False)


def _say(request: HttpRequest, reason: str, status: int, *, with_user: bool) -> HttpResponse:
    if request.headers.get("HX-Request"):
        return HttpResponse(reason, content_type="text/plain; charset=utf-8", status=status)
    page = render_to_string("refused.html", {"reason": reason}, request if with_user else None)
    return HttpResponse(page, status=status)
