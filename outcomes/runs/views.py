"""What every kind of run shares: its address, its downloads, and repeating it."""

import io
from uuid import UUID

import polars as pl
from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from checklists.uploads.responses import csv_response
from outcomes.models import Run, State
from outcomes.models.run import LEFT_OUT
from outcomes.runs.actions import repeat_run
from outcomes.runs.kinds import Kind, kind_named
from scoring.cases.table import renamed_inputs
from scoring.validation.pdf import report_pdf


def finished_run(checklist: Checklist, run: UUID, *kinds: Kind) -> Run:
    """The checklist's run of that id if it is done, and of one of these kinds if any are given."""
    runs = checklist.runs.filter(job__state=State.DONE).select_related("job", "data", "scorecard", "repeats")
    return get_object_or_404(runs.filter(kind__in=[kind.name for kind in kinds]) if kinds else runs, pk=run)


@members_only(Role.ADMIN)
def open_run(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    found = get_object_or_404(checklist.runs.select_related("job"), pk=run)
    return (
        redirect(kind_named(found.kind).route, checklist.pk, run)
        if found.job.is_done
        else redirect(found.job)
    )


@members_only(Role.ADMIN)
@require_POST
def repeat(request: MemberRequest, checklist: Checklist, run: UUID) -> HttpResponse:
    return redirect(repeat_run(run=finished_run(checklist, run), by=request.user))


@members_only(Role.ADMIN)
def chart(request: MemberRequest, checklist: Checklist, run: UUID, key: str) -> HttpResponse:
    return HttpResponse(
        _stored(finished_run(checklist, run), f"{key}.svg"),
        content_type="image/svg+xml",
        # Charts carry their own styles, and may do nothing else.
        headers={
            "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
        },
    )


@members_only(Role.ADMIN)
def result_json(request: MemberRequest, checklist: Checklist, run: UUID) -> FileResponse:
    found = finished_run(checklist, run)
    return _download(found, found.read("result.json"), "json")


@members_only(Role.ADMIN)
def pdf(request: MemberRequest, checklist: Checklist, run: UUID) -> FileResponse:
    if "document.json" not in (found := finished_run(checklist, run)).files:
        raise Http404
    charts = {name.removesuffix(".svg"): found.read(name) for name in found.files if name.endswith(".svg")}
    return _download(found, report_pdf(found.document, charts), "pdf")


@members_only(Role.ADMIN)
def left_out(request: MemberRequest, checklist: Checklist, run: UUID) -> StreamingHttpResponse:
    """The data set's rows that the run did not use, each with its reason."""
    found = finished_run(checklist, run)
    reasons = pl.read_parquet(_stored(found, LEFT_OUT))
    table = found.data.table()
    added = ["row in file", "why left out"]
    cells = table.raw.rename(renamed_inputs(table.columns, added)).with_columns(
        pl.Series(added[0], table.lines)
    )
    rows = reasons.rename({"line": added[0], "reason": added[1]}).join(cells, added[0], maintain_order="left")
    return csv_response(rows, "rows-left-out.csv")


def _stored(run: Run, name: str) -> bytes:
    if name not in run.files:
        raise Http404
    return run.read(name)


def _download(run: Run, content: bytes, extension: str) -> FileResponse:
    name = f"{run.kind.partition('.')[2]}-{run.created_at:%Y-%m-%d}.{extension}"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name)
