"""The default communities: the consensus of Leiden on a graph of similar papers and citations."""

import numpy as np
import polars as pl
from scipy import sparse

from groundswell.analysis.clustering import Labels, consensus_leiden, membership
from groundswell.jobs.ideas.communities.membership import LEAST_SHARE, Communities, thresholded
from groundswell.jobs.ideas.similarity import Similarity
from groundswell.progress import Progress, silent


def from_graph(
    similarity: Similarity, citations: pl.DataFrame, count: int | None, progress: Progress = silent
) -> Communities:
    """A citation links two papers as strongly as the greatest likeness does. A paper with no link has no community."""
    near = similarity.neighbours
    pairs = citations.filter(pl.col("citing") != pl.col("cited")).unique(["citing", "cited"])
    links = near + sparse.csr_array(
        (np.ones(pairs.height), (pairs["citing"].to_numpy(), pairs["cited"].to_numpy())), near.shape
    )
    if not links.nnz:
        return Communities.numbered(sparse.csr_array(np.ones((near.shape[0], 1))))
    graph = sparse.csr_array(links + links.T)
    consensus = consensus_leiden(graph, count, progress)
    return Communities.numbered(_shares(graph, consensus.labels), runs=tuple(consensus.runs))


def _shares(graph: sparse.csr_array, labels: Labels) -> sparse.csr_array:
    """The part of each paper's links that leads into each community. Its own always has the largest."""
    pulls = (graph @ membership(labels)).toarray()
    rows = np.flatnonzero(labels >= 0)
    pulls[rows, labels[rows]] = 1.001 * pulls[rows].max(axis=1)
    shares = pulls / pulls.sum(axis=1, keepdims=True).clip(1e-12)
    shares[rows, labels[rows]] = shares[rows, labels[rows]].clip(LEAST_SHARE)
    return thresholded(shares)
