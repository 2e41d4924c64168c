"""The page that follows a job."""

from datetime import timedelta
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from outcomes.jobs.actions import cancel_job, retry_job
from outcomes.models import Job, State
from outcomes.runs.kinds import kind_named

_LONG_WAIT = timedelta(seconds=20)


@members_only(Role.ADMIN)
def job_page(request: MemberRequest, checklist: Checklist, job: UUID) -> HttpResponse:
    found = get_object_or_404(checklist.jobs, pk=job)
    if request.method == "POST":
        (retry_job if "retry" in request.POST else cancel_job)(job=found, by=request.user)
        return redirect(found)
    polling = "HX-Request" in request.headers
    # A job with something to report stays on this page.
    if found.is_done and not found.message:
        return HttpResponseClientRedirect(found.next_path) if polling else redirect(found.next_path)
    if polling and not found.is_unfinished:
        return HttpResponseClientRefresh()
    context = {"job": found, "no_worker": _has_no_worker(found)}
    if not found.is_unfinished and (run := checklist.runs.filter(job=found).exclude(data__file="").first()):
        context["set_up"] = reverse(kind_named(run.kind).set_up_route, args=[checklist.pk, run.data_id])
    return render(request, f"outcomes/jobs/{'progress' if polling else 'job'}.html", context)


def _has_no_worker(job: Job) -> bool:
    now = timezone.now()
    if job.state == State.RUNNING:
        return job.lease_until < now - _LONG_WAIT
    busy = Job.objects.filter(state=State.RUNNING, lease_until__gt=now)
    return job.state == State.WAITING and job.created_at < now - _LONG_WAIT and not busy.exists()
