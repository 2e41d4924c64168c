"""A budget: each expert shares 100 points among the items."""

from collections.abc import Collection

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from scoring.numbers import show
from voting.kinds.base import Reading
from voting.kinds.weighting import TypedWeighting


class Budget(TypedWeighting):
    name = "budget"
    label = gettext_lazy("Budget of 100 points")
    summary = gettext_lazy("Each expert shares 100 points among the items. Quickest for a short list.")

    def describe(self) -> str:
        own = _("Experts saw each item's worst and best level, and shared 100 points among the items.")
        return f"{own} {super().describe()}"

    def settle(self, reading: Reading, recused: Collection[str]) -> Reading:
        super().settle(reading, recused)
        if reading.status:
            # Scaled up from part of the budget, they would contradict the numbers just typed.
            reading.points = {}
        return reading

    def check_numbers(self, reading: Reading) -> None:
        left = round(100 - sum(filter(None, reading.cast["votes"].values())), 6)
        if left:
            words = _("%s left to give") if left > 0 else _("%s too many")
            reading.status = words % show(abs(left))
        if left and reading.is_complete:
            reading.fault = _("Your points add up to %s. Make them add up to 100.") % show(100 - left)
