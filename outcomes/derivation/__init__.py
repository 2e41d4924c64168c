"""Building a card from a data set alone."""
