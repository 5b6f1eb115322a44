"""The sentiment job: its stages in order, and the tasks that run each stage on a batch of posts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Literal, get_args

import polars as pl

from groundswell.analysis.periods import Period, main_span
from groundswell.engine import Cluster, Engine, Part, fold, keep, open_engine, task_progress
from groundswell.errors import GroundswellError, options_or_default
from groundswell.frames import compact
from groundswell.io import PLACE, Batch, ReadOptions, Source, carry, stream_posts
from groundswell.io.assembly.corpus import repeated
from groundswell.io.columns.dates import check_zone
from groundswell.io.columns.names import find
from groundswell.jobs.sentiment.analysis import Analysis
from groundswell.jobs.sentiment.classifier.estimator import SentimentClassifier, as_classifier, stored_setting
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.posts import ADDED, GIVEN, Subjects, choose_rows, score_rows
from groundswell.jobs.sentiment.result import SentimentResult
from groundswell.jobs.sentiment.themes import summary
from groundswell.jobs.sentiment.themes.mentions import NO_MENTIONS, Themes, find_mentions
from groundswell.jobs.sentiment.themes.scheme import learn_themes, own_themes, read_themes, sample_posts, written
from groundswell.jobs.sentiment.themes.summary import ThemeResults
from groundswell.jobs.sentiment.trends import sample
from groundswell.jobs.sentiment.trends.correction import correct
from groundswell.jobs.sentiment.trends.series import Series, Span, find_series, merge_spans, spans, timeline, within
from groundswell.jobs.sentiment.trends.shares import UNMEASURED, ShareError, add_tallies, estimate_shares, tally, totals
from groundswell.jobs.sentiment.trends.shifts import find_shifts
from groundswell.jobs.sentiment.trends.volume import find_surges
from groundswell.models.device import Device
from groundswell.progress import Progress, silent
from groundswell.result import run_record
from groundswell.text.words import Prepared


def sentiment(
    source: Source,
    *,
    model: str | Path | SentimentClassifier = "balanced",
    topics: str | Sequence[str] = (),
    topic_column: str | None = None,
    group_by: str | Sequence[str] = (),
    period: Period | None = None,
    time_zone: str = "UTC",
    labels: Source | None = None,
    label_column: str | None = None,
    label_names: Sequence[str] = (),
    shares: Literal["corrected", "counted"] = "corrected",
    themes: Source | bool = True,
    any_language: bool = False,
    read: ReadOptions | None = None,
    device: Device = "auto",
    cluster: Cluster | None = None,
    parts: str | Path | None = None,
    progress: Progress = silent,
) -> SentimentResult:
    """Score each post as negative, neutral or positive, follow the shares over time, and find the themes.

    `topics` scores the posts that name a topic, toward that topic. `topic_column` scores every row toward its own.
    `labels` is the `to_label` table with people's answers, which correct the shares unless `shares` is "counted".
    `themes` is a table of your own themes or an earlier run's, to sort the posts into. False leaves themes out.
    `period` is chosen from the span of the dates unless given. Periods begin in `time_zone`, and times written without
    a zone are read in it, unless `read` has a `date_zone`. An English model of ours leaves other languages unscored,
    unless `any_language` is set. A list or frame keeps a row in `posts` for each of its rows. `cluster` is a Dask
    client or a scheduler's address. `parts` is a folder for the run's parts, from which the same call resumes.
    """
    topics, group_by = _distinct(topics), _distinct(group_by)
    if topics and topic_column:
        raise GroundswellError("`topics` and `topic_column` both say what posts are about. Use one of them.")
    if shares not in ("corrected", "counted"):
        raise GroundswellError(f'"{shares}" is not a kind of share. Use corrected or counted.')
    if period not in (None, *get_args(Period)):
        raise GroundswellError(f'"{period}" is not a period. Use hour, day, week, month, quarter or year.')
    check_zone(time_zone)
    reading = options_or_default("read", read, ReadOptions)
    reading = replace(reading, date_zone=reading.date_zone or time_zone)
    classifier = as_classifier(model, device)
    network, measured = classifier.network, stored_setting(classifier.network, "share_error")
    error = ShareError(**measured) if measured else UNMEASURED
    answers = None if labels is None else sample.read_answers(labels, label_column, label_names, reading.encoding)
    scheme = None if isinstance(themes, bool) else read_themes(themes, reading.encoding)
    with open_engine(cluster, parts, progress) as engine:
        corpus = stream_posts(
            source,
            reading,
            engine,
            distinct_by=topic_column,
            scoring="quick" if network.is_fast else "slow",
            keep_skipped=True,
        )
        about = corpus.column_name(topic_column) if topic_column else None
        subjects = Subjects(topics, about, [corpus.column_name(name) for name in group_by])
        choices = engine.map("Choosing posts", partial(_choose, subjects, corpus.keeps_skipped), corpus.batches)
        days = pl.concat(choice.days for choice in choices)
        if topics and days.is_empty():
            names = " or ".join(f'"{topic}"' for topic in topics)
            raise GroundswellError(
                f"No post names {names}. Check the spelling, or score every post with `topic_column`."
            )
        span = main_span(days)
        found = engine.map("Finding series", partial(_spans, group_by, span), [choice.rows for choice in choices])
        series = find_series(fold(found, merge_spans), group_by, span, period, time_zone, corpus.dates_have_times)

        sizes = [choice.rows.height for choice in choices]
        chosen = list(map(_Chosen, corpus.batches, (choice.rows for choice in choices), accumulate(sizes, initial=0)))
        clashing = [name for name in corpus.own_columns if find([*GIVEN, *ADDED], [name])]
        task = partial(_score, classifier, series, clashing, any_language, themes is not False)
        scores = engine.map("Scoring", task, chosen, sizes=sizes, pace="brief" if network.is_fast else "long")
        scored = list(map(_Scored, chosen, scores))
        counts: Counter[str] = Counter()
        for found_here in [choice.counts for choice in choices] + [batch.scores.counts for batch in scored]:
            counts.update(found_here)

        size = sample.sample_size(answers)
        counted = engine.map("Counting", partial(_count, size, themes is not False), scored)
        tallies = fold((batch.tallies for batch in counted), add_tallies)
        drawn = fold((batch.drawn for batch in counted), partial(sample.first_drawn, size))
        drawn = sample.with_answers(drawn, answers)
        answered, wholes, correction = sample.answered_part(drawn, counts["scored"]), totals(tallies, "series"), None
        if len(answered) and shares == "corrected":
            correction = correct(answered, wholes.join(series.families(), "series", maintain_order="left"), error)

        progress("Finding shifts", 0, 0)
        estimate = partial(estimate_shares, error=error, correction=correction)
        dated, chosen_period = tallies.drop_nulls("period"), series.calendar.period if series.calendar else None
        by_period = timeline(estimate(totals(dated, "series", "period")), series.calendar)
        for_shifts = estimate(totals(dated.filter(~pl.col("is_repost")), "series", "period"))
        shifts = find_shifts(for_shifts)

        if known := themes is not False and _find_themes(engine, counted, scheme):
            mentions = engine.map("Sorting into themes", partial(_mentions, known, topics, shifts), scored, sizes=sizes)
            engine.discard(part for batch in scores for part in batch.words)
            by_theme = _theme_results(known, mentions, series.names.join(wholes, "series"), by_period, shifts)
            themed = [(batch, own.rows) for batch, own in zip(scored, mentions, strict=True)]
        else:
            by_theme = ThemeResults.empty(written(None), by_period.schema["period"])
            themed = [(batch, Part(NO_MENTIONS.rename({"post": "row"}), 0, 0)) for batch in scored]
        same = [name for name in clashing if all(name in batch.scores.repeated for batch in scored)]
        analysis = Analysis(
            posts=[partial(batch.table, own, by_theme.names, corpus.own_columns, same) for batch, own in themed],
            scored=[partial(batch.shown, own) for batch, own in themed],
            engine=engine,
            series=series,
            correction=correction,
            shares=estimate(wholes),
            to_label=drawn.filter(pl.col("answer").is_null())
            .head(sample.ASKED)
            .select("id", "text", "topic", label="answer"),
            surges=find_surges(by_period, chosen_period),
            timeline=by_period,
            shifts=shifts,
            themes=by_theme,
        )
    options = {
        "model": model, "topics": topics, "topic_column": topic_column, "group_by": group_by, "period": period,
        "time_zone": time_zone, "labels": labels, "label_column": label_column, "label_names": label_names,
        "shares": shares, "themes": themes, "any_language": any_language, "read": read,
    }  # fmt: skip
    strays = days.filter(~pl.col("day").is_between(*span))["day"] if span else days["day"].clear()
    run = run_record(
        "sentiment",
        corpus,
        options,
        model=model,
        period=analysis.period,
        **counts,
        stray_days=strays.unique().sort().head(3).to_list(),
        topics_not_found=[topic for topic in topics if topic not in series.names["topic"]],
        themes=len(by_theme.names),
        answers=None if answers is None else sample.account(answers, answered),
        corrected=correction is not None,
        share_error=error,
        share_error_measured=bool(measured),
        model_classes=network.labels,
        model_knows_topics=network.knows_topics,
        model_languages=network.languages,
        not_english_scored=any_language or not network.needs_english,
    )
    return SentimentResult(run, _analysis=analysis, **analysis.tables())


def _distinct(names: str | Sequence[str]) -> list[str]:
    """The first spelling of each, whatever its case and padding."""
    spellings: dict[str, str] = {}
    for name in [names] if isinstance(names, str) else names:
        spellings.setdefault(name.strip().upper(), name)
    return list(spellings.values())


@dataclass(frozen=True)
class _Choice:
    rows: Part
    """From `choose_rows`."""
    days: pl.DataFrame
    """The number of `posts` to score on each `day`."""
    counts: dict[str, int]


@dataclass(frozen=True)
class _Chosen:
    """A batch's rows of the posts table, before they are scored."""

    batch: Batch
    rows: Part
    first: int
    """The number of its first row in the whole table."""

    def given(self, columns: Sequence[str]) -> pl.DataFrame:
        """Columns of the input, row for row."""
        posts, positions = self.batch.read(columns), self.rows.read(["post"])["post"]
        one_for_one = len(positions) == len(posts) and positions.equals(pl.int_range(len(posts), eager=True))
        return posts if one_for_one else posts[positions]


@dataclass(frozen=True)
class _Scores:
    added: Part
    """From `score_rows`."""
    members: Part
    """From `Series.members`."""
    words: list[Part]
    """From `score_rows`, packed, if themes will need them."""
    repeated: list[str]
    """The user's columns that only repeat one of ours."""
    counts: dict[str, int]


@dataclass(frozen=True)
class _Scored:
    chosen: _Chosen
    scores: _Scores

    def labelled(self, *more: str) -> pl.DataFrame:
        """Its scored rows: `row`, `text`, `is_repost`, `topic`, `label`, LABELS, and `more` of the input."""
        rows = self.scores.added.read(["topic", "label", *LABELS]).hstack(self.chosen.rows.read(["is_repost"]))
        rows = rows.hstack(self.chosen.given([*more, "text"]))
        return rows.with_row_index("row", self.chosen.first).drop_nulls("label")

    def table(self, mentions: Part, themes: pl.DataFrame, own: Sequence[str], leave: Sequence[str]) -> pl.DataFrame:
        """Its rows of the posts table, with those of a list or frame that reading skipped put back in their places."""
        given, added = self.chosen.given([PLACE, *GIVEN, *own]), self.scores.added.read()
        rows = added.with_row_index("row", self.chosen.first)["row"]
        added = added.hstack(summary.post_columns(mentions.read(), themes, rows))
        if self.chosen.batch.withheld and len(skipped := self.chosen.batch.skipped([PLACE, *GIVEN, *own])):
            order = pl.concat([given[PLACE], skipped[PLACE]]).rank("ordinal").arg_sort()
            given = pl.concat([given, skipped.select(pl.selectors.by_name(given.columns))])[order]
            added = pl.concat([added, skipped[:, -1].to_frame("unscored")], how="diagonal")[order]
        return carry(given[GIVEN].hstack(added), given.select(pl.selectors.by_name(own)), leave)

    def shown(self, mentions: Part) -> pl.DataFrame:
        """Its part of `Analysis.scored`."""
        groups = self.chosen.rows.read().select(pl.selectors.digit())
        posts = self.chosen.given(["id", "date", "text", "author", "url"]).hstack(
            [*self.scores.added.read(["topic", "label", *LABELS]), *groups]
        )
        themes = (
            mentions.read(["row", "theme", "label"])
            .sort("row", maintain_order=True)
            .group_by("row")
            .agg(main_theme=pl.first("theme"), themes=pl.struct("theme", feeling="label"))
        )
        posts = posts.with_row_index("row", self.chosen.first).drop_nulls("label")
        return posts.join(themes, "row", "left", maintain_order="left")


def _choose(subjects: Subjects, every_post: bool, batch: Batch) -> _Choice:
    posts = batch.read(subjects.columns)
    rows = choose_rows(posts, subjects, every_post)
    wanted = rows.filter(pl.col("unscored").is_null())
    counts = {"naming_no_topic": posts["text"].count() - wanted["post"].n_unique()}
    return _Choice(keep(rows), wanted.group_by(day=pl.col("date").dt.date()).len("posts"), counts)


def _spans(group_by: Sequence[str], span: Span, rows: Part) -> Part:
    return keep(spans(rows.read().filter(pl.col("unscored").is_null()), group_by, span))


def _score(
    classifier: SentimentClassifier,
    series: Series,
    clashing: list[str],
    any_language: bool,
    with_themes: bool,
    chosen: _Chosen,
) -> _Scores:
    rows, given = chosen.rows.read(), chosen.given([*GIVEN, *clashing])
    scores, words = score_rows(rows, given["text"], classifier, any_language, task_progress)
    labelled = rows.with_columns(scores).with_row_index("row", chosen.first).drop_nulls("label")
    counts = labelled.select(
        scored=pl.len(),
        not_english=scores["english"].not_().sum(),
        text_cut=scores["cut"].sum(),
        undated=pl.col("date").null_count(),
        stray_dates=pl.count("date") - within(series.span).count(),
        reposts=pl.sum("is_repost"),
    )
    same = repeated(given[GIVEN].hstack(scores), given[clashing])
    packed = [keep(group.packed()) for group in words if with_themes]
    return _Scores(keep(scores), keep(series.members(labelled)), packed, same, counts.row(0, named=True))


@dataclass(frozen=True)
class _Counted:
    tallies: Part
    drawn: Part
    """The batch's first posts in the random order, each with its scores and a list of its `series`."""
    for_themes: Part
    """From `sample_posts`."""


def _count(size: int, with_themes: bool, batch: _Scored) -> _Counted:
    posts, members = batch.labelled("id"), batch.scores.members.read()
    first = sample.first_drawn(size, posts.with_columns(sample.draws(posts))).drop("is_repost")
    series = members.select("row", "series").join(first, "row", "semi").group_by("row").agg(pl.col("series").sort())
    for_themes = sample_posts(posts.filter(~pl.col("is_repost")) if with_themes else posts.clear())
    return _Counted(keep(tally(members)), keep(compact(first.join(series, "row"))), keep(compact(for_themes)))


def _find_themes(engine: Engine, counted: Sequence[_Counted], scheme: pl.DataFrame | None) -> Themes | None:
    """The user's `scheme`, or else the themes of a sample of the posts."""
    drawn = fold((batch.for_themes for batch in counted), sample_posts)
    task = learn_themes if scheme is None else partial(own_themes, scheme)
    return engine.map("Finding themes", task, [drawn])[0]


@dataclass(frozen=True)
class _Mentions:
    rows: Part
    """`row`, `theme`, `main` and `label`, from `find_mentions`."""
    counts: Part
    shift_counts: Part
    quotes: Part


def _mentions(themes: Themes, topics: list[str], shifts: pl.DataFrame, batch: _Scored) -> _Mentions:
    members, posts = batch.scores.members.read(["series", "row", "period", "is_repost", "label"]), batch.labelled()
    words = [Prepared.unpacked(part.read()) for part in batch.scores.words]
    found = find_mentions(posts, themes, topics, task_progress, words)
    found = found.with_columns(post=posts["row"].gather(found["post"])).rename({"post": "row"})
    quotes = summary.best_quotes(members.select("series", "row").join(found, "row"))
    rows = found.drop("quote", "typical")
    counts, in_shifts = summary.count_mentions(members, rows), summary.count_shift_posts(members, rows, shifts)
    return _Mentions(keep(rows), keep(counts), keep(in_shifts), keep(compact(quotes)))


def _theme_results(
    themes: Themes,
    found: Sequence[_Mentions],
    series: pl.DataFrame,
    by_period: pl.DataFrame,
    shifts: pl.DataFrame,
) -> ThemeResults:
    counts = fold((batch.counts for batch in found), summary.add_counts)
    return ThemeResults(
        written(themes),
        summary.theme_sizes(counts, fold((batch.quotes for batch in found), summary.best_quotes), series),
        summary.theme_timeline(counts, by_period),
        summary.shift_drivers(fold((batch.shift_counts for batch in found), summary.add_counts), shifts),
    )
