"""How large a table may be."""

from scoring.errors import BadInput

MOST_BYTES = 2_000_000_000
MOST_UNPACKED_BYTES = 1_000_000_000
MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 250_000_000
MOST_SHEET_CELLS = 30_000_000
MOST_CELL_LENGTH = 100_000


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise BadInput(f"A table can be {MOST_BYTES // 10**9} GB at most. Split the file.")


def check_shape(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise BadInput(f"A table can have {MOST_ROWS:,} rows at most. Split the file.")
    if columns > MOST_COLUMNS:
        raise BadInput(
            f"A table can have {MOST_COLUMNS:,} columns at most. Remove those that are not needed."
        )
    if rows * columns > MOST_CELLS:
        raise BadInput(f"A table can have {MOST_CELLS:,} cells at most. Remove columns, or split the file.")


def cell_too_long(line: int) -> BadInput:
    return BadInput(
        f"Row {line} has a cell of more than {MOST_CELL_LENGTH:,} characters. "
        "Shorten it, or look for a quotation mark that is never closed."
    )
