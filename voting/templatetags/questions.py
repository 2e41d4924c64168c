"""The parts that repeat for each question: the marks of its plot, as SVG paths, and its row of answers."""

import functools
from collections import Counter
from collections.abc import Sequence

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

register = template.Library()

_COLUMNS = 50
_TALLEST = 30


@register.filter
def dots(votes: Sequence[float], top: float) -> str:
    """One dot for each vote on a scale of 0–100 across, stacked where they would overlap."""
    stacks = Counter(round(_COLUMNS * vote / top) for vote in votes)
    step = min(7, _TALLEST / max(max(stacks.values(), default=0) - 1, 1))
    if step < 2:
        return "".join(f"M{100 * at / _COLUMNS:g} 34v-{step * (n - 1):.1f}" for at, n in stacks.items())
    return "".join(
        f"M{100 * at / _COLUMNS:g} {34 - step * place:.1f}h0"
        for at, n in stacks.items()
        for place in range(n)
    )


@register.filter
def across(value: float, top: float) -> str:
    return f"{100 * value / top:.1f}"


@register.filter
def bars(counts: Sequence[int]) -> str:
    """A bar for each count, in a box 100 wide and 30 tall."""
    width, most = 100 / len(counts), max(*counts, 1)
    return "".join(
        f"M{width * (at + 0.12):.1f} 30v-{30 * count / most:.1f}h{width * 0.76:.1f}V30z"
        for at, count in enumerate(counts)
        if count
    )


@register.filter
def at(mapping: dict, key: str) -> object:
    return mapping.get(key, "")


@register.filter
def nth(values: Sequence[int], position: int) -> int:
    return values[position]


@register.simple_tag
def radios(name: str, choices: Sequence[tuple[str, str]], chosen: str, style: str = "") -> SafeString:
    return _radios(name, tuple(choices), chosen, style)


# A hundred items have nine hundred radios between them, too many for the template engine on every request.
@functools.lru_cache(maxsize=4096)
def _radios(name: str, choices: tuple[tuple[str, str], ...], chosen: str, style: str) -> SafeString:
    return format_html_join(
        "",
        '<label class="{}"><input type="radio" name="{}" value="{}"{}><span>{}</span></label>',
        ((style, name, code, " checked" * (code == chosen), label) for code, label in choices),
    )
