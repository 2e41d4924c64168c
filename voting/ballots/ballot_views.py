"""The ballot's page, its autosave, and an admin's preview of both."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts.refusals import Refused
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from voting.ballots.access import by_private_link, no_such_link
from voting.ballots.actions import save_answers
from voting.ballots.page import ballot_context, changes_in, echo, last_answers, last_ballot
from voting.delphi.actions import refresh_feedback
from voting.delphi.feedback import live_figures
from voting.kinds import seed_of, sheet_of
from voting.links import private_link
from voting.models import Ballot, Expert
from voting.room.pulse import beat_of


@by_private_link
def ballot(request: HttpRequest, expert: Expert, token: str, round: UUID) -> HttpResponse:
    own = get_object_or_404(expert.ballots.select_related("round").defer("cast", "shown"), round=round)
    round_, last = own.round, last_ballot(own.round, expert.pk)
    sheet, finishing = sheet_of(round_), "finish" in request.POST
    not_asked = sheet.closed_to(own.recused)
    if request.method == "POST":
        try:
            saved = save_answers(
                token=token, round_id=round, changes=_posted(request, own, last), finish=finishing
            )
        except Ballot.DoesNotExist:
            return no_such_link(request)
        if saved.finished and finishing:
            if round_.real_time:
                refresh_feedback(round_=round_)
            messages.success(request, _("Your ballot is in."))
            return redirect("voting:home", token)
        if not (finishing or request.headers.get("HX-Request")):
            return redirect(request.path)
        typed, reading = saved.typed, saved.reading
    elif own.closed or round_.is_overdue:
        return redirect("voting:home", token)
    else:
        typed = own.typed
        reading = sheet.read(typed, not_asked, seed_of(own.pk))
    live = live_figures(round_) if round_.real_time else None
    context = ballot_context(round_, sheet, typed, reading, not_asked, last, live, tried=finishing) | {
        "checklist": expert.panel.checklist,
        "expert": expert,
        "token": token,
        "ballot": own,
        "link": private_link(expert),
        "beat": beat_of(expert.panel.beat, expert.admitted),
        "save_url": reverse("voting:save", args=[token, round]),
        "can_keep": bool(last and reading.missing and last_answers(round_, last)),
    }
    return _page(request, context)


@login_not_required
@csrf_exempt  # The token in the address is the only credential, so another site has none to ride on.
@require_POST
def save(request: HttpRequest, token: str, round: UUID) -> HttpResponse:
    moment = _milliseconds(request, "at")
    try:
        saved = save_answers(token=token, round_id=round, changes=changes_in(request.POST), at=moment)
    except Ballot.DoesNotExist:
        return JsonResponse({"refused": _("Not saved: this link is no longer valid.")}, status=404)
    except Refused as refusal:
        return JsonResponse({"refused": str(refusal)}, status=422)
    return JsonResponse(echo(saved.reading))


@by_private_link
def feedback(request: HttpRequest, expert: Expert, token: str, round: UUID) -> HttpResponse:
    """What the panel has said so far about one question, once the expert has answered it."""
    own = get_object_or_404(expert.ballots.select_related("round").defer("cast", "shown"), round=round)
    key = request.GET.get("key", "")
    answered = not own.closed and f"w#{key}" in own.typed
    figure = live_figures(own.round).get(key) if answered else None
    return render(request, "voting/ballot/live.html", {"figure": figure})


@members_only(Role.ADMIN)
def preview(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    """The ballot as an expert gets it. The page sends all its answers each time, and none is stored."""
    round_ = get_object_or_404(checklist.rounds, pk=round)
    sheet = sheet_of(round_)
    sheet.check()
    typed = {name: text for name, text in changes_in(request.POST).items() if text and sheet.accepts(name)}
    reading = sheet.read(typed, (), sheet.seed)
    if "at" in request.POST:
        return JsonResponse(echo(reading))
    if "finish" in request.POST and reading.is_complete:
        messages.success(request, _("That ballot was complete. As this was a preview, it was not saved."))
        return redirect(round_)
    context = ballot_context(round_, sheet, typed, reading, tried="finish" in request.POST)
    return _page(
        request, context | {"checklist": checklist, "preview": True, "typed": typed, "save_url": request.path}
    )


def _milliseconds(request: HttpRequest, name: str) -> int | None:
    text = request.POST.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 20 else None


def _posted(request: HttpRequest, own: Ballot, last: Ballot | None) -> dict[str, str]:
    shown_at = _milliseconds(request, "since") or 0
    # A page left open must not blank what was answered on another device in the meantime.
    changes = {
        name: text
        for name, text in changes_in(request.POST).items()
        if text or own.answers.get(name, ("", 0))[1] <= shown_at
    }
    if "keep" in request.POST and last:
        given = own.typed | changes
        changes |= {name: text for name, text in last_answers(own.round, last).items() if not given.get(name)}
    return changes


def _page(request: HttpRequest, context: dict) -> HttpResponse:
    fragment = request.headers.get("HX-Request")
    return render(request, "voting/ballot/form.html" if fragment else "voting/ballot/page.html", context)
