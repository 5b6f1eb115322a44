"""What is known of an incident: the sums of its posts' features. A single post is an incident of one post."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import accumulate
from string import punctuation
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from groundswell.jobs.events.detection.encoder import KINDS, string_lists
from groundswell.jobs.events.incidents.naming import name_mentions
from groundswell.jobs.events.incidents.terms import rarity_of, stem, terms_of
from groundswell.text.names import name_key, name_words
from groundswell.text.stop_words import STOP_WORDS

Floats = NDArray[np.float32]
Positions = NDArray[np.int64]

# The columns of `totals`.
POSTS, SCORE, NAMED, FOLLOW_UP = range(4)
KIND = slice(4, 4 + len(KINDS))
MEANING = slice(KIND.stop, None)

WHOLE_NAME, START_OF_NAME = "=", "~"
MARKS = {"victim": "", "attacker": "!", "event": "*"}
"""A name term starts with its role's mark. WHOLE_NAME marks a victim's whole name, and START_OF_NAME the first letters
of one of its words, which "Norway" and "Norwegian" share."""
UNDATED = 1e7
"""The day that undated posts are given. It is so far off that they meet only each other."""
_MOST_STORED_TERMS = 150
_FIRST_LETTERS, _LEAST_RARITY_OF_A_NAME = 4, 0.55


@dataclass(frozen=True)
class Incident:
    """One incident's features, as plain data that JSON can hold. Its size is bounded, however many posts it has."""

    first: float
    last: float
    """In days since 1970."""
    days: float
    """The sum of its posts' days."""
    totals: list[float]
    terms: dict[str, float]
    """How many of its posts have each term."""
    names: dict[str, float]
    """How strongly its posts give each term as a name, or as part of one."""

    @property
    def posts(self) -> int:
        return round(self.totals[POSTS])

    @cached_property
    def _arrays(self) -> tuple[Floats, _Row, _Row]:
        """Its totals, terms and names. A watch compares one incident with many posts in turn."""
        return np.array(self.totals, np.float32), _Row.of(self.terms), _Row.of(self.names)


class _Row(NamedTuple):
    """The cells of one row of a term matrix, in the order of their terms' `_sort_key`."""

    keys: Positions
    terms: NDArray[np.object_]
    values: Floats

    @classmethod
    def of(cls, cells: dict[str, float]) -> _Row:
        keys = np.fromiter(map(_sort_key, cells), np.int64, len(cells))
        order = keys.argsort()
        return cls(keys[order], np.array([*cells], object)[order], np.array([*cells.values()], np.float32)[order])


@dataclass(frozen=True)
class Profiles:
    """Many incidents, a row for each. The fields are those of `Incident`."""

    first: NDArray[np.float64]
    last: NDArray[np.float64]
    days: NDArray[np.float64]
    totals: Floats
    terms: scipy.sparse.csr_array
    names: scipy.sparse.csr_array
    vocabulary: Vocabulary

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def posts(self) -> Floats:
        return np.ascontiguousarray(self.totals[:, POSTS])

    @classmethod
    def of_posts(cls, posts: pl.DataFrame) -> Profiles:
        """A row for each post, from its `date` and the columns that `EventDetector.judge` gives."""
        said, mentions = terms_of(posts["wording"]), name_mentions(posts)
        named = _name_terms(mentions)
        vocabulary = Vocabulary.of([*said.terms.to_list(), *named["term"].unique().to_list()])
        shape = len(posts), len(vocabulary.terms)
        columns = vocabulary.columns(said.terms)[said.counts.indices]
        terms = scipy.sparse.csr_array((said.counts.data, columns, said.counts.indptr), shape).sorted_indices()
        places = named["post"].to_numpy().astype(np.int32), vocabulary.columns(named["term"])
        names = scipy.sparse.csr_array((named["weight"].to_numpy(), places), shape)

        certainty = np.zeros(len(posts), np.float32)
        victims = mentions.filter(role="victim")
        np.maximum.at(certainty, victims["post"].to_numpy(), victims["weight"].to_numpy())
        columns_of_totals = [
            np.ones(len(posts), np.float32),
            posts["score"].cast(pl.Float32).to_numpy(),
            certainty,
            *(posts[name].to_numpy() for name in ("follow_up", "kinds", "meaning")),
        ]
        days = (posts["date"].dt.epoch("ms") / 86_400_000).fill_null(UNDATED).to_numpy()
        return cls(days, days, days, np.column_stack(columns_of_totals), terms, names, vocabulary)

    @classmethod
    def of_incidents(cls, incidents: Sequence[Incident]) -> Profiles:
        totals, terms, names = zip(*(it._arrays for it in incidents), strict=True)
        keys, words, values = map(np.concatenate, zip(*terms, *names, strict=True))
        keys, columns = np.unique(keys, return_inverse=True)
        distinct = np.empty(len(keys), object)
        distinct[columns] = words
        starts = np.array([0, *accumulate(len(row.keys) for row in (*terms, *names))], np.int32)

        def matrix(starts: NDArray[np.int32]) -> scipy.sparse.csr_array:
            cells = slice(starts[0], starts[-1])
            parts = values[cells], columns[cells].astype(np.int32), starts - starts[0]
            return scipy.sparse.csr_array(parts, (len(incidents), len(keys)))

        first, last, days = np.array([(it.first, it.last, it.days) for it in incidents]).T
        matrices = matrix(starts[: len(terms) + 1]), matrix(starts[len(terms) :])
        return cls(first, last, days, np.array(totals), *matrices, Vocabulary(distinct, keys))

    def incident(self, row: int) -> Incident:
        def heaviest(matrix: scipy.sparse.csr_array) -> dict[str, float]:
            cells = slice(*matrix.indptr[row : row + 2])
            columns, values = matrix.indices[cells], matrix.data[cells]
            kept = np.argsort(-values * self.vocabulary.rarity[columns], kind="stable")[:_MOST_STORED_TERMS]
            return dict(zip(self.vocabulary.terms[columns[kept]].tolist(), values[kept].tolist(), strict=True))

        first, last, days = (float(days[row]) for days in (self.first, self.last, self.days))
        return Incident(first, last, days, self.totals[row].tolist(), heaviest(self.terms), heaviest(self.names))

    def take(self, rows: Positions) -> Profiles:
        times = self.first[rows], self.last[rows], self.days[rows]
        return Profiles(*times, self.totals[rows], self.terms[rows], self.names[rows], self.vocabulary)

    def merged(self, groups: Positions, rows: Positions | None = None) -> Profiles:
        """A row for each group. `groups` numbers them from 0, and gives that of each of `rows`, by default all."""
        rows, sizes = np.arange(len(self)) if rows is None else rows, np.bincount(groups)
        members, starts = rows[groups.argsort(kind="stable")].astype(np.int32), np.append(0, sizes.cumsum())
        sums = scipy.sparse.csr_array(
            (np.ones(len(rows), np.float32), members, starts.astype(np.int32)), (len(sizes), len(self))
        )
        first, last = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
        np.minimum.at(first, groups, self.first[rows])
        np.maximum.at(last, groups, self.last[rows])
        terms, names = sums @ self.terms, sums @ self.names
        terms.sort_indices()
        names.sort_indices()
        return Profiles(first, last, sums @ self.days, sums @ self.totals, terms, names, self.vocabulary)


class Vocabulary:
    """The columns of the term matrices. The rarest come first, and so do a row's rarest cells."""

    def __init__(self, terms: NDArray[np.object_], keys: Positions) -> None:
        """`keys` has the `_sort_key` of each term, and ascends."""
        self.terms = terms
        self.rarity: Floats = (1 - (keys >> 56) / 100).astype(np.float32)
        self.marks: NDArray[np.str_] = (keys >> 48 & 0xFF).astype(np.uint32).view("U1")
        """Each term's mark, or an empty string."""

    @classmethod
    def of(cls, terms: Iterable[str]) -> Vocabulary:
        row = _Row.of(dict.fromkeys(terms, 0.0))
        return cls(row.terms, row.keys)

    def columns(self, terms: pl.Series) -> NDArray[np.int32]:
        return terms.cast(pl.Enum(self.terms.tolist())).to_physical().to_numpy().astype(np.int32)


@lru_cache(maxsize=100_000)
def _sort_key(term: str) -> int:
    """A number that stands for the term: a byte for how common it is, a byte for its mark, and six of its digest."""
    commonness = round(100 * (1 - rarity_of(term.lstrip("".join(MARKS.values())))))
    mark = ord(term[0]) if term[0] in punctuation else 0
    return commonness << 56 | mark << 48 | int.from_bytes(blake2b(term.encode(), digest_size=6).digest())


def _name_terms(mentions: pl.DataFrame) -> pl.DataFrame:
    """`post`, `term` and `weight`, from `name_mentions`."""
    names = mentions.select("name", "role").unique()
    terms = string_lists(_terms_of_name(*name) for name in names.iter_rows())
    each = mentions.join(names.with_columns(term=terms).explode("term").drop_nulls(), ["name", "role"])
    return each.group_by("post", "term").agg(pl.max("weight").cast(pl.Float32))


def _terms_of_name(name: str, role: str) -> list[str]:
    """Its words. For a victim also its whole and, since "M&S" is "Marks & Spencer", its initials."""
    words = name_words(name)
    stems = [term for word in words if (term := stem(word))]
    if role != "victim":
        return [MARKS[role] + term for term in stems]
    spelt_out = [parts for parts in (words, [word for word in words if word not in STOP_WORDS]) if len(parts) > 1]
    initials = ["".join(word[0] for word in parts) for parts in spelt_out if len(parts) > 2 or "&" in name]
    starts = [START_OF_NAME + term[:_FIRST_LETTERS] for term in stems if rarity_of(term) >= _LEAST_RARITY_OF_A_NAME]
    return [*stems, *starts, *(WHOLE_NAME + key for key in (name_key(name), *initials))]
