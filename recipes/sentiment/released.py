"""The released models that training continues from, and the posts that they label so that tweets are not forgotten."""

import calendar
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import softmax

from groundswell.jobs.sentiment.classifier.encoder import ENCODER_KIND, EncoderRunner
from groundswell.jobs.sentiment.classifier.topics import marked
from groundswell.model_folder import ModelFolder
from groundswell.text.words import GRU_KIND
from recipes.common import read_rows
from recipes.sentiment.data import cached_pool

FIRST_RELEASE = "57f1fce"
"""Its models were distilled from a large one on tweets, so they label the posts that are replayed."""
START = "e5f08d1"
"""Its models have had a first pass over targets and reviews, so training continues from them."""
_NAME = r" ([A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})?|[#$][A-Za-z]{3,})"


@cache
def released(name: str, work: Path, commit: str = FIRST_RELEASE) -> ModelFolder:
    folder = work / f"{name}-{commit}"
    if not folder.exists():
        folder.mkdir(parents=True)
        tree = subprocess.check_output(["git", "archive", f"{commit}:src/groundswell/weights/sentiment-{name}"])
        subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
    return ModelFolder.load(folder, ENCODER_KIND, GRU_KIND)


def released_probabilities(texts: pl.Series, work: Path) -> np.ndarray:
    """By text, head and class, from the released `accurate` model, before calibration."""
    return softmax(EncoderRunner(released("accurate", work)).both_heads(texts), axis=2)


def unlabelled(data: Path, work: Path) -> pl.DataFrame:
    """`source` and `text`, shuffled, with a name marked as the topic in some."""
    path = work / "sentiment-unlabelled.parquet"
    if not path.exists():
        others = {"goemotions": "sentiment/goemotions/train", "hackernews": "events/hackernews/2022_2026_other"}
        parts = [cached_pool(data, work).drop("label")]
        for source, name in others.items():
            texts = pl.Series("text", [row["text"] for row in read_rows(data / f"{name}.jsonl.gz")])
            parts.append(texts.str.replace_all(r"\[NAME\]", "@user").to_frame().with_columns(source=pl.lit(source)))
        # Many of TweetEval's posts are photo captions, which are nearly all positive.
        caption = (pl.col("source") == "tweeteval") & pl.col("text").str.contains(r" @ |…$|\x{fe0f}")
        posts = pl.concat(parts).with_columns(source=pl.when(caption).then(pl.lit("captions")).otherwise("source"))
        posts = posts.filter(pl.col("text").str.len_chars().is_between(2, 300)).sample(fraction=1, shuffle=True, seed=0)
        posts = posts.filter(pl.int_range(pl.len()).over("source") < 150_000)
        posts.with_columns(pl.col("text").str.replace_all(r"(?:@user )+", "@user ")).write_parquet(path)
    return pl.read_parquet(path)


def with_topics(texts: pl.Series, share: float) -> pl.Series:
    """A name marked as the topic in a share of the texts that have one. A word common in lower case is no name."""
    counts = texts.str.extract_all("[A-Za-z]+").explode().alias("word").value_counts()
    dates = map(str.lower, [*calendar.day_name, *calendar.month_name])
    ordinary = [*counts.filter(pl.col("count") > len(texts) / 10_000)["word"], *dates]
    name = pl.first().str.extract(_NAME)
    is_name = ~name.str.split(" ").list.first().str.to_lowercase().is_in(ordinary)
    chosen = pl.int_range(pl.len()) % 100 < 100 * share
    posts = texts.to_frame("text").with_columns(topic=pl.when(is_name & chosen).then(name))
    return marked(posts["text"], posts["topic"])
