"""A scorecard as a file, and a file as a new checklist."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from accounts.refusals import shown_on
from checklists.access import MemberRequest, may_start_checklists, members_only
from checklists.actions import create_checklist
from checklists.downloads.forms import AcceptForm, FileForm
from checklists.models import Checklist, Role
from checklists.uploads.responses import card_response
from scoring.card.compare import item_notes
from scoring.card.wording import answer_rows
from scoring.errors import BadInput
from scoring.formats import FORMATS
from scoring.formats.imports.draft import Imported
from scoring.program import compile_card


@members_only()
@require_safe
def download(request: MemberRequest, checklist: Checklist, card: UUID, format: str) -> HttpResponse:
    visible = checklist.scorecards.all()
    if request.member.role != Role.ADMIN:
        visible = visible.exclude(version=None)
    content = get_object_or_404(visible, pk=card).card
    if format not in FORMATS:
        raise Http404
    return card_response(content, format)


def import_file(request: MemberRequest) -> HttpResponse:
    if not may_start_checklists(request.user):
        raise PermissionDenied
    accept = AcceptForm(request.POST)
    if imported := accept.imported():
        if accept.is_valid():
            with shown_on(accept):
                checklist = create_checklist(card=accept.card(imported), by=request.user)
                return redirect("checklists:draft", checklist.pk)
        return _review(request, accept, imported)
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        with shown_on(form, "file"):
            if imported := form.read():
                return _review(request, AcceptForm.offering(imported), imported)
    return render(request, "checklists/downloads/import.html", {"form": form})


def _review(request: MemberRequest, form: AcceptForm, imported: Imported) -> HttpResponse:
    card = imported.card
    items = card.by_key
    context: dict[str, Any] = {"form": form, "imported": imported, "card": card}
    context["items"] = [
        (item.label, item_notes(item, items), answer_rows(item, items)) for item in card.items
    ]
    # A draft may have no points yet, and so no range.
    with suppress(BadInput):
        context["program"] = compile_card(card)
    return render(request, "checklists/downloads/review.html", context)
