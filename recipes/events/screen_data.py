"""The posts that the first pass learns from, each with the encoder's logit."""

import random
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.jobs.events.detection.encoder import REPORT, shipped_encoder
from groundswell.text.cleaning import wording
from recipes.events import crises, everyday
from recipes.events import data as sets
from recipes.sentiment.data import clear_of_tests

POOL = {
    "sentiment140": "sentiment140-00",
    "tweeteval": "tweeteval-00",
    "health": "health_news-00",
    "stocks": "stocknet-00",
}
DRAWN = {
    **{"hackernews": 30_000, "security_accounts": 12_000, "power_outages": 3_000, "crisislex_t6": 10_000},
    **{"headlines": 8_000, "sentiment140": 10_000, "tweeteval": 10_000, "health": 5_000, "stocks": 2_000},
    "everyday": 60_000,
}
"""How many posts are drawn at random from each set."""
DRAWN_IF_UNSURE = {
    "hackernews": 25_000,
    "sentiment140": 15_000,
    "tweeteval": 15_000,
    "everyday": 10_000,
    "health": 5_000,
}
HELD_OUT = ("headlines-dev", "security-2016", "security-2018", "recalls", "layoffs", "outages")
HELD_OUT_CRISES = ("2013_Alberta_Floods", "2013_West_Texas_Explosion")
_OF_THOSE_CRISES = "(?i)alberta|calgary|yyc|abflood|high river|canmore|waco|fertili[sz]er|west,? ?(texas|tx)"
_MOST_IN_A_SET, _RETOLD = 150_000, 40_000
_SURE = 3.0
_EVERYDAY, _LOWERED_BY, _RAISED_BY = ("everyday", "sentiment140", "tweeteval"), 3.5, 2.0
"""Most of a stream is everyday posts, so their logits are moved away from the bar. So are those of reports."""


def _texts(data: Path, name: str) -> pl.Series:
    if name == "everyday":
        posts = everyday.posts(data).filter(~pl.col("is_held_out"))
        return pl.Series("text", everyday.addressed(posts, data, random.Random(1)))
    if name in POOL:
        return everyday.texts_in(next((data / "sentiment/pool").glob(f"{POOL[name]}.*")))
    paths = sorted((data / "events").glob(sets.UNLABELLED[name]))
    return pl.concat(pl.read_ndjson(path, schema={"text": pl.String}) for path in paths)["text"]


def unlabelled(data: Path) -> pl.DataFrame:
    """`set` and `text`, shuffled within each set."""
    frames = [
        wording(_texts(data, name).shuffle(0).head(_MOST_IN_A_SET)).to_frame().with_columns(set=pl.lit(name))
        for name in DRAWN
    ]
    return pl.concat(frames).filter(pl.col("text") != "").unique("text", keep="first", maintain_order=True)


def scored(posts: pl.DataFrame) -> pl.DataFrame:
    tagged = shipped_encoder("cpu").tagger.tag(posts["text"].to_list())
    return posts.with_columns(logit=np.array([text.logits[REPORT] for text in tagged]))


def drawn(posts: pl.DataFrame, counts: dict[str, int]) -> pl.DataFrame:
    return posts.filter(pl.int_range(pl.len()).over("set") < pl.col("set").replace_strict(counts, default=0))


def _frame(streams: dict[str, Iterable[sets.Post]]) -> pl.DataFrame:
    rows = [(name, post.text, float(post.label)) for name, posts in streams.items() for post in posts]
    return pl.DataFrame(rows, schema=["set", "text", "label"], orient="row")


def labelled(data: Path) -> pl.DataFrame:
    """`set`, `text`, `label` and `logit`."""
    others = {"labels": sets.model_labelled(data), "outage titles": sets.outage(data), "invented": sets.invented()}
    return scored(_frame(sets.streams(data) | others))


def _crisis_reports(data: Path) -> list[str]:
    """Tweets about the crises, most of them moved to other places and hazards."""
    names = [name for name in crises.CRISES if name not in HELD_OUT_CRISES]
    own = [post for name in names for post in crises.tweets(data, "train")[name][::4] if post.label]
    return [post.text for post in own + crises.retold_reports(data, names, _RETOLD, random.Random(0))]


def lessons(unlabelled: pl.DataFrame, labelled: pl.DataFrame, data: Path) -> pl.DataFrame:
    """`text` and the `logit` to learn, without near-copies of test posts and of those held out."""
    logit, label, is_held_out = pl.col("logit"), pl.col("label"), pl.col("set").is_in(HELD_OUT)
    corrected = pl.when(label == 1).then(logit.clip(_SURE)).when(label == 0).then(logit - 1).otherwise(logit.clip(0))
    parts = [
        unlabelled.select("text", logit=logit - _LOWERED_BY * (pl.col("set").is_in(_EVERYDAY) & (logit < 0))),
        labelled.filter(~is_held_out).select("text", logit=corrected),
        pl.DataFrame({"text": _crisis_reports(data), "logit": _SURE}),
    ]
    posts = pl.concat(parts, how="vertical_relaxed").filter(~pl.col("text").str.contains(_OF_THOSE_CRISES))
    posts = posts.filter(clear_of_tests(data, posts["text"])).with_columns(logit + _RAISED_BY * (logit > 0))
    kept_back = [*labelled.filter(is_held_out)["text"], *everyday.posts(data).filter("is_held_out")["text"]]
    held_out = set(map(sets.fingerprint, kept_back))
    clear = {post.text for post in sets.clear_of_tests(map(sets.Post, posts["text"]), data)}
    return posts.filter(pl.Series([it in clear and sets.fingerprint(it) not in held_out for it in posts["text"]]))
