"""A report's tables and sections. Drawing them cell by cell on each view would take most of a page's time."""

import functools
from html import escape

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from outcomes.models import Run
from scoring.validation.document import Block

register = template.Library()


@register.filter
def report_table(table: Block) -> SafeString:
    classes = [' class="num"' if numeric else "" for numeric in table["numeric"]]

    def row(cells: list[str], scope: str) -> str:
        parts = []
        for position, (cell, kind) in enumerate(zip(cells, classes, strict=True)):
            is_header = cell and (scope == "col" or position == 0)
            opening, closing = (f'th scope="{scope}"', "th") if is_header else ("td", "td")
            parts.append(f"<{opening}{kind}>{escape(cell)}</{closing}>")
        return f"<tr>{''.join(parts)}</tr>"

    head, body = row(table["columns"], "col"), "".join(row(cells, "row") for cells in table["rows"])
    return mark_safe(f'<table class="table"><thead>{head}</thead><tbody>{body}</tbody></table>')


@register.filter
def report_detail(run: Run) -> SafeString:
    """Every section after the first."""
    return _detail(run, run.files["document.json"], get_language())


# A stored file never changes under its name.
@functools.lru_cache(maxsize=16)
def _detail(run: Run, _file: str, _language: str) -> SafeString:
    return render_to_string(
        "outcomes/runs/sections.html", {"run": run, "sections": run.document["sections"][1:]}
    )
