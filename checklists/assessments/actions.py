"""Saving, amending, overriding, voiding and erasing assessments."""

import hashlib
import json
import math
import re
import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.audit import Actor
from accounts.links import new_token
from accounts.refusals import Refused
from checklists.access import lock_as, lock_as_admin, require, user_behind
from checklists.assessments.queries import visible_assessments
from checklists.assessments.tallies import recounting
from checklists.models import Amendment, Assessment, Case, Checklist, Role, Scorecard
from scoring.card.base import fold
from scoring.cases.single import score_case

LONGEST_NAME = 100
LONGEST_REASON = 2000
_CLOCK_SLACK = timedelta(minutes=10)
# Without the characters that look alike in handwriting.
_REFERENCE_LETTERS = "ACDEFHJKLMNPRTUVWXY3479"
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_CHANGEABLE = (
    "occasion", "answers", "total", "score", "band", "risk", "estimate", "flags", "override_band",
    "override_reason",
)  # fmt: skip


class IdTaken(Refused):
    """The id already belongs to an assessment with other content."""


@transaction.atomic
def save_assessment(
    *,
    scorecard: Scorecard,
    answers: Mapping[str, Any],
    by: Actor,
    assessment_id: UUID | None = None,
    reference: str = "",
    occasion: str = "",
    assessed_at: datetime | None = None,
    own_estimate: float | None = None,
    allow_incomplete: bool = False,
) -> tuple[Assessment, bool]:
    """Score the answers on this card, current or not, and keep them. Says whether the assessment is new.

    The same id with the same content gives the first one back. A case with no reference is given one.
    """
    checklist = lock_as(Role.ASSESSOR, scorecard.checklist_id, by)
    if not scorecard.version:
        raise Refused(_("This card is not published, so it cannot be used on cases."))
    result = scored_fields(scorecard, answers, allow_incomplete=allow_incomplete)
    reference, occasion = _name(reference, _("case reference")), _name(occasion, _("occasion"))
    when = assessed_at.timestamp() if assessed_at else None
    sent = [by.actor_id, str(scorecard.pk), result["answers"], fold(reference), occasion, when, own_estimate]
    fingerprint = hashlib.sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()[:32]
    if assessment_id and (first := Assessment.objects.filter(pk=assessment_id).first()):
        if first.fingerprint != fingerprint:
            raise IdTaken(_("An assessment with this id is already saved, with other content."))
        return first, False
    _check_own_estimate(scorecard, own_estimate)
    case = _case(checklist, reference)
    with recounting(case.pk):
        assessment = checklist.assessments.create(
            id=assessment_id or uuid4(),
            fingerprint=fingerprint,
            scorecard=scorecard,
            case=case,
            occasion=occasion,
            assessed_at=_past(assessed_at or timezone.now()),
            assessor=user_behind(by),
            own_estimate=own_estimate,
            **result,
        )
    audit.record("assessment.saved", target=assessment, by=by, scope=checklist.pk, version=scorecard.version)
    return assessment, True


@transaction.atomic
def amend_assessment(
    *,
    assessment: Assessment,
    answers: Mapping[str, Any],
    reason: str,
    by: Actor,
    reference: str | None = None,
    occasion: str | None = None,
    assessed_at: datetime | None = None,
    allow_incomplete: bool = False,
) -> Assessment:
    """Correct an assessment on the card that it used. What is left as None stays as it is."""
    now = _still_as_seen(assessment, by)
    changes = scored_fields(now.scorecard, answers, allow_incomplete=allow_incomplete)
    if changes["band"] != now.band:
        # An override answered the earlier band. Left in place, it could hide the new one.
        changes |= {"override_band": "", "override_reason": ""}
    if reference:
        changes["case"] = _case(now.checklist, _name(reference, _("case reference")))
    if occasion is not None:
        changes["occasion"] = _name(occasion, _("occasion"))
    if assessed_at:
        changes["assessed_at"] = _past(assessed_at)
    return _change(now, Amendment.Kind.AMENDED, changes, _reason(reason), by)


@transaction.atomic
def override_band(*, assessment: Assessment, band: str, reason: str, by: Actor) -> Assessment:
    """Record the clinician's own band beside the computed one. An empty band takes an override back."""
    now = _still_as_seen(assessment, by)
    if band and band not in [each.label for each in now.scorecard.card.bands]:
        raise Refused(_("This card has no band “%s”.") % band[:40])
    reason = _reason(reason)
    differs = band not in ("", now.band)
    changes = {"override_band": band if differs else "", "override_reason": reason if differs else ""}
    return _change(now, Amendment.Kind.OVERRIDDEN, changes, reason, by)


@transaction.atomic
def void_assessment(*, assessment: Assessment, reason: str, by: Actor) -> Assessment:
    """Keep an assessment on record, but out of every count, worklist and analysis."""
    return _change(
        _still_as_seen(assessment, by), Amendment.Kind.VOIDED, {"is_void": True}, _reason(reason), by
    )


@transaction.atomic
def erase_case(*, case: Case, by: Actor) -> int:
    """Delete a case with its assessments and their earlier values, for good. Gives how many there were."""
    lock_as_admin(case.checklist_id, by)
    with recounting(case.pk):
        erased = case.assessments.count()
        if not Case.objects.filter(pk=case.pk).delete()[0]:
            raise Refused(_("This case is already erased."))
    audit.record("case.erased", target=case, by=by, scope=case.checklist_id, assessments=erased)
    return erased


@transaction.atomic
def switch_calculator(*, checklist_id: UUID, on: bool, by: Actor) -> None:
    """Switching it off ends its link for good. Switching it on again makes another."""
    checklist = lock_as_admin(checklist_id, by)
    if on and not checklist.current_id:
        raise Refused(_("Publish a scorecard first."))
    if on != bool(checklist.public_token):
        checklist.public_token = new_token() if on else ""
        checklist.save(update_fields=["public_token"])
        audit.record(
            f"calculator.switched_{'on' if on else 'off'}", target=checklist, by=by, scope=checklist_id
        )


@transaction.atomic
def record_export(*, checklist: Checklist, by: Actor) -> None:
    """Note in the trail that an admin is downloading assessments."""
    require(by, checklist.pk)
    audit.record("assessments.exported", target=checklist, by=by, scope=checklist.pk)


def scored_fields(
    scorecard: Scorecard, answers: Mapping[str, Any], *, allow_incomplete: bool = False
) -> dict[str, Any]:
    """An assessment's `answers` and result, by the name of the model's field."""
    program = scorecard.program
    result = score_case(program, answers)
    items = program.card.by_key
    for key, problem in result.problems.items():
        raise Refused(f"{items[key].label}: {problem}")
    if result.missing and not allow_incomplete:
        raise Refused(_("Still to answer: %s.") % "; ".join(items[key].label for key in result.missing))
    typed = {name: "" if value is None else _storable(str(value)).strip() for name, value in answers.items()}
    kept = {
        name: typed[name]
        for name, field in program.fields.items()
        if typed.get(name)
        and field.item.key not in result.skipped
        and (field.role != "unit" or typed.get(field.item.key))
    }
    if not kept:
        raise Refused(_("Nothing is answered yet."))
    return {
        "answers": kept,
        "total": result.total,
        "score": result.score,
        "band": result.band.label if result.band else "",
        "risk": result.risk,
        "estimate": result.estimate,
        "flags": [flag.label for flag in result.flags],
    }


def _still_as_seen(seen: Assessment, by: Actor) -> Assessment:
    checklist = lock_as(Role.ASSESSOR, seen.checklist_id, by)
    if not (now := visible_assessments(checklist, by).filter(pk=seen.pk).first()):
        raise PermissionDenied
    if now.is_void:
        raise Refused(_("This assessment is void, so it cannot be changed."))
    if now.revision != seen.revision:
        raise Refused(_("This assessment was changed after you opened it. Look at it again first."))
    return now


def _change(assessment: Assessment, kind: str, changes: dict[str, Any], reason: str, by: Actor) -> Assessment:
    if all(getattr(assessment, name) == value for name, value in changes.items()):
        raise Refused(_("Nothing differs from what is already saved."))
    assessment.amendments.create(
        kind=kind,
        reason=reason,
        by=user_behind(by),
        earlier_case_id=assessment.case_id,
        earlier_assessed_at=assessment.assessed_at,
        earlier={name: getattr(assessment, name) for name in _CHANGEABLE},
    )
    with recounting(assessment.case_id, changes.get("case", assessment.case).pk):
        Assessment.objects.filter(pk=assessment.pk).update(revision=assessment.revision + 1, **changes)
    assessment.refresh_from_db()
    scope = assessment.checklist_id
    audit.record(f"assessment.{kind}", target=assessment, by=by, scope=scope, revision=assessment.revision)
    return assessment


def _case(checklist: Checklist, reference: str) -> Case:
    while not reference:
        drawn = "".join(secrets.choice(_REFERENCE_LETTERS) for _ in range(7))
        reference = "" if checklist.cases.filter(key=fold(drawn)).exists() else drawn
    key = fold(reference)
    return checklist.cases.filter(key=key).first() or checklist.cases.create(key=key, reference=reference)


def is_storable(text: str) -> bool:
    """PostgreSQL holds no NUL, and no database holds half of a surrogate pair."""
    return not _UNSTORABLE.search(text)


def _storable(text: str) -> str:
    if not is_storable(text):
        raise Refused(_("The text holds a character that cannot be stored. Type it again."))
    return text


def _name(text: str, what: str) -> str:
    if len(name := " ".join(_storable(text).split())) > LONGEST_NAME:
        raise Refused(
            _("The %(what)s can be %(most)d characters at most.") % {"what": what, "most": LONGEST_NAME}
        )
    return name


def _reason(text: str) -> str:
    if not (reason := _storable(text).strip()):
        raise Refused(_("Give a reason."))
    if len(reason) > LONGEST_REASON:
        raise Refused(_("A reason can be %d characters at most.") % LONGEST_REASON)
    return reason


def _past(moment: datetime) -> datetime:
    moment = timezone.make_aware(moment) if timezone.is_naive(moment) else moment
    if moment.year < 1900 or moment > timezone.now() + _CLOCK_SLACK:
        raise Refused(_("The time of an assessment cannot be in the future, or before 1900."))
    return moment


def _check_own_estimate(scorecard: Scorecard, value: float | None) -> None:
    if value is not None and not (math.isfinite(value) if scorecard.card.estimate else 0 <= value <= 1):
        raise Refused(_("Your own estimate must be a chance between 0% and 100%."))
