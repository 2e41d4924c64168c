"""What the weighting methods share: each ends in the same normalised ballot, pooled in the same way."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from scoring.card import Card
from scoring.errors import BadInput
from scoring.numbers import read_number
from scoring.panel.ballots import UNABLE, Ballot, check_ballot
from scoring.panel.points import Weights, aggregate, implied_points
from scoring.panel.pooling import METHODS
from scoring.panel.swings import Swing, weighing
from voting.kinds.base import Plain, Question, Reading, RulesForm, Sheet
from voting.models import FEWEST


class PoolingForm(RulesForm):
    folded = ("method",)
    fold_label = gettext_lazy("How the ballots are pooled")

    method = forms.ChoiceField(
        label=gettext_lazy("Pool the ballots by their"),
        choices=list(METHODS.items()),
        required=False,
        help_text=gettext_lazy("The results also show what the other rules would give."),
    )


class Weighting(Sheet):
    family = "weights"
    title = gettext_lazy("How much should each item count?")
    purpose = gettext_lazy("How many points is each item worth?")
    legend = gettext_lazy(
        "Each dot is one expert's vote, in points out of 100. The line is the panel's result, and the "
        "shading its interval or range."
    )
    Form = PoolingForm
    Figures = Weights
    kept = ("key", "label", "points")
    kept_is_telling = True

    def __init__(self, card: Card, rules: Plain, seed: int) -> None:
        super().__init__(card, rules, seed)
        self.method: str = rules.get("method") or "mean"
        self.weighing = weighing(card)
        self.questions = [
            Question(swing.key, swing.label, swing.help, swing.items, swing.middles, swing)
            for swing in self.weighing.swings
        ]

    def describe(self) -> str:
        return _(
            "Each ballot was scaled to add up to 100, and the ballots were pooled by their %s. "
            "The pooled weights were rounded to whole points by largest remainder."
        ) % (METHODS[self.method].lower())

    def check(self) -> None:
        if len(self.weighing.swings) < 2:
            raise BadInput(_("Weighing needs at least two items to compare. Add another to the draft."))

    def voice(self, cast: Plain, recused: Collection[str], group: str, weight: float) -> Ballot:
        votes, middles = cast["votes"], cast["middles"]
        if recused:
            votes = votes | dict.fromkeys(recused)
            if not any(votes.values()):
                # Zeros alone say nothing about the other items, so the ballot abstains.
                votes = dict.fromkeys(votes)
            gone = {m.key for swing in self.weighing.swings if swing.key in recused for m in swing.middles}
            middles = {key: value for key, value in middles.items() if key not in gone}
        return Ballot(votes, middles, bool(recused) or cast.get("recused", False), group=group, weight=weight)

    def tally(self, voices: Sequence[Ballot], *, named: bool) -> tuple[Weights, Card]:
        recused = [voice for voice in voices if voice.recused]
        for swing in self.weighing.swings if recused and not named else ():
            if len(voices) - sum(voice.weights[swing.key] is None for voice in recused) < FEWEST:
                raise BadInput(
                    _("Recusals leave fewer than three votes on “%s”, so its points would give them away.")
                    % swing.label
                )
        card, figures = aggregate(self.weighing, voices, method=self.method, seed=self.seed)
        return figures, card

    def comparable(self, voice: Ballot) -> Mapping[str, Any]:
        total = sum(filter(None, voice.weights.values())) or 1
        return {key: weight and round(weight / total, 3) for key, weight in voice.weights.items()}

    def without_alternatives(self, figures: Plain) -> Plain:
        return {"by_method": {self.method: figures["by_method"][self.method]}}

    def in_words(self, cast: Plain) -> dict[str, str]:
        points = implied_points(self.weighing, Ballot(cast["votes"]))
        words = {key: ngettext("%d point", "%d points", n) % n for key, n in points.items()}
        return dict.fromkeys(cast["votes"], _("cannot judge")) | words

    def context(self, figures: Plain) -> Plain:
        rows, found = figures["items"], figures["by_method"]
        most = max(max(row["points"], row["high"] or 0, *row["votes"][-1:]) for row in rows)
        moved = [(row["label"], [points[row["key"]] for points in found.values()]) for row in rows]
        return {
            "top": min(100, 10 * math.ceil(most / 10)),
            "methods": {name: METHODS[name] for name in found},
            "moved": [(label, points) for label, points in moved if len(set(points)) > 1],
        }

    def settle(self, reading: Reading, recused: Collection[str]) -> Reading:
        """Add the points that the reading implies, and anything that would stop its ballot counting."""
        ballot = self.voice(reading.cast, recused, "", 1)
        reading.points = implied_points(self.weighing, ballot)
        if reading.is_complete:
            reading.cast |= {"votes": ballot.weights, "recused": ballot.recused}
            try:
                check_ballot(self.weighing, ballot)
            except BadInput as fault:
                reading.fault = str(fault)
        return reading


class TypedWeighting(Weighting):
    """A method in which the expert types a number from 0 to 100 for each item."""

    def read(self, typed: Mapping[str, str], recused: Collection[str], seed: int) -> Reading:
        asked = [each for each in self.questions if each.key not in recused]
        votes: dict[str, float | None] = {}
        reading = Reading({"votes": votes, "middles": {}}, len(asked))
        for question in asked:
            text = typed.get(question.field)
            try:
                if text is None:
                    reading.missing.append(question.key)
                elif text == UNABLE:
                    votes[question.key] = None
                else:
                    votes[question.key] = _out_of_hundred(text)
                if question.middles and text != UNABLE:
                    reading.cast["middles"] |= _middles(question.detail, typed)
            except BadInput as problem:
                reading.problems[question.key] = str(problem)
        self.check_numbers(reading)
        return self.settle(reading, recused)

    def check_numbers(self, reading: Reading) -> None:
        """Apply the method's own rule to the numbers read so far."""
        raise NotImplementedError


def _out_of_hundred(text: str) -> float:
    number = float(text) if text.isdecimal() else read_number(text.removesuffix("%"))
    if not 0 <= number <= 100:
        raise BadInput(_("Give a number from 0 to 100."))
    return number


def _middles(swing: Swing, typed: Mapping[str, str]) -> dict[str, float]:
    placed = {m.key: _out_of_hundred(typed[f"m#{m.key}"]) for m in swing.middles if f"m#{m.key}" in typed}
    on_scale = [placed[m.key] for m in swing.middles if m.key in placed and not m.special]
    if on_scale != sorted(on_scale):
        raise BadInput(_("The levels in between are listed in rising order, so their numbers cannot fall."))
    return placed
