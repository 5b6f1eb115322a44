"""What a run works out, keyed by series and row number, and the tables that users get from it."""

from dataclasses import dataclass

import polars as pl

from groundswell.jobs.sentiment.timeline import KEYS, Period

_EXAMPLES = 5


@dataclass(frozen=True, kw_only=True)
class Analysis:
    posts: pl.DataFrame
    names: pl.DataFrame
    members: pl.DataFrame
    """Each scored post once for each series that it belongs to: `series`, `row`, `period`, `text` and its scores."""
    period: Period | None
    shares: pl.DataFrame
    timeline: pl.DataFrame
    shifts: pl.DataFrame
    drivers: pl.DataFrame

    def named(self, table: pl.DataFrame) -> pl.DataFrame:
        """With each series' KEYS, and a `name` for people to read."""
        group = pl.format("{} ({})", "group", "group_by")
        name = pl.concat_str("topic", group, separator=", ", ignore_nulls=True).replace("", "All posts")
        return table.join(self.names.with_columns(name=name), "series", maintain_order="left")

    def tables(self) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        """Shares, timeline, shifts and drivers."""
        keys = KEYS if self.names["group_by"].count() else KEYS[:1]

        def public(table: pl.DataFrame, *first: str) -> pl.DataFrame:
            return self.named(table).select(*first, *keys, *table.drop("series", *first).columns)

        phrases = self.drivers.group_by("shift").agg(phrases=pl.col("phrase").str.join("; "))
        shifts = self.shifts.join(phrases, "shift", "left", maintain_order="left")
        rows = self.drivers["rows"]
        ids = [" ".join(self.posts["id"].gather(own.head(_EXAMPLES))) for own in rows]
        drivers = self.drivers.drop("rows").with_columns(
            example=self.posts["text"].gather(rows.list.first()), ids=pl.Series(ids, dtype=pl.String)
        )
        return public(self.shares), public(self.timeline, "period"), public(shifts, "shift", "period"), drivers
