"""Assessments as a table or as FHIR, read a batch at a time so that memory stays level."""

import itertools
import json
import re
from collections.abc import Container, Iterable, Iterator
from datetime import datetime
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import QuerySet
from django.utils import timezone

from checklists.assessments.queries import after
from checklists.models import Assessment, Checklist
from scoring.card.base import fold
from scoring.formats.fhir_response import questionnaire_response
from scoring.program import Program
from scoring.tables import frames_of

BATCH = 2000

_DECIMAL_COMMA = re.compile(r"^([+−-]?\d*),")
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
    numbers = {
        version: [name for name, field in program.fields.items() if field.kind == "number"]
        for version, program in programs.items()
    }
    header = [*_COLUMNS, *(f"{name}#answer" if fold(name) in _COLUMNS else name for name in fields)]
    return frames_of(header, _rows(assessments, fields, numbers))


def as_fhir(assessment: Assessment) -> dict[str, Any]:
    saved = (assessment.answers, assessment.case.reference, assessment.revision, assessment.is_void)
    return _response(assessment.scorecard.program, assessment.pk, assessment.assessed_at, *saved)


def fhir_lines(checklist: Checklist, assessments: QuerySet[Assessment]) -> Iterator[bytes]:
    """One QuestionnaireResponse a line, as FHIR's bulk data has it."""
    programs = _programs(checklist)
    for batch in _batches(assessments, programs, ("answers", "case__reference", "revision", "is_void")):
        responses = (_response(programs[version], key, at, *rest) for key, at, version, *rest in batch)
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


def _batches(
    assessments: QuerySet[Assessment], versions: Container[int | None], fields: Iterable[str]
) -> Iterator[list[tuple[Any, ...]]]:
    """Rows of id, time, version and `fields`, oldest first. No query stays open between batches."""
    remaining = ordered = assessments.order_by("assessed_at", "id")
    while batch := list(remaining.values_list("id", "assessed_at", "scorecard__version", *fields)[:BATCH]):
        # A version published during the download has no columns in it.
        yield [row for row in batch if row[2] in versions]
        remaining = after(ordered, batch[-1][1], batch[-1][0])


def _rows(
    assessments: QuerySet[Assessment], fields: list[str], numbers: dict[int | None, list[str]]
) -> Iterator[list[Any]]:
    zone = timezone.get_current_timezone()
    wanted = ("saved_at", *_PLAIN.values(), "flags", "is_void", "is_latest", "answers")
    for row in itertools.chain.from_iterable(_batches(assessments, numbers, wanted)):
        key, assessed_at, version, saved_at, *plain, flags, is_void, is_latest, answers = row
        # One decimal mark throughout, so that the table reads back whoever typed it.
        for name in numbers[version]:
            if "," in answers.get(name, ""):
                answers[name] = _DECIMAL_COMMA.sub(r"\1.", answers[name])
        yield [
            str(key),
            assessed_at.astimezone(zone).isoformat(timespec="seconds"),
            saved_at.astimezone(zone).isoformat(timespec="seconds"),
            version,
            *plain,
            "; ".join(flags),
            "yes" if is_void else "no",
            "yes" if is_latest else "no",
            *map(answers.get, fields),
        ]
