"""Which incidents are worth comparing: those that share a name, a rare term or a kind, and are neighbours in time."""

from __future__ import annotations

import numpy as np
import scipy
from numpy.typing import NDArray

from groundswell.jobs.events.detection.encoder import KINDS
from groundswell.jobs.events.incidents.profiles import KIND, Incident, Positions, Profiles

LONGEST_SILENCE = 120
"""In days. After that a post starts a new incident, even if it looks back on an old one."""
_SIZES = (1, 4, 40)
"""Neighbours are sought among the incidents of at least each size, so that small ones never hide a large one."""
_RAREST, _RAREST_OF_A_LARGE_ONE = 3, 20
_LEAST_SHARE = 0.1
"""A term is a key only if this share of the incident's posts have it."""


def candidate_pairs(profiles: Profiles) -> Positions:
    """Distinct pairs of rows, as two rows of positions. Their number grows in line with that of the incidents."""
    count, width = profiles.terms.shape
    by_time = np.argsort(profiles.first, kind="stable")
    turn = np.argsort(by_time)
    cells = [_frequent(matrix, profiles) for matrix in (profiles.terms, profiles.names)]
    of_kind = np.arange(count), width + profiles.totals[:, KIND].argmax(axis=1)
    found = [np.zeros(0, np.int64)]
    for size in _SIZES:
        is_holder = profiles.posts >= size
        if not is_holder.any():
            break
        rows, terms = np.hstack([*(_rarest_shared(*own, is_holder, profiles) for own in cells), of_kind])
        # In the order of term and then time, a cell's neighbours are the nearest holders before and after it.
        terms, turns = np.divmod(_distinct(terms * count + turn[rows]), count)
        rows = by_time[turns]
        holds = is_holder[rows]
        holders = np.flatnonzero(holds)
        before: Positions = holds.cumsum(dtype=np.int64) - holds
        for step in (-2, -1) if size == 1 else (-2, -1, 0):
            others = holders[(before + step).clip(0, len(holders) - 1)]
            near = (terms[others] == terms) & (rows[others] != rows)
            found.append(pair_numbers(rows[near], rows[others[near]], count))
    return np.stack(np.divmod(_distinct(np.concatenate(found)), count))


def pair_numbers(ones: Positions, others: Positions, count: int) -> Positions:
    """One number for each pair, whichever way round it is given."""
    numbers: Positions = np.minimum(ones, others) * count + np.maximum(ones, others)
    return numbers


def index_keys(incident: Incident) -> list[str]:
    """What a store files an incident under, most telling first. Its candidates have a key in common with it."""
    least = _LEAST_SHARE * incident.posts
    names, terms = ([term for term in own if own[term] >= least] for own in (incident.names, incident.terms))
    kind = KINDS[int(np.argmax(incident.totals[KIND]))]
    return [*dict.fromkeys([*names, *terms][:_RAREST_OF_A_LARGE_ONE]), f"kind:{kind}"]


def _distinct(numbers: Positions) -> Positions:
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]


def _frequent(matrix: scipy.sparse.csr_array, profiles: Profiles) -> tuple[Positions, Positions]:
    rows = np.repeat(np.arange(len(profiles)), np.diff(matrix.indptr))
    kept = matrix.data >= _LEAST_SHARE * profiles.posts[rows]
    return rows[kept], matrix.indices[kept].astype(np.int64)


def _rarest_shared(rows: Positions, terms: Positions, is_holder: NDArray[np.bool_], profiles: Profiles) -> Positions:
    """Each row's first few cells, of those whose term could pair it with a holder."""
    width = profiles.terms.shape[1]
    useful = (np.bincount(terms[is_holder[rows]], minlength=width) > 0) & (np.bincount(terms, minlength=width) > 1)
    kept = useful[terms]
    rows, terms = rows[kept], terms[kept]
    counts = np.bincount(rows, minlength=len(profiles))
    allowed = (_RAREST + profiles.posts // 2).clip(max=_RAREST_OF_A_LARGE_ONE).astype(np.int64)
    kept = np.arange(len(rows)) < (np.cumsum(counts) - counts + allowed)[rows]
    return np.stack([rows[kept], terms[kept]])
