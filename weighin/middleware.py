"""What every request passes through, beyond Django's own."""

from collections.abc import Callable
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse

Handler: TypeAlias = Callable[[HttpRequest], HttpResponse]


def answer_health_checks(get_response: Handler) -> Handler:
    """Comes first, because a load balancer asks by plain HTTP and under any host name."""

    def handle(request: HttpRequest) -> HttpResponse:
        if request.path.rstrip("/") != "/healthz":
            return get_response(request)
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1")
        except DatabaseError:
            return HttpResponse("The database does not answer.\n", "text/plain", status=503)
        return HttpResponse("ok\n", "text/plain")

    return handle


def keep_private(get_response: Handler) -> Handler:
    """Pages hold cases and ballots, so no shared cache or search engine may keep one."""

    def handle(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        response["X-Robots-Tag"] = "noindex"
        return response

    return handle


def site_facts(request: HttpRequest) -> dict[str, Any]:
    is_local = urlsplit(settings.SITE_URL).hostname in ("127.0.0.1", "localhost", "::1")
    return {"is_demo": settings.DEMO, "sends_mail": bool(settings.EMAIL_HOST), "is_local": is_local}
