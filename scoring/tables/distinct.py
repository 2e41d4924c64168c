"""A column as its distinct texts, so that each is read only once."""

import numpy as np
import polars as pl
from numpy.typing import NDArray


def distinct(cells: pl.Series) -> tuple[pl.Series, NDArray[np.uint32]]:
    """The texts in order of appearance, and each cell's position among them. A null comes after the last."""
    # The first rows nearly always hold every level, which saves a pass over the column.
    texts = cells.head(10_000).drop_nulls().unique(maintain_order=True)
    which = cells.cast(pl.Enum(texts), strict=False)
    if which.null_count() > cells.null_count():
        texts = cells.drop_nulls().unique(maintain_order=True)
        which = cells.cast(pl.Enum(texts))
    return texts, which.to_physical().cast(pl.UInt32).fill_null(len(texts)).to_numpy()
