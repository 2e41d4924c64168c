"""The Outcomes tab."""

from datetime import timedelta

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from checklists.access import MemberRequest, members_only
from checklists.assessments.queries import counts
from checklists.models import Checklist, Role
from outcomes.followup.queries import definition_of
from outcomes.models import UNFINISHED, Job, State
from outcomes.queries import runs_of

_LISTED = 10


@members_only(Role.ADMIN)
def overview(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    data_sets = checklist.data_sets.filter(deleted_at=None).select_related("job").defer("columns")
    context = {
        "checklist": checklist,
        "definition": definition_of(checklist),
        "cases": counts(checklist).cases,
        "page": Paginator(runs_of(checklist), _LISTED).get_page(request.GET.get("page")),
        "data_page": Paginator(data_sets.order_by("-created_at"), _LISTED).get_page(request.GET.get("data")),
        "jobs": _jobs_to_mention(checklist),
    }
    return render(request, "outcomes/overview.html", context)


def _jobs_to_mention(checklist: Checklist) -> QuerySet[Job]:
    """Recent work that is listed nowhere else, and any erasure that has yet to succeed."""
    recent = Q(created_at__gt=timezone.now() - timedelta(hours=1)) & ~Q(message="")
    owed = Q(state__in=UNFINISHED) | Q(state=State.FAILED, work__startswith="outcomes.erasure.")
    return checklist.jobs.filter(recent | owed, run=None, data_set=None).order_by("-created_at")[:_LISTED]
