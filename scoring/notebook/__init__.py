"""The commands as functions, for polars and pandas frames. `scoring` exports them."""
