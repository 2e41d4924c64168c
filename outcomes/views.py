"""The Outcomes tab."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from checklists.access import MemberRequest, members_only
from checklists.assessments.queries import counts
from checklists.models import Checklist, Role
from outcomes.followup.queries import definition_of
from outcomes.models import State
from outcomes.queries import runs_of

_LISTED = 10


@members_only(Role.ADMIN)
def overview(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    data_sets = checklist.data_sets.filter(deleted_at=None).select_related("job").defer("columns")
    other_jobs = checklist.jobs.filter(run=None, data_set=None).exclude(
        state__in=[State.DONE, State.CANCELLED]
    )
    context = {
        "checklist": checklist,
        "definition": definition_of(checklist),
        "cases": counts(checklist).cases,
        "page": Paginator(runs_of(checklist), _LISTED).get_page(request.GET.get("page")),
        "data_page": Paginator(data_sets.order_by("-created_at"), _LISTED).get_page(request.GET.get("data")),
        "jobs": other_jobs.order_by("-created_at")[:_LISTED],
    }
    return render(request, "outcomes/overview.html", context)
