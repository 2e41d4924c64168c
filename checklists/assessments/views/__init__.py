"""The pages of assessing: filling in, one record, lists of them, and the public calculator."""
