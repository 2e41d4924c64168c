"""Forms that edit one part of a card, for the draft and for proposals alike."""
