"""Reads a column that says whether the event happened."""

import difflib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.errors import BadInput
from scoring.numbers import Floats, read_number, show
from scoring.tables import Ambiguous, Table
from scoring.tables.spelling import name_key

_YES_NO = {
    **dict.fromkeys(["1", "yes", "y", "true", "t", "checked"], "yes"),
    **dict.fromkeys(["0", "no", "n", "false", "f", "unchecked"], "no"),
}
_UNKNOWN = {
    "unknown", "unk", "not known", "don't know", "dk", "missing", "not recorded", "not available", "pending",
    "lost", "lost to follow-up", "lost to follow up", "ltfu", "tbc", "tbd", "-", "--", "–", "—",
}  # fmt: skip
_MOST_PRESUMED = 10
# Words and number codes that often stand for an outcome that nobody knows.
_DOUBTFUL = re.compile(
    r"unkn|unclear|unsure|uncertain|undeterm|indeterm|not (yet|known|sure|assess|appl)|missing|lost|censor"
    r"|pending|await|refused|declined|withdr[ae]w|transfer|\?|^-\d|^(?P<digit>[789])(?P=digit)*$|^9+[678]$"
)


@dataclass(frozen=True)
class Outcome:
    column: str
    event: str  # as the table spells it
    others: tuple[str, ...]  # the values that count as no event
    values: Floats  # per row: 1 for the event, 0 for none, NaN where unknown


def read_outcome(
    table: Table, column: str, event: str | None = None, no_event: tuple[str, ...] = ()
) -> Outcome:
    """`event` may be left out for 0/1, yes/no and true/false.

    Where several other values remain, `no_event` must list those that mean no event, and the rest are
    unknown. A typo or a code for "lost to follow-up" thus never passes for a good outcome.
    """
    column = table.column(column)
    cells = table.raw[column].str.strip_chars()
    declared = {_kind(value) for value in (*no_event, *([] if event is None else [event]))}
    declared |= {"-"} if "+" in declared else set()
    known = set(table.texts(column).unique())
    kinds = {text: _kind(text) for text in cells.drop_nulls().unique(maintain_order=True)}
    kinds = {t: k for t, k in kinds.items() if k in declared or (t in known and k not in _UNKNOWN)}
    spelt = {kind: text for text, kind in reversed(kinds.items())}
    choices = {text: text for text in sorted(spelt.values())[:50]}
    place = f"{table.name}, column “{column}”"
    listed = ", ".join(f"“{text[:40]}”" for text in list(choices)[:8]) + ", …" * (len(spelt) > 8)
    if not spelt:
        raise BadInput(f"{place}: no row has a known outcome.")
    if event is None and spelt.keys() - {"yes", "no"}:
        raise Ambiguous(f"{place} holds {listed}. Which of them is the event?", "event", choices)
    wanted = "yes" if event is None else _kind(event)
    if wanted not in spelt and not (wanted in ("yes", "no") and spelt.keys() <= {"yes", "no"}):
        raise Ambiguous(f"{place} never holds “{event}”. It holds {listed}.", "event", choices)
    others = [kind for kind in spelt if kind != wanted]
    if no_event:
        if absent := [value for value in no_event if _kind(value) not in others]:
            raise BadInput(f"{place}: “{absent[0]}” cannot mean no event. The column holds {listed}.")
        others = [kind for kind in others if kind in declared]
    elif len(others) > 1:
        raise Ambiguous(
            f"{place} holds {listed}. Which of them mean that the event did not happen? "
            "Rows with any other value are left out as unknown.",
            "no-event",
            {text: text for text in choices if kinds[text] != wanted},
        )
    meaning = {
        text: float(kind == wanted) for text, kind in kinds.items() if kind == wanted or kind in others
    }
    values = cells.replace_strict(meaning, default=np.nan, return_dtype=pl.Float64).fill_null(np.nan)
    return Outcome(
        column, spelt.get(wanted, event or "yes"), tuple(spelt[k] for k in others), values.to_numpy()
    )


def other_values(
    table: Table, column: str, event: str | None, warn: Callable[[str], None]
) -> tuple[str, ...]:
    """A `no_event` for callers that cannot ask: the other categories, if each is plainly one of its own."""
    try:
        read_outcome(table, column, event)
    except Ambiguous as doubt:
        if doubt.option != "no-event" or not _categories(_kind(event), list(map(_kind, doubt.choices))):
            raise
        listed = ", ".join(f"“{text[:40]}”" for text in doubt.choices)
        warn(
            f"{table.name}, column “{table.column(column)}”: {listed} all count as no event. "
            "If some are unknown outcomes, name the others with --no-event."
        )
        return tuple(doubt.choices)
    return ()


def _categories(event: str, others: Sequence[str]) -> bool:
    """Whether no other value could be a code for "unknown", or the event in other words."""
    if len(others) > _MOST_PRESUMED or (event in ("yes", "no") and {"yes", "no"} & set(others)):
        return False
    alike = difflib.get_close_matches(event, others, cutoff=0.7) or any(event in each for each in others)
    return (event.isdigit() or not alike) and not any(map(_DOUBTFUL.search, others))


def _kind(value: object) -> str:
    """One name for all the spellings of a value: 1, 1.0, Y and TRUE are all "yes"."""
    name = name_key(str(value))
    with suppress(BadInput):
        name = show(read_number(name))
    return _YES_NO.get(name, name)
