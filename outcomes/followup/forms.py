"""The form that says what the outcome is."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from outcomes.models import Counted, Definition
from scoring.card import Card

_DAYS_IN_NAME = re.compile(r"\bwithin ([1-9][0-9]{0,3}) days?\b", re.IGNORECASE)


def _either(label: Any, no: Any, yes: Any, help_text: Any = "") -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label,
        help_text=help_text,
        choices=[("False", no), ("True", yes)],
        coerce=lambda value: value == "True",
        widget=forms.RadioSelect,
    )


class DefinitionForm(forms.Form):
    name = forms.CharField(
        label=_("What should the score predict?"),
        help_text=_("For example “Death”, “Drops out” or “Needs surgery”."),
        max_length=150,
    )
    wanted = _either(
        _("Is that good or bad?"),
        _("Bad: we want to avoid it"),
        _("Good: we hope for it, like a recovery or a sale"),
    )
    guided_care = _either(
        _("Does the score guide what is done for a case?"),
        _("No, nobody acts on it"),
        _("Yes, or possibly"),
        _("Acting on a score can prevent the outcome, which then hides the risk that the score saw."),
    )
    horizon_days = forms.IntegerField(
        label=_("Within this many days of the assessment"), min_value=1, max_value=36_500, required=False
    )
    horizon_date = forms.DateField(
        label=_("Or by this date"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), required=False
    )
    counted = forms.ChoiceField(
        label=_("If a case was assessed more than once, which assessment counts?"),
        help_text=_("The first is safer: by the time of a later one, the outcome may already be showing."),
        choices=Counted,
        initial=Counted.FIRST,
        widget=forms.RadioSelect,
    )
    same_question = forms.BooleanField(
        label=_("The outcomes already recorded still answer this question"),
        help_text=_("Needed only if you change the name or the time limit."),
        required=False,
    )

    def __init__(self, data: Any, definition: Definition | None, card: Card) -> None:
        super().__init__(data, initial=vars(definition) if definition else _suggested(card))
        self.is_number = definition.is_number if definition and definition.known else bool(card.estimate)
        if self.is_number:
            self.fields["name"].help_text = _("For example “Length of stay”.")
            del self.fields["wanted"]
        if not (definition and definition.known):
            del self.fields["same_question"]

    def clean(self) -> None:
        chosen = self.cleaned_data
        named = _DAYS_IN_NAME.search(chosen.get("name", ""))
        if named and not chosen.get("horizon_date") and not self.has_error("horizon_days"):
            days = chosen["horizon_days"] = chosen["horizon_days"] or int(named[1])
            if days != int(named[1]):
                self.add_error("horizon_days", _("The outcome’s name gives another number of days."))


def _suggested(card: Card) -> dict[str, Any]:
    if card.risk:
        return {"name": card.risk.outcome, "wanted": card.risk.wanted}
    return {"name": card.estimate.outcome} if card.estimate else {}
