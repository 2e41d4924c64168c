from collections.abc import Callable
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path, resolve
from django.views.decorators.csrf import csrf_exempt

from voting.models import Expert
from weighin import urls


@login_not_required
@csrf_exempt
def small_transaction(request: HttpRequest, key: UUID) -> HttpResponse:
    with transaction.atomic():
        row = Expert.objects.select_for_update().get(pk=key)
        row.conflicts = request.POST["at"]
        row.save(update_fields=["conflicts"])
    return JsonResponse({"saved": True})


def straight_to_the_view(get_response: Callable) -> Callable:
    def handle(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith("/bare/"):
            return get_response(request)
        match = resolve(request.path_info)
        response = match.func(request, **match.kwargs)
        # Without a length the server would close the connection, which would flatter the save.
        response["Content-Length"] = len(response.content)
        return response

    return handle


urlpatterns = [
    path("bare/<uuid:key>/", small_transaction),
    path("dressed/<uuid:key>/", small_transaction),
    *urls.urlpatterns,
]
