"""The rule that turns an item's ratings into a verdict. It is chosen before the round opens."""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from scoring.errors import BadInput
from scoring.numbers import PLACES, show

Verdict = Literal["in", "out", "undecided"]

# Scale -> the ratings that usually count as agreement.
USUAL_AGREEMENT = {9: (7, 9), 7: (5, 7), 5: (4, 5)}
QUANTILE_TYPES = (7, 6, 2)


class Rand(NamedTuple):
    median: float
    ipr: float
    ipras: float
    disagreement: bool


@dataclass(frozen=True)
class Rule:
    """`counts` below are one item's answers: how many could not judge it, then how many gave 1, 2, …"""

    kind: Literal["share", "rand"] = "share"
    scale: int = 9
    agree: tuple[int, int] = (7, 9)
    threshold: float = 70
    oppose: tuple[int, int] | None = None  # by default, the mirror image of `agree`
    oppose_limit: float | None = None
    out_at_most: float | None = None  # replaces the mirror rule: out if no more than this share agrees
    every_group: bool = False
    count_unable: bool = False
    quantile: int = 7

    def __post_init__(self) -> None:
        if not 2 <= self.scale <= 11:
            raise BadInput("The scale runs from 1 to a number between 2 and 11, usually 9, 7 or 5.")
        if self.kind == "rand" and (self.scale, *self.agree) != (9, 7, 9):
            raise BadInput("The RAND/UCLA rule needs a scale of 1–9, on which 7–9 is agreement.")
        for low, high in filter(None, (self.agree, self.oppose)):
            if not 1 <= low <= high <= self.scale:
                raise BadInput(f"{low}–{high} is not a range of ratings on a scale of 1–{self.scale}.")
        if (1 in self.agreeing) == (self.scale in self.agreeing):
            raise BadInput(
                f"The ratings that agree must reach one end of the scale of 1–{self.scale}, not both."
            )
        if set(self.agreeing) & set(self.opposing):
            raise BadInput("A rating cannot count both as agreeing and as opposing.")
        if not all(0 < share <= 100 for share in (self.threshold, self.oppose_limit) if share is not None):
            raise BadInput("A threshold or limit is a percentage above 0 and up to 100.")
        if self.threshold <= 1:
            raise BadInput(f"Write the threshold as a percentage: {show(100 * self.threshold)}.")
        if self.out_at_most is not None and not 0 <= self.out_at_most < self.threshold:
            raise BadInput("The share at which an item is out must be below the threshold for being in.")
        if self.quantile not in QUANTILE_TYPES:
            raise BadInput("The quantile type is 7, 6 or 2.")

    @cached_property
    def agreeing(self) -> range:
        return range(self.agree[0], self.agree[1] + 1)

    @cached_property
    def opposing(self) -> range:
        if self.oppose:
            return range(self.oppose[0], self.oppose[1] + 1)
        mirrored = [self.scale + 1 - rating for rating in self.agreeing]
        rest = [rating for rating in mirrored if rating not in self.agreeing]
        return range(min(rest), max(rest) + 1)

    def tallies(self, counts: Sequence[int]) -> tuple[int, int, int]:
        """Those who agree, those who oppose, and the denominator."""
        return (
            sum(counts[self.agreeing.start : self.agreeing.stop]),
            sum(counts[self.opposing.start : self.opposing.stop]),
            sum(counts) - (0 if self.count_unable else counts[0]),
        )

    def verdict(self, counts: Sequence[int]) -> Verdict:
        """Shares are compared in whole numbers, so 7 of 10 is exactly 70%."""
        if not any(counts[1:]):
            return "undecided"
        if self.kind == "rand":
            found = rand(counts[1:], self.quantile)
            if found.disagreement or 3 < found.median < 7:
                return "undecided"
            return "in" if found.median >= 7 else "out"
        agree, oppose, total = self.tallies(counts)
        if self._carries(agree, oppose, total):
            return "in"
        if self.out_at_most is not None:
            return "out" if self._beyond(agree, total, self.out_at_most) <= 0 else "undecided"
        return "out" if self._carries(oppose, agree, total) else "undecided"

    def describe(self) -> str:
        where = " in every group" if self.every_group else ""
        if self.kind == "rand":
            return (
                f"RAND/UCLA rule on a scale of 1–9. An item is in with a median of 7–9{where} and out with a "
                "median of 1–3, unless the panel disagrees: the range from the 30th to the 70th percentile "
                f"(type {self.quantile} quantiles) exceeds that range adjusted for symmetry (IPRAS). Medians "
                "of 3.5 and 6.5 are undecided. “Cannot judge” is left out."
            )
        high, low = _ratings(self.agreeing), _ratings(self.opposing)

        def carried(most: str, few: str) -> str:
            limit = f" and under {show(self.oppose_limit)}% rate it {few}" if self.oppose_limit else ""
            return f"at least {show(self.threshold)}% rate it {most}{limit}"

        out = (
            carried(low, high)
            if self.out_at_most is None
            else f"at most {show(self.out_at_most)}% rate it {high}"
        )
        return (
            f"On a scale of 1–{self.scale}, an item is in if {carried(high, low)}{where}, "
            f"and out if {out}{where}. "
            f"“Cannot judge” is {'counted in' if self.count_unable else 'left out of'} the denominator."
        )

    def _carries(self, most: int, few: int, total: int) -> bool:
        within = self.oppose_limit is None or self._beyond(few, total, self.oppose_limit) < 0
        return within and self._beyond(most, total, self.threshold) >= 0

    def _beyond(self, count: int, total: int, percent: float) -> int:
        above, below = self._fractions[percent]
        return 100 * count * below - above * total

    @cached_property
    def _fractions(self) -> dict[float, tuple[int, int]]:
        shares = (self.threshold, self.oppose_limit, self.out_at_most)
        return {share: Fraction(str(share)).as_integer_ratio() for share in shares if share is not None}


def quantile(counts: Sequence[int], percent: int, kind: int = 7) -> float:
    """From how many gave 1, 2, …; `kind` is the type in Hyndman & Fan (1996)."""
    running = list(itertools.accumulate(counts))
    size = running[-1]
    place, part = divmod(
        {7: 100 + (size - 1) * percent, 6: (size + 1) * percent, 2: size * percent}[kind], 100
    )
    if kind == 2:
        part = 100 if part else 50
    low, high = (1 + bisect.bisect_left(running, min(max(at, 1), size)) for at in (place, place + 1))
    return (100 * low + part * (high - low)) / 100


def rand(counts: Sequence[int], kind: int = 7) -> Rand:
    """Disagreement by the RAND/UCLA Appropriateness Method (Fitch et al. 2001), from how many gave 1 to 9."""
    low, high = quantile(counts, 30, kind), quantile(counts, 70, kind)
    ipr, ipras = round(high - low, PLACES), round(2.35 + 1.5 * abs(5 - (low + high) / 2), PLACES)
    return Rand(quantile(counts, 50), ipr, ipras, ipr > ipras)


def _ratings(ratings: range) -> str:
    return f"{ratings[0]}–{ratings[-1]}" if len(ratings) > 1 else str(ratings[0])
