"""Telling a field's own name and its study designs from its methods and problems, by how the corpus uses them."""

import numpy as np
import polars as pl

from groundswell.jobs.ideas.similarity import Similarity, incidence
from groundswell.jobs.ideas.words import plain_words

_FEWEST_IN_A_CORPUS, _FEWEST_PAPERS = 200, 15
_SCATTERED = 0.165
"""The mean cosine among a phrase's papers, less that of any two, under which they have no subject in common."""
_RARELY = 0.04
_NAMED = 0.3
_CAPITAL = r".[\p{Lu}\d]"
_OF_ONE_TIME = 0.25
"""The variance of its papers' places in time, as a share of that of all papers."""


def general_ideas(roles: pl.DataFrame, phrases: pl.DataFrame, similarity: Similarity, years: pl.Series) -> list[str]:
    """The canonical phrases that say little about a paper. Their papers share no subject and no period, and either

    - every word is common in the corpus, as in a field's own name, or
    - it is mostly a domain, and holds a word that most papers use, as does a branch of the field, or
    - papers use it but none is about it, and it has no proper name, as with a study design.

    The last test is also made on all phrases with the same last word together, such as "trial". A rare phrase is
    general if it has only the words of general ones.
    """
    if len(years) < _FEWEST_IN_A_CORPUS:
        return []
    ideas = phrases.group_by("canonical").agg(
        named=((pl.col("field") == "abstract") & pl.col("phrase").str.contains(_CAPITAL)).sum()
        / (pl.col("field") == "abstract").sum().clip(1)
    )
    joined = pl.Series([" ".join(plain_words(name)) for name in ideas["canonical"]], dtype=pl.String)
    ideas = ideas.with_columns(words=joined.str.extract_all("[^ ]+"))
    ideas = ideas.with_columns(head=pl.col("words").list.last())
    place = (years.rank() / years.count()).alias("place")
    roles = roles.join(ideas.drop("words"), on="canonical").with_columns(pl.lit(place).gather("row"))

    def only(words: frozenset[str]) -> pl.Expr:
        return pl.col("words").list.filter(~pl.element().is_in(sorted(words))).list.len() == 0

    own, heads = (_evidence(roles, key, similarity, place) for key in ("canonical", "head"))
    ideas = ideas.join(own, on="canonical", how="left")
    of_a_design = pl.col("head").is_in(heads.filter("scattered", "design")["head"].implode()) & (
        pl.col("named") < _NAMED
    )
    everywhere = pl.col("words").list.filter(pl.element().is_in(sorted(similarity.common_words(0.5)))).list.len() > 0
    is_branch = everywhere & (pl.col("domain") >= 0.5)
    is_the_field = (is_branch | only(similarity.common_words())) & ~pl.col("canonical").str.contains(_CAPITAL)
    is_general = (pl.col("scattered") & (pl.col("design") | is_the_field)).fill_null(False)
    vocabulary = frozenset(ideas.filter(is_general)["words"].explode().drop_nulls())
    is_rare = pl.col("scattered").is_null()
    return (
        ideas.filter(is_general | (of_a_design & pl.col("scattered").fill_null(True)) | (is_rare & only(vocabulary)))[
            "canonical"
        ]
        .sort()
        .to_list()
    )


def _evidence(roles: pl.DataFrame, key: str, similarity: Similarity, place: pl.Series) -> pl.DataFrame:
    """Whether each value of `key` that has enough papers is `scattered`, and is used as a `design` is."""
    groups = (
        roles.drop_nulls(key)
        .group_by(key)
        .agg(
            (pl.col("focus", "domain").sum() - 1.0) / pl.len(),
            pl.col("named").mean(),
            rows=pl.col("row").unique(),
            variance=pl.col("place").var(),
        )
        .filter(pl.col("rows").list.len() >= _FEWEST_PAPERS)
    )
    sums, sizes = incidence(groups["rows"], len(place)) @ similarity.centred, groups["rows"].list.len().to_numpy()
    likeness = (np.square(sums).sum(axis=1) / sizes - 1) / (sizes - 1)
    of_one_time = (pl.col("variance") < _OF_ONE_TIME * pl.lit(place).var()).fill_null(False)
    return groups.select(
        key,
        "domain",
        scattered=pl.Series(likeness < _SCATTERED) & ~of_one_time,
        design=(pl.max_horizontal("focus", "domain") < _RARELY) & (pl.col("named") < _NAMED),
    )
