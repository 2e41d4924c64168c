"""A column ready to be banded: every case is in one narrow cell. The outcome plays no part in this.

The cells of the scale come first, then one for each special code, then one for blanks if there are any.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from scoring.card import Condition
from scoring.derivation.edges import place, possible_edges, roundness
from scoring.numbers import Floats
from scoring.program.text import found, search_for, words_in
from scoring.stats.patterns import tally

BLANK_CODE = ""
# Parts of links, and English words that only ever stand in for the words around them.
_EMPTY_WORDS = (
    "http https www an and are as at be been by do does for from had has have he her his if in is it its me "
    "my of on or our she so than that the their them then there they this to us was we were will with would "
    "you your"
)
_UNTELLING = frozenset(_EMPTY_WORDS.split())


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: NDArray[Any]
    size: int  # the cells of the scale
    special: tuple[str, ...]

    def count(self, rows: Any, outcome: Floats) -> tuple[Floats, Floats]:
        """Each cell's cases and sum of outcomes. `outcome` holds these rows only."""
        return tally(self.cells[rows].astype(np.intp), outcome, self.size + len(self.special))


@dataclass(frozen=True, eq=False)
class Numbers(Column):
    edges: Floats
    values: Floats  # NaN for blanks and special codes

    @classmethod
    def of(
        cls,
        name: str,
        values: Floats,
        special: Sequence[tuple[str, NDArray[np.bool_]]] = (),
        edges: Sequence[float] | None = None,
    ) -> Self:
        """`special` gives each code with its rows. Other rows that are NaN are blank."""
        blank = np.isnan(values)
        for _, rows in special:
            values, blank = np.where(rows, np.nan, values), blank & ~rows
        special = [*special, (BLANK_CODE, blank)] if blank.any() else special
        cuts = possible_edges(values) if edges is None else np.array(edges, dtype=float)
        cells = place(values, cuts)
        for cell, (_, rows) in enumerate(special, len(cuts) + 1):
            cells[rows] = cell
        return cls(name, cells, len(cuts) + 1, tuple(code for code, _ in special), cuts, values)

    @cached_property
    def liking(self) -> Floats:
        return np.array([roundness(edge) for edge in self.edges.tolist()])


@dataclass(frozen=True, eq=False)
class Categories(Column):
    names: tuple[str, ...]
    yes_no: bool  # if so, its names are "no" and "yes"


@dataclass(frozen=True, eq=False)
class Texts(Column):
    """A cell is one distinct text. `word` and `holder` list every word of every text, ordered by word."""

    texts: list[str]
    vocabulary: list[str]
    word: NDArray[np.intp]
    holder: NDArray[np.intp]
    _passed: dict[Condition, NDArray[np.bool_]] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, cells: NDArray[Any], texts: list[str]) -> Self:
        places: dict[str, int] = {}
        held = [
            [places.setdefault(word, len(places)) for word in dict.fromkeys(words_in(text)) if _telling(word)]
            for text in texts
        ]
        word = np.fromiter((at for own in held for at in own), np.intp)
        holder = np.repeat(np.arange(len(texts)), [len(own) for own in held])
        order = np.argsort(word, kind="stable")
        return cls(name, cells, len(texts), (), texts, list(places), word[order], holder[order])

    def holding(self, word: int) -> NDArray[np.intp]:
        return self.holder[self.word.searchsorted(word) : self.word.searchsorted(word, side="right")]

    def passing(self, condition: Condition) -> NDArray[np.bool_]:
        """Which texts pass a card's test, by the evaluator's own search."""
        if condition not in self._passed:
            search = search_for(condition)
            self._passed[condition] = np.array([bool(found(search, text)) for text in self.texts])
        return self._passed[condition]


def _telling(word: str) -> bool:
    return 1 < len(word) <= 40 and word.isalnum() and not word.isdigit() and word not in _UNTELLING
