"""From an upload to the outcome, the method and the columns."""

from contextlib import suppress
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from accounts.refusals import shown_on
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from checklists.uploads.actions import discard_upload, start_upload
from checklists.uploads.forms import UploadForm
from checklists.uploads.preview import Preview, own_upload
from outcomes.datasets.actions import create_data_set, name_reference_column
from outcomes.derivation import actions
from outcomes.derivation.forms import KINDS, USES, MethodForm, OutcomeForm, column_changes, is_changed, use_of
from outcomes.derivation.state import data_of, findings_of, plan_of
from outcomes.models import DataSet
from scoring.derivation.kinds import IDENTIFIER
from scoring.derivation.outcome import describe_outcome
from scoring.derivation.plan import Plan
from scoring.derivation.reading import ask_about_numbers
from scoring.derivation.survey import Finding
from scoring.derivation.woe import strength
from scoring.errors import BadInput
from scoring.validation.document import fixed, percent

RECENT = 8


@members_only(Role.ADMIN)
def start(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    form = UploadForm.of(request)
    if form.is_valid():
        stored = start_upload(checklist=checklist, file=form.cleaned_data["file"], by=request.user)
        return redirect("outcomes:derive_confirm", checklist.pk, stored.pk)
    kept = checklist.data_sets.filter(deleted_at=None).exclude(file="").defer("plan", "columns")
    context = {"form": form, "kept": kept.order_by("-created_at")[:RECENT]}
    return render(request, "outcomes/derivation/start.html", context)


@never_cache
@members_only(Role.ADMIN)
def confirm_upload(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponse:
    if made := checklist.data_sets.filter(pk=upload).first():
        return redirect(made.job)
    stored = own_upload(request, upload)
    if "discard" in request.POST:
        discard_upload(stored)
        return redirect("outcomes:derive", checklist.pk)
    preview = Preview(request, stored, head_only=True)
    with preview.asking():
        ask_about_numbers(preview.table)
        if preview.confirmed:
            onward = reverse("outcomes:derive_outcome", args=[checklist.pk, upload])
            return redirect(create_data_set(upload=stored, by=request.user, onward=lambda _data: onward).job)
    return render(request, "outcomes/datasets/confirm.html", {"preview": preview})


@members_only(Role.ADMIN)
def choose_outcome(request: MemberRequest, checklist: Checklist, data: UUID) -> HttpResponse:
    cases = data_of(checklist, data)
    plan = plan_of(cases)
    name = request.GET.get("column", plan.outcome if plan else "")
    form, unusable = None, ""
    if name in cases.columns:
        try:
            form = OutcomeForm(
                describe_outcome(cases.table(columns=[name]), name), plan, request.POST or None
            )
        except BadInput as refusal:
            unusable = str(refusal)
    if form and form.is_valid():
        with shown_on(form):
            actions.choose_outcome(data=cases, by=request.user, **form.choices())
            return redirect("outcomes:derive_method", checklist.pk, data)
    context = {"data": cases, "plan": plan, "column": name, "form": form, "unusable": unusable}
    return render(request, "outcomes/derivation/outcome.html", context)


@members_only(Role.ADMIN)
def choose_method(request: MemberRequest, checklist: Checklist, data: UUID) -> HttpResponse:
    cases = data_of(checklist, data)
    if not (plan := plan_of(cases)):
        return redirect("outcomes:derive_outcome", checklist.pk, data)
    form = MethodForm(plan, request.POST or None)
    if form.is_valid():
        with shown_on(form):
            return redirect(actions.choose_method(data=cases, by=request.user, **form.choices()))
    return render(request, "outcomes/derivation/method.html", {"data": cases, "plan": plan, "form": form})


@members_only(Role.ADMIN)
def columns(request: MemberRequest, checklist: Checklist, data: UUID) -> HttpResponse:
    cases = data_of(checklist, data)
    plan, findings, trouble = plan_of(cases), findings_of(cases), ""
    if plan is None or findings is None:
        return redirect("outcomes:derive_method", checklist.pk, data)
    if request.method == "POST":
        try:
            return _save_columns(request, cases, findings)
        except BadInput as refusal:
            trouble = str(refusal)
    rows = [
        _row(request, at, findings[name], plan) for at, name in enumerate(cases.columns) if name in findings
    ]
    identifiers = [each.name for each in findings.values() if each.reason == IDENTIFIER]
    context = {
        "data": cases,
        "plan": plan,
        "rows": rows,
        "warnings": [each for each in findings.values() if each.warning],
        "identifiers": list(dict.fromkeys(filter(None, [cases.reference_column, *identifiers]))),
        "trouble": trouble,
    }
    return render(request, "outcomes/derivation/columns.html", context)


def _save_columns(request: MemberRequest, cases: DataSet, findings: dict[str, Finding]) -> HttpResponse:
    actions.change_columns(
        data=cases, changes=column_changes(request.POST, cases.columns, findings), by=request.user
    )
    if reference := request.POST.get("reference"):
        name_reference_column(data=cases, column=reference, by=request.user)
    if "build" in request.POST and (plan := plan_of(cases)):
        return redirect(actions.build_card(data=cases, plan=plan.but(alternative=0), by=request.user))
    with suppress(ValueError):
        if (position := int(request.POST.get("open", ""))) >= 0:
            return redirect("outcomes:derive_bands", cases.checklist_id, cases.pk, position)
    return redirect(request.path)


def _row(request: MemberRequest, position: int, finding: Finding, plan: Plan) -> dict[str, Any]:
    own, use, kind = plan.column(finding.name), use_of(plan, finding), finding.read_as or "category"
    about = [finding.holds and f"{finding.holds}.", "" if own.kind else finding.reason]
    about += [_("You changed its bands or direction.")] * is_changed(own)
    row = {
        "position": str(position),
        "name": finding.name,
        "about": " ".join(filter(None, about)),
        "was": f"{use}:{kind}",
        "uses": _options("use", request.POST.get(f"use-{position}", use), get_language()),
        "kinds": _options("kind", request.POST.get(f"kind-{position}", kind), get_language()),
    }
    if finding.information is None:
        return row
    if plan.continuous:
        return row | {"figure": percent(finding.information)}
    return row | {"figure": fixed(finding.information), "strength": strength(finding.information)}


@lru_cache(maxsize=64)
def _options(of: str, picked: str, _language: str) -> SafeString:
    """Rendering these for each of several hundred columns would take most of the page's time."""
    choices = (USES if of == "use" else KINDS).items()
    return format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        ((code, " selected" * (code == picked), label) for code, label in choices),
    )
