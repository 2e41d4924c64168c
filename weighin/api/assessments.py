"""Saved assessments, and the outcomes of their cases."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID, uuid5

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Header, Query, Router, Status
from ninja.decorators import decorate_view
from pydantic import AwareDatetime, BaseModel, Field, StrictBool, StrictFloat, StrictInt

from accounts.refusals import Refused
from checklists.assessments.actions import LONGEST_NAME, record_export, save_assessment
from checklists.assessments.export import as_fhir, assessment_frames
from checklists.assessments.queries import visible_assessments
from checklists.models import Assessment, Role
from checklists.uploads.responses import csv_response
from outcomes.followup.actions import MOST_AT_ONCE, record_outcomes
from scoring.card.base import fold
from weighin.api.cards import published
from weighin.api.gate import ApiRequest, needs
from weighin.api.shapes import ERRORS, Answers, Body, Error, Page, Paging, page_of

router = Router(tags=["Assessments"])
router.add_decorator(needs(Role.ASSESSOR), mode="view")
Name = Annotated[str, Field(max_length=LONGEST_NAME, pattern=r"^[^\x00]*$")]


class NewAssessment(Body):
    answers: Answers
    reference: Name = Field(default="", description="Names the case. Without one, a new case gets one.")
    occasion: Name = ""
    assessed_at: AwareDatetime | None = None
    version: Annotated[StrictInt, Field(ge=1, lt=10**9)] | None = Field(
        default=None, description="By default the current one."
    )
    own_estimate: StrictFloat | None = Field(
        default=None, description="The assessor's own, as a chance from 0 to 1."
    )
    allow_incomplete: StrictBool = False


class SavedAssessment(BaseModel):
    id: UUID
    reference: str
    occasion: str
    version: int
    assessed_at: datetime
    saved_at: datetime
    answers: dict[str, str]
    total: float | None
    score: int | None
    band: str | None
    risk: float | None
    estimate: float | None
    flags: list[str]
    own_estimate: float | None
    override_band: str | None
    override_reason: str | None
    is_void: bool
    revision: int


class Search(Paging):
    reference: Name = Field(default="", description="Only this case's.")


class CaseOutcome(Body):
    reference: Name
    value: StrictBool | StrictFloat | None = Field(
        description="Whether it happened, or the quantity. Null: not known."
    )


class Outcomes(Body):
    outcomes: list[CaseOutcome] = Field(max_length=MOST_AT_ONCE)


class Recorded(BaseModel):
    added: int
    changed: int
    unchanged: int
    unknown: list[str] = Field(description="References that name no case. Nothing was recorded for them.")


def _visible(request: ApiRequest) -> QuerySet[Assessment]:
    assessments = visible_assessments(request.checklist, request.by)
    return assessments.select_related("case", "scorecard").defer("scorecard__text")


def _describe(assessment: Assessment) -> dict[str, Any]:
    texts = {name: getattr(assessment, name) or None for name in ("band", "override_band", "override_reason")}
    return (
        vars(assessment)
        | texts
        | {"reference": assessment.case.reference, "version": assessment.scorecard.version}
    )


@router.post(
    "/assessments",
    url_name="assessments",
    response={201: SavedAssessment, 200: SavedAssessment, 409: Error, **ERRORS},
)
def create_assessment(
    request: ApiRequest,
    new: NewAssessment,
    key: str = Header(alias="Idempotency-Key", min_length=1, max_length=200),
) -> Status:
    """Score a case and save it. The same key and content again give the first one back, with status 200."""
    assessment_id = uuid5(request.checklist.pk, key)
    # A retry stays with the version of its first attempt, even if another was published between them.
    first = request.checklist.assessments.filter(pk=assessment_id).values_list(
        "scorecard__version", flat=True
    )
    assessment, created = save_assessment(
        scorecard=published(request.checklist, new.version or first.first() or "current"),
        assessment_id=assessment_id,
        by=request.by,
        **new.model_dump(exclude={"version"}),
    )
    return Status(201 if created else 200, _describe(assessment))


@router.get("/assessments", url_name="assessments", response={200: Page[SavedAssessment], **ERRORS})
def list_assessments(request: ApiRequest, search: Query[Search]) -> dict[str, Any]:
    """In order of `assessed_at`. Void ones are there, and marked."""
    assessments = _visible(request)
    if search.reference:
        case = request.checklist.cases.filter(key=fold(search.reference)).first()
        assessments = assessments.filter(case=case) if case else assessments.none()
    return page_of(assessments, "assessed_at", search, _describe)


@router.get(
    "/assessments.csv",
    response=ERRORS,
    openapi_extra={"responses": {200: {"description": "The table", "content": {"text/csv": {}}}}},
)
@decorate_view(needs(Role.ADMIN))
def export_assessments(request: ApiRequest) -> HttpResponseBase:
    """Every assessment as one streamed table. For admin tokens."""
    assessments = visible_assessments(request.checklist, request.by)
    record_export(checklist=request.checklist, by=request.by)
    return csv_response(assessment_frames(request.checklist, assessments), "assessments.csv")


@router.get("/assessments/{assessment}", response={200: SavedAssessment, **ERRORS})
def get_assessment(request: ApiRequest, assessment: UUID) -> dict[str, Any]:
    return _describe(get_object_or_404(_visible(request), pk=assessment))


@router.get("/assessments/{assessment}/fhir", response={200: dict[str, Any], **ERRORS}, summary="Get as FHIR")
def get_fhir(request: ApiRequest, assessment: UUID) -> dict[str, Any]:
    """The assessment as a FHIR R4 QuestionnaireResponse."""
    return as_fhir(get_object_or_404(_visible(request), pk=assessment))


@router.post("/outcomes", response={200: Recorded, **ERRORS})
def post_outcomes(request: ApiRequest, body: Outcomes) -> dict[str, Any]:
    """Record what became of assessed cases. Sending the same outcomes again changes nothing."""
    values: dict[str, float | None] = {}
    for each in body.outcomes:
        if values.setdefault(each.reference, each.value) != each.value:
            raise Refused(f"“{each.reference}” is given two different outcomes. Keep one.")
    return vars(record_outcomes(checklist_id=request.checklist.pk, outcomes=values, by=request.by))
