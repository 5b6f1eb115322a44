"""Counting mentions: each theme's size and feeling, what sets a series apart, and which themes make up a shift."""

from dataclasses import dataclass

import polars as pl

from groundswell.jobs.sentiment.classifier.scores import LABELS

SERIES_OVER_TIME = 30
"""Themes are followed over time in this many series, the widest first."""
NO_THEME = "(no theme)"
_LEADING_PART, _MOST_LEADING = 0.15, 3
_LEAST_ERRORS, _LEAST_GAP = 3.5, 0.02
"""A theme sets a series apart if the gap is this many standard errors, and this large a share of the posts."""


@dataclass(frozen=True)
class ThemeResults:
    names: pl.DataFrame
    """`theme`, `name`, and `words` as a cell of text."""
    sizes: pl.DataFrame
    """From `theme_sizes`."""
    timeline: pl.DataFrame
    """From `theme_timeline`."""
    drivers: pl.DataFrame
    """From `shift_drivers`."""

    @classmethod
    def empty(cls, names: pl.DataFrame, period: pl.DataType) -> "ThemeResults":
        """For a run with no themes."""
        counts = {"theme": pl.UInt32(), "posts": pl.Int64(), **dict.fromkeys(["share", *LABELS], pl.Float64())}
        apart = {"apart": pl.String(), "apart_share": pl.Float64(), "apart_elsewhere": pl.Float64()}
        parts = dict.fromkeys(["before", "after", "points"], pl.Float64())
        return cls(
            names,
            pl.DataFrame(schema={"series": pl.UInt32(), **counts, **apart, "example": pl.String()}),
            pl.DataFrame(schema={"series": pl.UInt32(), "period": period, **counts}),
            pl.DataFrame(schema={"shift": pl.UInt32(), "theme": pl.UInt32(), **parts}),
        )

    def named(self, table: pl.DataFrame, *more: str) -> pl.DataFrame:
        """With each theme's `name` after its number, and `more` columns of `names` at the end."""
        joined = table.join(self.names.select("theme", "name", *more), "theme", "left", maintain_order="left")
        before = table.columns[: table.columns.index("theme") + 1]
        return joined.select(*before, pl.col("name").fill_null(NO_THEME), pl.exclude(*before, "name"))

    def leading_drivers(self) -> pl.DataFrame:
        """Of `drivers`, the first few themes of each shift that make up a fair part of it, with its `change`."""
        drivers = self.drivers.with_columns(change=pl.sum("points").over("shift")).drop_nulls("theme")
        leading = drivers.filter(pl.col("points") / pl.col("change") >= _LEADING_PART)
        return leading.filter(pl.int_range(pl.len()).over("shift") < _MOST_LEADING)


def post_columns(mentions: pl.DataFrame, names: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """For each of `rows`, its main `theme`, and all its `themes` as in "Battery life (negative); Camera (positive)"."""
    named = mentions.join(names.select("theme", "name"), "theme", maintain_order="left")
    named = named.select("row", "theme", themes=pl.format("{} ({})", "name", "label")).sort("row", maintain_order=True)
    # Work on strings within `agg` takes several times the time and memory, and so do unsorted groups.
    listed = named.group_by("row").agg(pl.first("theme"), "themes").with_columns(pl.col("themes").list.join("; "))
    return rows.to_frame("row").join(listed, "row", "left", maintain_order="left").drop("row")


def count_mentions(members: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    """The number of `posts` by `series`, `period`, `theme` and `label`, for `Series.members` and their mentions."""
    period = pl.when(pl.col("series") < SERIES_OVER_TIME).then("period")
    joined = members.select("series", "row", period).join(mentions, "row")
    return add_counts(joined.select("series", "period", "theme", "label", posts=pl.lit(1, pl.Int64)))


def count_shift_posts(members: pl.DataFrame, mentions: pl.DataFrame, shifts: pl.DataFrame) -> pl.DataFrame:
    """The `posts` with each `shift`'s feeling, by main `theme` if any, and by whether they came `later` or before."""
    spans = shifts.select(
        "shift", "series", "since", "until", pl.col("label").cast(members["label"].dtype), start="period"
    )
    inside = (
        members.filter(~pl.col("is_repost")).select("series", "row", "period", "label").join(spans, ["series", "label"])
    )
    inside = inside.filter(pl.col("period").is_between("since", "until"))
    inside = inside.join(mentions.filter("main").select("row", "theme"), "row", "left")
    return add_counts(
        inside.select("shift", "theme", later=pl.col("period") >= pl.col("start"), posts=pl.lit(1, pl.Int64))
    )


def add_counts(counts: pl.DataFrame) -> pl.DataFrame:
    """The counts of several batches as one."""
    return counts.group_by(pl.exclude("posts")).sum()


def best_quotes(quotes: pl.DataFrame) -> pl.DataFrame:
    """The most `typical` `quote` of each `series`, `theme` and `label`."""
    cell = "series", "theme", "label"
    best = quotes.filter(pl.col("typical") == pl.max("typical").over(cell))
    return best.group_by(cell).agg(pl.first("typical"), pl.min("quote"))


def theme_sizes(counts: pl.DataFrame, quotes: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """For each series and theme, the largest first: `posts`, their `share` of the series, and their feelings.

    `series` has `series`, `topic`, `group_by` and `posts`. `example` is a quote with the commonest feeling. `apart` is
    the feeling, if any, with which the theme comes up more here (`apart_share` of the posts) than in the rest of the
    wider series (`apart_elsewhere`).
    """
    sizes = _feelings(counts, series.select("series", "posts"), ["series"])
    commonest = add_counts(counts.drop("period")).sort("posts", "label", descending=[True, False])
    examples = commonest.unique(["series", "theme"], keep="first").join(quotes, ["series", "theme", "label"])
    sizes = sizes.join(_apart(counts, series), ["series", "theme"], "left")
    sizes = sizes.join(examples.select("series", "theme", example="quote"), ["series", "theme"])
    return sizes.sort("series", -pl.col("posts"), "theme")


def theme_timeline(counts: pl.DataFrame, timeline: pl.DataFrame) -> pl.DataFrame:
    """`posts`, `share` and feelings for each series, period and theme that has a post."""
    cells = timeline.select("series", "period", "posts")
    return _feelings(counts, cells, ["series", "period"]).sort("series", "theme", "period")


def shift_drivers(counts: pl.DataFrame, shifts: pl.DataFrame) -> pl.DataFrame:
    """Each shift split among themes, the largest part first. The `points` of a shift add up to its change.

    `before` and `after` are the shares of all posts that have the shift's feeling and have the theme as their main one.
    A row with no `theme` has the rest. Where answers correct the shift's shares, each part is scaled with them.
    """
    posts, later = pl.col("posts"), pl.col("later")
    sums = counts.group_by("shift", "theme").agg(was=posts.filter(~later).sum(), now=posts.filter(later).sum())
    sums = sums.with_columns((pl.col("was", "now") / pl.col("was", "now").sum().over("shift")).fill_nan(0))
    themed = (
        sums.drop_nulls("theme")
        .join(shifts, "shift")
        .select("shift", "theme", pl.col("before") * pl.col("was"), pl.col("after") * pl.col("now"))
        .with_columns(pl.col("before", "after").round(6))
        .sort("shift", "theme")
    )
    taken = themed.select("shift", -pl.col("before", "after"))
    rest = pl.concat([shifts.select("shift", "before", "after"), taken]).group_by("shift").sum()
    parts = pl.concat([themed, rest.with_columns(pl.col("before", "after").round(6) + 0.0)], how="diagonal")
    parts = parts.with_columns(points=(100 * (pl.col("after") - pl.col("before"))).round(4))
    toward = pl.col("points") * pl.sum("points").over("shift").sign()
    return parts.sort("shift", pl.col("theme").is_null(), -toward, "theme")


def _feelings(counts: pl.DataFrame, cells: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    posts = pl.col("posts")
    shares = {label: (posts.filter(pl.col("label") == label).sum() / posts.sum()).round(6) for label in LABELS}
    sums = counts.group_by(*by, "theme").agg(posts.sum(), **shares).join(cells.rename({"posts": "every"}), by)
    return sums.select(*by, "theme", "posts", (posts / pl.col("every")).round(6).alias("share"), *LABELS)


def _apart(counts: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """A group is set against the rest of its topic, and a topic against the rest of all posts."""
    topics = series.filter(pl.col("group_by").is_null()).select("topic", wider="series")
    wider = pl.when(pl.col("group_by").is_not_null()).then("wider").otherwise(0)
    pairs = series.join(topics, "topic", nulls_equal=True).select("series", every="posts", wider=wider)
    pairs = pairs.join(series.select(wider="series", wider_every="posts"), "wider")
    felt = add_counts(counts.drop("period")).filter(pl.col("label") != "neutral")
    cells = felt.join(pairs.filter(pl.col("wider_every") > pl.col("every")), "series")
    cells = cells.join(felt.rename({"series": "wider", "posts": "wider_posts"}), ["wider", "theme", "label"])
    every, others = pl.col("every"), pl.col("wider_every") - pl.col("every")
    here, elsewhere = pl.col("posts") / every, (pl.col("wider_posts") - pl.col("posts")) / others
    pooled = pl.col("wider_posts") / pl.col("wider_every")
    error = (pooled * (1 - pooled) * (1 / every + 1 / others)).sqrt()
    # The continuity correction, and five posts at least, keep a small series from standing out by chance.
    clear = here - elsewhere - (1 / every + 1 / others) / 2 > _LEAST_ERRORS * error
    cells = cells.filter(clear, here - elsewhere > _LEAST_GAP, pl.col("posts") >= 5).sort(elsewhere - here, "label")
    return cells.unique(["series", "theme"], keep="first").select(
        "series",
        "theme",
        apart=pl.col("label").cast(pl.String),
        apart_share=here.round(6),
        apart_elsewhere=elsewhere.round(6),
    )
