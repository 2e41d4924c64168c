"""Defining the outcome, and the follow-up list."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.refusals import Refused, shown_on
from checklists.access import MemberRequest, members_only
from checklists.assessments.queries import visible_to
from checklists.models import Assessment, Case, Checklist, Role
from outcomes.followup import queries
from outcomes.followup.actions import define_outcome, record_outcome
from outcomes.followup.forms import DefinitionForm
from outcomes.models import Definition, Outcome
from scoring.numbers import read_number

_ANSWERS = {"yes": 1.0, "no": 0.0, "unknown": None}


class FindForm(forms.Form):
    reference = forms.CharField(required=False, max_length=300)
    after = forms.UUIDField(required=False)


@dataclass(frozen=True)
class Row:
    """It shows no score, so that the score cannot sway whoever judges the outcome."""

    case: Case
    assessed_at: datetime
    is_due: bool
    outcome: Outcome | None
    action: str


@members_only(Role.ADMIN)
def define(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    card = (checklist.current or checklist.draft).card
    form = DefinitionForm(request.POST or None, queries.definition_of(checklist), card)
    if form.is_valid():
        with shown_on(form):
            define_outcome(
                checklist_id=checklist.pk, by=request.user, is_number=form.is_number, **form.cleaned_data
            )
            if url_has_allowed_host_and_scheme(onward := request.GET.get("next", ""), allowed_hosts=None):
                return redirect(onward if onward.startswith("/") else checklist)
            return redirect("outcomes:overview", checklist.pk)
    return render(request, "outcomes/followup/define.html", {"form": form})


def ask_for_definition(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    """Send an admin to define the outcome, and then back here."""
    return redirect(reverse("outcomes:define", args=[checklist.pk], query={"next": request.get_full_path()}))


@members_only(Role.ASSESSOR)
def follow_up(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if not (definition := queries.definition_of(checklist)):
        if request.member.is_admin:
            return ask_for_definition(request, checklist)
        return render(request, "outcomes/followup/list.html")
    form = FindForm(request.GET)
    asked = form.cleaned_data if form.is_valid() else {}
    visible = visible_to(request.member)
    if reference := asked.get("reference"):
        waiting = queries.Waiting(queries.named(visible, definition, reference), None)
        outcomes = Outcome.objects.in_bulk([each.case_id for each in waiting.assessments])
    else:
        after = visible.filter(pk=asked["after"]).first() if asked.get("after") else None
        waiting, outcomes = queries.due(visible, definition, after), {}
    rows = [_row(each, definition, outcomes.get(each.case_id)) for each in waiting.assessments]
    context = {
        "definition": definition,
        "rows": rows,
        "reference": reference,
        "more_after": waiting.more_after,
    }
    return render(request, "outcomes/followup/list.html", context)


@members_only(Role.ASSESSOR)
@require_POST
def record(request: MemberRequest, checklist: Checklist, case: UUID) -> HttpResponse:
    definition = get_object_or_404(Definition, checklist=checklist)
    found = get_object_or_404(checklist.cases, pk=case)
    if not (assessments := queries.named(visible_to(request.member), definition, found.reference)):
        raise Http404
    if (answer := request.POST.get("answer", "")) in _ANSWERS:
        value = _ANSWERS[answer]
    elif definition.is_number and request.POST.get("value", "").strip():
        value = read_number(request.POST["value"])
    else:
        raise Refused(_("Give the outcome, or say that you could not find it out."))
    record_outcome(case=found, value=value, by=request.user)
    if "HX-Request" not in request.headers:
        return redirect("outcomes:follow_up", checklist.pk)
    row = _row(assessments[0], definition, Outcome.objects.get(case=found))
    return render(request, "outcomes/followup/saved.html", {"definition": definition, "row": row})


def _row(assessment: Assessment, definition: Definition, outcome: Outcome | None) -> Row:
    return Row(
        assessment.case,
        assessment.assessed_at,
        timezone.localdate(assessment.assessed_at) <= definition.last_day_due(timezone.localdate()),
        outcome,
        reverse("outcomes:record", args=[definition.checklist_id, assessment.case_id]),
    )
