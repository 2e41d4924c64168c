"""A card in each export format, and drafts from imported files."""
