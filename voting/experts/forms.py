"""Adding experts and changing one."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from scoring.errors import BadInput
from voting.ballots.forms import recusal_choices
from voting.experts.actions import LEAST_WEIGHT, MOST_WEIGHT, Invitee
from voting.experts.reading import read_lines
from voting.models import Expert


class ExpertLines(forms.CharField):
    """Pasted experts. It cleans to a list of `Invitee`."""

    def __init__(self, *, required: bool = True) -> None:
        super().__init__(
            label=_("Experts, one on each line"),
            help_text=_(
                "Name, e-mail address, group. Each part is optional. Or type a number, for that many links."
            ),
            widget=forms.Textarea({"rows": 5, "placeholder": "Expert 1, expert1@example.org, Clinicians"}),
            required=required,
        )

    def clean(self, value: Any) -> list[Invitee]:
        try:
            return read_lines(super().clean(value))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None


class AddExpertsForm(forms.Form):
    experts = ExpertLines()


class InformationForm(forms.Form):
    information = forms.CharField(
        label=_("About the study"),
        help_text=_("Experts read this before they consent: its purpose, who runs it and whom to contact."),
        widget=forms.Textarea({"rows": 5}),
        max_length=10_000,
        required=False,
    )


class ExpertForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=150, required=False)
    email = forms.EmailField(label=_("E-mail address"), required=False, max_length=254)
    group = forms.CharField(label=_("Group"), max_length=100, required=False)
    weight = forms.FloatField(
        label=_("Weight"),
        min_value=LEAST_WEIGHT,
        max_value=MOST_WEIGHT,
        help_text=_("Used only by a round that is set to count by these weights."),
    )
    recused = forms.MultipleChoiceField(label=_("Does not vote on"), required=False)

    def __init__(self, data: QueryDict | None, expert: Expert) -> None:
        super().__init__(data, initial=vars(expert))
        field: Any = self.fields["recused"]
        known = dict(recusal_choices(expert.panel_id))
        field.choices = list((known | {key: known.get(key, key) for key in expert.recused}).items())
