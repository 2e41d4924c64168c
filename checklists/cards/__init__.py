"""Proposing, comparing and publishing scorecards."""
