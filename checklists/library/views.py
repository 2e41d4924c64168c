"""Browsing the library, trying a card, and making it one's own."""

import functools

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from checklists.access import MemberRequest, may_start_checklists
from checklists.assessments.sheet import live_reply, sheet
from checklists.library.actions import adopt_card, adopt_for_vote
from scoring.library import library_card, library_names
from scoring.program import Program, compile_card


@functools.cache
def _program(name: str) -> Program:
    if name not in library_names():
        raise Http404
    return compile_card(library_card(name))


@require_safe
def library(request: MemberRequest) -> HttpResponse:
    programs = [_program(name) for name in library_names()]
    return render(request, "checklists/library/index.html", {"programs": programs})


@require_safe
def try_card(request: MemberRequest, name: str) -> HttpResponse:
    program = _program(name)
    context = {
        "card": program.card,
        "sheet": sheet(program, reverse("checklists:library_live", args=[name])),
        "may_adopt": may_start_checklists(request.user),
    }
    return render(request, "checklists/library/card.html", context)


@require_POST
def live(request: MemberRequest, name: str) -> HttpResponse:
    return live_reply(request, _program(name), offers_summary=True)


def adopt(request: MemberRequest, name: str) -> HttpResponse:
    if not may_start_checklists(request.user):
        raise PermissionDenied
    if request.method != "POST":
        return redirect("checklists:library_card", name)
    card = _program(name).card
    if "vote" in request.POST:
        return redirect("voting:new_round", adopt_for_vote(card=card, by=request.user).pk)
    checklist = adopt_card(card=card, by=request.user)
    messages.warning(request, _("It is published as version 1. Have it checked locally before real use."))
    return redirect("checklists:assess", checklist.pk)
