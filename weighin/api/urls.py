from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, include, path, re_path
from django.views.decorators.csrf import csrf_exempt

from weighin.api import views
from weighin.api.gate import error, gated
from weighin.api.root import api


def _guarded(route: URLPattern) -> URLPattern:
    """The description of the API is public. Everything else needs a token."""
    guard = login_not_required if str(route.name).startswith("openapi-") else gated
    return URLPattern(route.pattern, guard(route.callback), name=route.name)


@csrf_exempt
def _elsewhere(request: HttpRequest, rest: str = "") -> HttpResponse:
    return error(404, "The API has no such address. They are listed at /api/v1/docs.")


_routes = [route for route in api.urls[0] if isinstance(route, URLPattern) and route.name != "api-root"]
# django-ninja finds its own address by this name.
_routes.append(re_path("^(?P<rest>.+)?$", _elsewhere, name="api-root"))
urlpatterns = [
    path("c/<uuid:checklist>/api-tokens/", views.tokens, name="api_tokens"),
    path("c/<uuid:checklist>/api-tokens/<uuid:api_token>/revoke/", views.revoke, name="revoke_api_token"),
    path("api/v1/", include((list(map(_guarded, _routes)), "api"))),
]
