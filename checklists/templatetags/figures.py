"""Filters that print figures by the product's one rounding rule. Every template has them."""

from django import template

from scoring.card import Band, Card
from scoring.numbers import show

register = template.Library()


@register.filter
def number(value: float | str | None, places: int = 9) -> str:
    """At most this many decimals, with no trailing zeros. A dash where there is no value."""
    return "–" if value is None or value == "" else show(float(value), places).replace("-", "−")


@register.filter
def points(value: float | str | None, places: int = 9) -> str:
    """Like `number`, with a plus sign above zero."""
    return ("+" if value and float(value) > 0 else "") + number(value, places)


@register.filter
def percent(share: float | str | None, places: int = 0) -> str:
    """A share of 1 as a percentage. It never rounds a possibility to 0% or 100%."""
    if share is None or share == "":
        return "–"
    value, least = 100 * float(share), 10.0**-places
    if 0 < value < least / 2:
        return f"<{show(least)}%"
    return f">{show(100 - least)}%" if 100 - least / 2 <= value < 100 else f"{number(value, places)}%"


@register.filter
def tone(band: Band | None, card: Card) -> str:
    """The class that colours a band, from the card's good end to its bad one."""
    if band not in card.bands or len(card.bands) < 2:
        return "tone-plain"
    place = card.bands.index(band) / (len(card.bands) - 1)
    worse = place if card.higher_is == "worse" else 1 - place
    return (
        "tone-good"
        if worse == 0
        else "tone-bad"
        if worse == 1
        else "tone-watch"
        if worse <= 0.5
        else "tone-poor"
    )
