"""Runs of any kind: starting, repeating, storing and showing them."""
