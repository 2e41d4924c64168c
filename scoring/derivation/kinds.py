"""Guesses what a column holds, from its name and values. The outcome plays no part."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from scoring.derivation.edges import sample_of
from scoring.derivation.plan import Kind
from scoring.numbers import Floats, show

MOST_CATEGORIES = 2000
LONGEST_CATEGORY = 200
MOST_CODES = 60
IDENTIFIER = "It looks like an identifier."

# Words in a column's name.
_IDENTIFYING = "id ids identifier mrn uuid guid ref reference postcode zip zipcode phone"
_COUNTING = (
    "age amount count cost day days duration grade hours index length level minutes month months n nr num "
    "number order percent percentage price rate rating score since size stage tenure time times total units "
    "weeks year years"
)
_CODING = (
    "branch category centre center clinic code country course department ethnicity group hospital industry "
    "marital mode nationality occupation qualification race region religion sector site source state status "
    "type ward"
)
_DATE = (
    r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4})(?:[T ]|$)"
)
_DRESSED_NUMBER = r"^[$€£¥] ?-?[\d.,]+$|^-?[\d.,]+ ?(?:%|[^\d\s]{1,6})$"
_LOW_CODES = (-9999, -999, -99, -88, -9, -8, -7, -1)
_HIGH_CODES = (999999, 99999, 9999, 999, 998, 997, 888, 777, 99)


class Guess(NamedTuple):
    kind: Kind
    reason: str = ""


def guess_numbers(name: str, values: Floats, others: bool) -> Guess:
    """`values` has no blanks. `others` says whether the column also holds blanks or codes."""
    if np.median(np.abs(sample_of(values))) > 1e15:
        return Guess("ignore", IDENTIFIER)
    if values.min() == values.max():
        return Guess("category") if others else Guess("ignore", "It is the same in every row.")
    sample = sample_of(values)
    distinct, counts = np.unique(sample, return_counts=True)
    if len(distinct) <= 2 and np.isin(values, (values.min(), values.max())).all():
        return Guess("category")
    if (distinct != np.round(distinct)).any():
        return Guess("number")
    identifying, counting, coding = (_mentions(name, each) for each in (_IDENTIFYING, _COUNTING, _CODING))
    unique = len(distinct) >= max(20, 0.98 * len(sample))
    serial = np.ptp(values) < 1.2 * len(values) or (values.min() >= 1e6 and np.ptp(values) < values.min() / 4)
    if (unique and serial) or (identifying and len(distinct) > min(MOST_CODES, len(sample) / 2)):
        return Guess("ignore", IDENTIFIER)
    if len(distinct) > MOST_CODES or counting or values.min() < 0:
        return Guess("number")
    if coding or identifying or _ragged(distinct, counts):
        return Guess("category", "Its whole numbers look like codes, not amounts.")
    return Guess("number")


def guess_texts(distinct: pl.Series, filled: int, blanks: bool) -> Guess:
    if not filled:
        return Guess("ignore", "It is empty.")
    if len(distinct) == 1 and not blanks:
        return Guess("ignore", "It is the same in every row.")
    some = distinct.head(2000)
    if some.str.contains(_DATE).to_numpy().mean() > 0.8:
        return Guess("ignore", "It holds dates. To use them, add a column of ages or days.")
    words = np.mean(some.str.count_matches(r"\S+").to_numpy())
    varied = len(distinct) > max(20, filled / 2) or len(distinct) > MOST_CATEGORIES
    addresses = some.str.contains("@", literal=True).to_numpy().mean() > 0.5
    long = distinct.str.len_chars().to_numpy().max() > LONGEST_CATEGORY
    if long or addresses or (words >= 3 and varied) or (words >= 5 and len(distinct) > 20):
        return Guess("text")
    if len(distinct) > 20 and some.str.contains(_DRESSED_NUMBER).to_numpy().mean() > 0.8:
        return Guess("ignore", f"Its numbers carry a unit, as in “{some[0]}”. Remove the unit to use them.")
    return Guess("ignore", IDENTIFIER) if varied else Guess("category")


def guess_codes(values: Floats) -> list[str]:
    """Values such as -999 or 9999 that stand far from all the others, and so are not amounts."""
    codes: list[str] = []
    while len(values) and (values.min() in _LOW_CODES or values.max() in _HIGH_CODES):
        ordinary = values[~np.isin(values, _LOW_CODES + _HIGH_CODES)]
        if len(np.unique(sample_of(ordinary))) < 3:
            break
        low, high = ordinary.min(), ordinary.max()
        # A lone -1 below 0, 1 and 2 is as likely a step of the scale.
        below = (low >= 0 and high > 10) or values.min() < low - 2 * (high - low)
        if values.min() in _LOW_CODES and below:
            code = values.min()
        elif values.max() in _HIGH_CODES and values.max() > 2 * high:
            code = values.max()
        else:
            break
        codes.append(show(code))
        values = values[values != code]
    return codes


def _mentions(name: str, words: str) -> bool:
    own = re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())
    return not set(own).isdisjoint(words.split())


def _ragged(distinct: Floats, counts: np.ndarray) -> bool:
    """Whether neighbouring values are wildly unlike in how common they are, as amounts seldom are."""
    if len(distinct) < 6 or counts.sum() < 200 or np.gcd.reduce(distinct.astype(np.int64)) > 1:
        return False
    logs = np.log(counts + 5)
    bumps = np.abs(logs[1:-1] - (logs[:-2] + logs[2:]) / 2)
    # People round amounts to fives, and terms to half years.
    round_ = (distinct % 5 == 0) | (distinct % 6 == 0)
    heaped = counts[round_ & (distinct > 0)].sum() > 0.6 * counts[distinct > 0].sum()
    alone = (counts >= 10) & ~np.isin(distinct - 1, distinct) & ~np.isin(distinct + 1, distinct)
    return bool((np.median(bumps) > 0.9 or alone.sum() >= 2) and not heaped)
