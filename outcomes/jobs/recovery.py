"""Noticing that a worker has died. Any number of workers may do this at once."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django_tasks_db.models import DBTaskResult

from accounts import audit
from outcomes.jobs import attempts
from outcomes.jobs.actions import offer
from outcomes.models import UNFINISHED, Job, State

MOST_ATTEMPTS = 3


def renew_leases() -> None:
    if attempts.held:
        _held_here().update(lease_until=attempts.fresh_lease())


def hand_back() -> None:
    """Give up this process's jobs. An orderly stop does not count against them."""
    with transaction.atomic():
        for job in _held_here().select_for_update():
            offer(job, attempts=F("attempts") - 1)


def recover() -> None:
    """Queue again each job whose lease has run out, or fail it once it has had its attempts."""
    lapsed = Job.objects.filter(state__in=UNFINISHED, lease_until__lt=timezone.now())
    for job_id in list(lapsed.values_list("pk", flat=True)):
        with transaction.atomic():
            if job := lapsed.select_for_update().filter(pk=job_id).first():
                _recover(job)
    spent = DBTaskResult.objects.filter(started_at__lt=timezone.now() - attempts.LEASE).finished()
    if spent.exists():
        spent.delete()


def _recover(job: Job) -> None:
    if job.state == State.WAITING:
        # A worker can die between taking the task and claiming the job.
        if DBTaskResult.objects.ready().filter(pk=job.task_id).exists():
            Job.objects.filter(pk=job.pk).update(lease_until=attempts.fresh_lease())
        else:
            offer(job)
    elif job.attempts < MOST_ATTEMPTS:
        offer(job, doing=_("Starting again, because the worker stopped"))
    else:
        job.state, job.finished_at = State.FAILED, timezone.now()
        job.message = _(
            "The worker stopped %d times while doing this, perhaps for lack of memory. "
            "Try fewer rows, or ask whoever runs the server to look at it."
        ) % (job.attempts)
        job.save()
        transaction.on_commit(lambda: attempts.remove_all(job.loose_files))
        audit.record("job.abandoned", target=job, by=audit.SYSTEM, scope=job.checklist_id)


def _held_here() -> QuerySet[Job]:
    return Job.objects.filter(state=State.RUNNING, token__in=list(attempts.held))
