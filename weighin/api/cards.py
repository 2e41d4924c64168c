"""Published cards: listing, exporting and scoring. Nothing here is stored."""

from datetime import datetime
from typing import Annotated, Any

import polars as pl
from django.http import Http404, HttpResponse
from ninja import Path, Query, Router
from pydantic import BaseModel, Field, StringConstraints

from checklists.models import Checklist, Scorecard
from checklists.uploads.responses import card_response
from scoring.cases.records import score_records
from scoring.cases.single import score_case
from scoring.formats import FORMATS
from scoring.numbers import PLACES, round_half_away
from weighin.api.gate import ApiRequest
from weighin.api.shapes import ERRORS, Answers, Body, Page, Paging, UncheckedAnswers, page_of

MOST_CASES = 100_000

router = Router(tags=["Cards"])
Version = Annotated[str, StringConstraints(pattern=r"^(current|[1-9][0-9]{0,8})$")]
FormatName = Annotated[str, StringConstraints(pattern=f"^({'|'.join(FORMATS)})$")]


class About(BaseModel):
    name: str
    role: str = Field(description="What this token may do.")
    version: int | None = Field(description="The current version, if one is published.")


class CardSummary(BaseModel):
    version: int
    title: str
    published_at: datetime
    is_current: bool


class OneCase(Body):
    answers: Answers


class Batch(Body):
    cases: list[UncheckedAnswers] = Field(max_length=MOST_CASES)


class Figures(BaseModel):
    total: float | None
    score: int | None
    band: str | None
    risk: float | None
    flags: list[str] = Field(description="Red flags, which show with or without a total.")
    estimate: float | None = None
    estimate_low: float | None = None
    estimate_high: float | None = None


class Result(Figures):
    version: int
    low: float = Field(description="The lowest total still possible.")
    high: float = Field(description="The highest total still possible.")
    points: dict[str, float]
    problems: dict[str, str]
    missing: list[str]
    withheld: list[str] = Field(description="Items whose answer withholds the total.")


class BatchRow(Figures):
    problem: str | None


class BatchResult(BaseModel):
    version: int
    results: list[BatchRow] = Field(description="In the order of the cases.")


def published(checklist: Checklist, version: str | int) -> Scorecard:
    if version == "current":
        if not checklist.current:
            raise Http404("No scorecard is published yet.")
        return checklist.current
    if scorecard := checklist.scorecards.filter(version=version).first():
        return scorecard
    raise Http404(f"There is no version {version}.")


@router.get("/checklist", response={200: About, **ERRORS})
def checklist(request: ApiRequest) -> dict[str, Any]:
    """The checklist that this token belongs to."""
    current = request.checklist.current
    return {
        "name": request.checklist.name,
        "role": request.by.role.value,
        "version": current and current.version,
    }


@router.get("/cards", response={200: Page[CardSummary], **ERRORS})
def list_cards(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """The published versions, oldest first."""

    def describe(scorecard: Scorecard) -> dict[str, Any]:
        is_current = scorecard.pk == request.checklist.current_id
        return vars(scorecard) | {"title": scorecard.card.title, "is_current": is_current}

    return page_of(request.checklist.scorecards.exclude(version=None), "version", paging, describe)


@router.get("/cards/{version}", response={200: dict[str, Any], **ERRORS})
def get_card(request: ApiRequest, version: Path[Version]) -> HttpResponse:
    """The card file of a version, or of `current`."""
    return HttpResponse(published(request.checklist, version).text, content_type="application/json")


@router.get(
    "/cards/{version}/exports/{format}",
    response=ERRORS,
    openapi_extra={"responses": {200: {"description": "The file", "content": {"*/*": {}}}}},
)
def export(request: ApiRequest, version: Path[Version], format: Path[FormatName]) -> HttpResponse:
    """The card in another format. One that would score differently there is refused."""
    return card_response(published(request.checklist, version).card, format)


@router.post("/cards/{version}/score", response={200: Result, **ERRORS})
def score(request: ApiRequest, version: Path[Version], case: OneCase) -> dict[str, Any]:
    """Score one case. An incomplete one has no total, only the range that it can still reach."""
    scorecard = published(request.checklist, version)
    result = score_case(scorecard.program, case.answers)
    figures = vars(result) | {
        "version": scorecard.version,
        "band": result.band and result.band.label,
        "flags": [flag.label for flag in result.flags],
    }
    if (line := scorecard.card.estimate) and result.estimate is not None:
        shifted = round_half_away([result.estimate + shift for shift in (0, *line.interval)], PLACES)
        figures |= dict(zip(("estimate", "estimate_low", "estimate_high"), shifted.tolist(), strict=True))
    return figures


@router.post("/cards/{version}/score-batch", response={200: BatchResult, **ERRORS})
def score_batch(request: ApiRequest, version: Path[Version], batch: Batch) -> HttpResponse:
    """Score many cases. One that cannot be scored keeps its place, with a `problem` and no total."""
    scorecard = published(request.checklist, version)
    scored = score_records(scorecard.program, batch.cases)
    rows: pl.DataFrame = scored.results().with_columns(flags=scored.flag_labels())
    content = f'{{"version":{scorecard.version},"results":{rows.write_json()}}}'
    return HttpResponse(content, content_type="application/json")
