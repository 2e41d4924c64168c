"""One saved assessment, and one case."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.forms import Form
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from accounts.refusals import shown_on
from checklists.access import MemberRequest, members_only
from checklists.assessments import actions
from checklists.assessments.export import as_fhir
from checklists.assessments.forms import OverrideForm, VoidForm
from checklists.assessments.history import MOST_PLOTTED, changes_of, timeline
from checklists.assessments.queries import of_cases, sees_only_own, visible_to
from checklists.assessments.results import Reading
from checklists.assessments.rows import for_rows, moment, rows_of, tone_of
from checklists.assessments.sheet import result_context
from checklists.assessments.tallies import NEWEST_FIRST
from checklists.models import Assessment, Case, Checklist, Role
from checklists.uploads.responses import attachment

PER_PAGE = 25


def id_in(sent: Mapping[str, Any], name: str) -> UUID | None:
    try:
        return UUID(sent[name]) if sent.get(name) else None
    except ValueError:
        raise Http404 from None


def assessment_for(request: MemberRequest, key: UUID) -> Assessment:
    return get_object_or_404(
        visible_to(request.member).select_related("case", "scorecard", "assessor"), pk=key
    )


def case_for(request: MemberRequest, key: UUID) -> Case:
    found = get_object_or_404(request.member.checklist.cases, pk=key)
    if sees_only_own(request.member) and not of_cases(request.member, [key]).exists():
        raise Http404
    return found


@never_cache
@members_only(Role.ASSESSOR)
def assessment(request: MemberRequest, checklist: Checklist, assessment: UUID) -> HttpResponse:
    saved = assessment_for(request, assessment)
    reading = Reading.saved(saved)
    theirs = for_rows(of_cases(request.member, [saved.case_id])).order_by(*NEWEST_FIRST)
    context = result_context(reading) | {
        "assessment": saved,
        "when": moment(saved.assessed_at),
        "override_tone": tone_of(saved.override_band, reading.program.card),
        "summary": _summary(saved, reading),
        "history": changes_of(saved),
        "timeline": timeline(rows_of(theirs[:MOST_PLOTTED])),
    }
    return render(request, "checklists/assessments/assessment.html", context)


@never_cache
@members_only(Role.ASSESSOR)
def fhir(request: MemberRequest, checklist: Checklist, assessment: UUID) -> HttpResponse:
    return JsonResponse(
        as_fhir(assessment_for(request, assessment)),
        content_type="application/fhir+json",
        headers=attachment(f"assessment-{assessment}.json"),
    )


def _summary(saved: Assessment, reading: Reading) -> str:
    override = {"band": saved.override_band, "reason": saved.override_reason}
    text = reading.summary(
        _("Band overridden to %(band)s: %(reason)s") % override if saved.override_band else "",
        ", ".join(
            filter(None, [_("Case %s") % saved.case.reference, saved.occasion, moment(saved.assessed_at)])
        ),
    )
    return _("VOID: %s") % text if saved.is_void else text


@never_cache
@members_only(Role.ASSESSOR)
def case(request: MemberRequest, checklist: Checklist, case: UUID) -> HttpResponse:
    found = case_for(request, case)
    theirs = for_rows(of_cases(request.member, [found.pk])).order_by(*NEWEST_FIRST)
    page = Paginator(theirs, PER_PAGE).get_page(request.GET.get("page"))
    context = {"case": found, "page": page, "timeline": timeline(rows_of(page))}
    return render(request, "checklists/assessments/case.html", context)


@never_cache
@members_only(Role.ASSESSOR)
def override(request: MemberRequest, checklist: Checklist, assessment: UUID) -> HttpResponse:
    saved = assessment_for(request, assessment)
    initial = {"revision": saved.revision, "band": saved.override_band}
    form = OverrideForm(request.POST or None, initial=initial, card=saved.scorecard.card, computed=saved.band)
    if form.is_valid():
        saved.revision, band, reason = (form.cleaned_data[name] for name in ("revision", "band", "reason"))
        with shown_on(form):
            # A double tap finds it done.
            if (band, reason) != (saved.override_band, saved.override_reason):
                actions.override_band(assessment=saved, band=band, reason=reason, by=request.user)
            return redirect(saved)
    return _asking(request, "override", saved, form)


@never_cache
@members_only(Role.ASSESSOR)
def void(request: MemberRequest, checklist: Checklist, assessment: UUID) -> HttpResponse:
    saved = assessment_for(request, assessment)
    form = VoidForm(request.POST or None, initial={"revision": saved.revision})
    if not saved.is_void and form.is_valid():
        saved.revision = form.cleaned_data["revision"]
        with shown_on(form):
            saved = actions.void_assessment(
                assessment=saved, reason=form.cleaned_data["reason"], by=request.user
            )
    return _asking(request, "void", saved, form)


def _asking(request: MemberRequest, page: str, saved: Assessment, form: Form) -> HttpResponse:
    if saved.is_void:
        return redirect(saved)
    context = {"assessment": saved, "row": rows_of([saved])[0], "form": form}
    return render(request, f"checklists/assessments/{page}.html", context, status=422 if form.errors else 200)
