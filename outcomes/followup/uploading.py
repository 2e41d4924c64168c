"""Recording many outcomes from a table of case references."""

import time
from typing import Any

import polars as pl
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import User
from accounts.refusals import Refused
from checklists.access import lock_as_admin
from checklists.models import Upload
from outcomes.datasets.events import outcome_values
from outcomes.datasets.work import read_upload
from outcomes.followup.actions import record_outcomes
from outcomes.jobs.actions import queue_job
from outcomes.jobs.attempts import Attempt
from outcomes.models import UNFINISHED, Definition, Job
from scoring.card.base import fold
from scoring.numbers import Floats
from scoring.tables import Table

# Few enough that a vote never waits long for SQLite's one write lock.
_AT_ONCE = 500
_LINES_NAMED = 20


def outcomes_in(table: Table, reference_column: str, values: Floats) -> pl.DataFrame:
    """A row for each case with a known outcome: its "key", "value" and first "line"."""
    keys = [fold(cell or "") for cell in table.raw[reference_column].to_list()]
    rows = pl.DataFrame({"key": pl.Series(keys, dtype=pl.String), "value": values, "line": table.lines})
    rows = rows.filter(pl.col("key") != "", pl.col("value").is_not_nan())
    rows = rows.unique(["key", "value"], keep="first", maintain_order=True)
    if (twice := rows.filter(pl.col("key").is_duplicated())).height:
        first, second = twice.filter(pl.col("key") == twice["key"][0])["line"][:2]
        raise Refused(
            _("Rows %(first)d and %(second)d give one case different outcomes. Correct the file.")
            % {"first": first, "second": second}
        )
    return rows


@transaction.atomic
def start_recording(*, upload: Upload, reference_column: str, outcome: dict[str, Any], by: User) -> Job:
    """`outcome` names the column and its values, as `outcome_values` takes them."""
    checklist = lock_as_admin(upload.checklist_id, by)
    if same := checklist.jobs.filter(state__in=UNFINISHED, arguments__upload_id=str(upload.pk)).first():
        return same
    job = queue_job(
        record_upload,
        {"upload_id": str(upload.pk), "reference_column": reference_column, "outcome": outcome},
        checklist_id=checklist.pk,
        title=_("Recording the outcomes in “%s”") % upload.name,
        next_path=reverse("outcomes:overview", args=[checklist.pk]),
        # Stopping half-way would leave some outcomes recorded and others not.
        can_cancel=False,
    )
    audit.record("outcomes.uploaded", target=job, by=by, scope=checklist.pk)
    return job


def record_upload(attempt: Attempt, upload_id: str, reference_column: str, outcome: dict[str, Any]) -> None:
    attempt.progress(0, _("Reading the file"))
    upload, table = read_upload(upload_id, [])
    is_number = Definition.objects.get(pk=upload.checklist_id).is_number
    rows = outcomes_in(table, reference_column, outcome_values(table, is_number=is_number, **outcome))
    added = changed = 0
    unknown: list[int] = []
    for position, batch in enumerate(rows.iter_slices(_AT_ONCE)):
        attempt.progress(position * _AT_ONCE / rows.height, _("Recording outcomes"))
        began = time.monotonic()
        outcomes = dict(batch.select("key", "value").rows())
        done = record_outcomes(checklist_id=upload.checklist_id, outcomes=outcomes, by=upload.uploaded_by)
        added, changed = added + done.added, changed + done.changed
        unknown += batch.filter(pl.col("key").is_in(done.unknown))["line"].to_list()
        if batch.height == _AT_ONCE:
            # SQLite keeps no queue, so other writers must find the lock free half of the time.
            time.sleep(time.monotonic() - began)
    lines = ", ".join(map(str, unknown[:_LINES_NAMED])) + ", …" * (len(unknown) > _LINES_NAMED)
    counts = [
        (_("Outcomes added: %s"), added),
        (_("Outcomes corrected: %s"), changed),
        (_("Already recorded: %s"), rows.height - added - changed - len(unknown)),
        (
            _("Rows skipped as repeats, or for lack of a reference or a known outcome: %s"),
            len(table) - rows.height,
        ),
        (_("References that match no assessed case: %s"), len(unknown)),
    ]
    said = [
        words % intcomma(count) for position, (words, count) in enumerate(counts) if count or not position
    ]
    said += [_("They are in these rows of the file: %s") % lines] * bool(unknown)
    with attempt.finishing("\n".join(said), replaced=[str(upload.file.name)]):
        upload.delete()
