"""Posts from outside the encoder's fields: chat, opinion, sport, politics and customers' complaints."""

import lzma
import random
import re
from functools import cache
from pathlib import Path

import polars as pl

from groundswell.jobs.events.incidents.ids import digest
from groundswell.text.cleaning import wording
from recipes.events import data as sets
from recipes.sentiment.data import clear_of_tests

SOURCES = {
    "semeval": ("semeval_a/201[3-6]*", 40_000),
    "tweeteval": ("pool/tweeteval-00*", 24_000),
    "sentiment140": ("pool/sentiment140-00*", 20_000),
    "reddit": ("goemotions/train*", 8_000),
    "complaints": ("reviews/*/train*", 10_000),
}
"""The files of each set, and how many of its posts are drawn."""
_HELD_OUT = ("0", "1", "2")
"""A post whose id ends so is for development. No model learns from it."""
_MENTION = re.compile(r"@user\b")


def texts_in(path: Path) -> pl.Series:
    if path.suffix == ".xz":
        return pl.Series("text", lzma.decompress(path.read_bytes()).decode().splitlines()).str.replace(r"^\w+\t", "")
    rows = pl.read_ndjson(path, schema={"text": pl.String, "stars": pl.Float64})
    if rows["stars"].count():  # The sentences of bad reviews, two at a time.
        pairs = rows.filter(pl.col("stars") <= 2)["text"].str.extract_all(
            r"[^.!?]{20,140}[.!?]+(?:[^.!?]{5,100}[.!?]+)?"
        )
        return pairs.explode().drop_nulls().str.strip_chars()
    return rows["text"]


@cache
def posts(data: Path) -> pl.DataFrame:
    """`set`, `id`, `text`, `is_held_out` and `label`, with no near-copy of a test post of either job.

    A label was given to each post that the encoder took for a report before it learnt from these, and to a few others.
    """
    found = []
    for name, (files, count) in SOURCES.items():
        texts = wording(pl.concat(map(texts_in, sorted((data / "sentiment").glob(files))))).unique().sort()
        drawn = (
            pl.DataFrame({"set": name, "id": [digest(it)[:10] for it in texts], "text": texts}).sort("id").head(count)
        )
        found.append(drawn.filter(clear_of_tests(data, drawn["text"]), pl.col("text").str.len_chars() > 10))
    every = pl.concat(found).unique("id", keep="first", maintain_order=True)
    clear = [post.text for post in sets.clear_of_tests(map(sets.Post, every["text"]), data)]
    labels = pl.DataFrame(sets.read_tsv("everyday.tsv")).cast({"label": pl.Float64})
    return (
        every.filter(pl.col("text").is_in(clear))
        .join(labels, ["set", "id"], "left", maintain_order="left")
        .with_columns(
            is_held_out=pl.col("id").str.tail(1).is_in(_HELD_OUT),
            label=pl.when(set="complaints").then(0).otherwise("label"),
        )
    )


def addressed(posts: pl.DataFrame, data: Path, chance: random.Random) -> list[str]:
    """The texts with real handles where their sets have blanked them, and most complaints sent to a company."""
    people = texts_in(data / "sentiment/semeval_a/2013train.jsonl.gz").str.extract(r"(@\w+)").drop_nulls().to_list()
    names = {name for post in sets.model_labelled(data) for name in post.victim_names()}
    companies = sorted("@" + re.sub(r"\W", "", name) for name in names if len(name) < 20 and not name.islower())
    texts = []
    for name, text in posts.select("set", "text").iter_rows():
        if name == "complaints" and chance.random() < 0.8:
            text = f"{chance.choice(companies)} {text}"
        texts.append(_MENTION.sub(lambda _: chance.choice(chance.choice((people, people, companies))), text))
    return texts
