"""Erasing a case or a data set. The database changes at once, and a job then sees to the files."""

from uuid import UUID

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin
from checklists.assessments.actions import erase_case
from checklists.models import Case
from checklists.uploads.actions import discard_upload
from outcomes.erasure.work import erase_rows, remove_files
from outcomes.followup.actions import recount
from outcomes.jobs.actions import offer, queue_job
from outcomes.models import UNFINISHED, DataSet, Definition, Job, Outcome, Source, State
from outcomes.models.run import LEFT_OUT
from scoring.card.base import fold


@transaction.atomic
def erase_everywhere(*, checklist_id: UUID, reference: str, by: Actor) -> Job:
    """Erase the case with this reference, whether it was assessed here or is only in uploaded data sets."""
    checklist = lock_as_admin(checklist_id, by)
    if not (key := fold(reference)):
        raise Refused(_("Give the case’s reference."))
    case = checklist.cases.filter(key=key).first()
    assessments = _erase_assessed(case, by) if case else []
    # A copy of the assessments that is being made may already hold the case.
    copying = checklist.jobs.filter(data_set__source=Source.ASSESSMENTS, state=State.RUNNING)
    for job in copying.select_for_update(of=["self"]):
        offer(job, attempts=0)
    job = queue_job(
        erase_rows,
        {"key": key, "assessments": assessments},
        checklist_id=checklist_id,
        title=_("Erasing a case"),
        next_path=reverse("outcomes:overview", args=[checklist_id]),
        can_cancel=False,
    )
    audit.record("erasure.requested", target=job, by=by, scope=checklist_id)
    return job


@transaction.atomic
def delete_data_set(*, data: DataSet, by: Actor) -> Job:
    """Delete its rows for good. Its finished runs keep their reports."""
    checklist = lock_as_admin(data.checklist_id, by)
    jobs = Job.objects.filter(pk__in=[data.job_id, *data.runs.values_list("job", flat=True)])
    jobs.filter(state__in=UNFINISHED).update(state=State.CANCELLED, finished_at=timezone.now())
    data.refresh_from_db()
    if data.deleted_at:
        raise Refused(_("This data set is already deleted."))
    names = [data.file, *(name for job in jobs for name in job.loose_files)]
    for run in data.runs.all():
        names.append(run.files.pop(LEFT_OUT, ""))
        run.is_repeatable = False
        run.save(update_fields=["files", "is_repeatable"])
    for unread in checklist.uploads.filter(pk=data.pk):
        discard_upload(unread)
    DataSet.objects.filter(pk=data.pk).update(file="", plan={}, deleted_at=timezone.now())
    audit.record("data_set.deleted", target=data, by=by, scope=checklist.pk, rows=data.rows)
    return queue_job(
        remove_files,
        {"names": list(filter(None, names))},
        checklist_id=checklist.pk,
        title=_("Deleting “%s”") % data.name,
        next_path=reverse("outcomes:overview", args=[checklist.pk]),
        can_cancel=False,
    )


def _erase_assessed(case: Case, by: Actor) -> list[str]:
    assessments = [pk.hex for pk in case.assessments.values_list("pk", flat=True)]
    if outcome := Outcome.objects.filter(case=case).first():
        recount(Definition.objects.get(pk=case.checklist_id), gone=[outcome.value], come=[])
    erase_case(case=case, by=by)
    return assessments
