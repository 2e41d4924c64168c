"""The questions and live result of any card, for any page. `sheet.html` shows it and `sheet.js` runs it."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string

from checklists.assessments.gauge import gauge
from checklists.assessments.questions import render_questions, typed_in
from checklists.assessments.results import Reading
from checklists.templatetags.figures import points
from scoring.panel.bedside import share_in_band
from scoring.program import Program


def sheet(
    program: Program, live_url: str, typed: Mapping[str, str] | None = None, *, blind: bool = False
) -> dict[str, Any]:
    """The `sheet` variable of the template. The view at `live_url` answers a POST with `live_reply`.

    A blind sheet shows problems and red flags, but no points or total.
    """
    reading = Reading.of(program, typed or {})
    return {
        "live_url": live_url,
        "is_incomplete": bool(typed and reading.result.missing),
        "start": 0 if blind else program.card.start,
        "questions": render_questions(program, typed or {}, blind=blind),
        "state": _state(reading, blind),
    }


def live_reply(
    request: HttpRequest, program: Program, *, blind: bool = False, offers_summary: bool = False
) -> JsonResponse:
    """The result of the answers posted. A page that saves nothing can offer the summary here."""
    reading = Reading.of(program, typed_in(program, request.POST.dict()))
    return JsonResponse(_state(reading, blind, offers_summary), headers={"Cache-Control": "no-store"})


def result_context(reading: Reading) -> dict[str, Any]:
    """What `result.html` needs."""
    program, result = reading.program, reading.result
    return {
        "reading": reading,
        "result": result,
        "card": program.card,
        "panel_share": share_in_band(program, result),
        "gauge": gauge(program, result.low, result.high) if reading.has_total or reading.has_range else "",
    }


def _state(reading: Reading, blind: bool, offers_summary: bool = False) -> dict[str, Any]:
    result = reading.result
    context = result_context(reading) | {"blind": blind, "offers_summary": offers_summary}
    marks = {value: points(value, 2) for value in set(result.points.values())}
    earned = {} if blind else {key: marks[value] for key, value in result.points.items()}
    return {
        "brief": render_to_string("checklists/assessments/brief.html", context),
        "detail": render_to_string("checklists/assessments/detail.html", context),
        # In the order of the questions: points, remark, problem, and whether it is skipped.
        "items": [
            [
                earned.get(item.key, ""),
                reading.remark(item),
                result.problems.get(item.key, ""),
                item.key in result.skipped,
            ]
            for item in reading.program.card.items
        ],
    }
