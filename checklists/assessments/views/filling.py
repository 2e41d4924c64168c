"""Filling in a card, for a new assessment or to amend one."""

from typing import Any
from uuid import UUID, uuid4

from django.forms import Form
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.refusals import shown_on
from checklists.access import MemberRequest, members_only
from checklists.assessments import actions
from checklists.assessments.forms import AmendForm, AssessForm
from checklists.assessments.queries import visible_to
from checklists.assessments.questions import as_picked, typed_in
from checklists.assessments.sheet import live_reply, sheet
from checklists.assessments.views.records import assessment_for, case_for, id_in
from checklists.models import Checklist, Role, Scorecard


@never_cache
@members_only(Role.ASSESSOR)
def assess(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    # The form names its card, so a version published meanwhile does not change what is saved.
    card_id = id_in(request.POST, "card") or id_in(request.GET, "card") or checklist.current_id
    if not card_id:
        return render(request, "checklists/assessments/unpublished.html")
    scorecard = _published(checklist, card_id)
    sent = request.POST.copy() if request.method == "POST" else None
    typed = typed_in(scorecard.program, request.POST.dict())
    visible, again = visible_to(request.member), id_in(request.GET, "case")
    reference = again and case_for(request, again).reference
    form = AssessForm(
        sent,
        initial={"assessment_id": uuid4(), "reference": reference},
        card=scorecard.card,
        asks_estimate=checklist.asks_estimate,
    )
    first = None
    if sent and form.is_valid():
        with shown_on(form):
            try:
                saved, _new = actions.save_assessment(
                    scorecard=scorecard, answers=typed, by=request.user, **form.cleaned_data
                )
                return redirect(saved.get_absolute_url() + "?saved")
            except actions.IdTaken:
                first = visible.filter(pk=form.cleaned_data["assessment_id"]).first()
                sent["assessment_id"] = str(uuid4())
                form.add_error(
                    None,
                    _("This form was already saved with other answers. Save again to add a new assessment."),
                )
    recent = visible.order_by("-assessed_at").values_list("occasion", flat=True)[:50]
    context = {"first": first, "again": again, "occasions": sorted(set(recent) - {""})}
    return _page(request, scorecard, form, typed, context, blind=checklist.asks_estimate)


@never_cache
@members_only(Role.ASSESSOR)
def amend(request: MemberRequest, checklist: Checklist, assessment: UUID) -> HttpResponse:
    saved = assessment_for(request, assessment)
    if saved.is_void:
        return redirect(saved)
    program = saved.scorecard.program
    shown_time = timezone.localtime(saved.assessed_at).replace(second=0, microsecond=0)
    initial = {
        "revision": saved.revision,
        "reference": saved.case.reference,
        "occasion": saved.occasion,
        "assessed_at": shown_time.strftime("%Y-%m-%dT%H:%M"),
    }
    form = AmendForm(request.POST or None, initial=initial)
    typed = typed_in(program, request.POST.dict()) if form.is_bound else as_picked(program, saved.answers)
    if form.is_valid():
        given = dict(form.cleaned_data)
        saved.revision = given.pop("revision")
        if given["assessed_at"] == shown_time:
            given["assessed_at"] = None
        with shown_on(form):
            actions.amend_assessment(assessment=saved, answers=typed, by=request.user, **given)
            return redirect(saved.get_absolute_url() + "?saved")
    return _page(request, saved.scorecard, form, typed, {"amending": saved}, blind=False)


@members_only(Role.ASSESSOR)
@require_POST
def live(request: MemberRequest, checklist: Checklist, card: UUID) -> HttpResponse:
    return live_reply(request, _published(checklist, card).program, blind="blind" in request.GET)


def _published(checklist: Checklist, card_id: UUID) -> Scorecard:
    scorecard = get_object_or_404(Scorecard.objects.only("checklist", "text", "version"), pk=card_id)
    if scorecard.checklist_id != checklist.pk or not scorecard.version:
        raise Http404
    return scorecard


def _page(
    request: MemberRequest,
    scorecard: Scorecard,
    form: Form,
    typed: dict[str, str],
    context: dict[str, Any],
    *,
    blind: bool,
) -> HttpResponse:
    live_url = reverse("checklists:live", args=[scorecard.checklist_id, scorecard.pk]) + "?blind" * blind
    context |= {
        "scorecard": scorecard,
        "card": scorecard.card,
        "form": form,
        "sheet": sheet(scorecard.program, live_url, typed, blind=blind),
    }
    return render(request, "checklists/assessments/assess.html", context, status=422 if form.errors else 200)
