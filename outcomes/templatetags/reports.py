"""A report's tables. A template loop over every cell would take most of the page's time."""

from html import escape

from django import template
from django.utils.safestring import SafeString, mark_safe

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
