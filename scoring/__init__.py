"""Weighin's mathematics and file formats. Nothing here needs Django."""
