"""Ranks cases from the counts of their totals, without reading the cases."""

import bisect
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from checklists.assessments.queries import sees_only_own
from checklists.assessments.rows import for_rows
from checklists.models import Assessment, Member, Scorecard


@dataclass(frozen=True)
class Cut:
    """Where the riskiest share ends. `tied` cases share the `total` at which it does."""

    places: int
    total: float
    above: int
    tied: int

    @property
    def splits_a_tie(self) -> bool:
        return self.above + self.tied > self.places

    @property
    def places_left(self) -> int:
        return self.places - self.above


class Ranking:
    """The latest assessments on one card, riskiest first. It can be sliced, and so paged."""

    def __init__(
        self, latest: QuerySet[Assessment], counts: Mapping[float | None, int], higher_is: str
    ) -> None:
        self._latest = latest
        self._falls = higher_is == "worse"
        self._counts = counts
        self._totals = sorted((t for t, n in counts.items() if t is not None and n), reverse=self._falls)
        self._starts = [0, *itertools.accumulate(counts[total] for total in self._totals)]
        self.without_total = counts.get(None, 0)

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, span: slice) -> list[Assessment]:
        if span.start >= len(self):
            return []
        at = bisect.bisect_right(self._starts, span.start) - 1
        sign, lookup = ("-", "total__lte") if self._falls else ("", "total__gte")
        onwards = self._latest.filter(**{lookup: self._totals[at]}).order_by(f"{sign}total", f"{sign}id")
        ids = list(
            onwards.values_list("pk", flat=True)[span.start - self._starts[at] : span.stop - self._starts[at]]
        )
        found = for_rows(Assessment.objects.all()).in_bulk(ids)
        return [found[key] for key in ids if key in found]

    def unranked(self, most: int) -> list[Assessment]:
        return list(for_rows(self._latest.filter(total=None))[:most]) if self.without_total else []

    def place_of(self, total: float | None) -> tuple[int, bool]:
        """The rank that all cases with this total share, and whether there are several."""
        sign = -1 if self._falls else 1
        at = bisect.bisect_left(self._totals, sign * (total or 0), key=lambda each: sign * each)
        return self._starts[at] + 1, self._counts.get(total, 0) > 1

    def cut(self, percent: int) -> Cut:
        """The riskiest `percent`, rounded up to a whole case. There must be cases."""
        places = math.ceil(len(self) * percent / 100)
        at = bisect.bisect_left(self._starts, places) - 1
        return Cut(places, self._totals[at], self._starts[at], self._counts[self._totals[at]])


def ranking_for(member: Member, scorecard: Scorecard) -> Ranking:
    latest = scorecard.assessments.filter(is_latest=True)
    if sees_only_own(member):
        latest = latest.filter(assessor=member.user_id)
        counts = dict(latest.values_list("total").annotate(Count("pk")))
    else:
        counts = dict(scorecard.tallies.values_list("total", "cases"))
    return Ranking(latest, counts, scorecard.card.higher_is)
