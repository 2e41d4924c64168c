"""Reading assessments, as far as the reader's role allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet, Sum

from accounts.audit import Actor
from checklists.access import has_role, user_behind
from checklists.models import Assessment, Checklist, Member, Role, Tally
from scoring.card.base import fold

# Up to this many cases, a search looks anywhere in a reference. Past it, an index finds their starts.
SEARCHED_THROUGH = 50_000
MOST_FOUND = 500


def visible_to(member: Member) -> QuerySet[Assessment]:
    """The assessments that a member may open, void ones included. Viewers may open none."""
    return _allowed(member, Assessment.objects.filter(checklist=member.checklist_id))


def of_cases(member: Member, case_ids: Sequence[UUID]) -> QuerySet[Assessment]:
    """`visible_to`, for some cases that are known to be the checklist's."""
    # Told the checklist too, SQLite may walk all of its rows in order of time.
    return _allowed(member, Assessment.objects.filter(case__in=case_ids))


def _allowed(member: Member, assessments: QuerySet[Assessment]) -> QuerySet[Assessment]:
    if not member.can_assess:
        return assessments.none()
    return assessments.filter(assessor=member.user_id) if sees_only_own(member) else assessments


def sees_only_own(member: Member) -> bool:
    return member.checklist.own_cases_only and not member.is_admin


def visible_assessments(checklist: Checklist, by: Actor) -> QuerySet[Assessment]:
    """`visible_to` for any actor, such as an API token."""
    role = next(
        (role for role in (Role.ADMIN, Role.ASSESSOR) if has_role(by, checklist.pk, role)), Role.VIEWER
    )
    user = user_behind(by)
    return visible_to(Member(checklist=checklist, user_id=user.pk if user else None, role=role))


@dataclass(frozen=True)
class Counts:
    assessments: int
    cases: int


def counts(checklist: Checklist) -> Counts:
    """How many assessments stand, and how many cases they cover. Any member may know."""
    tallies = Tally.objects.filter(scorecard__checklist=checklist)
    sums = tallies.aggregate(made=Sum("assessments", default=0), covered=Sum("cases", default=0))
    return Counts(sums["made"], sums["covered"])


def after(assessments: QuerySet[Assessment], at: datetime, key: UUID) -> QuerySet[Assessment]:
    """Those that follow one assessment in the order of time and id. It costs the same on any page."""
    return assessments.filter(assessed_at__gte=at).exclude(assessed_at=at, id__lte=key)


def before(assessments: QuerySet[Assessment], at: datetime, key: UUID) -> QuerySet[Assessment]:
    return assessments.filter(assessed_at__lte=at).exclude(assessed_at=at, id__gte=key)


@dataclass(frozen=True)
class Found:
    assessments: QuerySet[Assessment]
    by_start: bool
    is_cut_short: bool


def search(member: Member, text: str) -> Found:
    """The member's assessments whose case reference matches."""
    key, cases = fold(text.replace("\0", "")), member.checklist.cases.order_by("key")
    if by_start := counts(member.checklist).cases > SEARCHED_THROUGH:
        matching = cases.filter(key__startswith=key)
        if connection.vendor == "sqlite":
            # Its LIKE cannot use an index, but it sorts text by code point, so a range can.
            matching = matching.filter(key__gte=key, key__lt=key + "\U0010ffff")
    else:
        matching = cases.filter(key__contains=key)
    if sees_only_own(member):
        matching = matching.filter(assessments__assessor=member.user_id).distinct()
    ids = list(matching.values_list("pk", flat=True)[: MOST_FOUND + 1])
    exact = cases.filter(key=key).values_list("pk", flat=True) if len(ids) > MOST_FOUND else ()
    return Found(of_cases(member, [*ids[:MOST_FOUND], *exact]), by_start, len(ids) > MOST_FOUND)
