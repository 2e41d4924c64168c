"""Cases as people give them, one at a time or in tables, and their results."""
