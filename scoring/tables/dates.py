"""Dates in a column, whose cells between them settle whether 03/04/2026 is in March or April."""

import calendar
from collections.abc import Callable

import polars as pl

from scoring.errors import BadInput
from scoring.tables.reading import Ambiguous

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_TIME = (
    r"(?:(?:t|,? +)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
    r" ?(?:z|utc|(?<sign>[+-])(?<hours>\d\d):?(?<minutes>\d\d)?)?)?"
)
_YEAR = r"(?<year>\d{4}|\d\d)"
# `one` and `two` are the day and the month, in either order.
_SPELLINGS = (
    r"(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)",
    r"(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)",
    rf"(?<one>\d\d?)[-/.] ?(?<two>\d\d?)[-/.] ?{_YEAR}",
    rf"(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<name>[a-z]{{3,9}})\.?,?[-/ ]?{_YEAR}",
    rf"(?<name>[a-z]{{3,9}})\.?[- ](?<day>\d\d?)(?:st|nd|rd|th)?,?[- ]{_YEAR}",
)


def read_moments(cells: pl.Series, order: str | None, where: Callable[[int], str]) -> pl.Series:
    distinct = cells.drop_nulls().unique(maintain_order=True)
    parts = _parts(distinct)

    def first(mask: pl.Series) -> tuple[str, str]:
        text = distinct.filter(mask)[0]
        return where(int((cells == text).arg_true()[0])), text[:40]

    if order is None:
        day_first, month_first = (parts["one"] > 12).any(), (parts["two"] > 12).any()
        if not (day_first or month_first) and (open_ := parts["one"] != parts["two"]).any():
            place, text = first(open_)
            one, two = parts.filter(open_).select("one", "two").row(0)
            meanings = [f"{day} {calendar.month_name[month]}" for day, month in ((one, two), (two, one))]
            raise Ambiguous(
                f"{place}: “{text}” could be {' or '.join(meanings)}.",
                "dates",
                {"day-first": f"{text} is {meanings[0]}", "month-first": f"{text} is {meanings[1]}"},
            )
        order = "day-first" if day_first else "month-first"
    moments = parts.select(_moment(order)).to_series()
    if moments.null_count():
        place, text = first(moments.is_null())
        raise BadInput(
            f"{place}: “{text}” is not a date, or not in the column's order. Write it as 2026-03-31."
        )
    return cells.replace_strict(distinct, moments, default=None, return_dtype=pl.Datetime("us"))


def _parts(texts: pl.Series) -> pl.DataFrame:
    lower = texts.str.to_lowercase()
    found = [lower.str.extract_groups(f"^{each}{_TIME}$").struct.unnest() for each in _SPELLINGS]
    names = dict.fromkeys(name for frame in found for name in frame.columns)
    parts = pl.DataFrame(
        [pl.select(pl.coalesce(f[name] for f in found if name in f.columns)).to_series() for name in names]
    )
    whole = pl.exclude("name", "half", "sign", "second")
    return parts.with_columns(
        whole.cast(pl.Int64, strict=False), pl.col("second").cast(pl.Float64, strict=False)
    )


def _moment(order: str) -> pl.Expr:
    col = pl.col
    day, month = ("one", "two") if order == "day-first" else ("two", "one")
    named = col("name").replace_strict(_MONTHS, default=None, return_dtype=pl.Int64)
    century = pl.when(col("year") >= 100).then(0).when(col("year") >= 69).then(1900).otherwise(2000)
    hour = (
        pl.when(col("half").is_null())
        .then(col("hour"))
        .otherwise(col("hour") % 12 + 12 * (col("half") == "pm"))
    )
    written = pl.format(
        "{}-{}-{} {}:{}",
        col("year") + century,
        pl.coalesce("month", month, named),
        pl.coalesce("day", day),
        hour.fill_null(0),
        col("minute").fill_null(0),
    )
    ahead = (col("hours") * 60 + col("minutes").fill_null(0)) * pl.when(col("sign") == "-").then(
        -1
    ).otherwise(1)
    seconds = col("second").fill_null(0) - 60 * ahead.fill_null(0)
    start = written.str.to_datetime("%Y-%m-%d %H:%M", time_unit="us", strict=False)
    return start + pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64))
