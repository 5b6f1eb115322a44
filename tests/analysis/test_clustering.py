from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from groundswell.analysis import clustering
from groundswell.analysis.clustering import agglomerate
from groundswell.analysis.naming import name_clusters


def blobs(size, count=4):
    chance = np.random.default_rng(0)
    truth = np.arange(size) % count
    vectors = (np.eye(16)[truth] + chance.normal(0, 0.1, (size, 16))).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), truth


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("candidates", [3000, 200])
def test_neighbours_are_those_that_comparing_all_pairs_gives(form, candidates, monkeypatch):
    monkeypatch.setattr(clustering, "_CANDIDATES", candidates)
    monkeypatch.setattr(clustering, "_ITEMS_IN_A_CELL", 40)
    vectors, _ = blobs(400)
    cosines = vectors @ vectors.T - np.eye(400)
    found = clustering.nearest_neighbours(form(vectors), 5).toarray()
    assert found.sum(axis=1) == pytest.approx(np.sort(cosines, axis=1)[:, -5:].sum(axis=1), abs=1e-4)


def test_leiden_and_kmeans_find_planted_clusters():
    vectors, truth = blobs(200)
    graph = clustering.nearest_neighbours(vectors, 15)
    assert clustering.leiden(graph + graph.T).tolist() == truth.tolist()
    assert len(set(zip(clustering.kmeans(vectors, 12), truth, strict=True))) == len(set(clustering.kmeans(vectors, 12)))


def test_a_name_covers_its_cluster_with_phrases_that_others_lack():
    holders = {"service": range(12), "lost bags": range(4), "bags": range(3), "luggage": [4, 5], "delay": range(6, 12)}
    mentions = pl.DataFrame([{"row": row, "phrase": phrase} for phrase, rows in holders.items() for row in rows])
    members = pl.DataFrame({"row": range(12), "cluster": [0] * 6 + [1] * 6})
    assert name_clusters(mentions, members).select("name", "fit").rows() == [("Lost bags, luggage", 1), ("Delay", 1)]


def test_a_name_does_not_hold_a_word_and_its_plural():
    mentions = pl.DataFrame({"row": range(6), "phrase": ["verbs"] * 3 + ["verb"] * 2 + ["tense"]})
    assert name_clusters(mentions, pl.DataFrame({"row": range(6), "cluster": 0}))["name"].item() == "Verbs, tense"


@pytest.mark.parametrize("count", [None, 2, 4, 9])
def test_the_consensus_keeps_planted_clusters_together_or_apart_and_leaves_out_only_the_unlinked(count):
    vectors, truth = blobs(240)
    vectors[-1] = 0
    graph = clustering.nearest_neighbours(vectors, 15)
    labels = clustering.consensus_leiden(graph + graph.T, count).labels
    assert labels[-1] == -1
    assert set(labels[:-1]) == set(range(count or 4))
    assert len(set(zip(labels[:-1], truth, strict=False))) == max(count or 4, 4)


def test_agglomerate_merges_as_the_slow_obvious_way_does():
    sums = np.random.default_rng(0).normal(size=(25, 5)).astype(np.float32)

    def length(rows):
        return np.linalg.norm(sums[rows].sum(axis=0))

    clusters = [[row] for row in range(len(sums))]
    while len(clusters) > 6:
        one, other = min(
            combinations(clusters, 2), key=lambda it: length(it[0]) + length(it[1]) - length(it[0] + it[1])
        )
        clusters = [own for own in clusters if own not in (one, other)] + [one + other]
    labels = agglomerate(sums, 6, 10, dearest=1)
    assert sorted(np.flatnonzero(labels == label).tolist() for label in range(6)) == sorted(map(sorted, clusters))
    assert agglomerate(sums, 6, 10, dearest=0).max() == 9


def test_a_handful_of_items_among_hundreds_is_no_community():
    groups = np.repeat(np.arange(24), [100] * 4 + [4] * 20)
    chance = np.random.default_rng(0)
    links = np.triu(chance.random((480, 480)) < np.where(groups[:, None] == groups, 0.9, 0.002), 1)
    weights = links * np.where((groups[:, None] == groups) & (groups >= 4), 20.0, 1.0)
    sizes = np.bincount(clustering.consensus_leiden(sparse.csr_array(weights + weights.T)).labels)
    assert sizes.min() >= 10 and (sizes >= 100).sum() == 4
