"""Uploading outcomes by case reference."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from checklists.uploads.actions import discard_upload, start_upload
from checklists.uploads.forms import UploadForm
from checklists.uploads.preview import Preview, own_upload
from outcomes.datasets.actions import SMALL_BYTES
from outcomes.datasets.events import EventForm, column_field, likely_outcome, likely_reference, sent_by
from outcomes.followup.queries import definition_of
from outcomes.followup.uploading import outcomes_in, start_recording
from outcomes.followup.views import ask_for_definition
from outcomes.jobs.attempts import perform
from outcomes.models import Definition
from scoring.cases.outcome import read_outcome
from scoring.tables import Table

_TRIED = 5000


class ReferenceForm(forms.Form):
    def __init__(self, given: dict[str, Any], columns: list[str]) -> None:
        super().__init__(given)
        self.fields["reference_column"] = column_field(
            _("Which column holds the case references?"),
            zip(columns, columns, strict=True),
            _("Choose a column"),
        )
        self.fields["reference_column"].required = True


@members_only(Role.ADMIN)
def upload_outcomes(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    if not (definition := definition_of(checklist)):
        return ask_for_definition(request, checklist)
    form = UploadForm.of(request)
    if form.is_valid():
        stored = start_upload(checklist=checklist, file=form.cleaned_data["file"], by=request.user)
        return redirect("outcomes:confirm_outcomes", checklist.pk, stored.pk)
    return render(request, "outcomes/followup/upload.html", {"form": form, "definition": definition})


@never_cache
@members_only(Role.ADMIN)
def confirm_outcomes(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponse:
    stored, definition = own_upload(request, upload), get_object_or_404(Definition, checklist=checklist)
    if "discard" in request.POST:
        discard_upload(stored)
        return redirect("outcomes:upload_outcomes", checklist.pk)
    preview = Preview(request, stored, head_only=True)
    context: dict[str, Any] = {"preview": preview}
    with preview.asking():
        table = preview.table
        given = sent_by(request.POST) if "reference_column" in request.POST else _guesses(table, definition)
        cases = context["cases"] = ReferenceForm(given, table.columns)
        event = context["event"] = EventForm(given, table.columns, lambda _column: table, definition)
        if cases.is_valid() & event.is_valid():
            column = cases.cleaned_data["reference_column"]
            context["effect"] = effect = _effect(checklist, table, column, event)
            # Nothing is recorded until the user has seen what these very choices would do.
            if preview.confirmed and request.POST.get("seen") == effect["choices"]:
                job = start_recording(
                    upload=stored, reference_column=column, outcome=_settled(table, event), by=request.user
                )
                if stored.file.size <= SMALL_BYTES / 10:
                    perform(job.pk)
                return redirect(job)
        elif not preview.confirmed:
            cases.errors.clear()
            event.hide_unanswered()
    return render(request, "outcomes/followup/confirm.html", context)


def _guesses(table: Table, definition: Definition) -> dict[str, Any]:
    reference = likely_reference(table.columns)
    others = [column for column in table.columns if column != reference]
    outcome = others[0] if len(others) == 1 else likely_outcome(others, definition)
    return {"reference_column": reference, "outcome_column": outcome}


def _effect(checklist: Checklist, table: Table, column: str, event: EventForm) -> dict[str, Any]:
    """What the first of the file's outcomes would do."""
    rows = outcomes_in(table, column, event.values)
    tried = dict(rows.head(_TRIED).select("key", "value").rows())
    found = dict(checklist.cases.filter(key__in=tried).values_list("key", "outcome__value"))
    return {
        "choices": repr((column, event.chosen)),
        "tried": len(tried),
        "is_part": rows.height > _TRIED,
        "matched": len(found),
        "events": None if event.is_number else sum(tried[key] == 1 for key in found),
        "changed": sum(value not in (None, tried[key]) for key, value in found.items()),
    }


def _settled(table: Table, event: EventForm) -> dict[str, Any]:
    """A value that first appears beyond the rows previewed must count as unknown."""
    chosen = event.chosen
    if not event.is_number and not chosen["no_event"]:
        chosen["no_event"] = list(read_outcome(table, chosen["outcome_column"], chosen["event"]).others)
    return chosen
