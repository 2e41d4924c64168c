"""The results of voting rounds and of analyses, for admin tokens. No expert is tied to a vote."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Query, Router

from checklists.models import Role
from outcomes import queries as runs
from voting import queries as rounds
from weighin.api.gate import ApiRequest, needs
from weighin.api.shapes import ERRORS, Page, Paging, page_of

router = Router(tags=["Results"])
router.add_decorator(needs(Role.ADMIN), mode="view")


@router.get("/rounds", response={200: Page[dict[str, Any]], **ERRORS})
def list_rounds(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Voting rounds, oldest first."""
    return page_of(
        rounds.with_turnout(rounds.rounds_of(request.checklist)), "number", paging, rounds.describe
    )


@router.get("/rounds/{round}", response={200: dict[str, Any], **ERRORS})
def get_round(request: ApiRequest, round: UUID) -> dict[str, Any]:
    """A round with its anonymous `results`, which are null until it is closed."""
    found = get_object_or_404(rounds.rounds_of(request.checklist), pk=round)
    return rounds.describe(found) | {"results": rounds.results_of(found)}


@router.get("/runs", response={200: Page[dict[str, Any]], **ERRORS})
def list_runs(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Validations, recalibrations and derivations, oldest first."""
    return page_of(runs.runs_of(request.checklist), "created_at", paging, runs.describe)


@router.get("/runs/{run}", response={200: dict[str, Any], **ERRORS})
def get_run(request: ApiRequest, run: UUID) -> dict[str, Any]:
    """A run with its `result`, which is null until it is done."""
    found = get_object_or_404(runs.runs_of(request.checklist), pk=run)
    return runs.describe(found) | {"result": found.result if found.job.is_done else None}
