"""The jobs that write a data set's file."""

from django.utils.translation import gettext as _

from accounts.refusals import Refused
from checklists.models import Upload
from checklists.uploads.preview import table_of
from outcomes.datasets.snapshot import snapshot
from outcomes.jobs.attempts import Attempt
from outcomes.models import DataSet
from scoring.tables import Table
from scoring.tables.parquet import to_parquet


def convert_upload(attempt: Attempt, upload_id: str, expects: list[str]) -> None:
    attempt.progress(0.1, _("Reading the file"))
    upload, table = read_upload(upload_id, expects)
    _keep(attempt, table, upload)


def collect_assessments(attempt: Attempt) -> None:
    data = DataSet.objects.get(job=attempt.job_id)
    _keep(attempt, snapshot(data.checklist, data.name, attempt.progress))


def read_upload(upload_id: str, expects: list[str]) -> tuple[Upload, Table]:
    if not (upload := Upload.objects.filter(pk=upload_id).first()):
        raise Refused(_("The uploaded file is no longer here. Upload it again."))
    return upload, table_of(upload, expects)


def _keep(attempt: Attempt, table: Table, upload: Upload | None = None) -> None:
    attempt.progress(0.85, _("Storing the data set"))
    data = DataSet.objects.get(job=attempt.job_id)
    file = attempt.store(data.folder, "cases.parquet", to_parquet(table))
    # The upload goes, so that erasure has only one copy to reach.
    with attempt.finishing(replaced=[str(upload.file.name)] if upload else []):
        kept = DataSet.objects.filter(pk=data.pk, deleted_at=None)
        if not kept.update(file=file, rows=len(table), columns=table.columns):
            raise Refused(_("The data set “%s” has been deleted.") % data.name)
        if upload:
            upload.delete()
