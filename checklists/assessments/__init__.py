"""Filling in a card, and the saved results."""
