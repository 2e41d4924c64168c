"""Files as cards: Weighin's own exports come back whole, and other programs' forms become drafts."""
