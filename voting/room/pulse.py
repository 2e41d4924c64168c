"""How phones follow the room: they ask every few seconds, and one small query mostly says "no change"."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from accounts.links import digest
from voting.models import Expert


def beat_of(beat: int, admitted: bool) -> str:
    return str(beat) if admitted else "waiting"


@login_not_required
def pulse(request: HttpRequest, token: str) -> HttpResponse:
    found = Expert.objects.filter(link_digest=digest(token)).values_list("panel__beat", "admitted")
    beats, headers = [beat_of(*row) for row in found], {"Cache-Control": "no-store"}
    if beats == [request.GET.get("beat")]:
        return HttpResponse(status=204, headers=headers)
    headers["HX-Redirect"] = reverse("voting:home", args=[token])
    return HttpResponse(status=200 if beats else 404, headers=headers)
