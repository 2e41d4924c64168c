"""How people spell names, numbers and missing values."""

import re
import unicodedata

# "None" is never among these: it is as often an answer as the lack of one.
MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", ".", "?")
# A dash can be a level ("+" or "-"), but never a number or a date.
MISSING_FIGURE = (*MISSING, "-", "--", "–", "—", "missing")

_NUMBER = re.compile(r"[+\-−]?[\d.,]*\d[\d.,]*(?:[eE][+-]?\d+)?")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def name_key(name: str) -> str:
    """The form in which names are compared: without case, spare spaces or typographic variants."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
