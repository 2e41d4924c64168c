"""Queueing, cancelling and retrying jobs."""

import uuid
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django_tasks import task

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import require
from outcomes.jobs.attempts import fresh_lease, perform
from outcomes.models import UNFINISHED, Job, State


@task
def perform_task(job_id: str) -> None:
    perform(uuid.UUID(job_id))


def queue_job(
    work: Callable[..., None] | str,
    arguments: dict[str, Any],
    *,
    checklist_id: uuid.UUID,
    title: str,
    next_path: str,
    can_cancel: bool = True,
) -> Job:
    """Queue `work(attempt, **arguments)` within the caller's transaction. `work` may be its dotted path.

    The work may run more than once, and writes its result inside `attempt.finishing()`.
    """
    job = Job.objects.create(
        checklist_id=checklist_id,
        title=title[:300],
        work=work if isinstance(work, str) else f"{work.__module__}.{work.__name__}",
        arguments=arguments,
        next_path=next_path,
        can_cancel=can_cancel,
    )
    offer(job)
    return job


def offer(job: Job, **changes: Any) -> None:
    """Put the job before the workers."""
    task_id = perform_task.enqueue(str(job.pk)).id
    Job.objects.filter(pk=job.pk).update(
        state=State.WAITING, token=None, share=0, task_id=task_id, lease_until=fresh_lease(), **changes
    )


@transaction.atomic
def cancel_job(*, job: Job, by: Actor) -> None:
    require(by, job.checklist_id)
    if not job.can_cancel:
        raise Refused(_("This cannot be cancelled."))
    unfinished = Job.objects.filter(pk=job.pk, state__in=UNFINISHED)
    if unfinished.update(state=State.CANCELLED, finished_at=timezone.now()):
        audit.record("job.cancelled", target=job, by=by, scope=job.checklist_id)


@transaction.atomic
def retry_job(*, job: Job, by: Actor) -> None:
    require(by, job.checklist_id)
    if Job.objects.select_for_update().get(pk=job.pk).state in (State.FAILED, State.CANCELLED):
        offer(job, attempts=0, doing="", message="", created_at=timezone.now(), finished_at=None)
        audit.record("job.retried", target=job, by=by, scope=job.checklist_id)
