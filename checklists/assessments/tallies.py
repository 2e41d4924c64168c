"""Keeps each case's latest assessment marked and the counts by total true. Callers lock the checklist."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery

from checklists.models import Assessment, Tally

NEWEST_FIRST = ("-assessed_at", "-saved_at", "-id")


@contextmanager
def recounting(*case_ids: UUID) -> Iterator[None]:
    """Wrap any change to the assessments of these cases. None is marked as the latest meanwhile."""
    theirs = Assessment.objects.filter(case__in=case_ids)
    before = _counts(theirs)
    theirs.filter(is_latest=True).update(is_latest=False)
    yield
    for case_id in set(case_ids):
        standing = Assessment.objects.filter(case=case_id, is_void=False).order_by(*NEWEST_FIRST)
        Assessment.objects.filter(pk__in=standing.values("pk")[:1]).update(is_latest=True)
    change = _counts(theirs)
    change.subtract(before)
    for scorecard_id, total in {key[:2] for key, difference in change.items() if difference}:
        steps = {name: change[scorecard_id, total, name] for name in ("assessments", "cases")}
        tally = Tally.objects.filter(scorecard=scorecard_id, total=total)
        if not tally.update(**{name: F(name) + step for name, step in steps.items()}):
            Tally.objects.create(scorecard_id=scorecard_id, total=total, **steps)
        elif steps["assessments"] < 0:
            tally.filter(assessments=0).delete()


def recount(checklist_id: UUID) -> None:
    """Rebuild a checklist's marks and counts, after its assessments were inserted in bulk."""
    standing = Assessment.objects.filter(checklist=checklist_id, is_void=False)
    newest = Assessment.objects.filter(case=OuterRef("case"), is_void=False).order_by(*NEWEST_FIRST)
    standing.filter(is_latest=True).update(is_latest=False)
    standing.filter(pk=Subquery(newest.values("pk")[:1])).update(is_latest=True)
    Tally.objects.filter(scorecard__checklist=checklist_id).delete()
    Tally.objects.bulk_create(Tally(**row) for row in _by_total(standing))


def _by_total(assessments: QuerySet[Assessment]) -> QuerySet:
    return (
        assessments.filter(is_void=False)
        .values("scorecard_id", "total")
        .annotate(assessments=Count("pk"), cases=Count("pk", filter=Q(is_latest=True)))
    )


def _counts(assessments: QuerySet[Assessment]) -> Counter[tuple[UUID, float | None, str]]:
    return Counter(
        {
            (row["scorecard_id"], row["total"], name): row[name]
            for row in _by_total(assessments)
            for name in ("assessments", "cases")
        }
    )
