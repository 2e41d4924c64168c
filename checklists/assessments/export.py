"""Every assessment of a checklist as a table, read a batch at a time so that memory stays level."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl
from django.db.models import QuerySet
from django.utils import timezone

from checklists.assessments.queries import after
from checklists.models import Assessment, Checklist
from scoring.card.base import fold
from scoring.tables import frames_of

BATCH = 2000

_DECIMAL_COMMA = re.compile(r"^([+−-]?\d*),")
# Column name -> the field that fills it.
_COLUMNS = {
    "assessment": "id",
    "assessed_at": "assessed_at",
    "saved_at": "saved_at",
    "version": "scorecard__version",
    "case": "case__reference",
    "occasion": "occasion",
    "assessor": "assessor__name",
    **{name: name for name in ("total", "score", "band", "risk", "estimate", "own_estimate")},
    **{name: name for name in ("override_band", "override_reason", "revision")},
}
_LAST_COLUMNS = ("red_flags", "void", "latest")


def assessment_frames(checklist: Checklist, assessments: QuerySet[Assessment]) -> Iterator[pl.DataFrame]:
    """Oldest first, with a column for each field of any version. Void ones are there, and marked."""
    published = checklist.scorecards.exclude(version=None).order_by("-version")
    programs = {scorecard.version: scorecard.program for scorecard in published}
    fields = list(dict.fromkeys(name for program in programs.values() for name in program.fields))
    numbers = {
        version: [name for name, field in program.fields.items() if field.kind == "number"]
        for version, program in programs.items()
    }
    own = [*_COLUMNS, *_LAST_COLUMNS]
    header = [*own, *(f"{name}#answer" if fold(name) in own else name for name in fields)]
    # A version published during the download would have answers with no column.
    known = assessments.filter(saved_at__lte=timezone.now())
    return frames_of(header, _rows(known, fields, numbers))


def _rows(
    assessments: QuerySet[Assessment], fields: list[str], numbers: dict[int | None, list[str]]
) -> Iterator[list[Any]]:
    zone = timezone.get_current_timezone()
    ordered = assessments.order_by("assessed_at", "id")
    wanted = (*_COLUMNS.values(), "flags", "is_void", "is_latest", "answers")
    remaining = ordered
    while batch := list(remaining.values_list(*wanted)[:BATCH]):
        for key, assessed_at, saved_at, version, *plain, flags, is_void, is_latest, answers in batch:
            # One decimal mark throughout, so that the table reads back whoever typed it.
            for name in numbers.get(version, ()):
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
        remaining = after(ordered, batch[-1][1], batch[-1][0])
