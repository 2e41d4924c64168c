"""The card file."""

from scoring.card import Card, write_card


def write(card: Card) -> bytes:
    return write_card(card).encode()
