"""Rounding, printing and reading of numbers, the same everywhere."""

import math
import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.errors import BadInput

Floats = NDArray[np.float64]

# Results are settled to this many decimals before any comparison or rounding. That removes the error of
# binary fractions, so 0.1 + 0.2 is 0.3 and a total on a band's edge is on it.
PLACES = 9

_PLAIN = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?")
_COMMA_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def round_half_away(values: ArrayLike, places: int = 0) -> Floats:
    """Round as people do on paper: 2.5 to 3, -2.5 to -3, and 38.05 to 38.1."""
    scale = 10.0**places
    scaled = np.abs(values) * scale
    return np.copysign(np.floor(scaled + (0.5 + 10.0**-PLACES / 2)) / scale, values) + 0.0


def show(value: float, places: int = PLACES, *, signed: bool = False) -> str:
    """A number as plain text, with no exponent and no trailing zeros."""
    if value == int(value):
        text = str(int(value))
    else:
        text = np.format_float_positional(float(round_half_away(value, places)), trim="-")
    return f"+{text}" if signed and value > 0 else text


def typeset(figure: str) -> str:
    """A figure for a page or for print, with a true minus sign. Files that programs read keep the hyphen."""
    return figure.replace("-", "−")


def show_percent(share: float, places: int = 0) -> str:
    """A share of 1 as a percentage. It never rounds a possibility to 0% or 100%."""
    value, least = 100 * share, 10.0**-places
    if 0 < value < least / 2:
        return f"<{show(least)}%"
    return f">{show(100 - least)}%" if 100 - least / 2 <= value < 100 else f"{show(value, places)}%"


def read_number(text: str) -> float:
    """A typed number, with a decimal point or a decimal comma."""
    typed = text.strip().replace("−", "-")
    if _COMMA_EITHER_WAY.fullmatch(typed):
        whole, decimal = typed.replace(",", ""), typed.replace(",", ".")
        raise BadInput(f"“{typed}” could mean {whole} or {decimal}. Write one of those.")
    if not _PLAIN.fullmatch(typed) or not math.isfinite(number := float(typed.replace(",", "."))):
        raise BadInput(f"“{typed[:40]}” is not a number.")
    return number


def largest_remainder(weights: ArrayLike, total: int = 100) -> NDArray[np.int64]:
    """Whole numbers in proportion to `weights` that add up to `total` (Hamilton's method).

    Works along the last axis. Equal remainders favour the larger weight, then the earlier one.
    """
    weights = np.asarray(weights, dtype=float)
    sums = weights.sum(axis=-1, keepdims=True)
    if not (np.isfinite(weights).all() and (weights >= 0).all() and (sums > 0).all()):
        raise BadInput("Weights must be zero or more, and at least one must be above zero.")
    quotas = np.round(weights / sums * total, PLACES)
    whole = np.floor(quotas)
    order = np.lexsort((-quotas, -np.round(quotas - whole, PLACES)), axis=-1)
    spare = total - whole.sum(axis=-1, keepdims=True)
    return (whole + (np.argsort(order, axis=-1) < spare)).astype(np.int64)
