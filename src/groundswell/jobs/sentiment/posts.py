"""The rows of the posts table: which post is scored toward which topic, its scores, or why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from groundswell.errors import GroundswellError
from groundswell.io.columns.values import trimmed
from groundswell.jobs.sentiment.classifier.estimator import SentimentClassifier, without_copies
from groundswell.jobs.sentiment.classifier.network import OnnxNetwork, map_groups, text_groups
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.progress import Progress
from groundswell.text.cleaning import plain
from groundswell.text.matching import find_names
from groundswell.text.words import Prepared, prepared

GIVEN = ["id", "date", "text"]
ADDED = ["topic", "label", *LABELS, "english", "cut", "unscored"]
NO_TOPIC, NOT_ENGLISH = "no topic", "not English"


@dataclass(frozen=True)
class Subjects:
    """What posts are about, and how they are grouped. Columns go by the names that they have once read."""

    topics: Sequence[str]
    topic_column: str | None
    group_columns: Sequence[str]

    def __post_init__(self) -> None:
        if not all(topic.strip() for topic in self.topics):
            raise GroundswellError("A topic is blank. Give each one a name, as in `topics='Acme'`.")

    @property
    def columns(self) -> list[str]:
        """Those that `choose_rows` reads."""
        return ["text", "date", "is_repost", *filter(None, [self.topic_column]), *self.group_columns]


def choose_rows(posts: pl.DataFrame, subjects: Subjects, every_post: bool = False) -> pl.DataFrame:
    """A row for each post and each topic that it is to be scored toward, in order.

    The columns are `post` (a position in `posts`), `topic`, `unscored` (a reason), `date`, `is_repost`, and each group
    column under its position. A post that names none of the topics has no row, unless `every_post` is set.
    """
    topic = trimmed(posts[subjects.topic_column]) if subjects.topic_column else pl.lit(None, pl.String)
    rows = posts.select(
        pl.int_range(pl.len(), dtype=pl.UInt32).alias("post"),
        "date",
        pl.col("is_repost").fill_null(False),
        *(trimmed(posts[name]).alias(str(number)) for number, name in enumerate(subjects.group_columns)),
        topic=topic,
        unscored=pl.when(pl.col("text").is_null()).then(pl.lit("empty")),
    )
    if not subjects.topics:
        return rows
    found = find_names(plain(posts["text"]), subjects.topics)
    named = found.select(post="row", topic=pl.Series(subjects.topics, dtype=pl.String).gather(found["name"]))
    rows = rows.drop("topic").join(named, "post", "left", maintain_order="left_right")
    rows = rows.with_columns(pl.coalesce("unscored", pl.when(pl.col("topic").is_null()).then(pl.lit(NO_TOPIC))))
    return rows if every_post else rows.filter(pl.col("unscored").ne_missing(NO_TOPIC))


def score_rows(
    rows: pl.DataFrame, texts: pl.Series, classifier: SentimentClassifier, any_language: bool, progress: Progress
) -> tuple[pl.DataFrame, list[Prepared]]:
    """The ADDED columns for each of `rows`, from `choose_rows`, and its text.

    A GRU reads posts with no topic as the same words that themes do. Then the words of the rows that got a label are
    given too, in groups, so that no post need be cut up twice.
    """
    topics, network = rows["topic"] if rows["topic"].count() else None, classifier.network
    texts = texts.set(rows["unscored"].is_not_null(), None)
    english_only = network.needs_english and not any_language
    if topics is not None or not (isinstance(network, OnnxNetwork) and network.takes_prepared(texts)):
        return _added(rows, classifier.predict_frame(texts, topics, progress=progress), english_only), []

    def score(group: slice) -> tuple[pl.DataFrame, Prepared]:
        own, words = texts[group], prepared(texts[group])
        scores = without_copies(own, lambda it: network.score_prepared(own.filter(it), words.of_texts(it.to_numpy())))
        added = _added(rows[group], scores, english_only)
        return added, words.of_texts(added["label"].is_not_null().to_numpy())

    threads = pl.thread_pool_size()
    parts = map_groups(score, text_groups(texts.fill_null(""), threads), threads, "Scoring", progress)
    return pl.concat(added for added, _ in parts), [words for added, words in parts if added["label"].count()]


def _added(rows: pl.DataFrame, scores: pl.DataFrame, english_only: bool) -> pl.DataFrame:
    blocked = ~pl.col("english") & english_only
    reason = pl.when(blocked).then(pl.lit(NOT_ENGLISH)).when(pl.col("label").is_null()).then(pl.lit("empty"))
    scores = scores.with_columns(rows["topic"], unscored=pl.coalesce(rows["unscored"], reason))
    return scores.with_columns(pl.when(pl.col("unscored").is_null()).then(pl.col("label", *LABELS)))[ADDED]
