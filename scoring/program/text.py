"""Tests on a text answer. Each is a plain search, so none can hang, and a spreadsheet can repeat it."""

import functools

from scoring.card import Condition
from scoring.errors import BadInput
from scoring.program.tree import Contains

_SPACES = "\t\n\r\u00a0"
_AROUND_ADDRESSES = _SPACES + ",;:!?()[]<>\"'/*“”‘’"
_AROUND_WORDS = _AROUND_ADDRESSES + ".-_@…–—"
_LINK_STARTS = ("http://", "https://", "www.")


@functools.cache
def _to_spaces(separators: str) -> dict[int, str]:
    return dict.fromkeys(map(ord, separators), " ")


def normalise(text: str, separators: str) -> str:
    words = text.lower().translate(_to_spaces(separators)).split(" ")
    return f" {' '.join(filter(None, words))} "


def words_in(text: str) -> list[str]:
    """The words of a text, as a keyword test sees them."""
    return normalise(text, _AROUND_WORDS).split(" ")[1:-1] if text.strip(_AROUND_WORDS + " ") else []


def search_for(condition: Condition) -> Contains:
    """The search that a `has_link`, `keywords` or `mail_domains` condition makes."""
    field = condition.item or ""
    if condition.has_link:
        return Contains(field, _SPACES, _LINK_STARTS)
    if condition.keywords:
        if empty := [word for word in condition.keywords if not words_in(word)]:
            raise BadInput(f"The keyword “{empty[0]}” is only punctuation, which is never searched for.")
        return Contains(field, _AROUND_WORDS, tuple(normalise(w, _AROUND_WORDS) for w in condition.keywords))
    domains = [domain.lower().removeprefix("@") for domain in condition.mail_domains]
    # The second form is an address at the end of a sentence.
    return Contains(field, _AROUND_ADDRESSES, tuple(f"@{d}{end}" for d in domains for end in (" ", ". ")))


def found(search: Contains, text: str) -> list[str]:
    """What the search finds in the text: each keyword, domain or start of a link."""
    searched = normalise(text, search.separators)
    return list(dict.fromkeys(needle.strip(" @.") for needle in search.needles if needle in searched))
