"""Finding the subjects of a sample of posts, each as a list of words."""

import numpy as np

from groundswell.analysis.clustering import agglomerate, membership
from groundswell.jobs.sentiment.themes.clauses import Clauses, WordBags
from groundswell.jobs.sentiment.themes.lexicon import WORDS_IN_A_THEME, Lexicon
from groundswell.jobs.sentiment.themes.vectors import subject_vectors, unit

FEWEST_THEMES, MOST_THEMES = 8, 25
_ANCHORS, _PARTS = 300, 16
_DEAREST_MERGE = 0.006
_ROUNDS = 3
_LEAST_WEIGHT = 0.2
_CLEAR_SUBJECT = 0.3
_LEAST_LIKENESS = 0.35


def discover(clauses: Clauses, lexicon: Lexicon) -> list[list[str]]:
    """The words of each subject, the most telling first. Nothing is random, so like posts give like subjects.

    Clauses are gathered round the commonest subject words. Ward's method merges those groups, and a few rounds of
    k-means settle the borders.
    """
    bags = WordBags.of(clauses, lexicon.positions())
    directions, weights = lexicon.directions(bags.words), lexicon.weights(bags.words)
    filled = np.flatnonzero(np.diff(bags.held.indptr))
    sums = bags.held[filled] @ (directions * weights[:, None])
    lengths = np.sqrt(np.einsum("cd,cd->c", sums, sums))
    if not (telling := lengths > _LEAST_WEIGHT).any():
        return []
    # A long review has more to say than a short one, but not in proportion to its length.
    counts = (lengths.clip(0, 1) / np.sqrt(np.bincount(clauses.post)[clauses.post[filled]]))[telling]
    held, weighted = bags.held[filled[telling]], sums[telling]
    weighted *= (counts / lengths[telling]).astype(np.float32)[:, None]
    clear = subject_vectors().weights[lexicon.table["row"].to_numpy()[bags.words]] >= _CLEAR_SUBJECT

    anchors = np.argsort(-(held.T @ counts) * weights * clear, kind="stable")[:_ANCHORS]
    nearest = [(own @ directions[anchors].T).argmax(axis=1) for own in np.array_split(weighted, _PARTS)]
    groups = np.unique(np.concatenate(nearest), return_inverse=True)[1]
    labels = agglomerate(membership(groups).T @ weighted, FEWEST_THEMES, MOST_THEMES, _DEAREST_MERGE)[groups]
    for _ in range(_ROUNDS):
        centres = unit(membership(labels).T @ weighted)
        labels = (weighted @ centres.T).argmax(axis=1)

    likeness = centres @ directions.T
    uses = (membership(labels, len(centres)).T @ (held * counts[:, None])).toarray()
    scores = uses * weights * clear * likeness * (likeness >= likeness.max(axis=0).clip(_LEAST_LIKENESS))
    spelt = lexicon.table["word"].gather(bags.words)
    best = [row[own[row] > own.max() / 50] for own in scores for row in [np.argsort(-own, kind="stable")]]
    return [spelt.gather(row[:WORDS_IN_A_THEME]).to_list() for row in best if len(row)]
