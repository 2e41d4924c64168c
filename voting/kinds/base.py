"""What every kind of round provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.template.loader import select_template
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from checklists.models import Checklist
from scoring.card import Card
from scoring.panel.ballots import UNABLE, Voice
from scoring.panel.swings import Middle

Plain = dict[str, Any]

SUGGESTIONS = "suggestions"


@dataclass(frozen=True)
class Question:
    """One thing that an expert answers, may comment on and gets feedback about."""

    key: str
    label: str
    help: str = ""
    # The items behind it. An expert recused from one of them is not asked.
    items: tuple[str, ...] = ()
    middles: tuple[Middle, ...] = ()
    # Whatever else its kind shows of it.
    detail: Any = None

    @cached_property
    def field(self) -> str:
        return f"w#{self.key}"

    @cached_property
    def comment_field(self) -> str:
        return f"c#{self.key}"

    @cached_property
    def answer_fields(self) -> tuple[str, ...]:
        return (self.field, *(f"m#{middle.key}" for middle in self.middles))


@dataclass
class Reading:
    """What an expert's typed answers amount to so far."""

    # What is stored, and counted once the ballot is complete. "votes" in it is by question key.
    cast: Plain
    asked: int
    missing: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    # What is wrong with the ballot as a whole.
    fault: str = ""
    # The points that it implies, by question or middle level.
    points: Mapping[str, int] = field(default_factory=dict)
    status: str = ""
    # Where questions come one at a time, the next.
    step: Any = None

    @property
    def is_complete(self) -> bool:
        return not (self.missing or self.problems or self.fault)

    @property
    def progress(self) -> str:
        counts = {"done": self.asked - len(self.missing), "asked": self.asked}
        return self.status or _("%(done)d of %(asked)d answered") % counts


class RulesForm(forms.Form):
    """The settings of one kind of round."""

    use_required_attribute = False
    # The fields that a newcomer need not see, and the words that unfold them.
    folded: tuple[str, ...] = ()
    fold_label: Promise | str = ""

    prefix = "rules"

    def __init__(self, data: Mapping[str, Any] | None, checklist: Checklist, rules: Plain) -> None:
        self.checklist, self.earlier = checklist, rules
        super().__init__(data, initial=self.initial_from(rules))

    def initial_from(self, rules: Plain) -> Plain:
        return rules

    def rules(self) -> Plain:
        """What to store, once the form is valid."""
        return self.earlier | self.cleaned_data


class Sheet(ABC):
    """A kind of round, set to one card and its rules. It is immutable, and shared between requests.

    Its templates are in `voting/kinds/NAME/`, or else `voting/kinds/FAMILY/`: `intro.html` and
    `questions.html` make the ballot, `figure.html` is one question's result, and `results.html` the whole.
    """

    # Pages read a kind's words from its class.
    do_not_call_in_templates = True

    name: ClassVar[str]
    # Kinds of one family give the same sort of result, so their rounds can be compared.
    family: ClassVar[str]
    label: ClassVar[Promise]
    summary: ClassVar[Promise]
    # The question for the chair and for the expert, and how to read one question's figure.
    purpose: ClassVar[Promise]
    title: ClassVar[Promise]
    legend: ClassVar[Promise]
    unanswered: ClassVar[Promise] = gettext_lazy("Answer this, or choose “Cannot judge”.")
    Form: ClassVar[type[RulesForm]] = RulesForm
    # The class of its figures, the list in them with a row for each question, and what a veiled row keeps.
    Figures: ClassVar[type]
    rows: ClassVar[str] = "items"
    kept: ClassVar[tuple[str, ...]]
    # Whether an admin can pick it for a new round.
    offered: ClassVar[bool] = True
    # Whether its rules can change after opening, by amendment.
    amendable: ClassVar[bool] = True
    one_at_a_time: ClassVar[bool] = False
    gives_card: ClassVar[bool] = True
    shows_groups: ClassVar[bool] = False
    # Whether even what veiled rows keep would, all together, give a ballot away.
    kept_is_telling: ClassVar[bool] = False

    questions: Sequence[Question]
    # Where an answer is picked, the code and label of each.
    choices: Sequence[tuple[str, str]] = ()

    def __init__(self, card: Card, rules: Plain, seed: int) -> None:
        self.card, self.rules, self.seed = card, rules, seed

    @abstractmethod
    def describe(self) -> str:
        """The method, in a paragraph."""

    @abstractmethod
    def read(self, typed: Mapping[str, str], recused: Collection[str], seed: int) -> Reading:
        """Read answers given by field name. `recused` holds question keys; `seed` is fixed for the ballot."""

    @abstractmethod
    def voice(self, cast: Plain, recused: Collection[str], group: str, weight: float) -> Voice:
        """A cast ballot as the mathematics takes it."""

    @abstractmethod
    def tally(self, voices: Sequence[Any], *, named: bool) -> tuple[Any, Card | None]:
        """The round's figures and the card that they give. If `named`, they may describe fewer than three."""

    @abstractmethod
    def in_words(self, cast: Plain) -> dict[str, str]:
        """By question, an expert's own answer, to remind them of it."""

    def check(self) -> None:  # noqa: B027
        """Refuse to open a round that could give no result."""

    def comparable(self, voice: Any) -> Mapping[str, Any]:
        """By question, a vote as it enters the figures."""
        return voice.answers

    def without_alternatives(self, figures: Plain) -> Plain:
        """What replaces the results under other rules, from which a veiled row could be worked out."""
        return {}

    def sequel(self, figures: Plain | None) -> Plain:
        """The rules of the round that follows this one."""
        return self.rules

    def context(self, figures: Plain) -> Plain:
        """What the templates of its results need beside the figures."""
        return {}

    def accepts(self, name: str) -> bool:
        return name in self.fields

    @cached_property
    def fields(self) -> frozenset[str]:
        return frozenset(
            name for each in self.questions for name in (*each.answer_fields, each.comment_field)
        )

    @property
    def asks(self) -> object:
        """All that an answer's meaning rests on. No amendment may change it."""
        return list(self.questions), self.choices

    @cached_property
    def templates(self) -> dict[str, Any]:
        return {
            part: select_template([f"voting/kinds/{owner}/{part}.html" for owner in (self.name, self.family)])
            for part in ("intro", "questions", "figure", "results")
        }

    def closed_to(self, recused_items: Collection[str]) -> frozenset[str]:
        """The keys of the questions that an expert recused from these items is not asked."""
        if not recused_items:
            return frozenset()
        return frozenset(each.key for each in self.questions if not {*each.items}.isdisjoint(recused_items))

    def remarks(self, typed: Mapping[str, str], recused: Collection[str]) -> list[list[str]]:
        """An expert's comments and suggested items, each as its question's key and its text."""
        comments = [
            [each.key, typed[each.comment_field]]
            for each in self.questions
            if each.comment_field in typed and each.key not in recused
        ]
        lines = (line.strip() for line in typed.get(SUGGESTIONS, "").splitlines())
        return comments + [["", line] for line in lines if line]


class PickingSheet(Sheet):
    """A kind in which each answer is one of `choices`, whose codes are whole numbers, or "cannot judge"."""

    def read(self, typed: Mapping[str, str], recused: Collection[str], seed: int) -> Reading:
        asked = [each for each in self.questions if each.key not in recused]
        known: Plain = {code: int(code) for code, _label in self.choices} | {UNABLE: UNABLE}
        votes = {each.key: known[text] for each in asked if (text := typed.get(each.field)) in known}
        return Reading({"votes": votes}, len(asked), [each.key for each in asked if each.key not in votes])

    def in_words(self, cast: Plain) -> dict[str, str]:
        labels = dict(self.choices)
        return {key: labels.get(str(vote)) or _("cannot judge") for key, vote in cast["votes"].items()}
