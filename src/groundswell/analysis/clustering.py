"""Clustering rows of unit length, dense or sparse: k-means, Ward's method, and Leiden on nearest neighbours."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from groundswell.models.runtime import on_all_cores
from groundswell.progress import Progress, silent

Vectors: TypeAlias = NDArray[np.float32] | scipy.sparse.csr_array
"""A row for each item, of length 1, so that the product of two rows is their cosine."""
Labels = NDArray[np.int64]
"""The number of each item's cluster."""

_ITEMS_IN_A_CELL = 200
_CANDIDATES = 3000
_CELL_ROUNDS = 4
_RUNS, _SHARE_IN_A_RUN = 48, 0.45
_FEWEST_TO_RESAMPLE = 100
_MOST_CORES = 400
_TINY = 1e-12


def membership(labels: Labels, count: int | None = None) -> scipy.sparse.csr_array:
    """A row for each item, with a 1 in its cluster's column. A negative label gives an empty row."""
    rows = np.flatnonzero(labels >= 0)
    shape = len(labels), count or int(labels.max(initial=-1)) + 1
    return scipy.sparse.csr_array((np.ones(len(rows), np.float32), (rows, labels[rows])), shape)


def centres(vectors: Vectors, labels: Labels, count: int | None = None) -> NDArray[np.float32]:
    """The direction of each cluster's mean, as a row of length 1."""
    sums = _dense(membership(labels, count).T @ vectors)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(_TINY))


def largest_first(labels: Labels) -> Labels:
    """The same clusters, numbered from 0 by falling size, and then by their first item."""
    _, first, places, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[places]


def kmeans(vectors: Vectors, count: int, seed: int | np.random.Generator = 0, rounds: int = 10) -> Labels:
    """Spherical k-means (Dhillon and Modha 2001) from a random partition. A cluster can end up empty."""
    size = vectors.shape[0]
    rows = np.arange(size)
    labels: Labels = np.random.default_rng(seed).permutation(size) % count
    for _ in range(rounds):
        sums = _dense(membership(labels, count).T @ vectors)
        likeness = vectors @ sums.T
        # An item's likeness to itself would keep it wherever it fell.
        likeness[rows, labels] -= 1
        labels = (likeness / np.linalg.norm(sums, axis=1).clip(_TINY)).argmax(axis=1)
    return labels


def agglomerate(sums: NDArray[np.float32], fewest: int, most: int, dearest: float) -> Labels:
    """Ward's method for directions, on a few hundred groups that are each given as the sum of their vectors.

    The two clusters that lose the least length by being summed are merged, down to `most` clusters, and then down to
    `fewest` for as long as a merge loses under `dearest`, as a share of the total length.
    """
    products = sums.astype(np.float64) @ sums.T
    labels = np.arange(len(sums))
    allowed = np.triu(np.ones(products.shape, bool), 1)
    limit = dearest * np.sqrt(products.diagonal()).sum()
    squares = products.diagonal()
    losses = np.sqrt(squares)[:, None] + np.sqrt(squares) - np.sqrt((squares[:, None] + squares + 2 * products).clip(0))
    losses[~allowed] = np.inf
    for left in range(len(sums), fewest, -1):
        kept, gone = divmod(int(losses.argmin()), len(sums))
        if left <= most and losses[kept, gone] > limit:
            break
        labels[labels == gone] = kept
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        allowed[gone] = allowed[:, gone] = False
        own = (
            np.sqrt(squares[kept]) + np.sqrt(squares) - np.sqrt((squares[kept] + squares + 2 * products[kept]).clip(0))
        )
        losses[kept], losses[:, kept] = np.where(allowed[kept], own, np.inf), np.where(allowed[:, kept], own, np.inf)
        losses[gone] = losses[:, gone] = np.inf
    return largest_first(labels)


def nearest_neighbours(vectors: Vectors, count: int) -> scipy.sparse.csr_array:
    """A row for each item, with its cosine to each of the `count` others most like it, where that is positive.

    Items are put into cells by k-means, and each is compared only with a few thousand in the nearest cells.
    """
    size = vectors.shape[0]
    cells = np.zeros(size, np.int64)
    if size > _CANDIDATES:
        cells = largest_first(kmeans(vectors, size // _ITEMS_IN_A_CELL, rounds=_CELL_ROUNDS))
    middles = centres(vectors, cells)
    members = np.split(np.argsort(cells, kind="stable"), np.cumsum(np.bincount(cells))[:-1])
    blocks = [
        (cell, rows[start : start + _CANDIDATES // 4])
        for cell, rows in enumerate(members)
        for start in range(0, len(rows), _CANDIDATES // 4)
    ]

    def nearest(block: tuple[int, Labels]) -> scipy.sparse.csr_array:
        cell, rows = block
        near = (members[other] for other in np.argsort(-middles @ middles[cell], kind="stable"))
        pool = np.concatenate([rows, *near])[: _CANDIDATES + len(rows)]
        candidates = np.unique(pool)
        cosines = _dense(vectors[rows] @ vectors[candidates].T)
        cosines[np.arange(len(rows)), np.searchsorted(candidates, rows)] = 0
        kept = min(count, len(candidates))
        best = np.argpartition(cosines, -kept, axis=1)[:, -kept:]
        values = np.take_along_axis(cosines, best, axis=1).clip(0).ravel()
        return scipy.sparse.csr_array(
            (values, candidates[best].ravel(), np.arange(len(rows) + 1) * kept), (len(rows), size)
        )

    if not blocks:
        return scipy.sparse.csr_array((0, 0), dtype=np.float32)
    order = np.argsort(np.concatenate([rows for _, rows in blocks]))
    found = scipy.sparse.vstack(list(on_all_cores(nearest, blocks)), format="csr")[order]
    found.eliminate_zeros()
    return found.sorted_indices()


def leiden(graph: scipy.sparse.csr_array, resolution: float = 1.0, seed: int = 0) -> Labels:
    """The communities of a symmetric graph by modularity (Traag, Waltman and van Eck 2019), largest first.

    A higher `resolution` gives more of them. An item with no link is a community of its own.
    """
    from graspologic_native import leiden_csr

    size = graph.shape[0]
    if not graph.nnz:
        return np.arange(size)
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype(np.float64)
    _, found = leiden_csr(*arrays, size, resolution=resolution, seed=seed + 1)
    return largest_first(np.fromiter(map(found.get, range(size)), np.int64))


@dataclass(frozen=True)
class Consensus:
    labels: Labels
    """Largest community first, and -1 for an item with no link."""
    runs: list[Labels]
    """The communities of each run."""


def consensus_leiden(graph: scipy.sparse.csr_array, count: int | None = None, progress: Progress = silent) -> Consensus:
    """The communities that runs of Leiden agree on, each on another part of the items (after Monti et al. 2003).

    Groups of items merge while most runs put them together, and each item then joins the group that it is with most
    often. There are `count` communities if that is given, and there are as many linked items.
    """
    linked = np.diff(graph.indptr) > 0
    count = count and min(count, int(linked.sum()))
    resolution = _resolution_for(graph, count) if count else 1.0
    while True:
        runs = []
        for run in on_all_cores(partial(_resampled, graph, resolution), range(_RUNS)):
            runs.append(run)
            progress("Finding communities", len(runs), _RUNS)
        # Items that the first few runs never part are the cores from which communities grow.
        cores = np.full(len(linked), -1)
        cores[linked] = largest_first(
            np.unique(np.column_stack(runs[:3])[linked], axis=0, return_inverse=True)[1].ravel()
        )
        if cores.max() + 1 >= (count or 0):
            break
        resolution *= 2
    cores[cores >= max(_MOST_CORES, 2 * (count or 0))] = -1
    votes = _votes(runs)
    labels = _merged(cores, votes, count, _smallest(int(linked.sum())))
    for _ in range(3 if linked.any() else 0):
        moved = np.where(linked, _agreement(labels, votes).argmax(axis=1), -1)
        if count and len(np.unique(moved[linked])) < count:
            moved = np.where(labels < 0, moved, labels)
        labels[linked] = largest_first(moved[linked])
    return Consensus(labels, runs)


def _smallest(items: int) -> float:
    """The fewest of so many items that make a community. Smaller groups often share no more than a stray word."""
    return max(3, min(15, math.sqrt(items) / 2), items / 200)


def _resolution_for(graph: scipy.sparse.csr_array, count: int) -> float:
    """The lowest resolution, within a quarter, at which Leiden finds `count` communities."""
    unlinked = (np.diff(graph.indptr) == 0).sum()
    low, high = 0.05, 20.0 * count
    while high > 1.25 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if leiden(graph, middle).max() + 1 - unlinked >= count else (middle, high)
    return high


def _resampled(graph: scipy.sparse.csr_array, resolution: float, seed: int) -> Labels:
    """Leiden on a random part of the items. Each of the others goes where most of its links lead."""
    size = graph.shape[0]
    # At a very high resolution every item is to stand alone, which it cannot do if it is left out.
    share = _SHARE_IN_A_RUN if size >= max(_FEWEST_TO_RESAMPLE, resolution) else 1
    kept = np.random.default_rng(seed).random(size) < share
    labels = np.full(size, -1)
    to_kept = graph[:, kept]
    labels[kept] = leiden(to_kept[kept], resolution, seed)
    labels[~kept] = _row_argmax(to_kept[~kept] @ membership(labels[kept]))
    return np.where(np.diff(graph.indptr), labels, -1)


def _row_argmax(matrix: scipy.sparse.csr_array) -> Labels:
    """As `argmax(axis=1)`, which SciPy works out row by row in Python. An empty row gives -1."""
    counts, best = np.diff(matrix.indptr), np.full(matrix.shape[0], -1)
    starts = matrix.indptr[:-1][counts > 0]
    is_highest = matrix.data == np.maximum.reduceat(matrix.data, starts).repeat(counts[counts > 0])
    best[counts > 0] = np.minimum.reduceat(np.where(is_highest, matrix.indices, matrix.shape[1]), starts)
    return best


def _votes(runs: list[Labels]) -> scipy.sparse.csr_array:
    """The product of two rows is the share of the runs that put those items together."""
    return scipy.sparse.hstack([membership(run) for run in runs], format="csr") / len(runs) ** 0.5


def _agreement(labels: Labels, votes: scipy.sparse.csr_array) -> NDArray[np.float32]:
    """For each item and cluster, the mean share of the runs that put the item with a member."""
    members = membership(labels)
    return np.asarray(votes @ (_dense(votes.T @ members) / members.sum(axis=0).clip(1)), np.float32)


def _merged(cores: Labels, votes: scipy.sparse.csr_array, count: int | None, smallest: float) -> Labels:
    """Average linkage. Then the smallest groups join their closest, until `count` are left or none is too small."""
    members = membership(cores)
    sums = members.T @ votes
    together, sizes = _dense(sums @ sums.T).astype(float), members.sum(axis=0).astype(float)
    group, left = np.arange(len(sizes)), np.ones(len(sizes), bool)
    np.fill_diagonal(together, -np.inf)
    means = together / np.outer(sizes, sizes)
    while left.sum() > (count or 1):
        kept, merged = np.unravel_index(means.argmax(), means.shape)
        if means[kept, merged] < 0.5:
            merged = np.where(left, sizes, np.inf).argmin()
            kept = means[merged].argmax()
            if not count and sizes[merged] >= smallest:
                break
        sizes[kept] += sizes[merged]
        together[kept] = together[:, kept] = together[kept] + together[merged]
        means[kept] = means[:, kept] = together[kept] / (sizes[kept] * sizes)
        together[merged] = together[:, merged] = means[merged] = means[:, merged] = -np.inf
        group[group == merged], left[merged] = kept, False
    return np.append(np.unique(group, return_inverse=True)[1], -1)[cores]


def _dense(matrix: Vectors) -> NDArray[np.float32]:
    return np.asarray(matrix.toarray() if isinstance(matrix, scipy.sparse.sparray) else matrix)
