"""The rows that are set aside by rule: not chosen, a case's other assessments, and those not yet due."""

from datetime import date

import numpy as np
import polars as pl

from outcomes.analysis.setup import Setup
from outcomes.models import Counted
from scoring.card.base import fold
from scoring.tables import Table
from scoring.validation.study import Mask

NOT_CHOSEN = "Not among the rows chosen"
REPEATED = "Another assessment of this case counts"
NOT_DUE = "Not yet due"
UNDATED = "No date, so it cannot be told whether it counts"
# These lose nothing, so they do not weigh against the analysis.
BY_DESIGN = (NOT_CHOSEN, REPEATED, NOT_DUE)


def filter_values(table: Table, column: str) -> pl.Series:
    """A column as the row filter sees it, with "" for a blank."""
    return table.raw[table.column(column)].str.strip_chars().fill_null("")


def set_aside(table: Table, setup: Setup, moments: pl.Series | None) -> dict[str, Mask]:
    """Reason -> its rows. The first reason that holds is the one that counts."""
    unchosen = np.zeros(len(table), dtype=bool)
    if setup.filter_column:
        listed = filter_values(table, setup.filter_column).is_in(setup.filter_values).to_numpy()
        unchosen = listed if setup.filter_excludes else ~listed
    # Dates apply after this, so that no case falls on both sides of a split by time.
    repeated = (
        _repeated(table, setup, moments, unchosen) if setup.reference_column else np.zeros_like(unchosen)
    )
    reasons = {NOT_CHOSEN: unchosen, REPEATED: repeated}
    if moments is not None and (setup.first_day or setup.last_day or setup.last_day_due):
        days = moments.dt.date()

        def after(day: str) -> Mask:
            return (days > date.fromisoformat(day or "9999-12-31")).fill_null(False).to_numpy()

        early = (days < date.fromisoformat(setup.first_day or "0001-01-01")).fill_null(False).to_numpy()
        reasons[NOT_CHOSEN] = unchosen | early | after(setup.last_day)
        reasons |= {NOT_DUE: after(setup.last_day_due), UNDATED: days.is_null().to_numpy()}
    return {reason: rows for reason, rows in reasons.items() if rows.any()}


def _case_keys(references: pl.Series) -> pl.Series:
    """As `fold` gives them, which is how saving, follow-up and erasure tell cases apart."""
    unusual = references.filter(references.str.contains(r"[^\x00-\x7f]")).unique().to_list()
    plain = references.str.to_lowercase().str.replace_all(r"\s+", " ")
    if not unusual:
        return plain
    return references.replace_strict(unusual, list(map(fold, unusual)), default=plain)


def _repeated(table: Table, setup: Setup, moments: pl.Series | None, unchosen: Mask) -> Mask:
    """All of a case's chosen rows but one, by date and then by their order in the table."""
    key = _case_keys(table.texts(setup.reference_column))
    rows = pl.DataFrame({"key": key}).with_row_index().with_columns(when=0 if moments is None else moments)
    rows = rows.filter(pl.Series(~unchosen) & key.is_not_null())
    rows = rows.sort("when", "index", descending=setup.counted == Counted.LATEST, nulls_last=True)
    repeated = np.zeros(len(table), dtype=bool)
    repeated[rows.filter(~pl.col("key").is_first_distinct())["index"].to_numpy()] = True
    return repeated
