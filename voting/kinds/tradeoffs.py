"""Trade-offs: "which of these two cases is at higher risk?", asked adaptively until the weights are clear."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from scoring.errors import BadInput
from scoring.panel import tradeoffs
from voting.kinds.base import Reading
from voting.kinds.weighting import Weighting

# Answer N is the field "t#N", holding "CHOICE CODE". So a double tap saves it once.
_FIELD = re.compile(r"t#(0|[1-9][0-9]{0,2})")


@dataclass(frozen=True)
class Step:
    question: tradeoffs.Question | None
    answered: int
    field: str
    undo_field: str


class TradeOffs(Weighting):
    name = "tradeoffs"
    label = gettext_lazy("Trade-offs")
    summary = gettext_lazy(
        "Experts pick the riskier of two cases until their weights are clear. The most rigorous."
    )
    title = gettext_lazy("Which case is at higher risk?")
    one_at_a_time = True

    def describe(self) -> str:
        own = _(
            "Experts chose the case at higher risk from pairs that were otherwise alike. Each pair was "
            "chosen from a Bayesian model of that expert's weights, until those were precise enough."
        )
        return f"{own} {super().describe()}"

    def check(self) -> None:
        super().check()
        tradeoffs.check_suitable(self.weighing)

    def accepts(self, name: str) -> bool:
        return bool(_FIELD.fullmatch(name))

    def read(self, typed: Mapping[str, str], recused: Collection[str], seed: int) -> Reading:
        skip = frozenset(recused)
        given = {int(name[2:]): pair for name, text in typed.items() if (pair := self._answer(text, skip))}
        answers, last = [given[at] for at in sorted(given)], max(given, default=-1)
        question = tradeoffs.next_question(self.weighing, answers, seed, skip=skip)
        step = Step(question, len(answers), f"t#{last + 1}", f"t#{last}" if given else "")
        if question:
            return Reading({}, 0, fault=_("There are still some pairs to compare."), step=step)
        ballot = tradeoffs.to_ballot(self.weighing, answers, skip=skip)
        return self.settle(
            Reading({"votes": ballot.weights, "middles": ballot.middles}, 0, step=step), recused
        )

    def _answer(self, text: str, skip: frozenset[str]) -> dict[str, str] | None:
        """None for an answer that was undone or cannot be read, so that its question is asked again."""
        choice, _space, code = text.partition(" ")
        try:
            tradeoffs.check_answer(self.weighing, code, choice, skip)
        except BadInput:
            return None
        return {"question": code, "choice": choice}
