"""Swing weighting: the most important swing gets 100, and the others are rated against it."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from voting.kinds.base import Reading
from voting.kinds.weighting import TypedWeighting


class Swings(TypedWeighting):
    name = "swing"
    label = gettext_lazy("Swing weighting")
    summary = gettext_lazy(
        "The item that matters most gets 100 and the rest are rated against it. The usual choice."
    )

    def describe(self) -> str:
        own = _(
            "Experts saw each item's worst and best level, gave the most important swing 100, rated the "
            "others against it and placed any levels in between."
        )
        return f"{own} {super().describe()}"

    def check_numbers(self, reading: Reading) -> None:
        if reading.is_complete and 100 not in reading.cast["votes"].values():
            reading.fault = _("Give 100 to the item that matters most, and rate the others against it.")
