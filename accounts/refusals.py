"""How an action says no, and how the user gets to read it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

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


class RefusalMiddleware(MiddlewareMixin):
    """Answers a refusal that no form caught with its sentence and status 422."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, BadInput):
            return None
        if request.headers.get("HX-Request"):
            return HttpResponse(str(exception), content_type="text/plain; charset=utf-8", status=422)
        return render(request, "refused.html", {"reason": str(exception)}, status=422)
