"""What both students learn from. A set of examples is its texts, with any topic marked, and targets for two heads."""

import calendar
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import softmax

from groundswell.jobs.sentiment.models import LABELS
from groundswell.jobs.sentiment.topics import has_topic, marked
from groundswell.text.words import TOPIC_MARK
from groundswell.training.classifier import Targets
from recipes.common import progress_lines, read_rows
from recipes.sentiment.contrasts import contrasts
from recipes.sentiment.data import Labelled, cached_pool, fingerprint, fingerprints, test_fingerprints

Examples = tuple[pl.Series, Targets]
SETTINGS = {"labels": list(LABELS), "knows_topics": True}
_POSTS_IN_A_FILE = 2000
_NAME = r" ([A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})?|[#$][A-Za-z]{3,})"


def without_marks(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(TOPIC_MARK, "")


def gold(posts: Sequence[Labelled], marked_share: float) -> Examples:
    chance = np.random.default_rng(0)
    topics = [post.topic if post.topic_label is not None and chance.random() < marked_share else None for post in posts]
    texts = marked(pl.Series("text", [post.text for post in posts]), topics)
    named = iter(has_topic(texts))
    parts = [
        Targets.gold(np.array([[post.label, post.topic_label if next(named) else -1] for post in part]), len(LABELS))
        for _, part in groupby(posts, lambda post: post.part)
    ]
    return texts, Targets.joined(parts)


def development_frame(posts: Sequence[Labelled]) -> pl.DataFrame:
    """Each post as it stands with its own label, and with its topic marked and the label toward that."""
    texts, targets = gold(posts, 1)
    labels = targets.probabilities.argmax(axis=2)
    toward = pl.DataFrame({"text": texts, "label": labels[:, 1]}).filter(has_topic(texts))
    return pl.concat([pl.DataFrame({"text": without_marks(texts), "label": labels[:, 0]}), toward])


def soft(texts: pl.Series, logits: np.ndarray) -> Examples:
    probabilities = softmax(np.nan_to_num(logits), axis=2)
    probabilities[~has_topic(texts), 1] = 0
    return texts, Targets.soft(probabilities)


def together(*sets: Examples) -> Examples:
    return pl.concat([texts for texts, _ in sets]), Targets.joined([targets for _, targets in sets])


def sample(examples: Examples, count: int) -> Examples:
    texts, targets = examples
    rows = np.random.default_rng(0).permutation(len(texts))[:count]
    return texts[rows], Targets(targets.probabilities[rows], targets.offsets[rows])


def one_head(texts: pl.Series, targets: Targets) -> Examples:
    """For the GRU, which gives one answer: a marked text is seen twice, once without its marks."""
    toward = has_topic(texts)
    heads = [
        Targets(targets.probabilities[rows, head, None], targets.offsets[rows, head, None])
        for head, rows in enumerate([slice(None), toward])
    ]
    return together((without_marks(texts), heads[0]), (texts.filter(toward), heads[1]))


def invented(data: Path, topics: pl.Series, count: int, *, mostly_topics: bool = False) -> Examples:
    texts, logits = contrasts(topics.drop_nulls().str.strip_chars("#$").unique().sort().to_list(), count, mostly_topics)
    # The fingerprint of a text with no letters is empty, and says nothing.
    clear = ~fingerprints(texts).is_in(test_fingerprints(data) - {""})
    return soft(texts.filter(clear), logits[clear.to_numpy()])


def unlabelled(data: Path, work: Path, sizes: dict[str, int]) -> pl.DataFrame:
    """`source`, `text` and a name in it to serve as `topic`, for the first `sizes` posts of each source, shuffled."""
    comments = pl.DataFrame(read_rows(data / "sentiment/goemotions/train.jsonl.gz"))
    comments = comments.select(pl.col("text").str.replace_all(r"\[NAME\]", "@user"), source=pl.lit("goemotions"))
    comments = comments.filter(~fingerprint(pl.col("text")).is_in(test_fingerprints(data)))
    # Most of TweetEval's posts are photo captions, which are nearly all positive.
    caption = (pl.col("source") == "tweeteval") & pl.col("text").str.contains(r" @ |…$|\x{fe0f}")
    posts = pl.concat([cached_pool(data, work).drop("label"), comments])
    posts = posts.with_columns(source=pl.when(caption).then(pl.lit("captions")).otherwise("source"))
    posts = posts.filter(pl.col("text").str.len_chars() <= 220).sample(fraction=1, shuffle=True, seed=0)
    posts = posts.filter(pl.int_range(pl.len()).over("source") < pl.col("source").replace_strict(sizes))
    posts = posts.with_columns(pl.col("text").str.replace_all(r"(?:@user )+", "@user "))
    topic = pl.col("text").str.extract(_NAME)
    # A word that is common in lower case, or a date, is no name.
    lower_case = posts["text"].str.extract_all("[A-Za-z]+").explode().alias("word").value_counts()
    ordinary = [
        *lower_case.filter(pl.col("count") > 5)["word"],
        *map(str.lower, [*calendar.day_name, *calendar.month_name]),
    ]
    return posts.with_columns(
        topic=pl.when(~topic.str.split(" ").list.first().str.to_lowercase().is_in(ordinary)).then(topic)
    )


def labelled_in_files(posts: pl.DataFrame, label: Callable[[pl.DataFrame], np.ndarray], folder: Path) -> np.ndarray:
    """Logits by post, head and class. Finished files are kept, so labelling can be stopped, resumed and extended."""
    folder.mkdir(parents=True, exist_ok=True)
    progress = progress_lines()
    parts = []
    for number, group in enumerate(posts.iter_slices(_POSTS_IN_A_FILE)):
        path = folder / f"{number}-{group['text'].hash(0).sum():x}.npy"
        if not path.exists():
            np.save(path, label(group).reshape(len(group), 2, len(LABELS)))
        parts.append(np.load(path))
        progress("Labelling", number * _POSTS_IN_A_FILE + len(group), len(posts))
    return np.concatenate(parts)
