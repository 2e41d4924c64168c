"""Validation and recalibration of a card that estimates a number."""

from scoring.derivation.estimates.recalibration import recalibrate_estimate
from scoring.derivation.estimates.validation import validate_estimate

__all__ = ["recalibrate_estimate", "validate_estimate"]
