"""How alike papers are in their words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from groundswell.analysis.clustering import nearest_neighbours
from groundswell.analysis.terms import TermCounts, unit_rows
from groundswell.jobs.ideas.extraction.stock import stock_phrases
from groundswell.jobs.ideas.words import content_words, plain_word
from groundswell.models.runtime import on_all_cores

_LEFT_OUT = 300
_MOST_WORDS = 30_000
_COMMON = 0.15
_DIMENSIONS = 100
_POWER_ITERATIONS = 4
_PAPERS_FOR_EACH_USE = 500
"""Latent semantic analysis takes the words that one paper in so many uses, or ten papers, whichever is fewer."""
_MOST_NEIGHBOURS = 64
_PAIRS_AT_A_TIME = 10_000


@dataclass(frozen=True)
class Similarity:
    words: pl.Series
    weights: sparse.csr_array
    """TF-IDF, a row of length 1 for each paper and a column for each of `words`. It tells close papers apart."""
    vectors: NDArray[np.float32]
    """The same in the main directions of latent semantic analysis. It tells what a paper is broadly about."""
    neighbours: sparse.csr_array
    """Each paper's cosines to the papers nearest to it by `vectors`."""
    spread: dict[str, float]
    """The share of the papers that use each plain word, for the words of two papers or more."""

    @classmethod
    def of(cls, papers: pl.DataFrame) -> "Similarity":
        """A title counts twice."""
        every = _all_words(papers.with_columns(title=pl.col("title") + " " + pl.col("title")))
        spread: dict[str, float] = {}
        for word, count in zip(every.terms, every.counts.count_nonzero(axis=0).tolist(), strict=True):
            if count > 1:
                spread[plain_word(word)] = count / papers.height
        counted = _telling(every)
        size, weights = papers.height, counted.counts
        users = np.bincount(weights.indices, minlength=weights.shape[1])
        weights.data = (1 + np.log(weights.data)) * np.log((size + 1) / users).astype(np.float32)[weights.indices]
        vectors = _latent(unit_rows(weights[:, users >= min(10, size / _PAPERS_FOR_EACH_USE)]))
        count = int(np.clip(round(1.1 * size**0.5), 1, _MOST_NEIGHBOURS))
        return cls(
            counted.terms,
            unit_rows(weights),
            vectors,
            nearest_neighbours(vectors, count),
            spread,
        )

    def common_words(self, share: float = _COMMON) -> frozenset[str]:
        return frozenset(word for word, spread in self.spread.items() if spread >= share)

    @cached_property
    def centred(self) -> NDArray[np.float32]:
        """`vectors` less their mean, at length 1, so that two unrelated papers have a cosine of about 0."""
        centred = self.vectors - self.vectors.mean(axis=0)
        return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9))

    def between(self, first: pl.Series, second: pl.Series) -> NDArray[np.float64]:
        """The TF-IDF cosine of each pair of rows."""
        cosines = np.empty(len(first))

        def fill(start: int) -> None:
            one, other = (self.weights[rows.slice(start, _PAIRS_AT_A_TIME).to_numpy()] for rows in (first, second))
            cosines[start : start + _PAIRS_AT_A_TIME] = (one * other).sum(axis=1)

        list(on_all_cores(fill, range(0, len(first), _PAIRS_AT_A_TIME)))
        return cosines


def incidence(rows: pl.Series, papers: int) -> sparse.csr_array:
    """A matrix row for each list of papers in `rows`, with a 1 for each of them."""
    ends = np.append(0, rows.list.len().cum_sum().to_numpy()).astype(np.int64)
    columns = rows.list.sort().explode().drop_nulls().to_numpy()
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), (len(rows), papers))


def paper_words(papers: pl.DataFrame) -> TermCounts:
    """The commonest words that two papers or more use, each in its commonest spelling, without the stock words."""
    return _telling(_all_words(papers))


def _all_words(papers: pl.DataFrame) -> TermCounts:
    written = TermCounts.of(
        papers.select(pl.concat_str("title", "abstract", "full_text", separator=" ")).to_series(), content_words
    )
    spellings = (
        pl.DataFrame({"word": written.terms, "count": written.counts.sum(axis=0)})
        .with_row_index("column")
        .filter(pl.col("word").str.contains(r"^\p{L}..|^\d\p{L}$"))
    )
    spellings = (
        spellings.with_columns(plain=pl.Series(map(plain_word, spellings["word"]), dtype=pl.String))
        .sort("count", "word", descending=[True, False])
        .with_columns(merged=pl.col("plain").rank("dense") - 1)
    )
    shown = spellings.unique("merged", keep="first").sort("merged")["word"]
    places = spellings["column"].to_numpy(), spellings["merged"].to_numpy()
    merging = sparse.csr_array((np.ones(spellings.height, np.float32), places), (len(written.terms), len(shown)))
    return TermCounts(written.counts @ merging, shown)


def _telling(words: TermCounts) -> TermCounts:
    is_stock = np.array([plain_word(word) in stock_phrases(_LEFT_OUT) for word in words.terms], bool)
    users = words.counts.count_nonzero(axis=0) * ~is_stock
    kept = np.argsort(-users, kind="stable")[: min(_MOST_WORDS, (users > 1).sum())]
    return TermCounts(words.counts[:, kept].sorted_indices(), words.terms.gather(kept))


def _latent(weights: sparse.csr_array) -> NDArray[np.float32]:
    """Rows of length 1 from a randomised singular value decomposition (Halko, Martinsson and Tropp 2011).

    The directions fade out towards the last one kept, so that it hardly matters which of them just made the cut.
    """
    size = min(_DIMENSIONS, *weights.shape)
    if not size:
        return np.zeros((weights.shape[0], 1), np.float32)
    right = np.random.default_rng(0).standard_normal((weights.shape[1], size), np.float32)
    for _ in range(_POWER_ITERATIONS):
        right = weights.T @ (weights @ np.linalg.qr(right)[0])
    projected = weights @ np.linalg.qr(right)[0]
    energies, directions = np.linalg.eigh(projected.T @ projected)
    vectors = projected @ directions
    if size == _DIMENSIONS:
        vectors *= np.sqrt(1 - energies[0].clip(0) / energies.clip(1e-9)).clip(0)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), np.float32)
