"""A second look: experts re-weigh some items in the light of outcomes, against the others' present points."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from scoring.card import Card, changed
from scoring.errors import BadInput
from scoring.numbers import largest_remainder
from scoring.panel.ballots import Ballot
from scoring.panel.points import Weights
from scoring.program.reweigh import ready_to_weigh
from voting.kinds.base import Plain, Reading
from voting.kinds.weighting import TypedWeighting


class Review(TypedWeighting):
    """Its rules hold "evidence": by item key, the sentence that the experts are shown."""

    name = "review"
    label = gettext_lazy("Second look")
    summary = gettext_lazy("Experts re-weigh the items on which the outcomes disagree with them.")
    title = gettext_lazy("The outcomes are in. Would you change these points?")
    offered = False

    def __init__(self, card: Card, rules: Plain, seed: int) -> None:
        super().__init__(card, rules, seed)
        told = rules["evidence"]
        self.evidence = {
            each.key: [told[key] for key in each.items if key in told] for each in self.questions
        }
        self.settled = [each for each in self.questions if not self.evidence[each.key]]
        self.questions = [each for each in self.questions if self.evidence[each.key]]

    @cached_property
    def present(self) -> Ballot:
        """The card as a ballot: each swing's share of 100, and where its middle levels lie."""
        reach = {group.scored[0].key: group.full_reach for group in ready_to_weigh(self.card).groups}
        spans = {swing.key: reach[swing.key][1] - reach[swing.key][0] for swing in self.weighing.swings}
        middles = {each.key: each.current for each in self.weighing.middles if each.current is not None}
        return Ballot({key: 100 * span / sum(spans.values()) for key, span in spans.items()}, middles)

    @cached_property
    def present_points(self) -> dict[str, int]:
        weights = self.present.weights
        return dict(zip(weights, largest_remainder([w or 0 for w in weights.values()]).tolist(), strict=True))

    def describe(self) -> str:
        own = _(
            "Experts saw what the outcomes said about some items, and gave those new points beside the "
            "present points of the others, which kept their proportions."
        )
        return f"{own} {super().describe()}"

    def check(self) -> None:
        super().check()
        if not (self.card.has_points and self.questions):
            raise BadInput(_("Choose at least one scored item of a card with points to send back."))

    def check_numbers(self, reading: Reading) -> None:
        cast = reading.cast
        cast["votes"] |= {each.key: self.present.weights[each.key] for each in self.settled}
        for swing in self.weighing.swings:
            now = {m.key: self.present.middles[m.key] for m in swing.middles if m.key in self.present.middles}
            if now.keys().isdisjoint(cast["middles"]):
                cast["middles"] |= now

    def tally(self, voices: Sequence[Ballot], *, named: bool) -> tuple[Weights, Card]:
        figures, card = super().tally(voices, named=named)
        # Nobody voted on the other items, so these ballots would overstate how sure the panel is of them.
        asked = {each.key for each in self.questions}
        spread = {key: value for key, value in self.card.evidence.spread.items() if key not in asked}
        spread |= {key: value for key, value in card.evidence.spread.items() if key in asked}
        summary = _("%(vote)s They re-weighed %(asked)d of %(all)d items after seeing outcomes.") % {
            "vote": card.evidence.summary,
            "asked": len(asked),
            "all": len(self.weighing.swings),
        }
        evidence = dict(card.evidence) | {"spread": spread, "resampled": (), "summary": summary}
        # Treatment hides risk from the experts who read these outcomes, just as it does from a fit.
        evidence["guided_care"] = self.card.evidence.guided_care
        figures = replace(
            figures,
            concordance=None,
            items=tuple(item if item.key in asked else replace(item, votes=()) for item in figures.items),
            most_disputed=tuple(key for key in figures.most_disputed if key in asked),
        )
        return figures, changed(card, evidence=evidence)
