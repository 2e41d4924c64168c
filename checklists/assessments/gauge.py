"""The strip that shows a card's bands, and where a case stands among them."""

import functools
import itertools

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from checklists.templatetags.figures import number, tone
from scoring.program import Program


def gauge(program: Program, low: float, high: float) -> SafeString:
    """Marks the totals from `low` to `high`. The words beside it say the same, so it is not read aloud."""
    left, right = _place(program, low), _place(program, high)
    return format_html(
        '<svg class="gauge" aria-hidden="true">{}<line class="{}" x1="{}%" x2="{}%" y1="8" y2="8"/></svg>',
        _strip(program),
        "gauge-point" if left == right else "",
        left,
        right,
    )


def _place(program: Program, total: float) -> float:
    return round(min(max(100 * (total - program.lowest) / (program.highest - program.lowest), 0), 100), 2)


@functools.lru_cache(maxsize=256)
def _strip(program: Program) -> SafeString:
    card = program.card
    edges = [0, *(_place(program, band.edge) for band in card.bands if band.edge is not None), 100]
    stretches = zip(card.bands or [None], itertools.pairwise(edges), strict=True)
    return format_html(
        '{}<text y="32">{}</text><text x="100%" y="32" text-anchor="end">{}</text>',
        format_html_join(
            "",
            '<rect class="{}" x="{}%" width="{}%" y="2" height="12"/>',
            ((tone(band, card), left, round(right - left, 2)) for band, (left, right) in stretches),
        ),
        number(program.lowest, 2),
        number(program.highest, 2),
    )
