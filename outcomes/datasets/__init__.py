"""Making, previewing and deleting data sets."""
