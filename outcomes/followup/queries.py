"""Which cases are waiting for an outcome."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from checklists.models import Assessment, Checklist
from outcomes.models import Counted, Definition, Outcome
from scoring.card.base import fold

PAGE = 20
# Where nearly every case has its outcome, the search for one that has none stops after this many.
WINDOW = 3000


@dataclass(frozen=True)
class Waiting:
    assessments: list[Assessment]
    # The assessment after which the next page starts, if there may be more.
    more_after: Assessment | None


def definition_of(checklist: Checklist) -> Definition | None:
    return Definition.objects.filter(checklist=checklist).first()


def due(visible: QuerySet[Assessment], definition: Definition, after: Assessment | None = None) -> Waiting:
    """The cases whose horizon has passed and that have no outcome, most recently due first."""
    next_day = definition.last_day_due(timezone.localdate()) + timedelta(days=1)
    candidates = visible.filter(assessed_at__lt=timezone.make_aware(datetime.combine(next_day, time.min)))
    candidates = candidates.order_by("-assessed_at", "-id")
    if after:
        candidates = candidates.filter(assessed_at__lte=after.assessed_at).exclude(
            assessed_at=after.assessed_at, id__gte=after.pk
        )
    if last := candidates.only("assessed_at")[WINDOW : WINDOW + 1].first():
        candidates = candidates.filter(assessed_at__gte=last.assessed_at)
    unanswered = candidates.filter(~Exists(Outcome.objects.filter(case=OuterRef("case"))))
    found = list(_for_rows(_counted(unanswered, definition))[: PAGE + 1])
    return Waiting(found[:PAGE], found[PAGE - 1] if len(found) > PAGE else last)


def named(visible: QuerySet[Assessment], definition: Definition, reference: str) -> list[Assessment]:
    """The assessment that stands for the case with this reference, due or not."""
    of_case = Assessment.objects.filter(case__checklist=definition.checklist_id, case__key=fold(reference))
    # Given only ids and no order, SQLite does not read all of an assessor's assessments to find them.
    own = visible.filter(pk__in=list(of_case.values_list("pk", flat=True)), is_void=False).order_by()
    in_order = sorted(_for_rows(own), key=lambda each: each.assessed_at)
    return in_order[:1] if definition.counted == Counted.FIRST else in_order[-1:]


def _counted(assessments: QuerySet[Assessment], definition: Definition) -> QuerySet[Assessment]:
    if definition.counted == Counted.LATEST:
        return assessments.filter(is_latest=True)
    when = OuterRef("assessed_at")
    earlier = Assessment.objects.filter(
        Q(assessed_at__lt=when) | Q(assessed_at=when, id__lt=OuterRef("id")),
        case=OuterRef("case"),
        is_void=False,
    )
    return assessments.filter(~Exists(earlier), is_void=False)


def _for_rows(assessments: QuerySet[Assessment]) -> QuerySet[Assessment]:
    return assessments.select_related("case").only("assessed_at", "case")
