"""Reading assessments, as far as the reader's role allows."""

from dataclasses import dataclass

from django.db.models import QuerySet, Sum

from accounts.audit import Actor
from checklists.access import has_role, user_behind
from checklists.models import Assessment, Checklist, Member, Role, Tally


def visible_to(member: Member) -> QuerySet[Assessment]:
    """The assessments that a member may open, void ones included. Viewers may open none."""
    assessments = Assessment.objects.filter(checklist=member.checklist_id)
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
