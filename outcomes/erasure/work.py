"""The jobs that take a case, or a data set, out of stored files."""

import io
from uuid import UUID

import numpy as np
import polars as pl
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts import audit
from checklists.access import lock_as_admin
from outcomes.datasets import snapshot
from outcomes.jobs.actions import offer
from outcomes.jobs.attempts import Attempt
from outcomes.models import DataSet, Job, Source, State
from outcomes.models.run import LEFT_OUT
from scoring.card.base import fold
from scoring.tables import Table
from scoring.tables.parquet import to_parquet
from scoring.validation.study import Mask


class Overtaken(Exception):
    """The data set, or one of its runs, changed while its new files were being written."""


def stored_data_sets(checklist_id: UUID) -> QuerySet[DataSet]:
    return DataSet.objects.filter(checklist_id=checklist_id).exclude(file="").order_by("created_at")


def erase_rows(attempt: Attempt, key: str, assessments: list[str]) -> None:
    """Remove every row with this folded reference, or from one of these assessments."""
    checklist_id = Job.objects.get(pk=attempt.job_id).checklist_id
    data_sets = list(stored_data_sets(checklist_id).exclude(reference_column=""))
    erased = []
    for position, data in enumerate(data_sets):
        attempt.progress(position / len(data_sets), _("Searching the data sets"))
        if rows := _erase_from(attempt, data, key, assessments):
            words = ngettext(
                "Erased %(rows)d row of “%(name)s”.", "Erased %(rows)d rows of “%(name)s”.", rows
            )
            erased.append(words % {"rows": rows, "name": data.name})
    if erased:
        erased.append(_("Runs on those data keep their figures, but can no longer be repeated."))
    unsearched = [
        _("“%s” has no column of case references, so it was not searched.") % data.name
        for data in stored_data_sets(checklist_id).filter(reference_column="")
    ]
    said = [*(erased or [_("No data set that was searched holds this case.")]), *unsearched]
    with attempt.finishing("\n".join([_("No assessment or outcome of this case remains."), *said])):
        pass


def remove_files(attempt: Attempt, names: list[str]) -> None:
    with attempt.committing(replaced=names):
        pass
    with attempt.finishing():
        pass


def _erase_from(attempt: Attempt, data: DataSet, key: str, assessments: list[str]) -> int:
    while data.file:
        try:
            return _replace_files(attempt, data, key, assessments)
        except (Overtaken, FileNotFoundError) as error:
            attempt.discard_files()
            before = data.file
            data.refresh_from_db()
            if isinstance(error, FileNotFoundError) and data.file == before:
                raise
    return 0


def _replace_files(attempt: Attempt, data: DataSet, key: str, assessments: list[str]) -> int:
    own = [snapshot.ASSESSMENT] * (data.source == Source.ASSESSMENTS)
    rows = _rows_of_case(data.table(columns=[data.reference_column, *own]), data, key, assessments)
    if not rows.any():
        return 0
    table = data.table()
    file = attempt.store(data.folder, "cases.parquet", to_parquet(table.take(~rows)))
    runs = list(data.runs.filter(job__state=State.DONE))
    replaced = [data.file]
    for run in runs:
        if run.has_left_out:
            reasons = pl.read_parquet(run.read(LEFT_OUT))
            reasons.filter(~pl.col("line").is_in(table.lines[rows].tolist())).write_parquet(
                kept := io.BytesIO()
            )
            replaced.append(run.files[LEFT_OUT])
            run.files[LEFT_OUT] = attempt.store(f"runs/{run.pk}", LEFT_OUT, kept.getvalue())
    with attempt.committing(replaced):
        lock_as_admin(data.checklist_id, audit.SYSTEM)
        # A run that is under way has read the case, so it starts again without it.
        for job in Job.objects.select_for_update(of=["self"]).filter(run__data=data, state=State.RUNNING):
            offer(job, attempts=0)
        swapped = DataSet.objects.filter(pk=data.pk, file=data.file).update(
            file=file, rows=int((~rows).sum())
        )
        if not swapped or data.runs.filter(job__state=State.DONE).count() != len(runs):
            raise Overtaken
        for run in runs:
            run.is_repeatable = False
            run.save(update_fields=["files", "is_repeatable"])
        counts = {"rows": int(rows.sum()), "runs": len(runs)}
        audit.record("data_set.rows_erased", target=data, by=audit.SYSTEM, scope=data.checklist_id, **counts)
    return counts["rows"]


def _rows_of_case(table: Table, data: DataSet, key: str, assessments: list[str]) -> Mask:
    rows = np.array(
        [fold(cell or "") == key for cell in table.raw[data.reference_column].to_list()], dtype=bool
    )
    if data.source == Source.ASSESSMENTS:
        # An assessment may have been stored under a mistyped reference that was corrected since.
        rows |= table.raw[snapshot.ASSESSMENT].is_in(assessments).to_numpy()
    return rows
