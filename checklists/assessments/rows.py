"""Assessments as the rows of a list."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import get_language

from checklists.assessments.results import beside_flags, total_text
from checklists.models import Assessment, Scorecard
from checklists.templatetags.figures import tone
from scoring.card import Card


@dataclass(frozen=True)
class Row:
    assessment: Assessment
    url: str
    when: str
    version: int | None
    total: str
    tone: str
    override_tone: str


def moment(at: datetime) -> str:
    local = timezone.localtime(at)
    return f"{_day(local.date(), get_language())}, {local:%H:%M %Z}"


@functools.lru_cache(maxsize=256)
def _day(day: date, _language: str) -> str:
    """Most rows of a list share a day, and translating its month is slow."""
    return date_format(day, "j M Y")


def for_rows(assessments: QuerySet[Assessment]) -> QuerySet[Assessment]:
    return assessments.select_related("case").defer("answers")


def rows_of(assessments: Iterable[Assessment]) -> list[Row]:
    """In one query, however many cards they used."""
    assessments = list(assessments)
    used = Scorecard.objects.filter(pk__in={each.scorecard_id for each in assessments})
    programs = {scorecard.pk: scorecard.program for scorecard in used}
    return [
        Row(
            each,
            each.get_absolute_url(),
            moment(each.assessed_at),
            (program := programs[each.scorecard_id]).card.version,
            total_text(program, each.total),
            beside_flags(tone_of(each.band, program.card), each.flags),
            tone_of(each.override_band, program.card),
        )
        for each in assessments
    ]


def tone_of(label: str, card: Card) -> str:
    return tone(next((band for band in card.bands if band.label == label), None), card)
