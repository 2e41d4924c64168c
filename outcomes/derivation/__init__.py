"""Building a card from a data set, step by step."""
