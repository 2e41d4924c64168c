"""The same figures by band, by subgroup and over time, with tests for differences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.card.wording import band_ranges
from scoring.numbers import Floats, show
from scoring.stats.additions import Additions, chi_square_p
from scoring.stats.intervals import holm
from scoring.stats.logistic import expit, fit_logistic, with_intercept
from scoring.stats.patterns import Patterns, collapse, equal_parts, sum_by, tally
from scoring.validation.accuracy import accuracy
from scoring.validation.cohort import Cohort
from scoring.validation.study import Result

# Each family of tests raises a false alarm at most this often.
ALPHA = 0.01
MOST_SUBGROUPS = 40
# With enough cases any difference is significant. Odds that differ by less than this raise no alarm.
_WORTH_A_FLAG = 1.2
_EVENTS_A_PERIOD = 15
_MOST_CELLS = 500


def by_band(cohort: Cohort, counts: Patterns) -> list[Result]:
    if not (bands := cohort.card.bands):
        return []
    results = cohort.program.at(counts.x)
    cases = cohort.sampling.weigh(counts.events, counts.n)[1]
    rows = []
    for position, (band, covers) in enumerate(zip(bands, band_ranges(cohort.card), strict=True)):
        own = results["band"] == position
        rows.append(
            {
                "label": band.label,
                "totals": covers,
                "share": cases[own].sum() / cases.sum() if cohort.sampling.known else None,
                "predicted": np.average(results["risk"][own], weights=cases[own])
                if cohort.link and own.any()
                else None,
                **cohort.sampling.rate(counts.events[own].sum(), counts.n[own].sum()),
            }
        )
    return rows


class _Cells:
    """Counts by part and score, and the one link that fits all parts together."""

    def __init__(self, cohort: Cohort, part: NDArray[np.intp], rows: Any = slice(None)) -> None:
        score, y = cohort.score[rows], cohort.y[rows]
        own = [collapse(score[part == each], y[part == each]) for each in range(part.max() + 1)]
        self.figures = [accuracy(cohort, counts) for counts in own]
        self.areas = np.array([np.nan if each["auc"] is None else each["auc"] for each in self.figures])
        self.n, self.events = tally(part, y, len(own))
        # Neighbouring scores are merged where there are very many, which changes no test noticeably.
        groups = [
            equal_parts(each.n, _MOST_CELLS) if len(each.n) > _MOST_CELLS else np.arange(len(each.n))
            for each in own
        ]
        cells = np.hstack(
            [
                [sum_by(group, values) for values in (each.n, each.events, each.n * each.x)]
                for each, group in zip(own, groups, strict=True)
            ]
        )
        self._counts = cells[1], cells[0]
        self.part = np.repeat(np.arange(len(own)), [group.max() + 1 for group in groups])
        self.score = (cells[2] / cells[0] - score.mean()) / (score.std() or 1)
        self.fit(np.ones(len(own), dtype=bool))

    def fit(self, parts: NDArray[np.bool_]) -> None:
        """Fit the common link to these parts alone."""
        x = with_intercept(self.score)
        events, n = (each * parts[self.part] for each in self._counts)
        fit = fit_logistic(x, events, n)
        self._additions = None if fit.separated else Additions(fit, x, events, n)
        self.expected = sum_by(self.part, self._counts[1] * expit(x @ fit.coef))
        # Each part's log-odds of the event, above what the common link expects.
        self.excess = _log_odds(self.events, self.n) - _log_odds(self.expected, self.n)

    def statistic(self, columns: Floats) -> tuple[float, int]:
        return self._additions.statistic(columns) if self._additions else (0, 0)

    def p(self, columns: Floats) -> float:
        return chi_square_p(*self.statistic(columns))


def _log_odds(events: Floats, n: Floats) -> Floats:
    return np.log((events + 0.5) / (n - events + 0.5))


def by_subgroup(cohort: Cohort) -> list[Result]:
    return [_subgroups(cohort, name, values[cohort.used]) for name, values in cohort.study.groups.items()]


def _subgroups(cohort: Cohort, name: str, values: NDArray[Any]) -> Result:
    """One odd subgroup makes all the others differ from the whole, so the oddest is set aside, in turn."""
    labels, part = _levels(values)
    cells = _Cells(cohort, part)
    rows = [
        {"label": label, **found, "p": 1.0, "clear": False, "flagged": False}
        for label, found in zip(labels, cells.figures, strict=True)
    ]
    left = np.ones(len(rows), dtype=bool)
    while left.sum() > 1:
        tests = []
        # The test is not to be trusted where few events, or few non-events, are expected.
        for position in np.flatnonzero(left & (np.minimum(cells.expected, cells.n - cells.expected) >= 5)):
            own = (cells.part == position).astype(float)
            statistic, freedom = cells.statistic(np.column_stack([own, own * cells.score]))
            rows[position]["p"] = min(1.0, chi_square_p(statistic, freedom) * left.sum())
            # The last two tie, and the smaller is the one that differs.
            tests.append((round(statistic, 4), -cells.n[position], position))
        if not tests or rows[oddest := max(tests)[-1]]["p"] >= ALPHA:
            break
        left[oddest] = False
        others = left & ~np.isnan(cells.areas)
        area = np.average(cells.areas[others], weights=cells.n[others]) if others.any() else np.nan
        cells.fit(left)
        large = abs(cells.excess[oddest]) > np.log(_WORTH_A_FLAG) or abs(cells.areas[oddest] - area) > 0.05
        rows[oddest] |= {"clear": True, "flagged": large}
    return {"name": name, "rows": rows, "flagged": any(row["flagged"] for row in rows)}


def _levels(values: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """The largest subgroups in a natural order, then all the others as one."""
    codes: dict[Any, int] = {}
    index = np.fromiter(
        (codes.setdefault(each or "", len(codes)) for each in values.tolist()), np.intp, len(values)
    )
    names = [str(name) or "(blank)" for name in codes]
    largest = np.argsort(-np.bincount(index), kind="stable")[: MOST_SUBGROUPS - (len(names) > MOST_SUBGROUPS)]
    kept = sorted(
        largest, key=lambda code: (names[code].zfill(20) if names[code].isdigit() else names[code]).casefold()
    )
    position = np.full(len(names), len(kept))
    position[kept] = np.arange(len(kept))
    others = [f"({len(names) - len(kept):,} others)"] if len(kept) < len(names) else []
    return [names[code] for code in kept] + others, position[index]


def over_time(cohort: Cohort) -> Result | None:
    """Drift in the event rate, and drift in what a given score means, each tested on its own."""
    if cohort.study.time is None:
        return None
    time = cohort.study.time[cohort.used]
    dated = ~np.isnan(time)
    moments, index, sizes = np.unique(time[dated], return_inverse=True, return_counts=True)
    periods = min(10, min(cohort.y[dated].sum(), (1 - cohort.y[dated]).sum()) // _EVENTS_A_PERIOD)
    found: Result = {
        "undated": int((~dated).sum()),
        "flagged": False,
        "periods": [],
        "rate": None,
        "calibration": None,
    }
    if periods < 2 or (period_of := equal_parts(sizes, int(periods))).max() < 1:
        return found
    cells = _Cells(cohort, period_of[index], dated)
    each = np.eye(len(cells.n))
    trend = np.arange(len(cells.n), dtype=float)[:, None]
    ones = np.ones_like(trend)
    rates = Additions(fit_logistic(ones, cells.events, cells.n), ones, cells.events, cells.n)
    later = trend[cells.part]
    # A trend test finds slow change best, and a test of all periods finds a jump or a season.
    p_values = holm(
        [
            rates.p(each),
            rates.p(trend),
            cells.p(each[cells.part]),
            cells.p(np.hstack([later, later * cells.score[:, None]])),
        ]
    )
    areas = cells.areas[~np.isnan(cells.areas)].tolist()
    large = (
        np.ptp(_log_odds(cells.events, cells.n)) > np.log(_WORTH_A_FLAG),
        np.ptp(cells.excess) > np.log(_WORTH_A_FLAG) or np.ptp(areas or [0]) > 0.05,
    )
    for name, p, matters in zip(
        ("rate", "calibration"), p_values.reshape(2, 2).min(axis=1), large, strict=True
    ):
        found[name] = {"p": p, "flagged": p < ALPHA and matters}
    found["flagged"] = found["rate"]["flagged"] or found["calibration"]["flagged"]
    found["periods"] = [
        {"label": _period(moments[period_of == period]), **row} for period, row in enumerate(cells.figures)
    ]
    return found


def _period(moments: NDArray[Any]) -> str:
    if moments.dtype.kind == "M":
        return " to ".join(dict.fromkeys(np.datetime_as_string(moments[[0, -1]], unit="D")))
    if moments.dtype.kind == "f":
        return " to ".join(dict.fromkeys(map(show, moments[[0, -1]])))
    return f"Rows {moments[0] + 1:,} to {moments[-1] + 1:,}"
