"""Filters that print figures by the product's one rounding rule. Every template has them."""

from django import template

from scoring.card import Band, Card
from scoring.card.wording import band_tone
from scoring.numbers import show, show_percent, typeset

register = template.Library()


@register.filter
def number(value: float | str | None, places: int = 9) -> str:
    """At most this many decimals, with no trailing zeros. A dash where there is no value."""
    return "–" if value is None or value == "" else typeset(show(float(value), places))


@register.filter
def points(value: float | str | None, places: int = 9) -> str:
    """Like `number`, with a plus sign above zero."""
    return ("+" if value and float(value) > 0 else "") + number(value, places)


@register.filter
def percent(share: float | str | None, places: int = 0) -> str:
    return "–" if share is None or share == "" else typeset(show_percent(float(share), places))


@register.filter
def tone(band: Band | None, card: Card) -> str:
    """The class that colours a band."""
    return f"tone-{band_tone(card, band)}"
