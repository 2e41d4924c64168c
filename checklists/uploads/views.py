"""Scoring a table in bulk: upload it, confirm the matching, see the counts, download."""

import dataclasses
from datetime import timedelta
from pathlib import PurePath
from uuid import UUID

import numpy as np
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role, Scorecard, Upload
from checklists.uploads.actions import KEPT_FOR, discard_upload, finish_scoring, settle, start_upload
from checklists.uploads.forms import UploadForm
from checklists.uploads.matching import MatchingForm
from checklists.uploads.preview import Preview, own_upload, table_of
from checklists.uploads.responses import csv_response
from scoring.cases.table import REASONS, Cases, Matching, names_of, read_cases
from scoring.tables import frames_of

_PROBLEMS_SHOWN = 20


@members_only(Role.ASSESSOR)
def bulk(request: MemberRequest, checklist: Checklist) -> HttpResponseBase:
    scorecard = checklist.current
    form = UploadForm.of(request)
    if scorecard and "blank" in request.GET:
        asked = [item.key for item in scorecard.card.items if item.is_asked]
        return csv_response(frames_of(["case"] * ("case" not in asked) + asked, []), "cases.csv")
    if scorecard and form.is_valid():
        upload = start_upload(checklist=checklist, file=form.cleaned_data["file"], by=request.user)
        settle(upload, scorecard=str(scorecard.pk))
        return redirect("checklists:bulk_matching", checklist.pk, upload.pk)
    context = {"form": form, "scorecard": scorecard, "hours": KEPT_FOR // timedelta(hours=1)}
    return render(request, "checklists/uploads/bulk.html", context)


@never_cache
@members_only(Role.ASSESSOR)
def bulk_matching(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponse:
    stored, scorecard = _started(request, upload)
    preview = Preview(request, stored, expects=names_of(scorecard.card))
    form = None
    with preview.asking():
        earlier = Matching(**stored.choices.get("matching", {}))
        form = MatchingForm(scorecard.program, preview.table, request.POST, earlier)
        if preview.confirmed and form.is_valid():
            settle(stored, matching=dataclasses.asdict(form.matching))
            return redirect("checklists:bulk_result", checklist.pk, upload)
    return render(request, "checklists/uploads/bulk_matching.html", {"preview": preview, "matching": form})


@never_cache
@members_only(Role.ASSESSOR)
def bulk_result(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponseBase:
    stored, scorecard = _started(request, upload)
    if "matching" not in stored.choices:
        return redirect("checklists:bulk_matching", checklist.pk, upload)
    table = table_of(stored, names_of(scorecard.card))
    cases = read_cases(scorecard.program, table, Matching(**stored.choices["matching"]))
    if request.method != "POST":
        context = {"upload": stored, "scorecard": scorecard, **_summary(cases)}
        return render(request, "checklists/uploads/bulk_result.html", context)
    scored = cases.scored()
    finish_scoring(upload=stored, scorecard=scorecard, rows=len(table), by=request.user)
    stem = slugify(PurePath(stored.name).stem, allow_unicode=True)[:80] or "cases"
    return csv_response(scored, f"{stem}-scored-v{scorecard.version}.csv")


@members_only(Role.ASSESSOR)
def bulk_discard(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponse:
    stored = own_upload(request, upload)
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    discard_upload(stored)
    messages.success(request, _("The uploaded table was deleted."))
    return redirect("checklists:bulk", checklist.pk)


def _started(request: MemberRequest, upload_id: UUID) -> tuple[Upload, Scorecard]:
    """The upload stays with the version that was current when it arrived."""
    upload = own_upload(request, upload_id)
    cards = Scorecard.objects.filter(checklist=upload.checklist_id)
    return upload, get_object_or_404(cards, pk=upload.choices.get("scorecard"))


def _summary(cases: Cases) -> dict[str, object]:
    card, totals = cases.program.card, cases.totals[cases.complete]
    positions = cases.program.at(totals)["band"].astype(int) if card.bands else np.array([], dtype=int)
    counts = np.bincount(positions, minlength=len(card.bands)).tolist()
    failed = np.flatnonzero(~cases.complete)
    shown = failed[:_PROBLEMS_SHOWN]
    return {
        "rows": len(cases.table),
        "scored": totals.size,
        "failed": failed.size,
        "median": float(np.median(totals)) if totals.size else None,
        "bands": [(band, n, n / max(totals.size, 1)) for band, n in zip(card.bands, counts, strict=True)],
        "flags": [(f, n) for f, n in zip(card.flags, cases.flags.sum(axis=0).tolist(), strict=True) if n],
        "reasons": [(REASONS[reason], count) for reason, count in cases.excluded.items()],
        "problems": list(zip(cases.table.lines[shown].tolist(), cases.problems.gather(shown), strict=True)),
    }
