"""Reading assessments, as far as the reader's role allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet, Sum

from accounts.audit import Actor
from checklists.access import has_role, user_behind
from checklists.models import Assessment, Case, Checklist, Member, Role, Tally
from scoring.card.base import fold

# Up to this many cases, a search looks anywhere in a reference. Past it, an index finds their starts.
SEARCHED_THROUGH = 20_000
MOST_FOUND = 100


def visible_to(member: Member) -> QuerySet[Assessment]:
    """The assessments that a member may open, void ones included. Viewers may open none."""
    return _allowed(member, Assessment.objects.filter(checklist=member.checklist_id))


def of_cases(member: Member, case_ids: Sequence[UUID]) -> QuerySet[Assessment]:
    """`visible_to`, for some cases that are known to be the checklist's."""
    # Told the checklist too, SQLite may walk all of its rows in order of time.
    return _allowed(member, Assessment.objects.filter(case__in=case_ids))


def on_card(member: Member, scorecard_id: UUID) -> QuerySet[Assessment]:
    """The same for one of the checklist's cards."""
    return _allowed(member, Assessment.objects.filter(scorecard=scorecard_id))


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
    """The member's assessments whose case reference holds the text."""
    key, cases = fold(text.replace("\0", "")), member.checklist.cases
    by_start = counts(member.checklist).cases > SEARCHED_THROUGH
    test = {"key__startswith" if by_start else "key__contains": key}
    if by_start and connection.vendor == "sqlite":
        # Its LIKE cannot use an index, but it sorts text by code point, so a range can.
        test |= {"key__gte": key, "key__lt": key + "\U0010ffff"}
    ids = list(cases.filter(**test).values_list("pk", flat=True)[: MOST_FOUND + 1])
    if len(ids) <= MOST_FOUND:
        return Found(of_cases(member, ids), by_start, False)
    if sees_only_own(member) or not by_start:
        # There are few enough assessments to look through, newest first, until a page is full.
        matches = Exists(Case.objects.filter(pk=OuterRef("case"), **test))
        return Found(visible_to(member).filter(matches), by_start, False)
    exact = cases.filter(key=key).values_list("pk", flat=True)
    return Found(of_cases(member, [*exact, *ids]), by_start, True)
