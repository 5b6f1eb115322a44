"""The events report."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import polars as pl

from groundswell.jobs.events.findings import findings, teaching_notes
from groundswell.report import Bars, Block, Figure, Page, Section, Table, Texts, Timeline

REPORTS, OTHERS = "Report an incident", "Other candidates"
_MOST_BARS = 120
_PERIODS = (
    ("hour", "1h", timedelta(hours=1)),
    ("day", "1d", timedelta(1)),
    ("week", "1w", timedelta(7)),
    ("month", "1mo", timedelta(31)),
    ("quarter", "1q", timedelta(92)),
)
_MOST_VICTIMS = 15


def events_page(tables: Mapping[str, pl.DataFrame], evidence: Mapping[str, pl.Series], run: Mapping[str, Any]) -> Page:
    mentions, seeds = tables["mentions"], tables["seeds"]
    posts = mentions.select("date", "text", "url", "score", "is_event", "entity", "incident").with_row_index("row")
    best_first = posts.sort("score", descending=True, maintain_order=True)
    incidents = tables["incidents"].with_columns(evidence=evidence["incidents"])
    keywords = run["options"]["keywords"]
    return Page(
        title="Incidents",
        subtitle=f"In posts that say {' or '.join(keywords)}" if keywords else "",
        findings=findings(mentions, tables["incidents"]),
        figures=[
            Figure("Incidents", len(incidents)),
            Figure("Posts that report one", int(posts["is_event"].sum()), best_first.filter("is_event")["row"]),
            Figure("Other candidates", int((~posts["is_event"]).sum()), best_first.filter(~pl.col("is_event"))["row"]),
        ],
        sections=[
            Section("When", [_timeline(best_first)]),
            Section("What happened, and to whom", [_incident_table(incidents), _victims(incidents)]),
            Section(
                "What the model was told",
                [
                    *([_seed_table(seeds, evidence["seeds"])] if len(seeds) else []),
                    _questions(posts, evidence["to_label"]),
                ],
                intro=" ".join(teaching_notes(seeds, run)),
            ),
        ],
        texts=Texts(posts, details=["entity", "score"], spans=_victim_spans(posts)),
        colours={REPORTS: "orange", OTHERS: "grey", "victim": "orange"},
        run=run,
    )


def _timeline(best_first: pl.DataFrame) -> Block:
    dated = best_first.drop_nulls("date")
    date = pl.col("date")
    span, timed = dated.select(span=date.max() - date.min(), timed=(date != date.dt.truncate("1d")).any()).row(0)
    fitting = (
        (name, step) for name, step, length in _PERIODS[not timed :] if (span or timedelta()) < length * _MOST_BARS
    )
    name, step = next(fitting, ("year", "1y"))
    period = date.dt.truncate(step) if name == "hour" else date.dt.truncate(step).dt.date()
    series = pl.when("is_event").then(pl.lit(REPORTS)).otherwise(pl.lit(OTHERS))
    leading = pl.col("entity").filter("is_event").drop_nulls().mode().sort().first()
    bars = (
        dated.group_by(period=period, series=series, maintain_order=True)
        .agg(value=pl.len(), evidence="row", note="Most often named: " + leading)
        .sort(pl.col("series") != REPORTS, "period")
    )
    return Timeline(
        f"Posts each {name}", bars, value_label="Posts", caption="Times are UTC.", empty="No post has a date."
    )


def _incident_table(incidents: pl.DataFrame) -> Block:
    optional = [name for name in ("reposts", "watchlist") if incidents[name].cast(pl.String).ne("0").any()]
    days = pl.col("first_seen", "last_seen").dt.date()
    shown = incidents.select(
        pl.col("incident").alias("rank"), "entity", "headline", days, "posts", *optional, "evidence"
    )
    caption = "Ranked by how many differently worded posts report each. Reposts add reach, not evidence."
    return Table("Incidents", shown, caption=caption, empty="No post reports an incident.")


def _victims(incidents: pl.DataFrame) -> Block:
    bars = (
        incidents.drop_nulls("entity")
        .group_by(label="entity", maintain_order=True)
        .agg(pl.col("evidence").explode(), value=pl.sum("posts"), note=pl.format("Incidents: {}", pl.len()))
        .sort("value", descending=True, maintain_order=True)
    )
    return Bars("Most reported victims", bars.head(_MOST_VICTIMS), value_label="Posts", empty="No victim is named.")


def _seed_table(seeds: pl.DataFrame, rows: pl.Series) -> Block:
    filled = [name for name in seeds.columns if seeds[name].count() and name != "article"]
    shown = seeds.select(*filled, evidence=rows, highlight="entity").sort(
        "matches", descending=True, maintain_order=True
    )
    return Table("Seeds", shown, caption="Posts that name a seed near its date are the examples of a report.")


def _questions(posts: pl.DataFrame, rows: pl.Series) -> Block:
    caption = "To teach it more, write 1 or 0 beside these in the to_label table, and run again with --labels."
    return Table(
        "Posts worth labelling", posts[rows].select("text", "score", evidence=pl.concat_list("row")), caption=caption
    )


def _victim_spans(posts: pl.DataFrame) -> pl.DataFrame:
    text, entity = pl.col("text"), pl.col("entity")
    before = text.str.to_lowercase().str.split(entity.str.to_lowercase())
    start = before.list.first().str.len_chars()
    named = posts.filter("is_event", entity.is_not_null()).filter(before.list.len() > 1)
    return named.select("row", start=start, end=start + entity.str.len_chars(), kind=pl.lit("victim"))
