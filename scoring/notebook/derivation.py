"""Building a card from data in a notebook."""

from collections.abc import Sequence
from typing import Any

from scoring.derivation.plan import make_plan
from scoring.derivation.run import Derivation
from scoring.derivation.run import derive as derive_by_plan
from scoring.notebook.cases import no_event_of, table_of
from scoring.tables import Reading


def derive(
    data: Any,
    outcome: str,
    *,
    event: Any = None,
    no_event: Sequence[Any] = (),
    reading: Reading | None = None,
    **plan: Any,
) -> Derivation:
    """`.card` is the card and `.result` its held-out figures.

    Further keywords are those of `Plan`, such as `method`, `items`, `max_points` and `columns`.
    """
    table = table_of(data, reading, [outcome])
    no_event = no_event_of(table, outcome, event, no_event)
    events = {"event": "" if event is None else str(event), "no_event": list(map(str, no_event))}
    return derive_by_plan(table, make_plan({"outcome": table.column(outcome), **events, **plan}))
