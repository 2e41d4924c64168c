"""The usable cases of a study, scored by the card."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from scoring.card import Card, Risk
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.program import Program, compile_card
from scoring.stats.patterns import Patterns, collapse
from scoring.validation.document import count, counted
from scoring.validation.memory import Fingerprint, Recognition
from scoring.validation.sampling import Sampling, sampling_of
from scoring.validation.study import Mask, Result, Settings, Study, direction, sort_rows


@dataclass(frozen=True)
class Cohort:
    program: Program
    study: Study
    settings: Settings
    used: Mask
    left_out: Result
    y: Floats
    totals: Floats

    @property
    def card(self) -> Card:
        return self.program.card

    @property
    def wanted(self) -> bool:
        return self.settings.wanted or bool(self.card.risk and self.card.risk.wanted)

    @property
    def sign(self) -> int:
        return direction(self.card, self.wanted)

    @cached_property
    def events(self) -> int:
        return int(self.y.sum())

    @property
    def fewer(self) -> int:
        """The size of the smaller outcome class, which is what limits every estimate."""
        return min(self.events, len(self.y) - self.events)

    @cached_property
    def sampling(self) -> Sampling:
        return sampling_of(self.y.mean(), self.settings.population_rate, sampled=self.settings.sampled)

    @property
    def link(self) -> Risk | None:
        """The card's risk link, if these cases can test it."""
        link = self.card.risk
        return link if link and link.wanted == self.wanted and self.sampling.known else None

    @cached_property
    def score(self) -> Floats:
        """What ranks the cases. Higher means that the event is likelier."""
        held_out = self.study.held_out
        return self.sign * self.totals if held_out is None else held_out[self.used]

    @cached_property
    def by_score(self) -> Patterns:
        return collapse(self.score, self.y)

    @cached_property
    def by_total(self) -> Patterns:
        return collapse(self.totals, self.y)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.program, self.study, self.used)

    @cached_property
    def recognition(self) -> Recognition:
        return self.fingerprint.recognise()

    def scored_by(self, card: Card) -> "Cohort":
        """The same cases under a card that asks no new questions."""
        program, totals = compile_card(card), self.totals
        if (card.items, card.start, card.clamp) != (self.card.items, self.card.start, self.card.clamp):
            totals = program.run(self.study.answers)["total"][self.used]
        return replace(self, program=program, totals=totals)

    def log_odds(self, score: Floats) -> Floats | None:
        """The log-odds that the card gives to these values of `score`."""
        if self.link is None:
            return None
        if self.study.held_out is not None:
            return score
        return self.link.intercept + self.link.slope * self.sign * score

    def summary(self) -> Result:
        """What every result says about its cases."""
        seen = self.recognition
        return {
            "card": self.card.title,
            "version": self.card.version,
            "outcome": self.settings.outcome,
            "wanted": self.wanted,
            "n": len(self.y),
            "events": self.events,
            "excluded": self.left_out["rows"],
            "left_out": self.left_out,
            "sampled": self.sampling.corrected or not self.sampling.known,
            "population_rate": self.settings.population_rate,
            "under_current_care": self.settings.under_current_care,
            "seed": self.settings.seed,
            "seen_before": {"answer": seen.answer, "cases": seen.cases},
        }


def gather(card: Card, study: Study, settings: Settings) -> Cohort:
    """Score the study, and refuse it if nothing can be learnt from it."""
    program = compile_card(card)
    used, left_out = sort_rows(program, study)
    y = study.outcome[used].astype(float)
    why = ""
    if reasons := left_out["reasons"]:
        why = (
            f" {counted(left_out['rows'], 'row')} had to be left out, {count(reasons[0]['rows'])} for this "
            f"reason: {reasons[0]['reason']}."
        )
    if not len(y):
        raise BadInput(f"No case has both a total and an outcome.{why}")
    if not np.isin(y, (0, 1)).all():
        raise BadInput("This card predicts whether an event happens, so each outcome must be yes or no.")
    if y.min() == y.max():
        raise BadInput(
            f"{'All' if y[0] else 'None'} of the {count(len(y))} usable cases had the event, so there is "
            f"nothing to tell apart. Check which value marks the event, or add more cases.{why}"
        )
    return Cohort(program, study, settings, used, left_out, y, program.run(study.answers)["total"][used])


def plain(value: Any) -> Any:
    """A result with only what JSON holds. A number that is not finite becomes None."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
