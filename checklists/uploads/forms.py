"""The one upload form, and the choices about how a table is read."""

import re
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from scoring.errors import BadInput
from scoring.tables import Reading
from scoring.tables.limits import check_bytes

_AUTOMATIC = ("", _("As the file shows"))


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("Table"),
        help_text=_("A CSV file or an Excel workbook (.xlsx). You see how it is read before it is used."),
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"}),
    )

    @classmethod
    def of(cls, request: HttpRequest) -> "UploadForm":
        """Bound to any POST, even an empty one, which must be told that it needs a file."""
        return cls(request.POST, request.FILES) if request.method == "POST" else cls()

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        try:
            check_bytes(file.size)
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None
        return file


class ReadingForm(forms.Form):
    prefix = "reading"

    missing = forms.CharField(
        label=_("Codes that mean “no answer”"),
        help_text=_("Such as 999 or -9, parted by commas. Blanks, NA and N/A always do."),
        required=False,
        max_length=500,
    )
    decimal = forms.ChoiceField(
        label=_("Decimal mark"),
        choices=[_AUTOMATIC, ("point", _("Point, as in 1,234.5")), ("comma", _("Comma, as in 1.234,5"))],
        required=False,
    )
    dates = forms.ChoiceField(
        label=_("Order of dates"),
        choices=[_AUTOMATIC, ("day-first", _("Day first")), ("month-first", _("Month first"))],
        required=False,
    )
    header_row = forms.IntegerField(
        label=_("Row with the column names"), min_value=1, max_value=10_000, required=False
    )
    sheet = forms.CharField(label=_("Sheet of a workbook"), required=False, max_length=200)
    encoding = forms.ChoiceField(
        label=_("Alphabet, if letters look wrong"),
        choices=[
            _AUTOMATIC,
            ("cp1250", _("Central European")),
            ("cp1251", _("Cyrillic")),
            ("cp1253", _("Greek")),
            ("cp1254", _("Turkish")),
            ("cp1255", _("Hebrew")),
            ("cp1256", _("Arabic")),
            ("gb18030", _("Simplified Chinese")),
            ("cp950", _("Traditional Chinese")),
            ("cp932", _("Japanese")),
            ("cp949", _("Korean")),
        ],
        required=False,
    )

    @classmethod
    def showing(cls, reading: Reading) -> "ReadingForm":
        return cls(initial=vars(reading) | {"missing": ", ".join(reading.missing)})

    def reading(self) -> Reading:
        chosen: dict[str, Any] = {name: value or None for name, value in self.cleaned_data.items()}
        codes = (code.strip() for code in re.split("[,;]", self.cleaned_data["missing"]))
        chosen["missing"] = tuple(filter(None, codes))
        return Reading(**chosen)
