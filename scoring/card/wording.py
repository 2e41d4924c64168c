"""A card's ranges, conditions and points in words, for pages and printed exports alike."""

from collections.abc import Mapping, Sequence

from scoring.card.base import Edged
from scoring.card.conditions import Condition
from scoring.card.items import Choice, Item, Numeric, PerUnit, Ranges, YesNo
from scoring.card.levels import OtherUnit
from scoring.card.model import Band, Card
from scoring.numbers import PLACES, show

_SIGNS = {">": "over {}", ">=": "{} or more", "<": "under {}", "<=": "{} or less"}


def range_labels(ranges: Sequence[Edged], unit: str = "", decimals: int | None = None) -> list[str]:
    """What each range covers. With a stated precision they read as printed tables do: "36.1 to 38"."""
    labels = []
    for before, this in zip([None, *ranges], ranges, strict=False):
        low, high = before.edge if before else None, this.edge
        low_open, high_open = bool(before and before.below is None), this.below is not None
        if decimals is not None and low is not None:
            step = 10.0**-decimals
            if low_open and round(low, decimals) == low:
                low, low_open = round(low + step, decimals), False
            if high is not None and high_open and round(high, decimals) == high:
                high, high_open = round(high - step, decimals), False
        labels.append(_span(low, low_open, high, high_open, f" {unit}" if unit else ""))
    return labels


def band_ranges(card: Card) -> list[str]:
    """The totals that each band covers. Where all totals are whole, they read "4 to 6"."""
    numbers = [card.start, *(card.clamp or ()), *card.slots]
    whole = all(number is not None and number == round(number) for number in numbers)
    has_rates = any(isinstance(item, PerUnit) for item in card.items)
    return range_labels(card.bands, decimals=0 if whole and not has_rates else None)


def _span(low: float | None, low_open: bool, high: float | None, high_open: bool, unit: str) -> str:
    if low is None and high is None:
        return "Any value"
    if low is None and high is not None:
        text = _SIGNS["<" if high_open else "<="].format(show(high) + unit)
    elif low is not None and high is None:
        text = _SIGNS[">" if low_open else ">="].format(show(low) + unit)
    elif low is not None and high is not None and low != high:
        text = f"{'over ' * low_open}{show(low)} to {'under ' * high_open}{show(high)}{unit}"
    else:
        text = show(low or 0) + unit
    return text[0].upper() + text[1:]


def band_tone(card: Card, band: Band | None) -> str:
    """How a band is coloured, from the card's good end to its bad one: good, watch, poor or bad."""
    if band not in card.bands or len(card.bands) < 2:
        return "plain"
    place = card.bands.index(band) / (len(card.bands) - 1)
    worse = place if card.higher_is == "worse" else 1 - place
    return "good" if worse == 0 else "bad" if worse == 1 else "watch" if worse <= 0.5 else "poor"


def precision(item: Numeric) -> int | None:
    return 0 if item.whole else item.decimals


def level_labels(item: Ranges, levels: Sequence[Edged]) -> list[str]:
    """The labels of one of an item's lists of ranges: the author's own, or what each covers."""
    covered = range_labels(levels, item.unit, precision(item))
    return [getattr(level, "label", "") or text for level, text in zip(levels, covered, strict=True)]


def describe(condition: Condition, items: Mapping[str, Item]) -> str:
    """A condition as a phrase, such as "Systolic pressure is under 90 mmHg or Confused is Yes"."""
    if condition.parts:
        phrases = [f"({describe(p, items)})" if p.parts else describe(p, items) for p in condition.parts]
        return (" or " if condition.any_ else " and ").join(phrases)
    item = items[condition.item or ""]
    match condition.test:
        case "is":
            test = "is " + " or ".join(
                option.label for option in item.options if option.code in condition.is_
            )
        case "number":
            unit = f" {item.unit}" if isinstance(item, Numeric) and item.unit else ""
            test = "is " + " and ".join(
                _SIGNS[sign].format(show(edge) + unit) for sign, edge in condition.bounds
            )
        case "has_link":
            test = "has a link"
        case "keywords":
            test = "has any of: " + ", ".join(condition.keywords)
        case _:
            test = "has a mail address at: " + ", ".join(condition.mail_domains)
    return f"{item.label} {test}"


def yes_rule(item: Item, items: Mapping[str, Item]) -> str:
    """When an item that is worked out from other answers is Yes. Empty for one that is asked."""
    return describe(item.yes_if, items) if isinstance(item, YesNo) and item.yes_if else ""


def conversion(value: str, other: OtherUnit, places: int = PLACES) -> str:
    """How to turn a value in another unit into the item's own, such as "(°F − 32) × 5 ÷ 9"."""
    if other.offset:
        value = f"({value} {'−' if other.offset < 0 else '+'} {show(abs(other.offset))})"
    factors = (("×", other.times), ("÷", other.over))
    return value + "".join(f" {sign} {show(by, places)}" for sign, by in factors if by != 1)


def per_unit_rule(item: PerUnit) -> str:
    """How a per-unit item counts, in a form that works with a pen."""
    low, high = item.counts
    counted = f"counted from {show(low)} to {show(high)}{f' {item.unit}' if item.unit else ''}"
    if item.points is None:
        return f"Value, {counted}"
    if not item.full_range:
        return f"{show(item.points)} × value, {counted}"
    value = "value" if low == 0 else f"(value {'−' if low > 0 else '+'} {show(abs(low))})"
    rate = item.points / (high - low)
    if round(rate, 3) == rate:
        return f"{show(rate)} × {value}, {counted}"
    return f"{show(item.points)} × {value} ÷ {show(high - low)}, {counted}"


def answer_rows(item: Item, items: Mapping[str, Item]) -> list[tuple[str, float | None]]:
    """Each answer with its points, as a table of the card lists them. None where it has none."""
    if not item.is_scored:
        return [(option.label, None) for option in item.options]
    rows = list(zip(slot_labels(item, items), item.slots, strict=True))
    if isinstance(item, YesNo):
        rows.insert(0, ("No", None if item.points is None else 0))
    return rows + [(f"{each.label} (no total)", None) for each in item.special if each.withholds]


def slot_labels(item: Item, items: Mapping[str, Item]) -> list[str]:
    """What earns each of an item's points, in the order of its `slots`."""
    if not item.is_scored:
        return []
    own: list[str] = []
    match item:
        case YesNo():
            own = ["Yes"]
        case Choice():
            own = [level.label for level in item.levels]
        case PerUnit():
            own = [per_unit_rule(item)]
        case Ranges():
            for when, levels in item.scales:
                suffix = f", if {describe(when, items)}" if when else ", otherwise" if item.variants else ""
                own += [label + suffix for label in level_labels(item, levels)]
    return own + [each.label for each in item.counted_special]
