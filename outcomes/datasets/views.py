"""Uploading a data set, or making one from the assessments."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from checklists.uploads.actions import discard_upload, start_upload
from checklists.uploads.forms import UploadForm
from checklists.uploads.preview import Preview, own_upload
from outcomes.datasets.actions import create_data_set, snapshot_assessments
from outcomes.followup.queries import definition_of
from outcomes.followup.views import ask_for_definition
from scoring.cases.matching import names_of


@members_only(Role.ADMIN)
def upload(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if not definition_of(checklist):
        return ask_for_definition(request, checklist)
    form = UploadForm.of(request)
    if form.is_valid():
        stored = start_upload(checklist=checklist, file=form.cleaned_data["file"], by=request.user)
        return redirect("outcomes:confirm_upload", checklist.pk, stored.pk)
    items = [item for item in checklist.current.card.items if item.is_asked] if checklist.current else []
    return render(request, "outcomes/datasets/upload.html", {"form": form, "items": items})


@never_cache
@members_only(Role.ADMIN)
def confirm_upload(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponse:
    if made := checklist.data_sets.filter(pk=upload).first():
        return redirect(made.job)
    stored = own_upload(request, upload)
    if "discard" in request.POST:
        discard_upload(stored)
        return redirect("outcomes:upload", checklist.pk)
    expects = names_of(checklist.current.card) if checklist.current else []
    preview = Preview(request, stored, expects=expects, head_only=True)
    with preview.asking():
        if preview.table.columns and preview.confirmed:
            return redirect(create_data_set(upload=stored, by=request.user, expects=expects).job)
    return render(request, "outcomes/datasets/confirm.html", {"preview": preview})


@members_only(Role.ADMIN)
@require_POST
def snapshot(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    return redirect(snapshot_assessments(checklist_id=checklist.pk, by=request.user).job)
