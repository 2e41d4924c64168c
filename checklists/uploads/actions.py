"""Keeps an uploaded table only while its owner confirms it. It may hold patients' data."""

from datetime import datetime, timedelta
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.models import User
from checklists.access import require
from checklists.models import Checklist, Role, Scorecard, Upload

KEPT_FOR = timedelta(hours=6)


def stale_before() -> datetime:
    return timezone.now() - KEPT_FOR


def start_upload(*, checklist: Checklist, file: File, by: User) -> Upload:
    require(by, checklist.pk, Role.ASSESSOR)
    delete_stale_uploads()
    upload = Upload(checklist=checklist, uploaded_by=by, name=(file.name or "table")[-255:])
    # Stored before the transaction, so that a large file never holds the database's write lock.
    upload.file.save("", file, save=False)
    try:
        with transaction.atomic():
            upload.save()
            audit.record("table.uploaded", target=upload, by=by, scope=checklist.pk, size=file.size)
    except BaseException:
        upload.file.delete(save=False)
        raise
    return upload


def settle(upload: Upload, **choices: Any) -> None:
    """Remember the user's choices, which must be plain data, for the next step."""
    upload.choices |= choices
    Upload.objects.filter(pk=upload.pk).update(choices=upload.choices)


def discard_upload(upload: Upload) -> None:
    """Delete the row now, and the file once that is committed."""
    storage, name = upload.file.storage, upload.file.name
    Upload.objects.filter(pk=upload.pk).delete()
    transaction.on_commit(lambda: storage.delete(name or ""))


@transaction.atomic
def finish_scoring(*, upload: Upload, scorecard: Scorecard, rows: int, by: User) -> None:
    """The scored table is about to be downloaded, so the site no longer needs its copy."""
    discard_upload(upload)
    audit.record("table.scored", target=scorecard, by=by, scope=upload.checklist_id, rows=rows)


def delete_stale_uploads() -> None:
    for upload in Upload.objects.filter(uploaded_at__lt=stale_before()):
        discard_upload(upload)
