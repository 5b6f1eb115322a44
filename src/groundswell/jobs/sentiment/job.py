"""The sentiment job."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import polars as pl

from groundswell import report
from groundswell.corpus import Corpus, ReadOptions, Source, carry, read_posts
from groundswell.corpus.values import trimmed
from groundswell.errors import GroundswellError
from groundswell.jobs.sentiment.findings import findings
from groundswell.jobs.sentiment.models import LABELS, SentimentModel, load_model
from groundswell.jobs.sentiment.page import page
from groundswell.jobs.sentiment.phrases import drivers
from groundswell.jobs.sentiment.shares import Method
from groundswell.jobs.sentiment.shares import shares as class_shares
from groundswell.jobs.sentiment.shifts import find_shifts
from groundswell.jobs.sentiment.tables import Analysis
from groundswell.jobs.sentiment.timeline import Period, check_calendar, streams, timeline
from groundswell.jobs.sentiment.topics import marked, rows_naming, unmarked
from groundswell.progress import Progress, silent
from groundswell.result import Result, run_record


@dataclass(frozen=True)
class SentimentResult(Result):
    posts: pl.DataFrame
    shares: pl.DataFrame
    timeline: pl.DataFrame
    shifts: pl.DataFrame
    drivers: pl.DataFrame
    _analysis: Analysis = field(repr=False)

    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: getattr(self, name) for name in ("posts", "shares", "timeline", "shifts", "drivers")}

    def page(self) -> report.Page:
        return page(self._analysis, self.run)

    def summary(self) -> list[str]:
        return findings(self._analysis, self.run)


def sentiment(
    source: Source,
    *,
    model: str | Path = "accurate",
    topics: str | Sequence[str] = (),
    topic_column: str | None = None,
    group_by: str | Sequence[str] = (),
    period: Period | None = None,
    time_zone: str = "UTC",
    shares: Method = "corrected",
    any_language: bool = False,
    read: ReadOptions | None = None,
    progress: Progress = silent,
) -> SentimentResult:
    """Score each post as negative, neutral or positive, and follow the shares over time.

    `topics` scores the posts that name a topic, toward that topic. `topic_column` scores every row toward its own.
    `period` is chosen from the span of the dates unless given. Posts that are not English are flagged and left
    unscored, unless `any_language` is set.
    """
    topics, group_by = _distinct(topics), _distinct(group_by)
    if topics and topic_column:
        raise GroundswellError("--topic and --topic-column both say what posts are about. Use one of them.")
    if shares not in get_args(Method):
        raise GroundswellError(f'"{shares}" is not a kind of share. Use corrected or counted.')
    check_calendar(period, time_zone)
    scorer = load_model(model)
    corpus = read_posts(source, read, distinct_by=topic_column)
    rows = _rows(corpus, topics, topic_column)
    given = corpus.frame[rows["row"]]
    posts = given.select("id", "date", "text", topic=rows["topic"])
    groups = {name: trimmed(corpus.column(name)).gather(rows["row"]) for name in group_by}
    series = streams(posts, groups, period, time_zone, corpus.dates_have_times)
    posts = posts.hstack(_scores(scorer, rows["marked"], any_language, progress))

    progress("Finding shifts", 0, 0)
    scored = posts.select("text", "label", *LABELS).with_row_index("row").drop_nulls("label")
    members = series.members.join(scored, "row", maintain_order="left")
    by_period = timeline(members, series.period, shares)
    shifts = find_shifts(by_period)
    analysis = Analysis(
        posts=posts.hstack(given.select("author", "url")),
        names=series.names,
        members=members,
        period=series.period,
        shares=class_shares(members, ["series"], shares),
        timeline=by_period,
        shifts=shifts,
        drivers=drivers(shifts, members, topics),
    )
    options = {
        "model": model, "topics": topics, "topic_column": topic_column, "group_by": group_by, "period": period,
        "time_zone": time_zone, "shares": shares, "any_language": any_language, "read": read,
    }  # fmt: skip
    run = run_record(
        "sentiment",
        corpus,
        options,
        model=model,
        period=series.period,
        scored=len(scored),
        not_english=posts["english"].not_().sum(),
        text_cut=posts["cut"].sum(),
        undated=posts.filter(pl.col("label").is_not_null())["date"].null_count(),
        naming_no_topic=len(corpus.frame) - rows["row"].n_unique(),
        topics_not_found=[topic for topic in topics if topic not in rows["topic"]],
        model_knows_topics=scorer.knows_topics,
    )
    return SentimentResult(run, carry(posts, given.select(corpus.own_columns)), *analysis.tables(), analysis)


def _distinct(names: str | Sequence[str]) -> list[str]:
    return list(dict.fromkeys([names] if isinstance(names, str) else names))


def _rows(corpus: Corpus, topics: list[str], topic_column: str | None) -> pl.DataFrame:
    """What to score: `row` of the corpus, `topic`, and the `marked` text."""
    texts = corpus.frame["text"]
    if topics:
        return rows_naming(texts, topics)
    if topic_column:
        own = trimmed(corpus.column(topic_column))
        return pl.DataFrame({"topic": own, "marked": marked(texts, own)}).with_row_index("row")
    return unmarked(texts).to_frame("marked").with_columns(topic=pl.lit(None, pl.String)).with_row_index("row")


def _scores(model: SentimentModel, texts: pl.Series, any_language: bool, progress: Progress) -> pl.DataFrame:
    distinct = texts.drop_nulls().unique(maintain_order=True)
    scores = model.score(distinct, progress).with_columns(distinct)
    if not any_language:
        scores = scores.with_columns(pl.when("english").then(pl.col("label", *LABELS)))
    return texts.to_frame().join(scores, texts.name, "left", maintain_order="left").drop(texts.name)
