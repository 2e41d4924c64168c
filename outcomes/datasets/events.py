"""The questions about a table's outcome: which column holds it, and which of its values is the event."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import polars as pl
from django import forms
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from outcomes.models import Definition
from scoring.cases.outcome import read_outcome
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.tables import Ambiguous, Table

MOST_VALUES = 100
_USUAL_OUTCOMES = {"outcome", "event", "target"}
_USUAL_REFERENCES = re.compile(
    r"((case|patient|student|record|subject|study)[ _.-]?)?(id|ref|reference|mrn)|case|patient", re.I
)
_FILLER = {"the", "and", "within", "with", "for", "has", "had", "needs"}


def column_field(
    label: str, columns: Iterable[tuple[str, str]], none: str, help_text: str = ""
) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", none), *columns], help_text=help_text, required=False)


def counted_values(cells: pl.Series) -> list[tuple[str, str]]:
    """Each distinct value with its number of rows, numbers in their order. Empty if there are too many."""
    counts = cells.rename("value").drop_nulls().value_counts(name="rows")
    if counts.height > MOST_VALUES:
        return []
    counts = counts.sort(pl.col("value").cast(pl.Float64, strict=False), "value", nulls_last=True)
    return [
        (
            value,
            ngettext("%(value)s (%(rows)s row)", "%(value)s (%(rows)s rows)", rows)
            % {"value": value[:60] or _("Blank"), "rows": intcomma(rows)},
        )
        for value, rows in counts.rows()
    ]


def likely_outcome(columns: Iterable[str], definition: Definition) -> str:
    """The one column whose name best recalls the outcome's, if there is one."""
    wanted = _stems(str(definition))
    scores = {
        column: len(wanted & _stems(column)) / len(_stems(column) or "1")
        + 0.9 * (column.casefold() in _USUAL_OUTCOMES)
        for column in columns
    }
    best = [column for column, score in scores.items() if score > 0.5 and score == max(scores.values())]
    return best[0] if len(best) == 1 else ""


def likely_reference(columns: Iterable[str]) -> str:
    return next(filter(_USUAL_REFERENCES.fullmatch, columns), "")


def _stems(name: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+|\d+", name.casefold())
    return {
        word.rstrip("s")[:5] for word in words if word not in _FILLER and (len(word) > 2 or word.isdigit())
    }


class EventForm(forms.Form):
    """It is always bound: to what was sent, or to what is suggested.

    `read` gives a table that holds a column, and `values` is set once the form is valid.
    """

    # The column for which the values were chosen.
    values_of = forms.CharField(widget=forms.HiddenInput, required=False, strip=False)

    def __init__(
        self,
        given: Mapping[str, Any],
        columns: list[str],
        read: Callable[[str], Table],
        definition: Definition,
    ) -> None:
        super().__init__(dict(given))
        self.is_number = definition.is_number
        question = _("Which column holds “%s”?") % definition
        self.fields["outcome_column"] = column_field(
            question, zip(columns, columns, strict=True), _("Choose a column")
        )
        column = given.get("outcome_column", "")
        # Values that the user has not yet seen are only suggested, and never acted on.
        self.is_new = not self.is_number and given.get("values_of") != column
        self.table = read(column) if column in columns else None
        if self.table is not None and not self.is_number:
            self._ask_about_values(self.table, column, definition)

    def _ask_about_values(self, table: Table, column: str, definition: Definition) -> None:
        values = counted_values(table.texts(column))
        suggested = ""
        with suppress(BadInput):
            suggested = read_outcome(table, column).event if values else ""
        if suggested and suggested not in dict(values):
            # A column of nothing but "no" has no row with the event.
            values.append((suggested, suggested))
        self.is_new |= self.data.get("event", "") not in ("", *dict(values))
        if self.is_new:
            self.data = {**self.data, "values_of": column, "event": suggested, "no_event": []}
        self.fields["event"] = forms.ChoiceField(
            label=_("Which value means that it happened?"),
            choices=[("", _("Choose a value")), *values],
            required=False,
        )
        if len(values) > 2:
            self.fields["no_event"] = forms.MultipleChoiceField(
                label=_("Which values mean that it did not?"),
                help_text=_(
                    "Any other value counts as unknown, and an unknown outcome is never taken for “no”."
                ),
                choices=values,
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if self.table is None:
            raise forms.ValidationError({"outcome_column": _("Choose the column that holds the outcome.")})
        if not self.is_number and len(self.fields["event"].choices) == 1:  # type: ignore[attr-defined]
            words = _(
                "This column is empty, or has too many different values to say whether something happened."
            )
            raise forms.ValidationError({"outcome_column": words})
        if not self.is_number and not chosen.get("event"):
            raise forms.ValidationError({"event": _("Choose the value that marks the event.")})
        try:
            self.values = outcome_values(self.table, is_number=self.is_number, **self.chosen)
        except Ambiguous as doubt:
            if doubt.option != "no-event":
                raise
            raise forms.ValidationError(
                {"no_event": _("Tick the values that mean that it did not happen.")}
            ) from None
        except BadInput as error:
            raise forms.ValidationError({"outcome_column": str(error)}) from None
        return chosen

    def hide_unanswered(self) -> None:
        hide_unanswered(self, "outcome_column", "event", "no_event")

    @property
    def chosen(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        return {
            "outcome_column": chosen["outcome_column"],
            "event": chosen.get("event") or None,
            "no_event": chosen.get("no_event", []),
        }


def outcome_values(
    table: Table, outcome_column: str, event: str | None, no_event: list[str], *, is_number: bool
) -> Floats:
    """Each row's outcome, with NaN where it is unknown."""
    if is_number:
        return table.numbers(outcome_column)
    return read_outcome(table, outcome_column, event, tuple(no_event)).values


def hide_unanswered(form: forms.Form, *names: str) -> None:
    """Until the user presses the button, an open question is no mistake."""
    for name in names:
        if not form.data.get(name):
            form.errors.pop(name, None)


def sent_by(post: Any) -> dict[str, Any]:
    """A request's fields as a plain dict, with lists for the tick boxes that share a name."""
    return {**post.dict(), **{name: post.getlist(name) for name in ("no_event", "filter_values")}}
