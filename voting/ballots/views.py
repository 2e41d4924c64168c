"""An expert's pages other than the ballot: the invitation, their home, results and their own details."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from voting.ballots.access import by_private_link, no_such_link, with_device
from voting.ballots.actions import (
    AlreadyClaimed,
    claim_invitation,
    declare_interests,
    holds_invitation,
    withdraw,
)
from voting.ballots.forms import ConsentForm, InterestsForm
from voting.delphi.feedback import drawn_result
from voting.experts.actions import open_rounds
from voting.experts.mail import mail_is_set_up, mail_private_link
from voting.kinds import KINDS
from voting.links import invitation_token, private_link, private_token
from voting.models import Expert, Round
from voting.room.pulse import beat_of


@with_device
def invitation(request: HttpRequest, expert: UUID, token: str, device: str) -> HttpResponse:
    """A GET changes nothing, so a mail scanner does not use the invitation up."""
    invited = Expert.objects.select_related("panel__checklist").filter(pk=expert, left="").first()
    if not (invited and constant_time_compare(token, invitation_token(invited))):
        return no_such_link(request)
    if holds_invitation(invited, device):
        return redirect("voting:home", private_token(invited))
    if invited.link_digest:
        return _already_used(request, invited)
    form = ConsentForm(
        request.POST if request.method == "POST" else None,
        checklist_id=invited.panel_id,
        already=invited.recused,
        initial={"private_email": invited.email},
    )
    if not mail_is_set_up():
        del form.fields["private_email"]
    if form.is_valid():
        details = {name: value for name, value in form.cleaned_data.items() if name != "consent"}
        try:
            return redirect("voting:home", claim_invitation(expert=invited, device=device, **details))
        except AlreadyClaimed:
            return _already_used(request, invited)
    small = open_rounds(invited.panel_id).filter(small_panel=True).exists()
    context = {"form": form, "expert": invited, "panel": invited.panel, "small_panel": small}
    return render(request, "voting/expert/consent.html", context)


@by_private_link
def home(request: HttpRequest, expert: Expert, token: str) -> HttpResponse:
    """Leads to the ballot that is due. In a live room it shows whatever the room is at."""
    panel = expert.panel
    ballots = list(
        expert.ballots.select_related("round")
        .defer("answers", "cast", "shown", "round__text", "round__rules")
        .order_by("-round__opened_at")
    )
    for ballot in ballots[:1] if panel.join_code else reversed(ballots):
        if not (ballot.closed or ballot.round.is_overdue) and (ballot.sealed or not ballot.finished_at):
            return redirect("voting:ballot", token, ballot.round_id)
    context = {
        "expert": expert,
        "token": token,
        "link": private_link(expert),
        "beat": beat_of(panel.beat, expert.admitted),
        "ballots": [(ballot, KINDS[ballot.round.kind]) for ballot in ballots],
        "latest": ballots[0] if ballots else None,
    }
    if panel.join_code and ballots and ballots[0].round.revealed_at:
        drawn = drawn_result(ballots[0].round_id)
        context |= {"round": ballots[0].round, "drawn": drawn, "focus": drawn.figures.get(panel.focus)}
        return render(request, "voting/expert/results.html", context)
    return render(request, "voting/expert/home.html", context)


@by_private_link
def results(request: HttpRequest, expert: Expert, token: str, round: UUID) -> HttpResponse:
    revealed = get_object_or_404(Round, pk=round, ballots__expert=expert, revealed_at__isnull=False)
    context = {"expert": expert, "token": token, "round": revealed, "drawn": drawn_result(revealed.pk)}
    return render(request, "voting/expert/results.html", context)


@by_private_link
def details(request: HttpRequest, expert: Expert, token: str) -> HttpResponse:
    if "withdraw" in request.POST:
        withdraw(expert=expert)
        return render(request, "voting/expert/withdrawn.html")
    form = InterestsForm(
        request.POST or None, checklist_id=expert.panel_id, already=expert.recused, initial=vars(expert)
    )
    if form.is_valid():
        declare_interests(expert=expert, **form.cleaned_data)
        messages.success(request, _("Your declaration is saved."))
        return redirect("voting:home", token)
    context = {
        "expert": expert,
        "panel": expert.panel,
        "token": token,
        "form": form,
        "link": private_link(expert),
    }
    return render(request, "voting/expert/details.html", context)


def _already_used(request: HttpRequest, expert: Expert) -> HttpResponse:
    if sent := "send" in request.POST:
        mail_private_link(expert)
    context = {"can_mail": mail_is_set_up() and bool(expert.private_email), "sent": sent}
    return render(request, "voting/expert/used.html", context)
