"""One module for each format. Its `write(card)` gives the bytes of the file."""
