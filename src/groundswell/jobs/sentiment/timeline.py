"""Series of posts (all of them, a topic's, a group's) and the calendar periods that they are counted in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import polars as pl

from groundswell.errors import GroundswellError
from groundswell.jobs.sentiment.shares import COUNTS, Method, shares

Period = Literal["hour", "day", "week", "month"]
STEPS: dict[Period, str] = {"hour": "1h", "day": "1d", "week": "1w", "month": "1mo"}
MOST_ROWS = 2_000_000
KEYS = ["topic", "group_by", "group"]
BLANK = "(blank)"
_HOURS: dict[Period, int] = {"hour": 1, "day": 24, "week": 168, "month": 730}
_LONGEST_SPAN: dict[Period, int] = {"hour": 3, "day": 120, "week": 730}
"""In days. Past it, the next period up is chosen."""


@dataclass(frozen=True)
class Streams:
    names: pl.DataFrame
    """`series`, a number, and KEYS. The widest series comes first."""
    members: pl.DataFrame
    """`series`, `row` of the posts table, and `period`."""
    period: Period | None
    """None if no post has a date."""


def check_calendar(period: str | None, zone: str) -> None:
    if period is not None and period not in STEPS:
        raise GroundswellError(f'"{period}" is not a period. Use hour, day, week or month.')
    try:
        pl.Series([0], dtype=pl.Datetime("us", "UTC")).dt.convert_time_zone(zone)
    except pl.exceptions.PolarsError as error:
        raise GroundswellError(f'"{zone}" is not a time zone. Use a name such as Europe/Paris or UTC.') from error


def streams(
    posts: pl.DataFrame, groups: Mapping[str, pl.Series], period: Period | None, zone: str, have_times: bool
) -> Streams:
    """From each post's `date` and `topic`. Dates with no time of day are calendar days, which no zone moves."""
    if period and not posts["date"].count():
        raise GroundswellError("--period needs dates, and no post has one. Name their column with --date-column.")
    if period == "hour" and not have_times:
        raise GroundswellError("These dates have no time of day, so they have no hours. Use --period day.")
    rows = posts.select("topic", pl.col("date").dt.convert_time_zone(zone if have_times else "UTC")).with_row_index(
        "row"
    )
    nothing = pl.lit(None, pl.String)
    parts = []
    for name in [None, *groups]:
        values = nothing if name is None else groups[name].fill_null(BLANK)
        grouped = rows.with_columns(group_by=pl.lit(name, pl.String), group=values)
        # With one topic, the series for all posts would only repeat the topic's.
        if rows["topic"].n_unique() > 1:
            parts.append(grouped.with_columns(topic=nothing))
        parts.append(grouped if rows["topic"].n_unique() == 1 else grouped.drop_nulls("topic"))
    members = pl.concat(parts)
    span = (pl.col("date").max() - pl.col("date").min()).alias("span")
    names = members.group_by(KEYS).agg(pl.len(), span)
    names = names.sort(pl.col("group_by").is_not_null(), -pl.col("len").cast(int), *KEYS).with_row_index("series")
    if posts["date"].count():
        period = period or _suitable(rows.select(span).item(), names["span"], have_times)
        if (size := _rows(names["span"], period)) > MOST_ROWS:
            raise GroundswellError(
                f"By {period}, the timeline would have {size:,} rows, and the most is {MOST_ROWS:,}. "
                "Choose a longer --period or fewer groups, or look for a stray date."
            )
    date = pl.col("date") if period == "hour" else pl.col("date").dt.date()
    members = members.join(names.select("series", *KEYS), KEYS, nulls_equal=True, maintain_order="left")
    members = members.select("series", "row", period=date.dt.truncate(STEPS[period or "day"]))
    return Streams(names.select("series", *KEYS), members, period)


def _rows(spans: pl.Series, period: Period) -> int:
    return int((spans.dt.total_hours() // _HOURS[period] + 1).sum())


def _suitable(span: timedelta, spans: pl.Series, have_times: bool) -> Period:
    for period, days in _LONGEST_SPAN.items():
        if span.days < days and (have_times or period != "hour") and _rows(spans, period) <= MOST_ROWS:
            return period
    return "month"


def timeline(members: pl.DataFrame, period: Period | None, method: Method) -> pl.DataFrame:
    """Shares by series and period, for members joined to their scores. Periods with no posts are there too."""
    table = shares(members.drop_nulls("period"), ["series", "period"], method)
    every = pl.datetime_ranges if period == "hour" else pl.date_ranges
    ends = table.group_by("series").agg(first=pl.col("period").min(), last=pl.col("period").max())
    calendar = ends.select("series", period=every("first", "last", STEPS[period or "day"])).explode("period")
    filled = calendar.join(table, ["series", "period"], "full", coalesce=True)
    return filled.with_columns(pl.col("posts", *COUNTS).fill_null(0)).sort("series", "period")
