"""The subject vectors, weighted for one set of posts."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.jobs.sentiment.themes.clauses import Clauses, WordBags
from groundswell.jobs.sentiment.themes.vectors import Floats, subject_vectors, unit
from groundswell.text.word_ids import WordTable

WORDS_IN_A_THEME = 15
_COMMON = 0.05
"""A word in more than about this share of the posts is damped: it is their setting, as "hotel" is for a hotel's."""
_SURE_SUBJECT = 0.8
"""A word of this weight is a subject even if it is written with a capital, as "Bluetooth" is."""
_FAINT = 0.3
_PULL, _FEWEST_TO_PULL = 4, 3


@dataclass(frozen=True)
class Lexicon:
    table: pl.DataFrame
    """The words that count: `word`, its `weight`, and its `row` in the subject vectors, or null if it has none."""
    names: list[str]
    """Words that name somebody in these posts: a topic, a handle or a brand."""
    pulls: pl.DataFrame
    """For the `row` of each common word, a vector to `pull` it toward the company that it keeps in these posts."""

    @classmethod
    def of(cls, posts: pl.DataFrame, clauses: Clauses) -> "Lexicon":
        """For a sample of posts, with their `text` and `topic`, and their `clauses`."""
        vectors = subject_vectors()
        bags = WordBags.of(clauses, WordTable(vectors.words)).by_post(clauses)
        shares = np.zeros(len(vectors.words), np.float32)
        shares[bags.words] = bags.held.sum(axis=0) / max(len(posts), 1)
        weights = vectors.weights * np.sqrt(_COMMON / (_COMMON + shares))
        names = _names(clauses, posts["topic"], vectors.words.filter(vectors.weights >= _SURE_SUBJECT))
        names = vectors.words.filter(vectors.words.is_in(names)).to_list()
        weights[vectors.words.is_in(names).to_numpy()] = 0
        table = pl.DataFrame({"word": vectors.words, "weight": weights}).with_row_index("row")
        return cls(table.filter(pl.col("weight") > 0), names, _pulls(bags, weights[bags.words]))

    def including(self, chosen: Sequence[str]) -> "Lexicon":
        """With full weight for those of a user's `chosen` words that would otherwise count for little or nothing."""
        vectors = subject_vectors()
        shipped = pl.DataFrame({"word": vectors.words, "taught": vectors.weights}).with_row_index("row")
        wanted = pl.DataFrame({"word": sorted(set(chosen))}, {"word": pl.String})
        wanted = wanted.join(shipped, "word", "left", maintain_order="left")
        faint = (pl.col("taught").fill_null(0) < _FAINT) | pl.col("word").is_in(self.names)
        # The vector of a filler or a name says nothing of a subject, so such a word is matched only as itself.
        row = pl.when(pl.col("taught") > 0, ~pl.col("word").is_in(self.names)).then("row")
        added = wanted.filter(faint).select(row, "word", weight=pl.lit(1, pl.Float32))
        return replace(self, table=pl.concat([self.table.join(added, "word", "anti", maintain_order="left"), added]))

    def positions(self) -> WordTable:
        """Of the words in `table`."""
        return WordTable(self.table["word"])

    def weights(self, positions: NDArray[np.int64]) -> Floats:
        return self.table["weight"].to_numpy()[positions]

    def directions(self, positions: NDArray[np.int64]) -> Floats:
        """Unit vectors. A word with no row gets a random one of its own, which is far from all the others."""
        chosen = self.table[positions]
        directions = subject_vectors().directions(chosen["row"].fill_null(0).to_numpy())
        pulled = chosen.with_row_index("place").join(self.pulls, "row")
        directions[pulled["place"]] = unit(directions[pulled["place"]] + pulled["pull"].to_numpy())
        for place in chosen["row"].is_null().arg_true():
            random = np.random.default_rng(zlib.crc32(chosen["word"][place].encode()))
            directions[place] = unit(random.standard_normal(directions.shape[1:], np.float32))
        return directions

    def centres(self, groups: Sequence[Sequence[str]]) -> Floats:
        """A unit vector for each list of words, in which the earlier words count for more."""
        listed = pl.Series([word for group in groups for word in group])
        directions = self.directions(self.positions().of(listed, -1).astype(np.int64))
        parts = np.split(directions, np.cumsum([len(group) for group in groups])[:-1])
        sums = [np.arange(1, len(part) + 1) ** -0.7 @ part for part in parts]
        return unit(np.array(sums, np.float32))


def _pulls(bags: WordBags, weights: Floats) -> pl.DataFrame:
    """How the other words in each word's posts differ from those in all posts. A clear subject word moves least."""
    vectors = subject_vectors()
    held, weighted = bags.held, vectors.directions(bags.words) * weights[:, None]
    totals = held @ weights
    counts = (1 + totals) ** -1.5  # Words that share a long post have little to do with each other.
    uses = held.T @ counts
    company = held.T @ (held @ weighted * counts[:, None]) - uses[:, None] * weighted
    amounts = (held.T @ (totals * counts) - uses * weights)[:, None]
    usual = weights @ company / (weights @ amounts).clip(1e-9)
    pulls = (company - amounts * usual) / (amounts + 1.5) * _PULL * (1.3 - vectors.weights[bags.words, None])
    table = pl.DataFrame({"row": bags.words.astype(np.uint32), "pull": pulls.astype(np.float32)})
    return table.filter((held.sum(axis=0) >= _FEWEST_TO_PULL) & (weights > 0))


def _names(clauses: Clauses, topics: pl.Series, sure_subjects: pl.Series) -> list[str]:
    """Words that are mostly in their own post's topic, or a handle, or capitalised in the middle of a sentence."""
    written = pl.col("written").str.strip_chars_end().str.strip_chars_start("#'")
    table = clauses.words.written.to_frame("written").select(
        word=written.str.strip_prefix("@").str.to_lowercase(),
        is_handle=written.str.starts_with("@"),
        counts=written.str.contains(r"^@?[[:alnum:].!?]") & ~written.str.contains("://"),
        is_lower=written.is_between(pl.lit("a"), pl.lit("{"), "left"),
        has_lower=written.str.contains("[a-z]"),
        is_capital=written.is_between(pl.lit("A"), pl.lit("["), "left"),
    )
    tokens = clauses.words.body.only(table["counts"].to_numpy())
    ids, post = tokens.ids, clauses.post.repeat(tokens.lengths)
    within = ids[1:][table["is_lower"].to_numpy()[ids[:-1]] & (post[1:] == post[:-1])]
    topic_words = topics.str.to_lowercase().str.extract_all("[[:word:]]+")
    maybe = np.flatnonzero(table["word"].is_in(topic_words.explode().drop_nulls().implode()).to_numpy()[ids])
    in_topic = topic_words.gather(post[maybe]).list.contains(table["word"].gather(ids[maybe])).fill_null(False)
    counted = {"uses": ids, "within": within, "in_topic": ids[maybe[in_topic.to_numpy()]]}
    table = table.with_columns(**{name: np.bincount(own, minlength=len(table)) for name, own in counted.items()})
    sums = table.group_by("word").agg(
        pl.sum("uses"),
        addressed=pl.when("is_handle").then("uses").otherwise("in_topic").sum(),
        within=(pl.col("within") * pl.col("has_lower")).sum(),
        capitals=(pl.col("within") * (pl.col("has_lower") & pl.col("is_capital"))).sum(),
    )
    capitalised = (pl.col("capitals") > 0.6 * (pl.col("within") + 1)) & ~pl.col("word").is_in(sure_subjects.implode())
    return sums.filter((2 * pl.col("addressed") > pl.col("uses")) | capitalised)["word"].sort().to_list()
