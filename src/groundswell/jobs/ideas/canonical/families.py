"""Families of ideas: "direct volume rendering" and "volume renderer" roll up into "volume rendering"."""

import re
from collections import Counter
from functools import cache, partial
from itertools import combinations

import polars as pl

from groundswell.jobs.ideas.words import plain_words

_FEWEST_PAPERS = 3
_STANDS_ALONE = 0.15
"""One word heads a family only if it is the whole phrase this often: "pain" is, and "model" is not."""
_LONGEST_HEAD = 4
_MEMBERS_SHOWN = 8
_SUFFIX = re.compile(r"(?<=\w{4})(?:ing|ed|er|e)$")


def family_heads(ideas: pl.DataFrame) -> pl.Series:
    """The `family` of each row of `canonical`, `papers` and `general`, which come commonest first.

    An idea joins the family of a commoner, specific idea whose words it holds in a row. Where there are several, one of
    two words or more comes first, and then the commonest.
    """
    stem = cache(partial(_SUFFIX.sub, ""))
    stems = [tuple(map(stem, plain_words(name))) for name in ideas["canonical"]]
    in_any_idea: Counter[str] = Counter()
    for words, papers in zip(stems, ideas["papers"], strict=True):
        for word in words:
            in_any_idea[word] += papers
    heads: dict[tuple[str, ...], tuple[bool, int, str]] = {}
    families = []
    for words, (name, papers, general) in zip(
        stems, ideas.select("canonical", "papers", "general").rows(), strict=True
    ):
        runs = [words[start:end] for start, end in _runs(len(words))]
        family = min(filter(None, map(heads.get, runs)), default=(False, 0, name))[2]
        families.append(family)
        can_head = len(words) > 1 or (words and papers >= _STANDS_ALONE * in_any_idea[words[0]])
        if can_head and papers >= _FEWEST_PAPERS and not general:
            heads.setdefault(words, (len(words) == 1, -papers, family))
    return pl.Series("family", families, pl.String)


@cache
def _runs(words: int) -> list[tuple[int, int]]:
    """The start and end of each run, among so many words, that could head a family."""
    return [(start, end) for start, end in combinations(range(words + 1), 2) if end - start <= _LONGEST_HEAD]


def family_table(ideas: pl.DataFrame, roles: pl.DataFrame) -> pl.DataFrame:
    """A row for each family of two ideas or more. A paper counts once, however many of them it names."""
    members = ideas.group_by("family").agg(
        ideas=pl.len(), members=pl.col("canonical").head(_MEMBERS_SHOWN).str.join("; ")
    )
    return (
        roles.join(ideas.select("canonical", "family"), on="canonical")
        .group_by("family")
        .agg(papers=pl.col("row").n_unique(), first_year=pl.col("year").min(), last_year=pl.col("year").max())
        .join(members.filter(pl.col("ideas") > 1), on="family")
        .sort("papers", "family", descending=[True, False])
    )
