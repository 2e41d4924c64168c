"""A checklist's audit trail, as admins read it."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import AuditEvent, User
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role

PAGE = 50


@members_only(Role.ADMIN)
def trail(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    events = AuditEvent.objects.filter(scope=checklist.pk).order_by("-id")
    before = request.GET.get("before", "")
    if before.isdecimal() and len(before) < 19:
        events = events.filter(id__lt=before)
    shown = list(events[: PAGE + 1])
    context = {"rows": _in_words(shown[:PAGE]), "older": shown[PAGE - 1].pk if len(shown) > PAGE else None}
    return render(request, "checklists/trail.html", context)


def _in_words(events: Sequence[AuditEvent]) -> list[dict[str, Any]]:
    mentioned = {name for event in events for name in (event.actor, event.target.removeprefix("accounts."))}
    users = User.objects.filter(pk__in=[name[5:] for name in mentioned if name.startswith("user:")])
    names = {user.actor_id: user.name for user in users}
    kinds = {"expert": _("An expert"), "token": _("API token"), "system": _("Weighin")}
    return [
        {
            "at": f"{timezone.localtime(event.at):%Y-%m-%d %H:%M:%S}",
            "what": event.action.replace(".", " ").replace("_", " ").capitalize(),
            "who": names.get(event.actor) or kinds.get(event.actor.partition(":")[0], event.actor),
            "on": names.get(event.target.removeprefix("accounts.")) or event.target.partition(":")[2][:8],
            "details": ", ".join(
                f"{name.replace('_', ' ')}: {value}" for name, value in event.details.items()
            ),
        }
        for event in events
    ]
