"""Erasing a case, or a whole data set, from everything stored."""
