"""Naming clusters of texts from the phrases that the texts hold."""

import re

import polars as pl

from groundswell.text.stop_words import STOP_WORDS

_CANDIDATES = 30
_LEAST_GAIN = 0.02
"""Another phrase joins a name only if it raises the name's F-measure by this much."""
_STEM = 5


def typical_phrases(mentions: pl.DataFrame, members: pl.DataFrame, most: int = _CANDIDATES) -> pl.DataFrame:
    """For each cluster, the `most` phrases that many of its texts hold and few others do, best first.

    `mentions` has a text's `row` and a `phrase` in it, and may have the phrase's `weight` as a name (1 if not).
    `members` has `row` and `cluster`. The result has `cluster`, `phrase`, `weight`, the `rows` of the cluster that
    hold the phrase, and `score`: its weight times the F-measure of the phrase as a search for the cluster.
    """
    weight = pl.col("weight") if "weight" in mentions else pl.lit(1.0)
    held = mentions.select("row", "phrase", weight=weight).unique(["row", "phrase"])
    return (
        held.with_columns(texts=pl.len().over("phrase"))
        .join(members.select("row", "cluster", size=pl.len().over("cluster")), on="row")
        .group_by("cluster", "phrase")
        .agg(pl.col("weight").max(), pl.col("texts", "size").first(), rows=pl.col("row").sort())
        .with_columns(score=pl.col("weight") * 2 * pl.col("rows").list.len() / (pl.col("texts") + pl.col("size")))
        .sort("cluster", -pl.col("score"), -pl.col("phrase").str.len_chars().cast(pl.Int64), "phrase")
        .filter(pl.int_range(pl.len()).over("cluster") < most)
    )


def name_clusters(
    mentions: pl.DataFrame, members: pl.DataFrame, longest: int = 3, fewest_words: int = 1
) -> pl.DataFrame:
    """A `name` for each `cluster` that has a phrase, from the arguments of `typical_phrases`.

    A name is up to `longest` phrases that share no word, chosen one by one so that a search for any of them finds
    the cluster best. One of under `fewest_words` takes in the next most typical phrase.
    No two names start with the same phrase.
    Also returned are the `phrases` as a list, their `fit`
    (the share of the cluster's texts that hold one), and the ten most `typical` phrases.
    """
    typical = typical_phrases(mentions, members)
    leads: dict[int, str] = {}
    for cluster, phrase in typical.sort(-pl.col("score"), maintain_order=True).select("cluster", "phrase").iter_rows():
        if cluster not in leads and phrase not in leads.values():
            leads[cluster] = phrase
    named = []
    for (cluster,), candidates in typical.group_by("cluster", maintain_order=True):
        phrases, fit = _covering(candidates, leads.get(cluster, candidates["phrase"][0]), longest, fewest_words)
        name = ", ".join(phrases)
        name = name[0].upper() + name[1:] if name.split()[0].islower() else name
        named.append((cluster, name, phrases, fit, candidates["phrase"].head(10).to_list()))
    texts = pl.List(pl.String)
    kinds: list[pl.DataType] = [members["cluster"].dtype, pl.String(), texts, pl.Float64(), texts]
    return pl.DataFrame(
        named, list(zip(("cluster", "name", "phrases", "fit", "typical"), kinds, strict=True)), orient="row"
    )


def _covering(candidates: pl.DataFrame, lead: str, longest: int, fewest_words: int) -> tuple[list[str], float]:
    """The phrases of one name, and the share of the cluster that they cover."""
    size = candidates["size"][0]
    options = {
        phrase: (set(rows), texts - len(rows), weight)
        for phrase, rows, texts, weight in candidates.select("phrase", "rows", "texts", "weight").iter_rows()
    }
    chosen = [lead]
    inside, outside, _ = options[lead]
    while len(chosen) < longest:
        now = 2 * len(inside) / (len(inside) + outside + size)
        gains = {
            phrase: weight * (2 * len(inside | rows) / (len(inside | rows) + outside + others + size) - now)
            for phrase, (rows, others, weight) in options.items()
            if not _stems(phrase) & _stems(" ".join(chosen))
        }
        if gains and max(gains.values()) >= _LEAST_GAIN:
            chosen.append(max(gains, key=gains.__getitem__))
        elif gains and len(" ".join(chosen).split()) < fewest_words:
            chosen.append(next(iter(gains)))
        else:
            break
        inside, outside = inside | options[chosen[-1]][0], outside + options[chosen[-1]][1]
    return chosen, len(inside) / size


def _stems(phrase: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in re.findall(r"\w+", phrase.lower()) if word not in STOP_WORDS}
