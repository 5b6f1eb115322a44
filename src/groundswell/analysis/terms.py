"""Texts as a sparse matrix of terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy

from groundswell.models.runtime import on_all_cores

_TEXTS_AT_A_TIME = 1000


def words(text: pl.Expr) -> pl.Expr:
    """The list of a text's words, in lower case."""
    return text.str.to_lowercase().str.extract_all(r"[\p{L}\p{N}]+")


def term_matrix(terms: pl.Series, vocabulary: Sequence[str] | pl.Series) -> scipy.sparse.csr_array:
    """A row for each list in `terms`, which counts each term of `vocabulary` in it."""
    columns = pl.Series("term", vocabulary, pl.String).to_frame().with_row_index("column")
    cells = terms.to_frame("term").with_row_index("row").explode("term").join(columns, on="term")
    places = cells["row"].to_numpy().astype(np.int32), cells["column"].to_numpy().astype(np.int32)
    matrix = scipy.sparse.csr_array((np.ones(cells.height, np.float32), places), shape=(len(terms), len(columns)))
    matrix.sort_indices()  # Sums then run in one order, whatever order the join gave.
    return matrix


def common_terms(terms: pl.Series, least: int = 2, most: int = 200_000) -> list[str]:
    """Up to `most` terms that at least `least` of the lists hold, commonest first."""
    counts = terms.list.unique().explode().drop_nulls().rename("term").value_counts()
    kept = counts.filter(pl.col("count") >= least).sort("count", "term", descending=[True, False])
    return kept["term"].head(most).to_list()


def unit_rows(matrix: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """Each row scaled to a length of 1, so that products of rows are cosines."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1)).clip(1e-9)
    return scipy.sparse.csr_array(scipy.sparse.diags_array(1 / lengths) @ matrix, dtype=np.float32)


@dataclass(frozen=True)
class TermCounts:
    counts: scipy.sparse.csr_array
    """A row for each text, and a column for each of `terms`."""
    terms: pl.Series
    """In alphabetical order."""

    @classmethod
    def of(cls, texts: pl.Series, split: Callable[[pl.Expr], pl.Expr] = words) -> TermCounts:
        """Count every term that `split` gives. Only a slice of the texts is ever held as separate terms."""

        def counted(start: int) -> TermCounts:
            lists = texts.slice(start, _TEXTS_AT_A_TIME).to_frame().select(split(pl.first())).to_series()
            terms = lists.explode().drop_nulls().unique()
            return cls(term_matrix(lists, terms), terms)

        slices = list(on_all_cores(counted, range(0, len(texts) or 1, _TEXTS_AT_A_TIME)))
        terms = pl.concat(own.terms for own in slices).unique().sort()
        rows = []
        for own in slices:
            columns = terms.search_sorted(own.terms).to_numpy().astype(np.int32)[own.counts.indices]
            shape = own.counts.shape[0], len(terms)
            rows.append(scipy.sparse.csr_array((own.counts.data, columns, own.counts.indptr), shape))
        return cls(scipy.sparse.vstack(rows, format="csr").sorted_indices(), terms)
