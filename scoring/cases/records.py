"""Scores many cases given as answers by field name, each exactly as `score_case` would."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from scoring.cases.answers import meaning_of
from scoring.cases.columns import Columns, boxes_of
from scoring.cases.results import Scored, score_columns
from scoring.errors import BadInput
from scoring.program import Field, Program

_NONE = type(None)


def score_records(program: Program, records: Sequence[dict[str, Any]]) -> Scored:
    """An answer is text, a number, a boolean or None."""
    if strays := set().union(*records) - program.fields.keys():
        at = next(at for at, record in enumerate(records) if min(strays) in record)
        raise BadInput(f"Case {at + 1}: “{min(strays)[:100]}” is not an item that this card asks for.")
    read = Columns(program, len(records))
    for item in program.card.items:
        for box in boxes_of(item):
            _read_field(read, box, list(map(dict.get, records, itertools.repeat(box.name))))
    return score_columns(program, read)


def _read_field(read: Columns, box: Field, given: list[Any]) -> None:
    kinds = set(map(type, given)) - {_NONE}
    if odd := kinds - {str, int, float, bool}:
        at = next(at for at, value in enumerate(given) if type(value) in odd)
        raise BadInput(f"Case {at + 1}: “{box.name}” must be text, a number, true, false or null.")
    if box.kind == "number" and kinds <= {int, float} and not box.item.special:
        with suppress(OverflowError):
            numbers = np.array(given, dtype=float)
            if np.count_nonzero(~np.isfinite(numbers)) == given.count(None):
                read.answers[box.name] = numbers
                return
    if len(kinds - {str}) > 1:
        # True, 1 and 1.0 are equal as keys, but need not be the same answer.
        given = [None if value is None else str(value) for value in given]
    texts = {value: "" if value is None else str(value).strip() for value in dict.fromkeys(given)}
    meanings = {text: meaning_of(box, text) for text in texts.values()}
    places = {text: at for at, text in enumerate(meanings)}
    positions = {value: places[text] for value, text in texts.items()}
    read.fill(box, meanings, np.fromiter(map(positions.__getitem__, given), np.intp, len(given)))
