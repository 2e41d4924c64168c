"""Checking a card against a data set, recalibrating it and choosing its cut-off."""
