"""The form that sets up an analysis, apart from the outcome column and the matching of items."""

import copy
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from checklists.models import Scorecard
from checklists.uploads.forms import ReadingForm
from outcomes.analysis.rows import filter_values
from outcomes.analysis.setup import Setup, shown
from outcomes.datasets import snapshot
from outcomes.datasets.events import MOST_VALUES, column_field, counted_values
from outcomes.models import DataSet, Source
from scoring.card import Card, Numeric, Text

# No column's name starts with a space.
ROW_ORDER = " order"
BLANK = " blank"
GROUPS = ("group_1", "group_2", "group_3")
_READING = ("missing", "decimal", "dates")
_DATE = forms.DateInput({"type": "date"})


class OptionsForm(forms.Form):
    """It is always bound: to what was sent, or to what is remembered."""

    sampled = forms.ChoiceField(
        label=gettext_lazy("Were these cases picked by their outcome?"),
        choices=[
            ("no", gettext_lazy("No: they are all the cases, or a random sample")),
            ("yes", gettext_lazy("Yes: for example, every event and some of the rest")),
        ],
        widget=forms.RadioSelect,
        error_messages={"required": gettext_lazy("Say how the cases were picked. Every risk depends on it.")},
    )
    population_rate = forms.FloatField(
        label=gettext_lazy("In what percentage of all cases does it happen?"),
        help_text=gettext_lazy(
            "Risks are corrected to this rate. Without it, no risk is shown or published."
        ),
        required=False,
    )
    filter_of = forms.CharField(widget=forms.HiddenInput, required=False, strip=False)
    filter_excludes = forms.ChoiceField(
        label=gettext_lazy("Use"),
        choices=[
            ("", gettext_lazy("Only the values ticked")),
            ("yes", gettext_lazy("All but the values ticked")),
        ],
        required=False,
    )
    first_day = forms.DateField(label=gettext_lazy("Only cases from"), widget=_DATE, required=False)
    last_day = forms.DateField(label=gettext_lazy("Only cases up to"), widget=_DATE, required=False)
    boosting = forms.BooleanField(
        label=gettext_lazy("Compare with a machine-learning model, to see the price of simplicity"),
        required=False,
    )
    seed = forms.IntegerField(label=gettext_lazy("Seed for resampling"), min_value=0, max_value=2**31 - 1)

    def __init__(self, given: Mapping[str, Any], data: DataSet, cards: list[Scorecard], card: Card) -> None:
        super().__init__(dict(given), use_required_attribute=False)
        self.data_set = data
        columns = _offered_columns(data, card)
        cards_named = [(str(each.pk), str(each) if each.version else _proposal(each)) for each in cards]
        self.fields["card"] = forms.ChoiceField(label=_("Card to check"), choices=cards_named)
        self.fields["filter_column"] = column_field(_("Choose rows by"), columns, _("Use every row"))
        for name, label in zip(
            GROUPS, (_("Break results down by"), _("And by"), _("And also by")), strict=True
        ):
            self.fields[name] = column_field(label, columns, _("Nothing"))
        if data.source == Source.UPLOAD:
            self._ask_about_upload(columns)
        if card.estimate:
            del self.fields["sampled"], self.fields["population_rate"]
        column = given.get("filter_column", "")
        if given.get("filter_of") != column:
            self.data = {**self.data, "filter_of": column, "filter_values": []}
        if column in dict(columns):
            values = counted_values(filter_values(data.table(columns=[column]), column))
            self.fields["filter_values"] = forms.MultipleChoiceField(
                label=_("Values"),
                choices=[(value or BLANK, label) for value, label in values],
                widget=forms.CheckboxSelectMultiple,
                error_messages={"required": _("Tick at least one value.") if values else _too_many()},
            )

    def _ask_about_upload(self, columns: list[tuple[str, str]]) -> None:
        self.fields["guided_care"] = forms.BooleanField(
            label=_("The score guided the care of these cases"), required=False
        )
        self.fields["reference_column"] = column_field(
            _("Case reference"),
            columns,
            _("None"),
            _("With it, each case counts once, and a case can be erased on request."),
        )
        self.fields["date_column"] = column_field(
            _("Date of assessment"),
            [(ROW_ORDER, _("No date, but the rows are in time order")), *columns],
            _("None"),
            _("With it, the report tests for change over time, and leaves out cases not yet due."),
        )
        self.fields["rival_column"] = column_field(
            _("Another score to compare with"),
            columns,
            _("None"),
            _("Higher must mean that the outcome is likelier."),
        )
        self.fields.update({name: copy.deepcopy(ReadingForm.base_fields[name]) for name in _READING})

    def clean_population_rate(self) -> float | None:
        rate = self.cleaned_data["population_rate"]
        if self.cleaned_data.get("sampled") != "yes" or rate is None:
            return None
        if not 0 < rate < 100:
            raise forms.ValidationError(_("Give a percentage above 0 and below 100."))
        return round(rate / 100, 12)

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        for name in GROUPS:
            column = chosen.get(name)
            if column and self.data_set.table(columns=[column]).texts(column).n_unique() > MOST_VALUES:
                self.add_error(name, _too_many())
        if (chosen.get("first_day") or chosen.get("last_day")) and chosen.get("date_column") in (
            "",
            ROW_ORDER,
        ):
            self.add_error("date_column", _("Choose the column of dates, or clear the first and last day."))
        return chosen

    @property
    def reading(self) -> dict[str, Any]:
        """Read apart from the rest, since the outcome column is read by it."""
        form = ReadingForm({f"reading-{name}": self.data.get(name, "") for name in _READING})
        if "missing" not in self.fields or not form.is_valid():
            return {}
        chosen = form.reading()
        return {"missing": list(chosen.missing), "decimal": chosen.decimal, "dates": chosen.dates}

    @property
    def chosen(self) -> dict[str, Any]:
        """The fields of a `Setup` that this form settles."""
        chosen = self.cleaned_data
        dates = chosen.get("date_column", snapshot.ASSESSED_AT)
        return {
            **({"guided_care": chosen["guided_care"]} if "guided_care" in chosen else {}),
            "reading": self.reading,
            "sampled": chosen.get("sampled") == "yes",
            "population_rate": chosen.get("population_rate"),
            "filter_column": chosen["filter_column"],
            "filter_values": ["" if value == BLANK else value for value in chosen.get("filter_values", [])],
            "filter_excludes": bool(chosen["filter_excludes"]),
            "reference_column": chosen.get("reference_column", snapshot.REFERENCE),
            "date_column": "" if dates == ROW_ORDER else dates,
            "in_time_order": dates == ROW_ORDER,
            "first_day": str(chosen["first_day"] or ""),
            "last_day": str(chosen["last_day"] or ""),
            "group_columns": list(dict.fromkeys(filter(None, (chosen[name] for name in GROUPS)))),
            "rival_column": chosen.get("rival_column", ""),
            "boosting": chosen["boosting"],
        }


def as_form_data(setup: Setup) -> dict[str, Any]:
    """What this form and the outcome's would send for a set-up."""
    return {
        **setup.plain(),
        **dict(zip(GROUPS, setup.group_columns, strict=False)),
        "values_of": setup.outcome_column if setup.event else None,
        "sampled": "yes" if setup.sampled else "no",
        "population_rate": setup.population_rate and round(100 * setup.population_rate, 10),
        "filter_of": setup.filter_column,
        "filter_values": [value or BLANK for value in setup.filter_values],
        "filter_excludes": "yes" * setup.filter_excludes,
        "date_column": ROW_ORDER if setup.in_time_order else setup.date_column,
        "missing": ", ".join(setup.reading.get("missing", ())),
        "decimal": setup.reading.get("decimal"),
        "dates": setup.reading.get("dates"),
    }


def _offered_columns(data: DataSet, card: Card) -> list[tuple[str, str]]:
    if data.source == Source.UPLOAD:
        return list(zip(data.columns, data.columns, strict=True))
    items = [item for item in card.items if item.key in data.columns and not isinstance(item, Numeric | Text)]
    own = [(name, shown(name)) for name in (snapshot.OCCASION, snapshot.VERSION)]
    return [*own, *((item.key, item.label) for item in items)]


def _proposal(scorecard: Scorecard) -> str:
    return _("Proposed on %s") % f"{scorecard.proposed_at:%Y-%m-%d %H:%M} UTC"


def _too_many() -> str:
    return _("That column has more than %d different values. Choose another.") % MOST_VALUES
