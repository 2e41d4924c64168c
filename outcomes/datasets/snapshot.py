"""A checklist's assessments and their outcomes, as a table like any other."""

from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.refusals import Refused
from checklists.assessments.queries import counts
from checklists.models import Checklist, Scorecard
from outcomes.runs.kinds import Progress
from scoring.card import Card, Numeric
from scoring.program.fields import unit_field
from scoring.tables import Reading, Table, read_table

# No item's key holds a “#”.
REFERENCE = "#Case reference"
ASSESSMENT = "#Assessment id"
ASSESSED_AT = "#Assessed at"
OCCASION = "#Occasion"
VERSION = "#Card version"
OUTCOME = "#Recorded outcome"
# The chance of the worse outcome, or a quantity.
OWN_ESTIMATE = "#Clinician’s estimate"
# From 0 for the card's best band to 1 for its worst.
BAND_SHOWN = "#Band shown"
BAND_CHOSEN = "#Band after override"

_AT_ONCE = 20_000
_COLUMNS: dict[str, tuple[Any, Any]] = {
    ASSESSMENT: (Cast("id", TextField()), pl.String),
    ASSESSED_AT: (Cast("assessed_at", TextField()), pl.String),
    REFERENCE: ("case__reference", pl.String),
    OCCASION: ("occasion", pl.String),
    VERSION: ("scorecard__version", pl.Int64),
    OUTCOME: ("case__outcome__value", pl.Float64),
    OWN_ESTIMATE: ("own_estimate", pl.Float64),
    BAND_SHOWN: ("band", pl.String),
    BAND_CHOSEN: ("override_band", pl.String),
    "#answers": (Cast("answers", TextField()), pl.String),
}


def snapshot(checklist: Checklist, name: str, progress: Progress) -> Table:
    """Every assessment that is not void, oldest first."""
    published = {
        each.version: each for each in checklist.scorecards.exclude(version=None).order_by("version")
    }
    fields = {name: pl.String for each in published.values() for name in each.program.fields}
    expected, unsettled, frames = counts(checklist).assessments, _with_changed_units(published), []
    # Each batch is finished before the next, so that the whole table is never copied.
    for batch in _batches(checklist.assessments.filter(is_void=False, scorecard__in=published.values())):
        answered = batch.with_columns(pl.col("#answers").str.json_decode(pl.Struct(fields))).unnest(
            "#answers"
        )
        versions = answered.with_row_index("#row").partition_by(VERSION, as_dict=True)
        parts = [_comparable(part, published[version], unsettled) for (version,), part in versions.items()]
        frames.append(pl.concat(parts).sort("#row").drop("#row").with_columns(_local_time()))
        progress(0.8 * min(len(frames) * _AT_ONCE / max(expected, 1), 1), _("Collecting the assessments"))
    if not frames:
        raise Refused(_("No case has been assessed yet."))
    return read_table(pl.concat(frames), name=name, reading=Reading(decimal="point"))


def _batches(assessments: QuerySet) -> Iterator[pl.DataFrame]:
    """One query each, since SQLite cannot record progress while a cursor is open."""
    ordered = assessments.order_by("assessed_at", "id").values_list(
        *(source for source, _ in _COLUMNS.values())
    )
    rest = ordered
    while rows := list(rest[:_AT_ONCE]):
        batch = pl.DataFrame(rows, {name: kind for name, (_, kind) in _COLUMNS.items()}, orient="row")
        # The databases print an id with and without hyphens, and a time with and without its offset.
        batch = batch.with_columns(
            pl.col(ASSESSMENT).str.replace_all("-", ""),
            pl.col(ASSESSED_AT).str.strip_suffix("+00").str.to_datetime("%F %T%.f", time_zone="UTC"),
        )
        yield batch
        last, when = UUID(batch[ASSESSMENT][-1]), batch[ASSESSED_AT][-1]
        rest = ordered.filter(assessed_at__gte=when).exclude(assessed_at=when, id__lte=last)


def _local_time() -> pl.Expr:
    local = pl.col(ASSESSED_AT).dt.convert_time_zone(timezone.get_current_timezone_name())
    return local.dt.to_string("%F %T")


def _with_changed_units(published: Mapping[Any, Scorecard]) -> set[str]:
    units: dict[str, set[str]] = {}
    for item in (
        item for each in published.values() for item in each.card.items if isinstance(item, Numeric)
    ):
        units.setdefault(item.key, set()).add(item.unit)
    return {key for key, found in units.items() if len(found) > 1}


def _comparable(rows: pl.DataFrame, scorecard: Scorecard, changed_units: set[str]) -> pl.DataFrame:
    """One version's rows, in terms that mean the same under any version."""
    card = scorecard.card
    chosen = pl.col(BAND_CHOSEN).replace("", None).fill_null(pl.col(BAND_SHOWN))
    estimate = pl.col(OWN_ESTIMATE)
    columns = {
        BAND_SHOWN: _badness(pl.col(BAND_SHOWN), card),
        BAND_CHOSEN: _badness(chosen, card),
        OWN_ESTIMATE: (1 - estimate).round(9) if card.risk and card.risk.wanted else estimate,
    }
    for item in card.items:
        if isinstance(item, Numeric) and item.is_asked:
            typed = pl.col(item.key)
            number = typed.str.replace(r"^([+\-−]?\d*),(\d)", "${1}.${2}")
            if item.key in changed_units and item.unit:
                unit = pl.col(unit_field(item.key)) if item.other_units else pl.lit(None, pl.String)
                is_bare = typed.str.contains(r"^[+\-−]?[\d.,]+([eE][+-]?\d+)?$")
                number = pl.when(is_bare).then(number + " " + unit.fill_null(item.unit)).otherwise(number)
            columns[item.key] = number
    return rows.with_columns(**columns)


def _badness(band: pl.Expr, card: Card) -> pl.Expr:
    ordered = card.bands if card.higher_is == "worse" else card.bands[::-1]
    ranks = {each.label: position / max(len(ordered) - 1, 1) for position, each in enumerate(ordered)}
    return band.replace_strict(ranks, default=None, return_dtype=pl.Float64)
