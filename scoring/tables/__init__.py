"""The one table reader and the one CSV writer."""

from scoring.tables.files import read_table
from scoring.tables.reading import Ambiguous, Reading
from scoring.tables.table import Table
from scoring.tables.writing import csv_chunks, frames_of, write_csv

__all__ = ["Ambiguous", "Reading", "Table", "csv_chunks", "frames_of", "read_table", "write_csv"]
