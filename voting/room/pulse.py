"""How phones follow the room: they ask every few seconds, and one small query mostly says "no change"."""

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from accounts.links import digest

# Plain SQL, because a room asks this 150 times a second and the ORM would take longer than the query.
_BEAT = """
    SELECT beat, admitted FROM voting_expert JOIN voting_panel ON checklist_id = panel_id
    WHERE link_digest = %s
"""


def beat_of(beat: int, admitted: bool) -> str:
    return str(beat) if admitted else "waiting"


@login_not_required
def pulse(request: HttpRequest, token: str) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute(_BEAT, [digest(token)])
        beats = [beat_of(*row) for row in cursor.fetchall()]
    headers = {"Cache-Control": "no-store"}
    if beats == [request.GET.get("beat")]:
        return HttpResponse(status=204, headers=headers)
    headers["HX-Redirect"] = reverse("voting:home", args=[token])
    return HttpResponse(status=200 if beats else 404, headers=headers)
