"""Turns a polars or pandas frame into the text cells that a file would give."""

from typing import Any

import numpy as np
import polars as pl

from scoring.errors import BadInput
from scoring.tables import limits
from scoring.tables.layout import Grid


def read_frame(frame: Any) -> Grid:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        names, columns = frame.columns, frame.get_columns()
    elif hasattr(frame, "iloc") and hasattr(frame, "columns"):
        names, columns = list(map(str, frame.columns)), [_from_pandas(cells) for _, cells in frame.items()]
    else:
        raise BadInput("A table is a path, the bytes of a file, or a polars or pandas frame.")
    if not columns:
        raise BadInput("The frame has no columns.")
    limits.check_shape(len(frame), len(columns))
    cells = pl.DataFrame([_as_text(column).alias(f"c{at}") for at, column in enumerate(columns)])
    return Grid(names, cells, np.arange(1, len(frame) + 1))


def _from_pandas(cells: Any) -> pl.Series:
    # polars.from_pandas needs pyarrow for text and nullable columns.
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return pl.Series(cells.to_numpy())
    texts = cells.astype(str).to_numpy(dtype=object, copy=True)
    texts[cells.isna().to_numpy()] = None
    return pl.Series(texts.tolist(), dtype=pl.String)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    try:
        return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        return pl.Series([None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String)
