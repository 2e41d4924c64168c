"""A round's settings, its amendments and its written cases."""

import functools
import uuid
import zoneinfo
from typing import Any

from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from checklists.models import Checklist
from scoring.program import Program
from voting.experts.forms import ExpertLines
from voting.kinds import KINDS
from voting.kinds.base import Plain, RulesForm
from voting.models import Round

_zones = functools.cache(zoneinfo.available_timezones)
_LOCAL = "%Y-%m-%dT%H:%M"


class TimingForm(forms.Form):
    instructions = forms.CharField(
        label=_("Instructions for the experts"),
        help_text=_("Such as which patients to have in mind, and whose view to take."),
        widget=forms.Textarea({"rows": 2}),
        max_length=5000,
        required=False,
    )
    deadline = forms.CharField(
        label=_("Deadline"), required=False, widget=forms.TextInput({"type": "datetime-local"})
    )
    time_zone = forms.CharField(
        label=_("Time zone of the deadline"), required=False, widget=forms.TextInput({"list": "zones"})
    )

    def __init__(self, data: QueryDict | None, round_: Round | None, **initial: Any) -> None:
        initial["time_zone"] = settings.TIME_ZONE
        if round_:
            initial = {name: getattr(round_, name, None) for name in self.base_fields}
            zone = zoneinfo.ZoneInfo(round_.time_zone)
            initial["deadline"] = round_.deadline and round_.deadline.astimezone(zone).strftime(_LOCAL)
        super().__init__(data, initial=initial)

    def clean_time_zone(self) -> str:
        zone = self.cleaned_data["time_zone"].replace(" ", "_") or settings.TIME_ZONE
        if zone != settings.TIME_ZONE and zone not in _zones():
            raise forms.ValidationError(_("Choose a time zone from the list, such as Europe/London."))
        return zone

    def clean(self) -> None:
        if {"time_zone", "deadline"} <= self.cleaned_data.keys():
            try:
                with timezone.override(self.cleaned_data["time_zone"]):
                    deadline = forms.DateTimeField(required=False).clean(self.cleaned_data["deadline"])
            except forms.ValidationError as error:
                self.add_error("deadline", error)
                return
            if deadline and not 2000 < deadline.year < 2200:
                self.add_error("deadline", _("Check the year."))
            else:
                self.cleaned_data["deadline"] = deadline


class RoundForm(TimingForm):
    # Drawn with the page, so that a double click makes one round.
    id = forms.UUIDField(widget=forms.HiddenInput, required=False)
    experts = ExpertLines(required=False)
    weighting = forms.ChoiceField(label=_("Who counts how much"), choices=Round.Weighting, required=False)
    real_time = forms.BooleanField(
        label=_("Real-time feedback"),
        help_text=_("After answering, an expert sees the others' answers so far, and may think again."),
        required=False,
    )
    small_panel = forms.BooleanField(
        label=_("This is a small panel"),
        help_text=_(
            "Results are shown even for fewer than three ballots. The experts are told, before they vote, "
            "that their answers may be worked out."
        ),
        required=False,
    )

    def __init__(self, data: QueryDict | None, round_: Round | None) -> None:
        super().__init__(data, round_, id=uuid.uuid4())

    def settings(self) -> Plain:
        chosen = {name: value for name, value in self.cleaned_data.items() if name not in ("id", "experts")}
        return chosen | {"weighting": chosen["weighting"] or Round.Weighting.EQUAL}


class AmendmentForm(TimingForm):
    count_equally = forms.BooleanField(label=_("Count every expert equally after all"), required=False)
    reason = forms.CharField(
        label=_("Reason for the change"),
        help_text=_("It is dated and goes in the study report."),
        max_length=1000,
    )


def rules_form(kind: str, posted: QueryDict | None, checklist: Checklist, rules: Plain) -> RulesForm:
    """The kind's own settings. A post that holds none of them leaves them as they are."""
    form = functools.partial(KINDS[kind].Form, checklist=checklist, rules=rules)
    if posted is None or any(name.startswith("rules-") for name in posted):
        return form(posted)
    return form({f"rules-{name}": value for name, value in form(None).initial.items()})


class CaseForm(forms.Form):
    """An example case, with a box for each of the card's fields."""

    def __init__(self, data: QueryDict | None, program: Program) -> None:
        super().__init__(data)
        self.names = {f"field{at}": name for at, name in enumerate(program.fields)}
        for box, field in zip(self.names, program.fields.values(), strict=True):
            unit = getattr(field.item, "unit", "")
            note = {"answer": unit, "unit": _("unit"), "special": _("if there is no number")}[field.role]
            label = f"{field.item.label} ({note})" if note else field.item.label
            options = [("", ""), *((option.code, option.label) for option in field.options)]
            self.fields[box] = (
                forms.ChoiceField(label=label, choices=options, required=False)
                if field.options
                else forms.CharField(label=label, max_length=500, required=False)
            )

    def typed(self) -> dict[str, str]:
        return {self.names[box]: text for box, text in self.cleaned_data.items() if text}

    def boxes(self) -> list[tuple[str, object, object, str]]:
        """Each box's name, label, choices and value, for a plain loop, which is far faster than widgets."""
        return [
            (name, field.label, getattr(field, "choices", ()), self.data.get(name, ""))
            for name, field in self.fields.items()
        ]
