"""Topics by latent Dirichlet allocation. Each model keeps to one thread, which makes it repeatable."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import tomotopy
from numpy.typing import NDArray

from groundswell.jobs.ideas.stock import stock_phrases
from groundswell.jobs.ideas.wording import content_words, plain_word
from groundswell.progress import Progress, silent

_LEFT_OUT = 300
"""So many of the stock phrases are kept from the model. The rest mark the topics that consist of common words."""
_COMMON = 0.6
_MOST_PAPERS_TO_FIT = 10_000
_SWEEPS, _SWEEPS_TO_INFER = 200, 20
_SWEEPS_AT_A_TIME = 50
_WORDS_SHOWN = 10


@dataclass(frozen=True)
class Topics:
    shares: NDArray[np.float64]
    """A row a paper, of zeros if it has none of the model's words."""
    words: list[list[str]]
    commonness: NDArray[np.float64]
    """The share of each topic that is stock words, times the share of it that lies in papers about something else."""

    @property
    def common(self) -> int:
        """How many topics to set aside: never more than a third."""
        return min(int((self.commonness > _COMMON).sum()), len(self.words) // 3)

    def without_commonest(self, count: int) -> "Topics":
        kept = np.sort(np.argsort(self.commonness, kind="stable")[: len(self.words) - count])
        return Topics(self.shares[:, kept], [self.words[topic] for topic in kept], self.commonness[kept])


def topic_words(papers: pl.DataFrame) -> pl.Series:
    """Each paper's words that another paper uses too, each in its commonest spelling."""
    text = pl.concat_str("title", "abstract", "full_text", separator=" ")
    words = papers.select(word=content_words(text)).with_row_index("row").explode("word")
    spellings = words["word"].drop_nulls().value_counts().filter(pl.col("word").str.contains(r"^\p{L}..|^\d\p{L}$"))
    spellings = (
        spellings.with_columns(plain=pl.Series(map(plain_word, spellings["word"]), dtype=pl.String))
        .filter(~pl.col("plain").is_in(sorted(stock_phrases(_LEFT_OUT))))
        .sort("count", "word", descending=[True, False])
        .select("word", shown=pl.col("word").first().over("plain"))
    )
    words = words.join(spellings, on="word", maintain_order="left").filter(pl.col("row").n_unique().over("shown") > 1)
    lists = words.group_by("row", maintain_order=True).agg("shown")
    rows = papers.select(row=pl.int_range(pl.len(), dtype=pl.UInt32))
    return rows.join(lists, on="row", how="left", maintain_order="left")["shown"].fill_null([])


def suited_count(papers: int) -> int:
    """4 topics for 100 papers, 25 for 4,000, and the paper's 100 from 62,000."""
    return int(np.clip(round(papers**0.5 / 2.5), 2, 100))


def fit_topics(words: pl.Series, count: int, seed: int, progress: Progress = silent) -> Topics:
    """Fit to a sample of the papers, if they are many, and infer the rest."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(words.list.len().to_numpy()))
    shares = np.zeros((len(words), count))
    if not len(rows):
        return Topics(shares, [[]] * count, np.zeros(count))
    fitted, rest = rows[:_MOST_PAPERS_TO_FIT], rows[_MOST_PAPERS_TO_FIT:]
    model = tomotopy.LDAModel(k=count, alpha=0.1, eta=0.01, seed=seed)
    model.optim_interval = 0  # A fitted prior grows a few catch-all topics.
    for paper in words.gather(fitted).to_list():
        model.add_doc(paper)
    for done in range(0, _SWEEPS, _SWEEPS_AT_A_TIME):
        progress(f"Finding communities (seed {seed})", done, _SWEEPS)
        model.train(_SWEEPS_AT_A_TIME, workers=1)
    shares[fitted] = [paper.get_topic_dist() for paper in model.docs]
    for start in range(0, len(rest), _MOST_PAPERS_TO_FIT):
        progress("Placing papers", start, len(rest))
        batch = rest[start : start + _MOST_PAPERS_TO_FIT]
        papers = [model.make_doc(paper) for paper in words.gather(batch).to_list()]
        shares[batch] = model.infer(papers, _SWEEPS_TO_INFER, workers=1)[0]

    vocabulary = list(model.used_vocabs)
    weights = np.array([model.get_topic_word_dist(topic) for topic in range(count)], float)
    telling = weights * np.sqrt(weights / weights.mean(axis=0))
    best = np.argsort(-telling, axis=1, kind="stable")[:, :_WORDS_SHOWN]
    is_stock = np.array([plain_word(word) in stock_phrases() for word in vocabulary])
    aside = (shares * (shares < shares.max(axis=1, keepdims=True))).sum(axis=0) / shares.sum(axis=0)
    return Topics(shares, [[vocabulary[word] for word in topic] for topic in best], weights @ is_stock * aside)
