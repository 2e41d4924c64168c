"""Ratings: which items belong. They are never turned into weights."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.refusals import shown_on
from scoring.card import Card, Item
from scoring.card.wording import answer_rows
from scoring.errors import BadInput
from scoring.panel.ballots import Ratings
from scoring.panel.consensus import Consensus, consensus
from scoring.panel.frozen import freeze, thaw
from scoring.panel.rules import USUAL_AGREEMENT, Rule
from voting.kinds.base import SUGGESTIONS, PickingSheet, Plain, Question, RulesForm

AGREE_FROM = {scale: lowest for scale, (lowest, _highest) in USUAL_AGREEMENT.items()}
DEFAULTS = {"scale": 9, "kind": "share", "threshold": 70, "oppose_limit": 15, "quantile": 7}


class RatingRulesForm(RulesForm):
    folded = ("agree_from", "oppose_limit", "out_at_most", "every_group", "count_unable", "quantile")
    fold_label = _("The rule in detail")

    scale = forms.TypedChoiceField(label=_("Scale"), coerce=int, choices=[(n, f"1–{n}") for n in AGREE_FROM])
    kind = forms.ChoiceField(
        label=_("An item belongs if"),
        choices=[
            ("share", _("enough experts rate it highly")),
            ("rand", _("RAND/UCLA calls it appropriate (1–9 only)")),
        ],
    )
    threshold = forms.FloatField(label=_("Share who must rate it highly (%)"), min_value=1, max_value=100)
    agree_from = forms.IntegerField(
        label=_("Lowest rating that counts as high"),
        required=False,
        help_text=_("Blank means 7 of 9, 5 of 7 or 4 of 5. Low ratings mirror the high ones."),
    )
    oppose_limit = forms.FloatField(
        label=_("Share of low ratings must be under (%)"),
        required=False,
        help_text=_("Blank sets no limit."),
    )
    out_at_most = forms.FloatField(
        label=_("Drop an item if at most this share rate it highly (%)"),
        required=False,
        help_text=_("Blank drops an item only by the mirror image of the rule that accepts one."),
    )
    every_group = forms.BooleanField(label=_("The rule must hold in every group"), required=False)
    count_unable = forms.BooleanField(label=_("Count “cannot judge” in the denominator"), required=False)
    quantile = forms.TypedChoiceField(
        label=_("Quantiles"), coerce=int, choices=[(7, _("Type 7 (R, Excel)")), (6, _("Type 6 (SPSS)"))]
    )
    again = forms.BooleanField(
        label=_("Ask again about the items that earlier rounds settled"), required=False
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.earlier.get("settled"):
            del self.fields["again"]

    def initial_from(self, rules: Plain) -> Plain:
        if rule := rules.get("rule"):
            lowest = None if rule["agree"][0] == AGREE_FROM.get(rule["scale"]) else rule["agree"][0]
            return rule | {"agree_from": lowest, "again": rules.get("again")}
        return DEFAULTS

    def clean(self) -> None:
        if self.errors:
            return
        given = {name: value for name, value in self.cleaned_data.items() if name != "again"}
        scale = given["scale"]
        lowest = given.pop("agree_from") or AGREE_FROM[scale]
        if given["kind"] == "rand":
            given = {name: given[name] for name in ("kind", "scale", "quantile", "every_group")}
        else:
            oppose = None if given["oppose_limit"] is None else (1, scale + 1 - lowest)
            given |= {"agree": (lowest, scale), "oppose": oppose}
        with shown_on(self):
            self.rule = Rule(**given)

    def rules(self) -> Plain:
        return self.earlier | {"rule": freeze(self.rule), "again": self.cleaned_data.get("again", False)}


class ItemRatings(PickingSheet):
    """Its rules hold the "rule", and "settled": by key, the label and verdict from earlier rounds.

    Settled items are left out unless they say "again". An imported round names the "only" keys rated.
    """

    name = family = "ratings"
    label = _("Item ratings")
    summary = _(
        "Experts rate each candidate item, comment and suggest others, over one or more Delphi rounds."
    )
    purpose = title = _("Which items belong?")
    legend = _("The bars show how many gave each rating. Groups of fewer than three are not shown apart.")
    Form = RatingRulesForm
    Figures = Consensus
    kept = ("key", "label", "verdict")
    gives_card = False
    shows_groups = True

    def __init__(self, card: Card, rules: Plain, seed: int) -> None:
        super().__init__(card, rules, seed)
        self.rule = thaw(Rule, rules["rule"]) if "rule" in rules else Rule(oppose=(1, 3), oppose_limit=15)
        self.choices = [(str(rating), str(rating)) for rating in range(1, self.rule.scale + 1)]
        items = card.by_key
        # A verdict belongs to its wording: a reworded item is asked again.
        self.settled: dict[str, Plain] = {
            key: earlier
            for key, earlier in rules.get("settled", {}).items()
            if key not in items or items[key].label == earlier["label"]
        }
        self.questions = [
            Question(item.key, item.label, item.help, (item.key,), detail=_levels(item, items))
            for item in card.items
            if item.is_scored and item.key in rules.get("only", items)
            if rules.get("again") or item.key not in self.settled
        ]

    @cached_property
    def fields(self) -> frozenset[str]:
        return super().fields | {SUGGESTIONS}

    def describe(self) -> str:
        return self.rule.describe()

    def check(self) -> None:
        if not self.questions:
            raise BadInput(
                _("There is nothing to rate. Add items to the draft, or ask again about settled ones.")
            )

    def voice(self, cast: Plain, recused: Collection[str], group: str, weight: float) -> Ratings:
        votes = {key: vote for key, vote in cast["votes"].items() if key not in recused}
        return Ratings(votes, group=group, weight=weight)

    def tally(self, voices: Sequence[Ratings], *, named: bool) -> tuple[Consensus, None]:
        labels = {each.key: each.label for each in self.questions}
        return consensus(labels, voices, self.rule, named=named), None

    def without_alternatives(self, figures: Plain) -> Plain:
        return {"alternatives": []}

    def verdicts(self, figures: Plain | None) -> dict[str, Plain]:
        """By key, the label and latest verdict of every item rated in this round or settled before it."""
        rows = figures["items"] if figures else []
        return self.settled | {row["key"]: {"label": row["label"], "verdict": row["verdict"]} for row in rows}

    def sequel(self, figures: Plain | None) -> Plain:
        settled = {
            key: each for key, each in self.verdicts(figures).items() if each["verdict"] != "undecided"
        }
        undecided = any(each.key not in settled for each in self.questions)
        return {"rule": freeze(self.rule), "settled": settled, "again": not undecided}

    def context(self, figures: Plain) -> Plain:
        return {"verdicts": dict(Counter(row["verdict"] for row in figures["items"]))}


def _levels(item: Item, items: Mapping[str, Item]) -> str:
    rows = answer_rows(item, items) if item.kind in ("choice", "ranges") else ()
    return " · ".join(label for label, _points in rows)
