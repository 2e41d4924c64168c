"""Defining the outcome, and recording what became of assessed cases."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.refusals import Refused
from checklists.access import has_role, lock_as, lock_as_admin, user_behind
from checklists.assessments.actions import is_storable
from checklists.models import Assessment, Case, Role
from outcomes.models import Definition, Outcome
from scoring.card.base import fold

MOST_AT_ONCE = 10_000
_MEANING = ("name", "is_number", "horizon_days", "horizon_date")


@dataclass(frozen=True)
class Recorded:
    added: int
    changed: int
    unchanged: int
    # The references that name no case which the actor may see.
    unknown: list[str]


@transaction.atomic
def define_outcome(
    *, checklist_id: UUID, by: Actor, same_question: bool = False, **fields: Any
) -> Definition:
    """Set any of a `Definition`'s fields. Once outcomes are recorded, a new meaning needs `same_question`."""
    lock_as_admin(checklist_id, by)
    definition = Definition.objects.filter(pk=checklist_id).first() or Definition(checklist_id=checklist_id)
    different = [name for name, value in fields.items() if getattr(definition, name) != value]
    if definition.known and "is_number" in different:
        raise Refused(
            _("Outcomes are already recorded, so an event cannot become a quantity or the reverse.")
        )
    if definition.known and not same_question and set(different) & set(_MEANING):
        raise Refused(_("Confirm that the outcomes already recorded still answer this question."))
    for name in different:
        setattr(definition, name, fields[name])
    if definition.horizon_days and definition.horizon_date:
        raise Refused(_("Give a number of days or a date, not both."))
    if different:
        definition.save()
        audit.record(
            "outcome.defined", target=definition, by=by, scope=checklist_id, changed=", ".join(different)
        )
    return definition


@transaction.atomic
def record_outcome(*, case: Case, value: float | None, by: Actor) -> None:
    """`value` is 1 or 0 for an event, or the quantity. None says that follow-up could not find out."""
    if record_outcomes(checklist_id=case.checklist_id, outcomes={case.reference: value}, by=by).unknown:
        raise PermissionDenied


@transaction.atomic
def record_outcomes(*, checklist_id: UUID, outcomes: Mapping[str, float | None], by: Actor) -> Recorded:
    """Record outcomes by case reference. Sending the same ones again changes nothing."""
    checklist = lock_as(Role.ASSESSOR, checklist_id, by)
    if not (definition := Definition.objects.filter(pk=checklist_id).first()):
        raise Refused(_("An admin must first say what the outcome is, under Outcomes."))
    values = _by_key(outcomes, definition)
    # No case has a key that a database would refuse to look up.
    keys = list(filter(is_storable, values))
    cases = dict(checklist.cases.filter(key__in=keys).values_list("pk", "key"))
    # By case alone: given the checklist as well, SQLite reads every one of its assessments.
    assessed = Assessment.objects.filter(case__in=cases).values_list("case", "assessor")
    user, sees_all = user_behind(by), not checklist.own_cases_only or has_role(by, checklist_id, Role.ADMIN)
    visible = {case for case, assessor in assessed if sees_all or (user and assessor == user.pk)}
    wanted = {pk: values[key] for pk, key in cases.items() if pk in visible}
    added, changed = _write(wanted, definition, by)
    if added or changed:
        target = Case(pk=next(iter(wanted))) if len(wanted) == 1 else checklist
        audit.record(
            "outcomes.recorded", target=target, by=by, scope=checklist_id, added=added, changed=changed
        )
    found = {cases[pk] for pk in wanted}
    unknown = [reference for reference in outcomes if fold(reference) not in found]
    return Recorded(added, changed, len(wanted) - added - changed, unknown)


def recount(definition: Definition, *, gone: Iterable[float | None], come: Iterable[float | None]) -> None:
    """Keep the definition's counts true. The caller holds the checklist's lock."""
    for sign, values in ((-1, gone), (1, come)):
        for value in values:
            definition.known += sign * (value is not None)
            definition.events += sign * (value == 1 and not definition.is_number)
    definition.save(update_fields=["known", "events"])


def _by_key(outcomes: Mapping[str, float | None], definition: Definition) -> dict[str, float | None]:
    if len(outcomes) > MOST_AT_ONCE:
        raise Refused(_("Send %d outcomes at a time at most.") % MOST_AT_ONCE)
    values: dict[str, float | None] = {}
    for reference, value in outcomes.items():
        if value is not None and not (math.isfinite(value) if definition.is_number else value in (0, 1)):
            needed = _("a number") if definition.is_number else _("yes or no (1 or 0)")
            raise Refused(
                _("The outcome of “%(case)s” must be %(needed)s.") % {"case": reference, "needed": needed}
            )
        if values.setdefault(fold(reference), None if value is None else float(value)) != value:
            raise Refused(_("“%s” is given two different outcomes. Keep one.") % reference)
    return values


def _write(values: dict[UUID, float | None], definition: Definition, by: Actor) -> tuple[int, int]:
    before = Outcome.objects.in_bulk(values)
    now, user = timezone.now(), user_behind(by)
    rows = [
        Outcome(case_id=pk, value=value, recorded_at=now, recorded_by=user, earlier=_history(before.get(pk)))
        for pk, value in values.items()
        if pk not in before or before[pk].value != value
    ]
    Outcome.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["case"],
        update_fields=["value", "recorded_at", "recorded_by", "earlier"],
    )
    replaced = [before[row.pk].value for row in rows if row.pk in before]
    recount(definition, gone=replaced, come=[row.value for row in rows])
    return len(rows) - len(replaced), len(replaced)


def _history(outcome: Outcome | None) -> list[dict[str, Any]]:
    if not outcome:
        return []
    replaced = {"value": outcome.value, "at": outcome.recorded_at.isoformat(), "by": outcome.recorded_by_id}
    return [*outcome.earlier, replaced]
