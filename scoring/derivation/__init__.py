"""Building a card from data alone: columns, bands, the three methods and their held-out accuracy."""
