"""From judged posts to a ranked table of incidents."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from groundswell.io.columns.dates import UTC
from groundswell.jobs.events.detection.articles import headline
from groundswell.jobs.events.incidents.clustering import Scorer, cluster, is_real
from groundswell.jobs.events.incidents.ids import content_ids
from groundswell.jobs.events.incidents.naming import describe
from groundswell.jobs.events.incidents.profiles import Profiles
from groundswell.jobs.events.incidents.similarity import chance_of_same
from groundswell.jobs.events.incidents.watchlist import Watchlist
from groundswell.progress import Progress, silent

COLUMNS: dict[str, pl.DataType | type[pl.DataType]] = {
    "incident": pl.String,
    "rank": pl.UInt32,
    **dict.fromkeys(("name", "kind", "entity", "attacker", "aliases"), pl.String),
    **dict.fromkeys(("first_seen", "last_seen"), UTC),
    **dict.fromkeys(("posts", "reposts"), pl.UInt32),
    "score": pl.Float64,
    **dict.fromkeys(("headline", "headline_id", "url", "watchlist", "watchlist_role"), pl.String),
}
_WEIGHT_IF_UNNAMED, _FULL_SUPPORT = 0.15, 0.7
"""An incident ranks lower when less than this share of its posts agree on its name."""
_POWER = 4
"""A post's evidence is its score to this power, so that a heap of doubtful posts ranks below a few plain reports."""
DAYS_FOR_COPIES = 2
IS_REACH = pl.col("is_repost") & pl.col("is_copy")
"""A repost is evidence only as the stand-in for an original that is not in the export."""


def with_copies(posts: pl.DataFrame, *within: str) -> pl.DataFrame:
    """The posts in order of wording, and whether each `is_copy` of the one before it, with the same `within`.

    The same words written anew after some days ("Acme is down") are no copy, as they may be about another incident.
    """
    date = pl.col("date")
    days = (date - date.shift()).dt.total_days().fill_null(pl.when(date.is_null() & date.shift().is_null()).then(0))
    same = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in (*within, "wording"))
    ordered = posts.sort(*within, "wording", "date", "is_repost", "row", nulls_last=True)
    return ordered.with_columns(is_copy=(same & (pl.col("is_repost") | (days < DAYS_FOR_COPIES))).fill_null(False))


def group(posts: pl.DataFrame, score: Scorer = chance_of_same, progress: Progress = silent) -> pl.DataFrame:
    """The posts that belong to an incident, with its id as `group`, and whether each `is_copy` of an earlier one.

    `posts` has `row`, `date`, `is_repost` and the columns that `EventDetector.judge` gives. Undated posts are grouped
    among themselves, since nothing says which attack on a victim they belong to.
    """
    # A copy follows its original and is not clustered, so it cannot sway how other posts are grouped.
    by_wording = with_copies(posts)
    originals = by_wording.filter(~pl.col("is_copy"))
    if originals.is_empty():
        return by_wording.with_columns(group=pl.lit(None, pl.String))
    in_time = originals["date"].to_frame().select(pl.arg_sort_by("date", maintain_order=True)).to_series().to_numpy()
    found, incidents = cluster(Profiles.of_posts(originals[in_time]), score, progress)
    groups = found[np.argsort(in_time)][(~by_wording["is_copy"]).cum_sum().to_numpy() - 1]
    real = is_real(incidents.totals)
    real[groups[(by_wording["score"] == 1).to_numpy()]] = True  # The user said so.
    grouped = by_wording.with_columns(group=pl.Series(groups)).filter(real[groups])
    ids = content_ids(grouped["group", "score", "date", "wording"])
    return grouped.join(ids, "group").with_columns(group="incident").drop("incident").sort("row")


def summarise(
    grouped: pl.DataFrame, watchlist: Watchlist | None = None, edits: Mapping[str, Mapping[str, object]] | None = None
) -> pl.DataFrame:
    """COLUMNS for each incident, in order of rank, and as `rows` its posts, the most telling first.

    `edits` has the `name` and `kind` that the user gave some of them.
    """
    if grouped.is_empty():
        return pl.DataFrame(schema=COLUMNS | {"rows": pl.List(grouped.schema["row"])})
    score, date = pl.col("score"), pl.col("date")
    days = (date - date.min().over("group")).dt.total_hours().fill_null(0) / 24
    telling = score + 0.5 * pl.col("certainty") - 0.3 * pl.col("follow_up") - 0.05 * days.log1p()
    posts = grouped.with_columns(is_reach=IS_REACH, incident="group", group=pl.col("group").rank("dense")).sort(
        "is_repost", "is_copy", -telling, "date", "wording", "id", nulls_last=True
    )
    incidents = posts.group_by("group").agg(
        first_seen=date.min(),
        last_seen=date.max(),
        posts=(~pl.col("is_reach")).sum(),
        reposts=pl.col("is_reach").sum(),
        evidence=(score**_POWER).filter(~pl.col("is_copy")).sum().round(6),
        headline=pl.first("text"),
        headline_id=pl.first("id"),
        wording=pl.first("wording"),
        url=pl.first("url"),
        incident=pl.first("incident"),
        rows="row",
    )
    incidents = incidents.join(describe(posts.filter(~pl.col("is_copy"))), "group")
    incidents = incidents.join((watchlist or Watchlist()).flags(posts, incidents), "group", "left")
    given = [(id, it.get("name"), it.get("kind")) for id, it in (edits or {}).items()]
    table = pl.DataFrame(given, dict.fromkeys(("incident", "name", "kind"), pl.String), orient="row")
    incidents = incidents.update(
        table.with_columns(support=pl.when(pl.col("name").is_not_null()).then(1.0)), "incident"
    )
    evidence = pl.col("evidence") * (pl.col("support") / _FULL_SUPPORT).clip(_WEIGHT_IF_UNNAMED, 1)
    ranked = incidents.sort(pl.col("watchlist").is_null(), -evidence, "first_seen", "wording", nulls_last=True)
    finished = ranked.with_row_index("rank", 1).with_columns(
        score=(evidence / (evidence + 1)).round(4), headline=headline(pl.col("headline"))
    )
    return finished.select(*COLUMNS, "rows")
