"""The card and its file."""

from scoring.card.conditions import Condition
from scoring.card.evidence import Evidence
from scoring.card.files import changed, make_card, read_card, write_card
from scoring.card.items import Choice, Item, Measurement, Numeric, PerUnit, Ranges, Text, YesNo
from scoring.card.levels import Level, Option, Range, Special
from scoring.card.model import About, Band, Card, Estimate, Flag, Risk

__all__ = [
    "About", "Band", "Card", "Choice", "Condition", "Estimate", "Evidence", "Flag", "Item", "Level",
    "Measurement", "Numeric", "Option", "PerUnit", "Range", "Ranges", "Risk", "Special", "Text", "YesNo",
    "changed", "make_card", "read_card", "write_card",
]  # fmt: skip
