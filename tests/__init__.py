"""Tests mirror the source. `conftest.py` holds the fixed cast."""
