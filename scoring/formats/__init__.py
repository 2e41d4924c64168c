"""A card in other programs' formats, and their files as cards."""

from scoring.formats.registry import FORMATS, Format, export_card

__all__ = ["FORMATS", "Format", "export_card"]
