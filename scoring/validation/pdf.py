"""A document as a PDF."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from scoring.printing import render_pdf
from scoring.validation.document import Block, Document


def report_pdf(document: Document, charts: Mapping[str, bytes]) -> bytes:
    """`charts` comes from `draw_charts`."""
    sections = [
        {"title": each["title"], "blocks": _laid_out(each["blocks"])} for each in document["sections"]
    ]
    images = {f"{key}.svg": svg for key, svg in charts.items()}
    return render_pdf(Path(__file__).with_name("report.typ"), {**document, "sections": sections}, images)


def _laid_out(blocks: list[Block]) -> list[Block]:
    """Small charts that follow each other stand side by side."""
    laid: list[Block] = []
    for small, run in groupby(
        blocks, lambda block: block["type"] == "chart" and block["plot"].get("size") != "wide"
    ):
        own: list[dict[str, Any]] = [
            {key: value for key, value in each.items() if key != "plot"} for each in run
        ]
        laid += (
            [{"type": "charts", "charts": own[at : at + 2]} for at in range(0, len(own), 2)] if small else own
        )
    return laid
