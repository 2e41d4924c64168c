"""Making and deleting data sets."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import lock_as_admin, user_behind
from checklists.assessments.queries import counts
from checklists.models import Upload
from outcomes.datasets import snapshot
from outcomes.datasets.work import collect_assessments, convert_upload
from outcomes.jobs.actions import queue_job
from outcomes.jobs.attempts import perform
from outcomes.models import DataSet, Source, State

# Up to these sizes the work takes less time than waiting for a worker would.
SMALL_BYTES = 500_000
FEW_ASSESSMENTS = 3000


def create_data_set(
    *, upload: Upload, by: Actor, expects: Sequence[str] = (), onward: Callable[[DataSet], str] | None = None
) -> DataSet:
    """Keep an upload as a data set. The page of `data.job` leads to `onward(data)` when it is ready."""
    is_small = upload.file.size <= SMALL_BYTES
    with transaction.atomic():
        lock_as_admin(upload.checklist_id, by)
        # It takes the upload's id, so that confirming twice makes one data set.
        if made := DataSet.objects.filter(pk=upload.pk).first():
            return made
        data = DataSet(id=upload.pk, checklist_id=upload.checklist_id, name=upload.name, source=Source.UPLOAD)
        _queue(data, convert_upload, {"upload_id": str(upload.pk), "expects": list(expects)}, by, onward)
    return _at_once(data) if is_small else data


def snapshot_assessments(*, checklist_id: UUID, by: Actor) -> DataSet:
    """Keep the assessments and their outcomes, as they stand now, as a data set."""
    with transaction.atomic():
        checklist = lock_as_admin(checklist_id, by)
        if not (made := counts(checklist).assessments):
            raise Refused(_("No case has been assessed yet."))
        if unstarted := checklist.data_sets.filter(
            source=Source.ASSESSMENTS, job__state=State.WAITING
        ).first():
            return unstarted
        data = DataSet(
            checklist_id=checklist_id,
            name=_("Assessments up to %s") % date_format(timezone.localtime(), "j M Y, H:i"),
            source=Source.ASSESSMENTS,
            reference_column=snapshot.REFERENCE,
        )
        _queue(data, collect_assessments, {}, by)
    return _at_once(data) if made <= FEW_ASSESSMENTS else data


@transaction.atomic
def name_reference_column(*, data: DataSet, column: str, by: Actor) -> None:
    """Say which column holds case references, so that erasing a case can reach this data set."""
    lock_as_admin(data.checklist_id, by)
    if column not in data.columns:
        raise Refused(_("The data set has no column “%s”.") % column)
    if DataSet.objects.filter(pk=data.pk).exclude(reference_column=column).update(reference_column=column):
        audit.record("data_set.reference_named", target=data, by=by, scope=data.checklist_id)


def _queue(
    data: DataSet,
    work: Callable[..., None],
    arguments: dict[str, Any],
    by: Actor,
    onward: Callable[[DataSet], str] | None = None,
) -> None:
    data.created_by = user_behind(by)
    data.job = queue_job(
        work,
        arguments,
        checklist_id=data.checklist_id,
        title=_("Reading “%s”") % data.name,
        next_path=(onward or DataSet.get_absolute_url)(data),
    )
    data.save(force_insert=True)
    audit.record("data_set.created", target=data, by=by, scope=data.checklist_id, source=str(data.source))


def _at_once(data: DataSet) -> DataSet:
    perform(data.job_id)
    return DataSet.objects.select_related("job").get(pk=data.pk)
