"""Where a card's points came from, and what later steps need to know about that."""

from typing import Literal

from scoring.card.base import Key, Number, Part, Prose

Origin = Literal["typed", "library", "import", "vote", "recalibration", "derivation"]


class Evidence(Part):
    """None of this changes a total."""

    origin: Origin = "typed"
    # One or two sentences for the printed card, such as who voted and how the ballots were pooled.
    summary: Prose = ""
    # Item key -> standard deviation of the experts' weights for it, in points.
    spread: dict[Key, Number] = {}
    # One row per resampled panel: the start, then the card's points in the order of `Card.slots`.
    resampled: tuple[tuple[Number, ...], ...] = ()
