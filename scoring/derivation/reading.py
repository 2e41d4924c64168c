"""From a table to columns that can be banded, reading each cell as `score` will read it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.card import YesNo
from scoring.card.base import fold
from scoring.cases.answers import find_option
from scoring.derivation import kinds
from scoring.derivation.columns import BLANK_CODE, Categories, Column, Numbers, Texts
from scoring.derivation.kinds import LONGEST_CATEGORY, MOST_CATEGORIES, Guess
from scoring.derivation.plan import MOST_SPECIAL, ColumnPlan
from scoring.errors import BadInput
from scoring.numbers import Floats, read_number
from scoring.tables import Table
from scoring.tables.spelling import MISSING_FIGURE

_YES_NO = YesNo(key="answer", label="Answer", kind="yes_no").options


@dataclass(frozen=True, eq=False)
class _Figures:
    values: Floats
    unread: NDArray[np.bool_]
    words: list[str]  # the distinct cells that are neither numbers nor blank

    @cached_property
    def known(self) -> Floats:
        missing = np.isnan(self.values)
        return self.values[~missing] if missing.any() else self.values


def read_column(table: Table, name: str, choices: ColumnPlan) -> tuple[Guess, Column | None]:
    """What the column looks like, and the column as the kind that was chosen or guessed."""
    figures = _figures(table, name, choices.kind == "number" or choices.edges is not None)
    if figures and len(figures.known) > 2 * figures.unread.sum() and len(figures.words) <= MOST_SPECIAL:
        guess = kinds.guess_numbers(name, figures.known, len(figures.known) < len(table))
        if guess.kind == "category" and (choices.edges is not None or choices.special):
            guess = Guess("number")
    else:
        cells = table.texts(name).drop_nulls()
        guess = kinds.guess_texts(cells.unique(maintain_order=True), len(cells), len(cells) < len(table))
    implied = "number" if choices.edges is not None else "category" if choices.groups else None
    match choices.kind or implied or ("text" if choices.keywords else guess.kind):
        case "number":
            return guess, _numbers(table, name, choices, figures or _figures(table, name, True))
        case "category":
            return guess, _categories(table, name)
        case "text":
            return guess, Texts.of(name, *_distinct(table.raw[name].fill_null("")))
    return guess, None


def ask_about_numbers(table: Table) -> None:
    """Raise `Ambiguous` now if some column's numbers can be read in two ways."""
    for name in table.columns:
        _figures(table, name, False)


def _figures(table: Table, name: str, insist: bool) -> _Figures | None:
    """The column as numbers, unless a glance shows that it holds text."""
    some = table.raw[name].gather_every(len(table) // 500 + 1).drop_nulls().to_list()
    filled = [cell for cell in some if fold(cell) not in MISSING_FIGURE]
    if not insist and 2 * sum(bool(re.fullmatch(r"[\d\s.,'’eE+−-]+", cell)) for cell in filled) < len(filled):
        return None
    values, unread = table.try_numbers(name)
    words = table.raw[name].filter(unread).str.strip_chars().unique(maintain_order=True).head(100)
    return _Figures(values, unread, list({fold(word): word for word in words}.values()))


def _numbers(table: Table, name: str, choices: ColumnPlan, figures: _Figures | None) -> Numbers:
    assert figures
    if len(figures.words) > MOST_SPECIAL or any(len(word) > LONGEST_CATEGORY for word in figures.words):
        table.numbers(name)
    if not len(figures.known):
        raise BadInput(
            f"{table.name}, column “{name}” holds no numbers. Make it a category, or leave it out."
        )
    if np.abs(figures.known).max() > 1e15:
        row = int(np.nanargmax(np.abs(figures.values)))
        raise BadInput(
            f"{table.where(row, name)}: the number is too large. Correct it, or leave the column out."
        )
    declared = kinds.guess_codes(figures.known) if choices.special is None else choices.special
    codes = {_meaning(code): code for code in (*figures.words, *declared)}
    special = []
    if codes:
        cells, texts = _distinct(table.raw[name].fill_null(""))
        place = {meaning: at for at, meaning in enumerate(codes)}
        which = np.array([place.get(_meaning(text), -1) for text in texts])[cells]
        special = [(code, which == at) for at, code in enumerate(codes.values())]
    return Numbers.of(name, figures.values, [each for each in special if each[1].any()], choices.edges)


def _categories(table: Table, name: str) -> Categories:
    cells, texts = _distinct(table.raw[name].fill_null(""))
    if len(texts) > MOST_CATEGORIES + 1 or max(map(len, texts)) > LONGEST_CATEGORY:
        raise BadInput(
            f"{table.name}, column “{name}” cannot be a category, which has at most {MOST_CATEGORIES:,} "
            f"answers of {LONGEST_CATEGORY} characters. Make it text, or leave it out."
        )
    present = replace(table, raw=pl.DataFrame({name: texts})).texts(name).to_list()
    spelt = {_meaning(text): " ".join(text.split()) for text in reversed(present) if text}
    picks = {meaning: find_option(_YES_NO, text, yes_no=True) for meaning, text in spelt.items()}
    if yes_no := bool(picks) and None not in picks.values():
        names: list[str] = ["no", "yes"]
    else:
        order = sorted(spelt, key=lambda meaning: (isinstance(meaning, str), meaning))
        names, picks = (
            [spelt[meaning] for meaning in order],
            {meaning: at for at, meaning in enumerate(order)},
        )
    if not names:
        raise BadInput(f"{table.name}, column “{name}” is empty. Leave it out.")
    place = np.array([picks[_meaning(text)] if text else len(names) for text in present])
    place = place.astype(np.uint8 if len(names) < 255 else np.uint16)
    special = () if all(present) else (BLANK_CODE,)
    return Categories(name, place.take(cells), len(names), special, tuple(names), yes_no)


def _distinct(cells: pl.Series) -> tuple[NDArray[np.uint32], list[str]]:
    texts = cells.unique(maintain_order=True)
    return cells.cast(pl.Enum(texts)).to_physical().to_numpy(), texts.to_list()


def _meaning(text: str) -> str | float:
    """Answers are the same if they differ only in case or spaces, or are the same number."""
    try:
        return read_number(text)
    except BadInput:
        return fold(text)
