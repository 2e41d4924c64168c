"""Uploading a table of ballots or ratings, and confirming how it is read."""

from uuid import UUID

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from checklists.uploads.actions import discard_upload, settle, start_upload
from checklists.uploads.forms import UploadForm
from checklists.uploads.preview import Preview, own_upload
from checklists.uploads.responses import csv_response
from scoring.panel.tables import EXPERT
from scoring.tables import frames_of
from voting.kinds import KINDS
from voting.models import FEWEST
from voting.rounds.forms import rules_form
from voting.rounds.importing import READERS, import_round


@members_only(Role.ADMIN)
def upload_ballots(request: MemberRequest, checklist: Checklist) -> HttpResponseBase:
    kind = request.GET.get("kind", "")
    kind = kind if kind in READERS else next(iter(READERS))
    if "blank" in request.GET:
        keys = [question.key for question in KINDS[kind](checklist.draft.card, {}, 0).questions]
        return csv_response(frames_of([EXPERT, *keys], []), "ballots.csv")
    posted = request.POST if request.method == "POST" else None
    form, rules = UploadForm.of(request), rules_form(kind, posted, checklist, {})
    if form.is_valid() and rules.is_valid():
        upload = start_upload(checklist=checklist, file=form.cleaned_data["file"], by=request.user)
        settle(upload, kind=kind, rules=rules.rules())
        return redirect("voting:confirm_ballots", checklist.pk, upload.pk)
    context = {"checklist": checklist, "form": form, "rules": rules, "kind": KINDS[kind]}
    return render(request, "voting/rounds/upload.html", context)


@never_cache
@members_only(Role.ADMIN)
def confirm_ballots(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponse:
    stored = own_upload(request, upload)
    if stored.choices.get("kind") not in READERS:
        raise Http404
    preview, imported = Preview(request, stored, expects=[EXPERT]), None
    with preview.asking():
        imported = READERS[stored.choices["kind"]](
            preview.table, checklist.draft.card, stored.choices["rules"]
        )
        if preview.confirmed:
            small = "small_panel" in request.POST
            round_ = import_round(
                checklist_id=checklist.pk, imported=imported, small_panel=small, by=request.user
            )
            discard_upload(stored)
            return redirect(round_)
    context = {"checklist": checklist, "preview": preview, "imported": imported, "fewest": FEWEST}
    return render(request, "voting/rounds/confirm.html", context)
