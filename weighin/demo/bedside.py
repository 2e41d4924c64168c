"""Simulated assessments for the demo."""

import math
import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from checklists.assessments import actions
from checklists.models import Assessment, Scorecard
from scoring.card import PerUnit
from scoring.numbers import show
from scoring.program import Program

_SIGNS = ("heart_rate", "breathing", "tone", "reflex", "colour")


@transaction.atomic
def assess_births(scorecard: Scorecard, by: User, births: int = 14) -> None:
    """On the APGAR card: each baby at 1 and 5 minutes, with one slip amended and one duplicate voided."""
    rng, now = random.Random(1), timezone.now()
    codes = {sign: [option.code for option in scorecard.card.by_key[sign].options] for sign in _SIGNS}

    def save(number: int, minutes: int, signs: dict[str, int]) -> Assessment:
        return actions.save_assessment(
            scorecard=scorecard,
            answers={sign: codes[sign][level] for sign, level in signs.items()},
            reference=f"Simulated baby {number}",
            occasion="1 minute" if minutes == 1 else f"{minutes} minutes",
            assessed_at=now - timedelta(hours=7 * (births - number + 1), minutes=-minutes),
            by=by,
        )[0]

    for number in range(1, births + 1):
        vigour = 0.35 if number % 4 == 2 else 0.85
        signs = {sign: sum(rng.random() < vigour for _ in range(2)) for sign in _SIGNS}
        signs["heart_rate"] = max(signs["heart_rate"], 1)
        first = save(number, 1, signs)
        better = {sign: min(2, level + (rng.random() < 0.6)) for sign, level in signs.items()}
        save(number, 5, better)
    tone = "some" if first.answers["tone"] != "some" else "active"
    reason = "Simulated slip: tapped the wrong muscle tone."
    actions.amend_assessment(assessment=first, answers=first.answers | {"tone": tone}, reason=reason, by=by)
    actions.void_assessment(assessment=save(births, 5, better), reason="Simulated duplicate entry.", by=by)


@transaction.atomic
def assess_cases(
    scorecard: Scorecard, by: User, *, noun: str = "case", count: int = 60, days: int = 365
) -> list[Assessment]:
    """On any card: cases with answers drawn at random over the last `days`, the newest one overridden."""
    rng, now, program = random.Random(2), timezone.now(), scorecard.program
    saved = [
        actions.save_assessment(
            scorecard=scorecard,
            answers=drawn_answers(program, rng),
            reference=f"Simulated {noun} {number}",
            assessed_at=now - timedelta(days=days * (count - number + 1) / count),
            by=by,
        )[0]
        for number in range(1, count + 1)
    ]
    if others := [band.label for band in program.card.bands if band.label != saved[-1].band]:
        reason = "Simulated override: the assessor knows something that the checklist does not ask."
        saved[-1] = actions.override_band(assessment=saved[-1], band=others[0], reason=reason, by=by)
    return saved


def drawn_answers(program: Program, rng: random.Random) -> dict[str, str]:
    """One complete case: for each group of items, one of the ways in which it can be answered."""
    answers = {}
    for group in program.groups:
        ways = group.cases()
        way = rng.randrange(len(next(iter(ways.values()))))
        for name, values in ways.items():
            field, value = program.fields[name], values[way]
            if field.kind == "choice":
                answers[name] = field.options[value].code if value >= 0 else ""
            elif isinstance(field.item, PerUnit) and len(group.items) == 1 and not field.item.special:
                low, high = field.item.counts
                answers[name] = show(rng.uniform(low, high), 0 if field.item.whole else 1)
            else:
                answers[name] = value if field.kind == "text" else "" if math.isnan(value) else show(value)
    return answers
