"""Keeps a table as Parquet, with everything needed to read its columns the same way again."""

import dataclasses
import io
import json
from collections.abc import Sequence

import polars as pl

from scoring.tables.reading import Reading
from scoring.tables.table import Table

# No column of a table has a line break in its name.
_LINES = "\nline"


def to_parquet(table: Table) -> bytes:
    about = {
        "name": table.name,
        "reading": dataclasses.asdict(table.reading),
        "notes": table.notes,
        "separator": table.separator,
        "sheet": table.sheet,
        "repeated": sorted(table.repeated),
    }
    buffer = io.BytesIO()
    table.raw.hstack([pl.Series(_LINES, table.lines)]).write_parquet(
        buffer, metadata={"table": json.dumps(about)}
    )
    return buffer.getvalue()


def from_parquet(content: bytes, rows: int | None = None, columns: Sequence[str] | None = None) -> Table:
    """The table that `to_parquet` wrote, or only its first rows or some of its columns."""
    about = json.loads(pl.read_parquet_metadata(io.BytesIO(content))["table"])
    cells = pl.read_parquet(
        io.BytesIO(content), n_rows=rows, columns=None if columns is None else [*columns, _LINES]
    )
    lines = cells.drop_in_place(_LINES).to_numpy()
    about |= {"reading": Reading(**about["reading"]), "notes": tuple(about["notes"])}
    return Table(raw=cells, lines=lines, **about | {"repeated": frozenset(about["repeated"])})
