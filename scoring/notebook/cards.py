"""Cards, from wherever a notebook has them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from scoring.card import Card, make_card
from scoring.formats import export_card
from scoring.library import mark_if_adapted, open_card

CardSource: TypeAlias = Card | Mapping[str, Any] | str | Path


def load_card(source: CardSource) -> Card:
    """A checked card from a card file, the name of a library card, or a dict with the file's keys."""
    if isinstance(source, Card):
        return source
    return mark_if_adapted(make_card(source)) if isinstance(source, Mapping) else open_card(source)


def save_card(card: CardSource, path: str | Path, to: str = "json") -> None:
    """Write the card file, or any other format that `weighin convert --to` takes."""
    Path(path).write_bytes(export_card(load_card(card), to))
