"""Assessments as a table or as FHIR, read a batch at a time so that memory stays level."""

import itertools
import json
from collections.abc import Container, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from checklists.assessments.queries import after
from checklists.models import Assessment, Checklist
from scoring.card.base import fold
from scoring.formats.fhir_response import questionnaire_response
from scoring.program import Program
from scoring.tables import frames_of

BATCH = 5000

_DECIMAL_COMMA = r"^([+−-]?\d*),"
# Column name -> the field that fills it.
_PLAIN = {
    "case": "case__reference",
    "occasion": "occasion",
    "assessor": "assessor__name",
    **{name: name for name in ("total", "score", "band", "risk", "estimate", "own_estimate")},
    **{name: name for name in ("override_band", "override_reason", "revision")},
}
_COLUMNS = ("assessment", "assessed_at", "saved_at", "version", *_PLAIN, "red_flags", "void", "latest")


def assessment_frames(checklist: Checklist, assessments: QuerySet[Assessment]) -> Iterator[pl.DataFrame]:
    """Oldest first, with a column for each field of any version. Void ones are there, and marked."""
    programs = _programs(checklist)
    fields = list(dict.fromkeys(name for program in programs.values() for name in program.fields))
    numbers: dict[str, list[int | None]] = {}
    for version, program in programs.items():
        for name in (name for name, field in program.fields.items() if field.kind == "number"):
            numbers.setdefault(name, []).append(version)
    header = [*_COLUMNS, *(f"{name}#answer" if fold(name) in _COLUMNS else name for name in fields)]
    wanted = (_text("saved_at"), *_PLAIN.values(), _text("flags"), "is_void", "is_latest", _text("answers"))
    batches = filter(None, _batches(assessments, programs, wanted))
    return itertools.chain(frames_of(header, []), (_frame(batch, fields, numbers) for batch in batches))


def as_fhir(assessment: Assessment) -> dict[str, Any]:
    saved = (assessment.answers, assessment.case.reference, assessment.revision, assessment.is_void)
    return _response(assessment.scorecard.program, assessment.pk, assessment.assessed_at, *saved)


def fhir_lines(checklist: Checklist, assessments: QuerySet[Assessment]) -> Iterator[bytes]:
    """One QuestionnaireResponse a line, as FHIR's bulk data has it."""
    programs = _programs(checklist)
    for batch in _batches(assessments, programs, ("answers", "case__reference", "revision", "is_void")):
        responses = (
            _response(programs[version], UUID(key), _moment(at), *rest) for key, at, version, *rest in batch
        )
        yield "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in responses).encode()


def _response(
    program: Program,
    key: UUID,
    at: datetime,
    answers: dict[str, str],
    reference: str,
    revision: int,
    void: bool,
) -> dict[str, Any]:
    return questionnaire_response(
        program, answers, id=str(key), authored=at, subject=reference, amended=revision > 1, void=void
    )


def _programs(checklist: Checklist) -> dict[int | None, Program]:
    published = checklist.scorecards.exclude(version=None).order_by("-version")
    return {scorecard.version: scorecard.program for scorecard in published}


def _text(field: str) -> Cast:
    """As the database prints it. Making a Python object of each cell would take most of an export's time."""
    return Cast(field, TextField())


def _moment(text: str) -> datetime:
    """Both databases print a time in UTC, but only PostgreSQL says so."""
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def _local_times(texts: Iterable[str]) -> pl.Series:
    moments = pl.Series(texts).str.head(19).str.to_datetime("%F %T", time_zone="UTC")
    return moments.dt.convert_time_zone(timezone.get_current_timezone_name()).dt.to_string("%FT%T%:z")


def _batches(
    assessments: QuerySet[Assessment], versions: Container[int | None], fields: Iterable[Any]
) -> Iterator[list[tuple[Any, ...]]]:
    """Rows of id, time, version and `fields`, oldest first. No query stays open between batches."""
    remaining = ordered = assessments.order_by("assessed_at", "id")
    wanted: tuple[Any, ...] = (_text("id"), _text("assessed_at"), "scorecard__version", *fields)
    while batch := list(remaining.values_list(*wanted)[:BATCH]):
        # A version published during the download has no columns in it.
        yield [row for row in batch if row[2] in versions]
        remaining = after(ordered, _moment(batch[-1][1]), UUID(batch[-1][0]))


def _frame(
    rows: list[tuple[Any, ...]], fields: list[str], numbers: dict[str, list[int | None]]
) -> pl.DataFrame:
    """One batch of the table."""
    keys, assessed_at, versions, saved_at, *plain, flags, is_void, is_latest, answers = zip(
        *rows, strict=True
    )
    version = pl.Series(versions)
    columns = [
        # SQLite prints an id without its hyphens.
        pl.Series(keys).str.replace(r"^(\w{8})(\w{4})(\w{4})(\w{4})", "${1}-${2}-${3}-${4}-"),
        *map(_local_times, (assessed_at, saved_at)),
        version,
        *map(pl.Series, plain),
        pl.Series(flags).str.json_decode(pl.List(pl.String)).list.join("; "),
        *(pl.Series(["yes" if each else "no" for each in marks]) for marks in (is_void, is_latest)),
    ]
    columns = [each.replace("", None) if each.dtype == pl.String else each for each in columns]
    for cells in (
        pl.Series(answers).str.json_decode(pl.Struct(dict.fromkeys(fields, pl.String))).struct.unnest()
    ):
        # One decimal mark throughout, so that the table reads back whoever typed it.
        if cells.name in numbers and cells.str.contains(",", literal=True).any():
            cells = cells.str.replace(_DECIMAL_COMMA, "${1}.").zip_with(
                version.is_in(numbers[cells.name]), cells
            )
        columns.append(cells)
    return pl.DataFrame({str(at): column for at, column in enumerate(columns)})
