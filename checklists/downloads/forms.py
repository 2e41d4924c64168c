"""The two steps of an import: choosing the file, and accepting what was read from it."""

from django import forms
from django.core import signing
from django.utils.translation import gettext_lazy as _

from scoring.card import Card, changed, read_card, write_card
from scoring.card.files import MOST_BYTES
from scoring.formats.imports.draft import Imported
from scoring.formats.imports.files import import_card
from scoring.library import mark_if_adapted
from scoring.tables import Ambiguous, Reading
from scoring.tables.reading import DECIMAL_MARKS

_SALT = "checklists.import"


class FileForm(forms.Form):
    file = forms.FileField(
        label=_("File"), widget=forms.FileInput(attrs={"accept": ".json,.csv,.tsv,.txt,.xlsx"})
    )
    # These show only once a file has left them open.
    sheet = forms.CharField(required=False, widget=forms.HiddenInput)
    decimal = forms.ChoiceField(
        required=False, widget=forms.HiddenInput, choices=[(mark, mark) for mark in DECIMAL_MARKS]
    )

    def read(self) -> Imported | None:
        """None if the form now has a question for the user."""
        file, given = self.cleaned_data["file"], self.cleaned_data
        reading = Reading(sheet=given["sheet"] or None, decimal=given["decimal"] or None)
        try:
            return import_card(file.read(MOST_BYTES + 1), file.name, reading)
        except Ambiguous as doubt:
            question = self[doubt.option]
            question.label = doubt.question
            question.field.widget = forms.RadioSelect(choices=list(doubt.choices.items()))
            self.add_error("file", _("Answer the question below, and choose the file again."))
            return None


class AcceptForm(forms.Form):
    title = forms.CharField(label=_("Name"), max_length=500)
    higher_is = forms.ChoiceField(choices=[("worse", "worse"), ("better", "better")], required=False)
    # What was read travels with the page, so nothing is stored until it is accepted.
    packed = forms.CharField(widget=forms.HiddenInput)

    @classmethod
    def offering(cls, imported: Imported) -> "AcceptForm":
        packed = [write_card(imported.card), imported.notes, imported.direction_open]
        initial = {"title": imported.card.title, "packed": signing.dumps(packed, salt=_SALT, compress=True)}
        return cls(initial=initial)

    def imported(self) -> Imported | None:
        try:
            text, notes, direction_open = signing.loads(self.data.get("packed", ""), salt=_SALT)
        except signing.BadSignature:
            return None
        self.fields["higher_is"].required = direction_open
        return Imported(read_card(text), tuple(notes), direction_open)

    def card(self, imported: Imported) -> Card:
        direction = self.cleaned_data["higher_is"] if imported.direction_open else imported.card.higher_is
        return mark_if_adapted(changed(imported.card, title=self.cleaned_data["title"], higher_is=direction))
