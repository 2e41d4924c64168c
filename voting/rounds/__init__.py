"""Preparing, opening, amending and closing rounds, and reading their results."""
