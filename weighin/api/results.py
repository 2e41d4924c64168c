"""The results of voting rounds and of analyses, for admin tokens. No expert is tied to a vote."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Query, Router

from checklists.models import Role
from outcomes.queries import describe as describe_run
from outcomes.queries import runs_of
from voting.queries import describe as describe_round
from voting.queries import results_of, rounds_of, with_turnout
from weighin.api.gate import ApiRequest, needs
from weighin.api.shapes import ERRORS, Page, Paging, page_of

router = Router(tags=["Results"])
router.add_decorator(needs(Role.ADMIN), mode="view")


@router.get("/rounds", response={200: Page[dict[str, Any]], **ERRORS})
def list_rounds(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Voting rounds, oldest first."""
    return page_of(with_turnout(rounds_of(request.checklist)), "number", paging, describe_round)


@router.get("/rounds/{round}", response={200: dict[str, Any], **ERRORS})
def get_round(request: ApiRequest, round: UUID) -> dict[str, Any]:
    """A round with its anonymous `results`, which are null until it is closed."""
    found = get_object_or_404(rounds_of(request.checklist), pk=round)
    return describe_round(found) | {"results": results_of(found)}


@router.get("/runs", response={200: Page[dict[str, Any]], **ERRORS})
def list_runs(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Validations, recalibrations and derivations, oldest first."""
    return page_of(runs_of(request.checklist), "created_at", paging, describe_run)


@router.get("/runs/{run}", response={200: dict[str, Any], **ERRORS})
def get_run(request: ApiRequest, run: UUID) -> dict[str, Any]:
    """A run with its `result`, which is null until it is done."""
    found = get_object_or_404(runs_of(request.checklist), pk=run)
    return describe_run(found) | {"result": found.result if found.job.is_done else None}
