"""Browsing the library, and making one of its cards one's own."""
