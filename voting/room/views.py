"""The chair's page, which is also what the projector shows."""

from uuid import UUID

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from accounts.links import digest, qr_code, site_link
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from scoring.card.base import fold
from voting.delphi.feedback import drawn_result
from voting.experts.actions import admit_experts
from voting.kinds import KINDS
from voting.kinds.base import Plain
from voting.models import Panel, Round
from voting.queries import turnout
from voting.room.actions import discuss, end_room, open_room

MOST_WAITING_SHOWN = 100


@never_cache
@members_only(Role.ADMIN)
def room(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if request.method == "POST":
        return _act(request, checklist)
    panel = Panel.objects.filter(pk=checklist.pk).exclude(join_code="").first()
    if not panel:
        return render(request, "voting/room/start.html", {"checklist": checklist})
    rounds = checklist.rounds.defer("text", "rules")
    current = rounds.exclude(opened_at=None).filter(imported=False).order_by("-opened_at").first()
    context = {"checklist": checklist, "panel": panel, "round": current} | _numbers(panel, current)
    if request.headers.get("HX-Request"):
        if request.GET.get("beat") != str(panel.beat):
            return HttpResponseClientRefresh()
        return render(request, "voting/room/poll.html", context | {"was_waiting": request.GET.get("waiting")})
    link = site_link("voting:join", panel.join_token)
    context |= {
        "qr": qr_code(link),
        "link": link,
        "address": site_link("voting:enter_code").partition("://")[2].rstrip("/"),
        "kind": current and KINDS[current.kind],
        "prepared": [(each, KINDS[each.kind]) for each in rounds.filter(opened_at=None).order_by("number")],
    }
    if current and current.revealed_at:
        drawn = drawn_result(current.pk)
        context |= {"drawn": drawn, "focus": drawn.figures.get(panel.focus)}
    return render(request, "voting/room/projector.html", context)


def _numbers(panel: Panel, current: Round | None) -> Plain:
    waiting = list(panel.experts.filter(admitted=False, left="").order_by("number")[:MOST_WAITING_SHOWN])
    present = panel.experts.serving().exclude(link_digest="")
    names = {fold(name) for name in present.values_list("name", flat=True)} if waiting else set()
    return {
        "waiting": [(expert, fold(expert.name) in names) for expert in waiting],
        "waiting_mark": digest("".join(expert.pk.hex for expert in waiting))[:12],
        "present": present.count(),
        "turnout": current and turnout(current),
    }


def _act(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    posted = request.POST
    chair: Plain = {"checklist_id": checklist.pk, "by": request.user}
    if "start" in posted:
        open_room(**chair)
    elif "end" in posted:
        end_room(**chair)
        return redirect("voting:rounds", checklist.pk)
    elif "discuss" in posted:
        discuss(key=posted["discuss"].replace("\0", "")[:100], **chair)
    elif "admit" in posted:
        admit_experts(expert_ids=_uuids_in(posted["admit"].split() or posted.getlist("waiting")), **chair)
    elif "turn_away" in posted:
        admit_experts(expert_ids=_uuids_in([posted["turn_away"]]), admit=False, **chair)
    return redirect("voting:room", checklist.pk)


def _uuids_in(texts: list[str]) -> list[UUID]:
    try:
        return [UUID(text) for text in texts]
    except ValueError:
        raise BadRequest from None
