"""The cut-off chooser's questions."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from scoring.errors import BadInput
from scoring.numbers import read_number, show
from scoring.validation.cutoffs import choose_cutoff


@dataclass(frozen=True)
class Rule:
    name: str
    label: Any
    # The words before and after its number.
    before: Any
    after: Any
    default: float
    is_percent: bool = True


RULES = (
    Rule("cost", _("By cost"), _("One miss is as bad as"), _("false alarms"), 10, False),
    Rule("capacity", _("By capacity"), _("We can follow up"), _("% of cases"), 15),
    Rule("recall", _("By recall"), _("We must catch"), _("% of the events"), 90),
    Rule("precision", _("By precision"), _("At least"), _("% of flags must be right"), 50),
    Rule("total", _("By total"), _("Cut at"), _("points"), 0, False),
)


class CutoffForm(forms.Form):
    """It is always bound, so that the page opens with an answer. `choice` is set once it is valid."""

    rule = forms.ChoiceField(choices=[(rule.name, rule.label) for rule in RULES])
    flagged = forms.CharField(label=_("Name for flagged cases"), max_length=100)
    rest = forms.CharField(label=_("Name for the rest"), max_length=100)

    def __init__(self, sent: QueryDict, counts: dict[str, Any], *, wanted: bool) -> None:
        self.counts = counts
        defaults = {rule.name: show(rule.default) for rule in RULES} | {
            "rule": "cost" if counts["known"] else "recall",
            "total": show(counts["totals"][len(counts["totals"]) // 2]),
            "flagged": _("Likely") if wanted else _("High risk"),
            "rest": _("Unlikely") if wanted else _("Low risk"),
        }
        super().__init__(defaults | sent.dict())

    @property
    def rules(self) -> list[tuple[Rule, str]]:
        return [(rule, self.data[rule.name]) for rule in RULES]

    @property
    def labels(self) -> tuple[str, str]:
        return self.cleaned_data["flagged"], self.cleaned_data["rest"]

    def clean(self) -> None:
        if not (rule := next((each for each in RULES if each.name == self.cleaned_data.get("rule")), None)):
            return
        if not self.data[rule.name].strip():
            raise forms.ValidationError(_("Type a number."))
        try:
            value = read_number(self.data[rule.name]) / (100 if rule.is_percent else 1)
            self.choice = choose_cutoff(self.counts, rule.name, value, miss_cost=self._miss_cost())
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None

    def _miss_cost(self) -> float:
        """Under the other rules it only prices the result, so a slip in it stops nothing."""
        try:
            return max(read_number(self.data["cost"]), 0) or 1
        except BadInput:
            return 1
