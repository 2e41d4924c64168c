"""The sizes, and seeded cards and tables for each. The cards are the tests' random ones."""

import functools
import random
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from scoring.card import Card
from scoring.cases.table import score_table
from scoring.panel.swings import weighing
from scoring.program import compile_card
from scoring.tables import read_table
from tests.generated import random_answers, random_card

DERIVED_FROM = 12


@dataclass(frozen=True)
class Size:
    checklists: int
    items: int
    experts: int
    assessments: int

    def times(self, share: float) -> "Size":
        """The items stay, or a tenth of the rows would be a hundredth of the data."""
        return replace(
            self,
            checklists=max(SMALL.checklists, round(self.checklists * share)),
            experts=max(SMALL.experts, round(self.experts * share)),
            assessments=max(SMALL.assessments, round(self.assessments * share)),
        )

    @property
    def several(self) -> int:
        """How many there are of members, versions, rounds, runs and tokens."""
        return self.checklists // 10 + 1

    @property
    def scored_rows(self) -> int:
        return max(100, self.assessments // 10)

    @property
    def analysed_rows(self) -> int:
        return max(100, self.assessments // 50)


SMALL = Size(checklists=2, items=10, experts=5, assessments=100)
FULL = Size(checklists=200, items=100, experts=500, assessments=1_000_000)


@functools.cache
def card_of(items: int, seed: int = 1) -> Card:
    return random_card(seed, items=items, conditions=False)


def drawn(card: Card, rng: random.Random) -> dict[str, str]:
    """A case that has a total: nothing is “not assessable”, and each number is in its item's own unit."""
    answers: dict[str, str] = {}
    keys = list(card.by_key)
    while len(answers) < len(keys):
        more = random_answers(card, rng)
        plain = (key for key in keys if key in more and f"{key}#unit" not in more)
        answers |= {key: more[key] for key in plain if more[key] != "untestable"}
    return {key: answers[key] for key in keys}


def cases(card: Card, rows: int) -> pl.DataFrame:
    """Independent answers, and an outcome `y` that follows the total."""
    rng, picks = random.Random(1), np.random.default_rng(1)
    pool = pl.DataFrame([drawn(card, rng) for _ in range(min(rows, 300))])
    frame = pl.DataFrame([column.gather(picks.integers(len(pool), size=rows)) for column in pool])
    totals = score_table(compile_card(card), read_table(frame))["total"].cast(pl.Float64).to_numpy()
    log_odds = 1.5 * (totals - totals.mean()) / totals.std() - 1
    return frame.with_columns(y=(picks.logistic(size=rows) < log_odds).astype(int))


def votes(card: Card, experts: int, lowest: int, highest: int) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    columns = {swing.key: rng.integers(lowest, highest + 1, experts) for swing in weighing(card).swings}
    return pl.DataFrame({"expert": range(experts), **columns})


def csv(frame: pl.DataFrame) -> bytes:
    return frame.write_csv().encode()
