"""The pages that confirm an erasure."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.refusals import shown_on
from checklists.access import MemberRequest, members_only
from checklists.models import Case, Checklist, Role
from outcomes.datasets.actions import name_reference_column
from outcomes.erasure.actions import delete_data_set, erase_everywhere
from outcomes.erasure.work import stored_data_sets
from outcomes.jobs.attempts import perform
from outcomes.models import DataSet

# Up to this many stored rows, erasing takes less time than waiting for a worker would.
_FEW_ROWS = 50_000


class ErasureForm(forms.Form):
    reference = forms.CharField(label=gettext_lazy("Case reference"), max_length=300)

    def __init__(self, data: Any, case: Case | None, unlabelled: list[DataSet]) -> None:
        super().__init__(data, initial={"reference": case.reference} if case else None)
        self.fields["reference"].disabled = case is not None
        for each in unlabelled:
            self.fields[str(each.pk)] = forms.ChoiceField(
                label=_("Which column of “%s” holds case references?") % each.name,
                choices=[("", _("None: do not search it")), *((name, name) for name in each.columns)],
                required=False,
            )
        self.fields["sure"] = forms.BooleanField(label=_("I understand that this cannot be undone"))


@members_only(Role.ADMIN)
def erase(request: MemberRequest, checklist: Checklist, case: UUID | None = None) -> HttpResponse:
    found = get_object_or_404(checklist.cases, pk=case) if case else None
    data_sets = list(stored_data_sets(checklist.pk))
    unlabelled = [data for data in data_sets if not data.reference_column]
    form = ErasureForm(request.POST or None, found, unlabelled)
    if form.is_valid():
        with shown_on(form):
            for data in unlabelled:
                if column := form.cleaned_data[str(data.pk)]:
                    name_reference_column(data=data, column=column, by=request.user)
            job = erase_everywhere(
                checklist_id=checklist.pk, reference=form.cleaned_data["reference"], by=request.user
            )
            if sum(data.rows for data in data_sets) <= _FEW_ROWS:
                perform(job.pk)
            return redirect(job)
    return render(request, "outcomes/erasure/case.html", {"form": form, "case": found})


@members_only(Role.ADMIN)
def delete_data(request: MemberRequest, checklist: Checklist, data: UUID) -> HttpResponse:
    found = get_object_or_404(checklist.data_sets, pk=data, deleted_at=None)
    if request.method != "POST":
        return render(request, "outcomes/erasure/data.html", {"data": found, "runs": found.runs.count()})
    job = delete_data_set(data=found, by=request.user)
    perform(job.pk)
    messages.success(request, _("“%s” is deleted.") % found.name)
    return redirect(job)
