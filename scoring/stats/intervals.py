"""95% intervals and p-values."""

import math

import numpy as np
from numpy.typing import ArrayLike

from scoring.numbers import Floats

Z95 = 1.959963984540054


def around(value: float, se: float) -> list[float]:
    return [float(value - Z95 * se), float(value + Z95 * se)]


def wilson(events: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's (1927) interval for a share. It stays sensible when none or all of the cases are events."""
    events, n = np.asarray(events, dtype=float), np.asarray(n, dtype=float)
    half = Z95 * np.sqrt(events * (n - events) / np.maximum(n, 1e-300) + Z95**2 / 4)
    low, high = ((events + Z95**2 / 2 + sign * half) / (n + Z95**2) for sign in (-1, 1))
    return np.where(events > 0, low, 0.0), np.where(events < n, high, 1.0)


def two_sided(value: float, se: float) -> float:
    """The p-value of a normal estimate against zero."""
    return math.erfc(abs(value) / se / math.sqrt(2)) if se > 0 else float(value == 0)


def holm(p_values: ArrayLike) -> Floats:
    """P-values adjusted for being one of several (Holm 1979)."""
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
