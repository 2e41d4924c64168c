"""The cards that come with Weighin, and what keeps a changed copy from passing for one of them."""

import functools
from pathlib import Path
from typing import Any

from scoring.card import Card, changed, read_card
from scoring.errors import BadInput

_CARDS = Path(__file__).parent / "cards"
_ADAPTED = "Adapted from "
_OTHER_POINTS = "These notes describe the original card, whose points and bands may not be this one's.\n\n"


def library_names() -> list[str]:
    return sorted(path.stem for path in _CARDS.glob("*.json"))


@functools.cache
def library_card(name: str) -> Card:
    if name not in library_names():
        raise BadInput(f"The library has no card “{name}”. It has: {', '.join(library_names())}.")
    return read_card((_CARDS / f"{name}.json").read_bytes())


def open_card(source: str | Path) -> Card:
    """The card in a file, or the library card of that name."""
    path = Path(source)
    if not path.is_file():
        if str(source).lower() in library_names():
            return library_card(str(source).lower())
        raise BadInput(
            f"{source}: there is no such file, and the library has only: {', '.join(library_names())}."
        )
    try:
        return mark_if_adapted(read_card(path.read_bytes()))
    except BadInput as error:
        raise BadInput(f"{source}: {error}") from None


def mark_if_adapted(card: Card) -> Card:
    """Mark a copy of a library card whose questions, points, bands, flags or link are not the original's."""
    if card.based_on not in library_names():
        return card
    original = library_card(card.based_on)
    if _substance(card) == _substance(original):
        title = original.title if card.title == _ADAPTED + original.title else card.title
        about = card.about.model_copy(update={"reading": card.about.reading.removeprefix(_OTHER_POINTS)})
        return changed(card, adapted=False, title=title, about=about) if card.adapted else card
    if card.slots != original.slots and card.about.reading == original.about.reading:
        card = changed(
            card, about=card.about.model_copy(update={"reading": _OTHER_POINTS + card.about.reading})
        )
    title = card.title if "adapted" in card.title.lower() else f"{card.title[:480]} (adapted)"
    return changed(card, adapted=True, title=_ADAPTED + card.title if card.title == original.title else title)


def _substance(card: Card) -> tuple[Any, ...]:
    return (
        card.higher_is,
        card.start,
        card.clamp,
        card.items,
        card.bands,
        card.flags,
        card.risk,
        card.estimate,
    )
