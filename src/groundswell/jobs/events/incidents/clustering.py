"""Agglomerative clustering of incidents. Files and streams both use it: a row may be a post or a whole incident."""

from collections.abc import Callable

import numpy as np

from groundswell.jobs.events.incidents.index import LONGEST_SILENCE, candidate_pairs, pair_numbers
from groundswell.jobs.events.incidents.profiles import POSTS, SCORE, Floats, Positions, Profiles
from groundswell.jobs.events.incidents.similarity import chance_of_same, silence
from groundswell.progress import Progress, silent

# Chosen on development streams by benchmarks/events_incidents.py.
LEAST_MEAN_SCORE = 0.5
"""A group whose posts score lower on average is no incident."""
LEAST_CHANCES = (0.82, 0.62)
"""One pass for each. Sure merges come first, so that doubtful ones are judged against whole incidents."""
LONGEST_LIFE = 365
"""In days. Without it, follow-ups would chain all of a victim's incidents into one."""

_SHARE_AT_ONSET, _DAYS_OF_ONSET = 0.15, 1
_DISCOUNT, _LARGE = 0.2, 20
"""The chance is that of one post from each side. Large groups hold some strays, so less is asked of them."""
_HOPELESS = 0.03
_TIMES_LARGER = 4
_MOST_ROUNDS = 16

Scorer = Callable[[Profiles, Positions], Floats]


def is_real(totals: Floats) -> np.ndarray:
    """Whether each row of `totals` is an incident, and not a heap of posts that only sound like reports."""
    real: np.ndarray = totals[..., SCORE] >= LEAST_MEAN_SCORE * totals[..., POSTS]
    return real


def cluster(
    profiles: Profiles, score: Scorer = chance_of_same, progress: Progress = silent
) -> tuple[Positions, Profiles]:
    """Merge the rows that are one incident. Gives the incidents, and for each given row the position of its own."""
    given, groups = profiles, np.arange(len(profiles))
    for done, least in enumerate(LEAST_CHANCES):
        progress("Grouping incidents", done, len(LEAST_CHANCES))
        if least == LEAST_CHANCES[-1] and len(early := _before_onset(given, groups, profiles)):
            groups[early] = len(profiles) + np.arange(len(early))
            profiles = given.merged(groups)
        merged, profiles = merge(profiles, candidate_pairs(profiles), least, score)
        groups = merged[groups]
    return groups, profiles


def merge(
    profiles: Profiles, pairs: Positions, least: float = LEAST_CHANCES[-1], score: Scorer = chance_of_same
) -> tuple[Positions, Profiles]:
    """As `cluster`, but only along these pairs of rows. A pair is judged again whenever either side has grown."""
    pairs = pairs[:, silence(profiles, *pairs) <= LONGEST_SILENCE]
    # Only the rows that can still merge are carried from round to round. Each is known by one of the given rows.
    live, rows, owner = profiles, np.arange(len(profiles)), np.arange(len(profiles))
    chances = np.full(pairs.shape[1], np.nan, np.float32)
    for _ in range(_MOST_ROUNDS):
        if not pairs.size:
            break
        pairs = np.where(_is_larger(live, *pairs), pairs, pairs[::-1])
        chances[_is_too_long(live, *pairs)] = 0
        chances[np.isnan(chances)] = score(live, pairs[:, np.isnan(chances)])
        pairs, chances = pairs[:, chances > _HOPELESS], chances[chances > _HOPELESS]
        sure = chances >= least - _DISCOUNT * (live.posts[pairs[1]] / _LARGE).clip(max=1)
        if not sure.any():
            break
        large, small = _best_merges(live, pairs[:, sure], chances[sure])
        if not len(large):
            break
        owner[rows[small]] = rows[large]
        target, changed = np.arange(len(live)), np.zeros(len(live), bool)
        target[small], changed[small], changed[large] = large, True, True
        used = np.flatnonzero(np.bincount(pairs.ravel()))
        kept, target[used] = np.unique(target[used], return_inverse=True)

        stale, pairs = changed[pairs].any(axis=0), target[pairs]
        if (pairs[0] == pairs[1]).all():
            break
        live, rows = live.merged(target[used], used), rows[kept]
        ones, others = pairs[:, stale & (pairs[0] != pairs[1])]
        again = np.unique(pair_numbers(ones, others, len(live)))
        pairs = np.hstack([pairs[:, ~stale], np.divmod(again, len(live))])
        chances = np.concatenate([chances[~stale], np.full(len(again), np.nan, np.float32)])
    while (owner != owner[owner]).any():
        owner = owner[owner]
    groups = np.unique(owner, return_inverse=True)[1]
    return groups, profiles if np.array_equal(groups, np.arange(len(groups))) else profiles.merged(groups)


def _before_onset(given: Profiles, groups: Positions, incidents: Profiles) -> Positions:
    """The given rows that come well before the bulk of their large incident.

    They date it, and may have come in with one look-alike. So each is judged again, against whole incidents.
    """
    rows = np.flatnonzero(incidents.posts[groups] >= _LARGE)
    rows = rows[np.lexsort((given.first[rows], groups[rows]))]
    own, so_far = groups[rows], given.posts[rows].cumsum(dtype=np.float64)
    earlier = (so_far - given.posts[rows])[np.searchsorted(own, own)]
    onsets = given.first[rows[np.searchsorted(so_far, earlier + _SHARE_AT_ONSET * incidents.posts[own])]]
    early: Positions = rows[given.first[rows] < onsets - _DAYS_OF_ONSET]
    return early


def _is_too_long(profiles: Profiles, large: Positions, small: Positions) -> np.ndarray:
    first, last = profiles.first, profiles.last
    together = np.maximum(last[large], last[small]) - np.minimum(first[large], first[small])
    too_long: np.ndarray = together > (last[large] - first[large]).clip(LONGEST_LIFE)
    return too_long


def _is_larger(profiles: Profiles, ones: Positions, others: Positions) -> np.ndarray:
    """Of two that are the same size, the earlier counts as the larger."""
    more, sooner = profiles.posts[ones] - profiles.posts[others], profiles.first[others] - profiles.first[ones]
    return np.where(more != 0, more, np.where(sooner != 0, sooner, others - ones)) > 0


def _best_merges(profiles: Profiles, pairs: Positions, chances: Floats) -> Positions:
    """The pairs in which each is the other's best, or the small one's best is a far larger one.

    Only a far larger incident takes several at once. Otherwise a vague post could join two unrelated ones.
    """
    large, small = pairs = pairs[:, np.lexsort((pairs[1], pairs[0], -chances.round(4)))]
    turn, best = np.arange(len(chances)), np.full(len(profiles), len(chances))
    is_peer = profiles.posts[large] < _TIMES_LARGER * profiles.posts[small]
    np.minimum.at(best, small, turn)
    np.minimum.at(best, large[is_peer], turn[is_peer])
    joins = (best[small] == turn) & (~is_peer | (best[large] == turn))
    leaves = np.zeros(len(profiles), bool)
    leaves[small[joins]] = True
    return pairs[:, joins & ~leaves[large]]
