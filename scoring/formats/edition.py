"""Which card a file holds: its version in words, and a fingerprint that any change alters."""

import hashlib
import json
from typing import Any

from scoring.card import Card

_ORIGINS = {
    "typed": "Points typed in by the checklist's authors.",
    "library": "Points as published in the source cited.",
    "import": "Points imported from a file.",
    "vote": "Points voted by a panel.",
    "recalibration": "Recalibrated on outcomes.",
    "derivation": "Points derived from outcomes.",
}
ADAPTED = "This is an adapted copy. It is not the original instrument, and its results may differ."


def digest(data: Any) -> str:
    """Of plain data. The order of keys and the spelling of numbers do not count."""
    settled = json.loads(json.dumps(data), parse_int=float)
    return hashlib.sha256(json.dumps(settled, sort_keys=True).encode()).hexdigest()[:32]


def fingerprint(card: Card) -> str:
    return digest(card.plain())


def version_name(card: Card) -> str:
    if card.version:
        return f"Version {card.version}"
    return "Library edition" if card.evidence.origin == "library" and not card.adapted else "Unpublished"


def edition(card: Card) -> str:
    """What every export says of itself, such as "Version 3 · card 5d41402a"."""
    return f"{version_name(card)}{' · adapted' * card.adapted} · card {fingerprint(card)[:8]}"


def origin(card: Card) -> str:
    if card.adapted and card.evidence.origin == "library":
        return "Points adapted from the source cited."
    return card.evidence.summary or _ORIGINS[card.evidence.origin]
