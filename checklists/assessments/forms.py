"""What is asked beside a card's own questions."""

from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from checklists.assessments.actions import LONGEST_NAME, LONGEST_REASON
from scoring.card import Card
from scoring.errors import BadInput
from scoring.numbers import read_number

_BOX = {"class": "form-control"}


def _reason(label: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=LONGEST_REASON, widget=forms.Textarea({"rows": 2, **_BOX}))


class DetailsForm(forms.Form):
    reference = forms.CharField(label=_("Case reference"), max_length=LONGEST_NAME, required=False)
    occasion = forms.CharField(label=_("Occasion"), max_length=LONGEST_NAME, required=False)
    assessed_at = forms.DateTimeField(label=_("Time of the assessment"), required=False)
    allow_incomplete = forms.BooleanField(required=False)

    @property
    def zone(self) -> str:
        return timezone.get_current_timezone_name()


class AssessForm(DetailsForm):
    assessment_id = forms.UUIDField(label=_("The form's id"))

    def __init__(self, *args: Any, card: Card, asks_estimate: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.card = card
        if asks_estimate:
            self.fields["own_estimate"] = forms.CharField(label=_("Your own estimate"), max_length=30)

    def clean_own_estimate(self) -> float:
        try:
            value = read_number(self.cleaned_data["own_estimate"].removesuffix("%"))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None
        return value if self.card.estimate else value / 100


class AmendForm(DetailsForm):
    revision = forms.IntegerField()
    reason = _reason(_("Reason for the change"))


class VoidForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    reason = _reason(_("Why should it not count?"))


class OverrideForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    band = forms.ChoiceField(label=_("Your band"), widget=forms.RadioSelect)
    reason = _reason(_("What do you know that the score does not?"))

    def __init__(self, *args: Any, card: Card, computed: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        labels = [band.label for band in card.bands]
        self.fields["band"].choices = [  # type: ignore[attr-defined]
            (label, _("%s (as computed)") % label if label == computed else label) for label in labels
        ]


class WorklistForm(forms.Form):
    share = forms.IntegerField(min_value=1, max_value=100, required=False)
