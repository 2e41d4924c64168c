"""Where a card's points came from, and what later steps need to know about that."""

from typing import Annotated, Literal

from pydantic import Field

from scoring.card.base import Key, Number, Part, Prose

Origin = Literal["typed", "library", "import", "vote", "recalibration", "derivation"]
Sketch = Annotated[str, Field(max_length=4000, pattern=r"^[A-Za-z0-9+/=]*$")]


class Seen(Part):
    """One set of cases that shaped a card or its ancestors, or was shown to its panel.

    It holds no answers and no outcomes. `scoring.validation.memory` writes and compares these.
    """

    shaped: Literal["points", "link", "panel"]
    cases: int = Field(ge=1, le=10**12)
    # The fields whose answers were read, and a checksum of their options.
    fields: tuple[str, ...]
    form: int
    # The same for the same cases in any order.
    digest: Sketch
    # Random sums over the cases' answers, their references and both, from which overlap is estimated.
    answers: Sketch
    references: Sketch = ""
    both: Sketch = ""
    # Item key -> the points and the panel's spread from before these cases. Empty if they made the card.
    points_before: dict[Key, tuple[Number, ...]] = {}
    spread_before: dict[Key, Number] = {}


class Evidence(Part):
    """None of this changes a total."""

    origin: Origin = "typed"
    # One or two sentences for the printed card, such as who voted and how the ballots were pooled.
    summary: Prose = ""
    # Item key -> standard deviation of the experts' weights for it, in points.
    spread: dict[Key, Number] = {}
    # One row per resampled panel: the start, then the card's points in the order of `Card.slots`.
    resampled: tuple[tuple[Number, ...], ...] = ()
    # Oldest first. Every card made from another carries these on.
    seen: tuple[Seen, ...] = Field(default=(), max_length=1000)
    # Items that a recalibration reversed, and on which nobody has decided yet.
    undecided: tuple[Key, ...] = ()
    # Whether the score guided the care of the cases that recalibrated it.
    guided_care: bool = False
    # After new points: the band edges that keep the risks of the earlier card's bands.
    matching_edges: tuple[Number, ...] = ()
