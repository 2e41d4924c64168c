"""The list of rounds, a round's page in each of its states, and the buttons that move it on."""

import functools
from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.refusals import Refused
from checklists.access import MemberRequest, View, members_only
from checklists.models import Checklist, Role
from scoring.errors import BadInput
from voting.delphi.feedback import drawn_result
from voting.experts.mail import mail_experts, mail_is_set_up, reachable
from voting.experts.views import PER_PAGE
from voting.kinds import KINDS, sheet_of
from voting.kinds.base import Plain
from voting.links import invitation_link
from voting.models import FEWEST, Expert, Round
from voting.queries import rounds_of, turnout, with_turnout
from voting.rounds import actions, closing


@members_only(Role.ADMIN)
def rounds(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    listed = with_turnout(rounds_of(checklist).defer("text", "rules", "instructions"))
    context = {"checklist": checklist, "rounds": [(each, KINDS[each.kind]) for each in listed]}
    context["any_closed"] = any(each.closed_at for each in listed)
    return render(request, "voting/rounds/list.html", context)


@never_cache
@members_only(Role.ADMIN)
def round_page(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
    round_ = get_object_or_404(checklist.rounds, pk=round)
    details = {"prepared": _prepared, "open": _open, "closed": _closed}[round_.state](request, round_)
    context = {"checklist": checklist, "round": round_, "kind": KINDS[round_.kind]}
    return render(request, f"voting/rounds/{round_.state}.html", context | details)


def _prepared(request: MemberRequest, round_: Round) -> Plain:
    context: Plain = {"on_panel": Expert.objects.filter(panel=round_.checklist_id).serving().count()}
    try:
        context["sheet"] = sheet = sheet_of(round_)
        sheet.check()
    except BadInput as fault:
        context["fault"] = str(fault)
    if round_.previous:
        context["unseen_comments"] = round_.previous.comments.exclude(key="").filter(shown=False).count()
    return context


def _open(request: MemberRequest, round_: Round) -> Plain:
    ballots = round_.ballots.select_related("expert").defer("answers", "cast", "shown", "recused")
    page = Paginator(ballots.order_by("expert__number"), PER_PAGE).get_page(request.GET.get("page"))
    counts = turnout(round_)
    context = {
        "sheet": sheet_of(round_),
        "page": page,
        "seats": [(each, _unused_invitation(each.expert)) for each in page],
        "turnout": counts,
        "too_few": counts["finished"] < (1 if round_.small_panel else FEWEST),
    }
    if mail_is_set_up():
        context["mail"] = reachable(round_).aggregate(
            fresh=Count("id", filter=Q(mails_sent=0, mail_due=False)),
            remindable=Count("id", filter=Q(mails_sent__gt=0, mail_due=False)),
            due=Count("id", filter=Q(mail_due=True)),
        )
    return context


def _unused_invitation(expert: Expert | None) -> str:
    return invitation_link(expert) if expert and not (expert.link_digest or expert.left) else ""


def _closed(request: MemberRequest, round_: Round) -> Plain:
    drawn = drawn_result(round_.pk)
    proposals = round_.checklist.scorecards.filter(source_path=round_.get_absolute_url(), discarded_at=None)
    return {
        "drawn": drawn,
        "sheet": drawn.sheet,
        "result": drawn.result,
        "proposals": proposals.only("checklist", "version"),
        "sequel": round_.sequels.only("checklist", "number").first(),
        "remarks": round_.comments.aggregate(
            comments=Count("id", filter=~Q(key="")), suggestions=Count("id", filter=Q(key=""))
        ),
    }


def button(act: Callable[[MemberRequest, Round], HttpResponse | None]) -> View:
    """A view for a round's button. Unless it answers for itself, it leads back to the round or the room."""

    @members_only(Role.ADMIN)
    @require_POST
    @functools.wraps(act)
    def view(request: MemberRequest, checklist: Checklist, round: UUID) -> HttpResponse:
        round_ = get_object_or_404(checklist.rounds, pk=round)
        try:
            if response := act(request, round_):
                return response
        except BadInput as refusal:
            messages.error(request, str(refusal))
        return redirect("voting:room", checklist.pk) if "room" in request.POST else redirect(round_)

    return view


@button
def open_(request: MemberRequest, round_: Round) -> None:
    actions.open_round(round_=round_, by=request.user)


@button
def discard(request: MemberRequest, round_: Round) -> HttpResponse:
    actions.discard_round(round_=round_, by=request.user)
    return redirect("voting:rounds", round_.checklist_id)


@button
def close(request: MemberRequest, round_: Round) -> HttpResponse | None:
    try:
        closing.close_round(round_=round_, by=request.user, even_without_results="anyway" in request.POST)
    except closing.NoResults as refusal:
        context = {"round": round_, "reason": str(refusal)}
        return render(request, "voting/rounds/no_results.html", context, status=422)
    return None


@button
def mail(request: MemberRequest, round_: Round) -> None:
    sent = mail_experts(round_=round_, reminder="reminder" in request.POST, by=request.user)
    messages.success(request, ngettext("%d message was sent.", "%d messages were sent.", sent) % sent)
    if refused := reachable(round_).exclude(mail_fault="").count():
        raise Refused(_("%d could not be sent. The list below says why.") % refused)


@button
def reveal(request: MemberRequest, round_: Round) -> None:
    closing.reveal_results(round_=round_, by=request.user)


@button
def propose(request: MemberRequest, round_: Round) -> HttpResponse:
    return redirect(
        closing.propose_from_round(round_=round_, method=request.POST.get("method", ""), by=request.user)
    )


@button
def sequel(request: MemberRequest, round_: Round) -> HttpResponse | None:
    if "room" in request.POST:
        actions.vote_again(previous=round_, by=request.user)
        return None
    return redirect(actions.prepare_sequel(previous=round_, by=request.user))
