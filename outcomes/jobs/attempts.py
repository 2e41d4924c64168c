"""One attempt at a job: claiming it, reporting progress, storing files and finishing exactly once."""

import logging
import time
import traceback
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from polars.exceptions import PanicException

from accounts.refusals import is_disk_full
from outcomes.models import Job, State
from scoring.errors import BadInput
from scoring.tables import Ambiguous

LEASE = timedelta(seconds=40)
SECONDS_BETWEEN_REPORTS = 0.5

logger = logging.getLogger(__name__)
# The tokens of this process's attempts, whose leases the worker renews.
held: set[uuid.UUID] = set()


class Stopped(Exception):
    """The job was cancelled, or has been given to another worker."""


def fresh_lease() -> datetime:
    return timezone.now() + LEASE


def remove_all(names: Sequence[str]) -> None:
    for name in names:
        default_storage.delete(name)


class Attempt:
    def __init__(self, job_id: uuid.UUID) -> None:
        self.job_id, self.token = job_id, uuid.uuid4()
        self.loose_files: list[str] = []
        self._reported_at = -SECONDS_BETWEEN_REPORTS

    @property
    def own_job(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job_id, state=State.RUNNING, token=self.token)

    def progress(self, share: float, doing: str) -> None:
        """Raises `Stopped` once the job is no longer this attempt's to finish."""
        if time.monotonic() - self._reported_at < SECONDS_BETWEEN_REPORTS:
            return
        self._reported_at = time.monotonic()
        if not self.own_job.update(share=share, doing=doing[:200], lease_until=fresh_lease()):
            raise Stopped

    def store(self, folder: str, name: str, content: bytes) -> str:
        """Save a file under a name of its own. It is removed unless the attempt commits."""
        self.loose_files.append(f"{folder}/{uuid.uuid4().hex[:8]}-{name}")
        if not self.own_job.update(loose_files=self.loose_files):
            raise Stopped
        return default_storage.save(self.loose_files[-1], ContentFile(content))

    @contextmanager
    def committing(self, replaced: Sequence[str] = ()) -> Iterator[None]:
        """A short transaction that keeps the files stored so far, and then removes those `replaced`."""
        with transaction.atomic():
            if not self.own_job.update(loose_files=list(replaced), lease_until=fresh_lease()):
                raise Stopped
            yield
        self.loose_files = list(replaced)
        self.discard_files()

    @contextmanager
    def finishing(self, message: str = "", replaced: Sequence[str] = ()) -> Iterator[None]:
        """The transaction in which a job records its result and becomes done."""
        with self.committing(replaced):
            yield
            self._end(State.DONE, message, share=1, arguments={})

    def fail(self, message: str) -> None:
        # If even this cannot be written, the lease runs out and the job is tried again.
        with suppress(DatabaseError):
            self._end(State.FAILED, message)

    def discard_files(self) -> None:
        remove_all(self.loose_files)
        self.loose_files = []

    def _end(self, state: State, message: str, **more: Any) -> int:
        return self.own_job.update(state=state, message=message, finished_at=timezone.now(), **more)


def perform(job_id: uuid.UUID) -> None:
    """Do the job here and now, if it is waiting. Calling this twice does the work once."""
    attempt = Attempt(job_id)
    if not Job.objects.filter(pk=job_id, state=State.WAITING).update(
        state=State.RUNNING, token=attempt.token, attempts=F("attempts") + 1, lease_until=fresh_lease()
    ):
        return
    held.add(attempt.token)
    try:
        job = Job.objects.get(pk=job_id)
        attempt.loose_files = job.loose_files
        attempt.discard_files()
        import_string(job.work)(attempt, **job.arguments)
    except (Exception, PanicException) as error:
        # Freeing the space first lets a full disk take the message.
        with suppress(OSError):
            attempt.discard_files()
        if not isinstance(error, Stopped):
            attempt.fail(_explain(error))
    finally:
        held.discard(attempt.token)


def _explain(error: BaseException) -> str:
    if isinstance(error, BadInput):
        # An ambiguity's own message names an option of the commands.
        return error.question if isinstance(error, Ambiguous) else str(error)
    if is_disk_full(error):
        return _("The server’s disk is full. Nothing was lost: ask for space to be freed, then try again.")
    if isinstance(error, MemoryError):
        return _("The server ran out of memory. Try fewer rows, or ask for more memory.")
    # An exception's text can quote a patient's answers, so only its type and place are logged.
    stack = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A job failed with %s:\n%s", type(error).__name__, stack)
    return _("Something went wrong on the server. Its log has the details. Your data are unchanged.")
