"""One case's result in the words and figures that a clinician reads."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from checklists.models import Assessment
from checklists.templatetags.figures import number, percent, points, tone
from scoring.card import Item, Numeric, Text, YesNo
from scoring.cases.answers import find_option, read_answer
from scoring.cases.single import Result, score_case
from scoring.numbers import PLACES, round_half_away
from scoring.program import Program
from scoring.program.fields import special_field, unit_field

MOST_DRIVERS = 4


class Line(NamedTuple):
    label: str
    answer: str
    points: str


class Driver(NamedTuple):
    label: str
    points: str
    share: str


def beside_flags(band_tone: str, flags: object) -> str:
    """A band is never shown in reassuring green while a red flag is up."""
    return "" if flags and band_tone == "tone-good" else band_tone


def total_text(program: Program, total: float | None) -> str:
    """A total to two decimals, or to more where two would put it across a band's edge."""
    if total is None or total == round(total, 2) or not program.card.bands:
        return number(total, 2)
    candidates = np.array([round_half_away(total, places) for places in range(2, PLACES + 1)])
    bands = program.at(candidates)["band"]
    return number(candidates[np.argmax(bands == bands[-1])])


def frequency(risk: float) -> str:
    """A chance as a count of similar cases, which people read more accurately than a percentage."""
    if risk < 0.0005:
        return _("fewer than 1 in 1,000 such cases")
    if risk < 0.0095:
        return _("about %s in 1,000 such cases") % number(1000 * risk, 0)
    if risk >= 0.995:
        return _("more than 99 in 100 such cases")
    return _("about %s in 100 such cases") % number(100 * risk, 0)


def answer_text(item: Item, typed: Mapping[str, str]) -> str:
    """An answer as it was given: an option's label, or a number with its unit."""
    given = typed.get(item.key, "")
    if isinstance(item, Text):
        return given
    picked = typed.get(special_field(item.key), given)
    if picked and (position := find_option(item.options, picked, yes_no=isinstance(item, YesNo))) is not None:
        return item.options[position].label
    if isinstance(item, Numeric) and given[-1:].isdigit():
        return f"{given} {typed.get(unit_field(item.key), item.unit)}".strip()
    return given


@lru_cache(maxsize=256)
def _most_favourable(program: Program) -> list[tuple[Item, float]]:
    """Each scored item, with the points nearest the card's good end that it can earn."""
    best = np.min if program.card.higher_is == "worse" else np.max
    runs = [(group, program.run(group.cases())) for group in program.groups]
    return [(item, float(best(run[f"points:{item.key}"]))) for group, run in runs for item in group.scored]


@dataclass(frozen=True)
class Reading:
    program: Program
    typed: Mapping[str, str]
    result: Result

    @classmethod
    def of(cls, program: Program, typed: Mapping[str, str]) -> "Reading":
        return cls(program, typed, score_case(program, typed))

    @classmethod
    def saved(cls, assessment: Assessment) -> "Reading":
        """With the result that was stored. Only its explanation is worked out again."""
        program = assessment.scorecard.program
        result = dataclasses.replace(
            score_case(program, assessment.answers),
            total=assessment.total,
            band=next((band for band in program.card.bands if band.label == assessment.band), None),
            risk=assessment.risk,
            estimate=assessment.estimate,
        )
        return cls(program, assessment.answers, result)

    @cached_property
    def has_total(self) -> bool:
        return self.result.total is not None

    @cached_property
    def has_range(self) -> bool:
        return not (self.has_total or self.result.problems or self.result.withheld)

    @cached_property
    def headline(self) -> str:
        """The total, or the totals that are still possible."""
        if self.has_total:
            return total_text(self.program, self.result.total)
        if not self.has_range:
            return _("No total")
        low, high = (total_text(self.program, end) for end in (self.result.low, self.result.high))
        return _("%(low)s to %(high)s") % {"low": low, "high": high}

    @cached_property
    def tone(self) -> str:
        return beside_flags(tone(self.result.band, self.program.card), self.result.flags)

    @cached_property
    def progress(self) -> str:
        """What stands between this form and a total."""
        result = self.result
        if count := len(result.problems):
            return ngettext("Check %d answer", "Check %d answers", count) % count
        if count := len(result.missing):
            return _("%d to answer") % count
        return _("Not everything could be assessed") if result.withheld else ""

    @cached_property
    def chance(self) -> str:
        link, risk = self.program.card.risk, self.result.risk
        if not link or risk is None:
            return ""
        return f"{link.outcome}: {frequency(risk)}" + (
            _(", under current care") if link.under_current_care else ""
        )

    @property
    def dots(self) -> str:
        """An SVG path over the cases that have the outcome, in a picture of five rows of twenty."""
        filled = int(round_half_away(100 * (self.result.risk or 0)))
        rows = [min(20, filled - first) for first in range(0, filled, 20)]
        return "".join(f"M5 {5 + 10 * row}h{10 * count - 9}" for row, count in enumerate(rows))

    @cached_property
    def forecast(self) -> str:
        line, value = self.program.card.estimate, self.result.estimate
        if not line or value is None:
            return ""
        width = line.interval[1] - line.interval[0]
        places = 0 if width >= 20 else 1 if width >= 2 else 3
        return _("%(outcome)s: about %(value)s; between %(low)s and %(high)s in %(share)s of such cases") % {
            "outcome": line.outcome,
            "value": f"{number(value, places)} {line.unit}".strip(),
            "low": number(value + line.interval[0], places),
            "high": number(value + line.interval[1], places),
            "share": percent(line.coverage),
        }

    @cached_property
    def drivers(self) -> list[Driver]:
        """The answers that move the total furthest from the card's good end."""
        earned = self.result.points
        gaps = [
            (item.label, gap)
            for item, best in _most_favourable(self.program)
            if (gap := round(earned.get(item.key, best) - best, PLACES))
        ]
        gaps.sort(key=lambda pair: -abs(pair[1]))
        if len(rest := gaps[MOST_DRIVERS:]) > 1:
            gaps[MOST_DRIVERS:] = [(_("%d other items") % len(rest), sum(gap for _label, gap in rest))]
        whole = sum(gap for _label, gap in gaps)
        return [Driver(label, points(gap, 2), f"{gap / whole:.3f}") for label, gap in gaps]

    @cached_property
    def lines(self) -> list[Line]:
        """Every item that applies, with its answer and points."""
        earned = self.result.points
        return [
            Line(
                item.label,
                " ".join(filter(None, [answer_text(item, self.typed), self.remark(item)]))
                or _("Not answered"),
                points(earned[item.key], 2) if item.key in earned else "",
            )
            for item in self.program.card.items
            if item.key not in self.result.skipped
        ]

    def remark(self, item: Item) -> str:
        """What was made of the answers: an item worked out, a word found, a number converted or rounded."""
        result = self.result
        if item.key in result.worked_out:
            found = result.matched.get(item.key) if result.worked_out[item.key] else None
            verdict = _("Yes") if result.worked_out[item.key] else _("No")
            return _("Yes, found: %s") % ", ".join(found) if found else verdict
        if (
            isinstance(item, Numeric)
            and (item.other_units or item.decimals is not None)
            and item.key in result.values
        ):
            used = result.values[item.key]
            if used != read_answer(item, self.typed[item.key])[item.key]:
                return _("(scored as %s)") % f"{number(used, 4)} {item.unit}".strip()
        return ""

    def summary(self, *context: str) -> str:
        """Plain text for the notes. It names the card and its version."""
        card, result = self.program.card, self.result
        name = (
            _("%(title)s, version %(version)d") % {"title": card.title, "version": card.version}
            if card.version
            else card.title
        )
        outcome = _("incomplete, %s possible") % self.headline if self.has_range else self.headline
        answers = [
            f"{label}: {answer[:200]}" + (f" [{earned}]" if earned else "")
            for label, answer, earned in self.lines
        ]
        parts = [
            f"{name}: {outcome}" + (f" ({result.band.label})" if result.band else ""),
            *(_("RED FLAG: %s") % flag.label for flag in result.flags),
            self.chance,
            self.forecast,
            *context,
            *answers,
        ]
        return "\n".join(filter(None, parts))
