"""The public calculator and its switch. It needs no account and stores nothing."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from accounts.links import qr_code, site_link
from checklists.access import MemberRequest, members_only
from checklists.assessments.actions import switch_calculator
from checklists.assessments.sheet import live_reply, sheet
from checklists.models import Checklist, Role, Scorecard


@members_only(Role.ADMIN)
def calculator(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if request.method == "POST":
        switch_calculator(checklist_id=checklist.pk, on="on" in request.POST, by=request.user)
        return redirect("checklists:calculator", checklist.pk)
    link = checklist.public_token and site_link("checklists:public", checklist.public_token)
    return render(
        request, "checklists/assessments/calculator.html", {"link": link, "qr": link and qr_code(link)}
    )


@login_not_required
@never_cache
@require_safe
def public(request: HttpRequest, token: str) -> HttpResponse:
    scorecard = get_object_or_404(Scorecard, checklist__public_token=token, checklist__current=F("pk"))
    live_url = reverse("checklists:public_live", args=[token, scorecard.pk])
    context = {"card": scorecard.card, "sheet": sheet(scorecard.program, live_url)}
    response = render(request, "checklists/assessments/public.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


@login_not_required
@csrf_exempt
@require_POST
def public_live(request: HttpRequest, token: str, card: UUID) -> HttpResponse:
    published = Scorecard.objects.exclude(version=None)
    scorecard = get_object_or_404(published, pk=card, checklist__public_token=token)
    return live_reply(request, scorecard.program, offers_summary=True)
