"""The outcome, the method, and the table of columns."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from scoring.derivation.outcome import OutcomeColumn
from scoring.derivation.plan import INTEGER_ITEMS, MOST_ITEMS, ColumnPlan, Plan
from scoring.derivation.survey import Finding

A_NUMBER = "#number"
KINDS = {"number": _("Number"), "category": _("Category"), "text": _("Free text")}
SUGGESTED: dict[str, Any] = {
    "edges": None,
    "groups": None,
    "keywords": None,
    "special": None,
    "direction": "",
}
USES = {"free": _("If it helps"), "forced": _("Always"), "out": _("Leave out")}


class OutcomeForm(forms.Form):
    event = forms.ChoiceField(label=_("What should the card predict?"), widget=forms.RadioSelect)
    no_event = forms.MultipleChoiceField(
        label=_("Which answers mean that it did not happen?"),
        help_text=_("Rows with any other answer are left out, as unknown."),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    outcome_label = forms.CharField(label=_("Its name on the card"), max_length=150, required=False)
    unit = forms.CharField(label=_("Its unit, if it is a number"), max_length=30, required=False)
    wanted = forms.BooleanField(label=_("This is something we hope for, such as a sale"), required=False)
    sampled = forms.BooleanField(
        label=_("The cases were picked by their outcome"),
        help_text=_(
            "For example, every event and as many others. Without the real rate, the card gives no risks."
        ),
        required=False,
    )
    population_rate = forms.FloatField(
        label=_("If so, the real rate of the event, in %"),
        min_value=0.0001,
        max_value=99.9999,
        required=False,
    )
    under_current_care = forms.BooleanField(
        label=_("People were already acting on these answers"),
        help_text=_(
            "Treatment hides risk, so the card will say that its risks are those under current care."
        ),
        required=False,
    )

    def __init__(self, column: OutcomeColumn, plan: Plan | None, data: QueryDict | None) -> None:
        initial: dict[str, Any] = {"event": column.likely_event or (None if column.answers else A_NUMBER)}
        if plan and plan.outcome == column.name:
            initial = plan.model_dump() | {"event": A_NUMBER if plan.continuous else plan.event}
            initial["population_rate"] = plan.population_rate and round(100 * plan.population_rate, 6)
        super().__init__(data, initial=initial)
        self.column = column
        answers = [
            (text, _("“%(answer)s”, in %(rows)s rows") % {"answer": text, "rows": f"{rows:,}"})
            for text, rows in column.answers
        ]
        estimate = [(A_NUMBER, _("The number itself, as an estimate"))] * column.is_number
        self.fields["event"].choices = answers + estimate  # type: ignore[attr-defined]
        self.fields["no_event"].choices = [(text, text) for text, _rows in column.answers]  # type: ignore[attr-defined]
        if len(answers) < 3:
            del self.fields["no_event"]
        if not estimate:
            del self.fields["unit"]

    def choices(self) -> dict[str, Any]:
        chosen = {"outcome": self.column.name, "no_event": [], "unit": "", **self.cleaned_data}
        if chosen["event"] == A_NUMBER:
            return chosen | {
                "method": "linear",
                "event": "",
                "no_event": [],
                "sampled": False,
                "population_rate": None,
            }
        rate = chosen["population_rate"] if chosen["sampled"] else None
        others = [answer for answer in chosen["no_event"] if answer != chosen["event"]]
        return chosen | {
            "method": "integer",
            "no_event": others,
            "unit": "",
            "population_rate": rate and rate / 100,
        }

    def clean(self) -> None:
        chosen = self.cleaned_data
        event = chosen.get("event", A_NUMBER)
        if "no_event" in self.fields and event != A_NUMBER and not set(chosen.get("no_event", ())) - {event}:
            self.add_error("no_event", _("Tick at least one."))


class MethodForm(forms.Form):
    method = forms.ChoiceField(choices=[("integer", ""), ("woe", ""), ("linear", "")])
    items = forms.IntegerField(
        label=_("Most items"),
        help_text=format_lazy(
            _("Leave it blank for {} with small whole points, and otherwise as many as help."), INTEGER_ITEMS
        ),
        min_value=1,
        max_value=MOST_ITEMS,
        required=False,
    )
    max_points = forms.IntegerField(label=_("Most points for an answer"), min_value=1, max_value=100)
    scale = forms.ChoiceField(
        label=_("Scale"),
        choices=[
            ("hundred", _("From 0 to 100")),
            ("odds", _("By odds, as credit scores are: higher is better")),
        ],
        widget=forms.RadioSelect,
    )
    even_odds = forms.FloatField(label=_("Total at even odds"), min_value=-1e6, max_value=1e6)
    double_odds = forms.FloatField(label=_("Points to double the odds"), min_value=0.001, max_value=1e4)
    least_share = forms.FloatField(label=_("Smallest band, in % of the cases"), min_value=0, max_value=50)

    def __init__(self, plan: Plan, data: QueryDict | None) -> None:
        super().__init__(data, initial=plan.model_dump() | {"least_share": f"{100 * plan.least_share:g}"})
        self.plan = plan
        for name in ("method", "max_points", "scale", "even_odds", "double_odds") * plan.continuous:
            del self.fields[name]

    def choices(self) -> dict[str, Any]:
        chosen = self.cleaned_data | {"least_share": self.cleaned_data["least_share"] / 100, "alternative": 0}
        return chosen if chosen.get("method") == "woe" else chosen | {"scale": "hundred"}

    def clean_method(self) -> str:
        if self.cleaned_data["method"] == "linear":
            raise forms.ValidationError(_("This outcome is an event, so choose one of these two."))
        return self.cleaned_data["method"]


def is_changed(own: ColumnPlan) -> bool:
    return any(getattr(own, name) != suggested for name, suggested in SUGGESTED.items())


def use_of(plan: Plan, finding: Finding) -> str:
    own = plan.column(finding.name)
    return "out" if own.left_out or finding.kind == "ignore" else "forced" if own.forced else "free"


def column_changes(
    posted: QueryDict, columns: list[str], findings: Mapping[str, Finding]
) -> dict[str, dict[str, Any]]:
    """What differs from the page as it was shown, so that two admins do not undo each other's work."""
    changes: dict[str, dict[str, Any]] = {}
    for position, name in enumerate(columns):
        use, kind = posted.get(f"use-{position}"), posted.get(f"kind-{position}")
        was_use, _colon, was_kind = posted.get(f"was-{position}", "").partition(":")
        if name not in findings or use not in USES or kind not in KINDS:
            continue
        if use != was_use:
            changes[name] = {"left_out": use == "out", "forced": use == "forced"}
        if kind != was_kind:
            changes.setdefault(name, {"left_out": use == "out"}).update(SUGGESTED, kind=kind)
        elif use != "out" and findings[name].kind == "ignore":
            changes.setdefault(name, {})["kind"] = kind
    return changes
