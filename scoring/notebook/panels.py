"""A panel's ballots and ratings in a notebook."""

from typing import Any

from scoring.card import Card
from scoring.notebook.cards import CardSource, load_card
from scoring.notebook.cases import table_of, warn
from scoring.panel import consensus as agreement
from scoring.panel import points
from scoring.panel.rules import Rule
from scoring.panel.swings import weighing
from scoring.panel.tables import EXPERT, read_ballots, read_ratings, unused_columns
from scoring.tables import Reading


def aggregate(
    card: CardSource, ballots: Any, *, method: str = "mean", seed: int = 0, reading: Reading | None = None
) -> tuple[Card, points.Weights]:
    """The card weighted from 0 to 100, and the vote's figures."""
    sheet = weighing(load_card(card))
    table = table_of(ballots, reading, [EXPERT])
    warn(table, (f"The column “{column}” is not used." for column in unused_columns(table, sheet)))
    return points.aggregate(sheet, read_ballots(table, sheet), method=method, seed=seed)


def consensus(ratings: Any, *, reading: Reading | None = None, **rule: Any) -> agreement.Consensus:
    """Each item's verdict. The keywords are those of `Rule`, such as `scale`, `agree` and `threshold`."""
    chosen = Rule(**rule)
    items, voices = read_ratings(table_of(ratings, reading, [EXPERT]), chosen.scale)
    return agreement.consensus(items, voices, chosen, named=True)
