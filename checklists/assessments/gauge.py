"""The strip that shows a card's bands, and where a case stands among them."""

import functools
import itertools

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from checklists.templatetags.figures import number, tone
from scoring.card import PerUnit
from scoring.program import Program


def gauge(program: Program, low: float, high: float) -> SafeString:
    """Marks the totals from `low` to `high`. The words beside it say the same, so it is not read aloud."""
    margin = _margin(program) if low < high else 0
    left, right = _place(program, low - margin), _place(program, high + margin)
    mark = '<rect class="gauge-range" x="{}%" width="{}%" y="1" height="14" rx="4"/>'
    mark = '<circle cx="{}%" cy="8" r="8"/>' if left == right else mark
    marked = format_html(mark, left, round(right - left, 2))
    return format_html('<svg class="gauge" aria-hidden="true">{}{}</svg>', _strip(program), marked)


def _place(program: Program, total: float) -> float:
    margin = _margin(program)
    share = (total - program.lowest + margin) / (program.highest - program.lowest + 2 * margin)
    return round(min(max(100 * share, 0), 100), 2)


@functools.lru_cache(maxsize=256)
def _margin(program: Program) -> float:
    """Where totals are whole, bands part halfway between two, so that a mark is never on the line."""
    card = program.card
    smooth = any(isinstance(item, PerUnit) and (item.full_range or not item.whole) for item in card.items)
    figures = [card.start, *card.slots, *(band.edge for band in card.bands)]
    return 0 if smooth or any((figure or 0) % 1 for figure in figures) else 0.5


@functools.lru_cache(maxsize=256)
def _strip(program: Program) -> SafeString:
    card, margin = program.card, _margin(program)
    parting = [b.edge + (margin if b.below is None else -margin) for b in card.bands if b.edge is not None]
    edges = [0, *(_place(program, total) for total in parting), 100]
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
