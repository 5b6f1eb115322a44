"""Hashtags to words. A small network scores every stretch of a tag as a word, and the best path through them wins."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby, pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load

from groundswell.model_folder import SHIPPED, ModelFolder

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

LONGEST_WORD = 18
STATISTICS = ("in_posts", "in_general", "capitalised", "as_pair")
"""The lexicon's columns. `as_pair` is how common the entry is as two words, and the column `cut` is where they meet."""
_CHARACTERS_AT_A_TIME = 6000
_TAGS_KEPT = 50_000
"""Tags come again in later posts, and in later stages of a job."""
_HASH_BASE = 0x9E3779B97F4A7C15
_FILTER_BITS = 22


@dataclass(frozen=True)
class Lattice:
    """The candidate words of some tags, as positions in the tags laid end to end."""

    starts: Indices
    ends: Indices
    features: Floats


def code_points(texts: Sequence[str]) -> NDArray[np.uint32]:
    return np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)


def letter_numbers(codes: NDArray[np.uint32]) -> Indices:
    """1 to 26 for lower-case letters and 27 for anything else. 0 is kept for the edge of a word."""
    return np.where((codes >= ord("a")) & (codes <= ord("z")), codes.astype(np.int64) - ord("a") + 1, 27)


def _hashes(codes: NDArray[np.uint32], starts: Indices, ends: Indices) -> NDArray[np.uint64]:
    """A polynomial hash of each stretch, in constant time a stretch."""
    powers, inverses = (np.full(len(codes), pow(_HASH_BASE, sign, 2**64), np.uint64).cumprod() for sign in (1, -1))
    sums = np.concatenate([np.zeros(1, np.uint64), (codes * powers).cumsum()])
    hashes: NDArray[np.uint64] = (sums[ends] - sums[starts]) * inverses[starts] * np.uint64(_HASH_BASE)
    return hashes


def hashed(entries: pl.DataFrame) -> pl.DataFrame:
    """The lexicon as it is stored, ready to search: in order of a `hash`, which takes the place of each `entry`."""
    lengths = entries["entry"].str.len_chars().to_numpy().astype(np.int64)
    hashes = _hashes(code_points(entries["entry"].to_list()), lengths.cumsum() - lengths, lengths.cumsum())
    return entries.drop("entry").with_columns(hash=hashes).sort("hash")


class Lexicon:
    """What is known of words, of pairs of words, and of the letters that follow two others."""

    def __init__(self, entries: pl.DataFrame, trigrams: Floats) -> None:
        """`entries` come from `hashed`."""
        self._hashes, self._cuts = entries["hash"].to_numpy(), entries["cut"].to_numpy()
        self._statistics = entries.select(STATISTICS).to_numpy()
        self._may_hold = np.zeros(2**_FILTER_BITS, bool)
        self._may_hold[self._hashes >> (64 - _FILTER_BITS)] = True
        self._trigrams = trigrams

    def lattice(self, tags: Sequence[str]) -> Lattice:
        codes = code_points(tags)
        upper = (codes >= ord("A")) & (codes <= ord("Z"))
        codes = codes + upper * np.uint32(32)
        sizes = np.array([len(tag) for tag in tags])
        place = np.arange(len(codes)) - np.repeat(sizes.cumsum() - sizes, sizes)
        lasts, spans = np.nonzero(place[:, None] >= np.arange(LONGEST_WORD))
        starts, ends, lengths = lasts - spans, lasts + 1, spans + 1

        known, entries = self._find(_hashes(codes, starts, ends))
        statistics = np.zeros((len(STATISTICS), len(starts)), np.float32)
        statistics[:, known] = self._statistics[entries].T / 16
        pair_meets = np.zeros(len(codes) + 1, np.float32)
        np.maximum.at(pair_meets, starts[known] + self._cuts[entries], statistics[-1, known])
        gaps = np.vstack([_gaps(codes, upper, place == 0), pair_meets])
        passed = gaps[1:].cumsum(axis=1, dtype=np.float64)

        capitals = np.append(0, upper.cumsum())
        capital_share = np.repeat(np.add.reduceat(upper, sizes.cumsum() - sizes, dtype=np.int64) / sizes, sizes)
        columns = [
            *statistics,
            *gaps.take(starts, axis=1),
            *gaps.take(ends, axis=1),
            *(passed.take(lasts, axis=1) - passed.take(starts, axis=1)),
            *self._spelling(codes, starts, lasts),
            lengths / 8,
            1 / lengths,
            upper[starts],
            (capitals[ends] - capitals[starts]) / lengths,
            capital_share[starts],
            letter_numbers(codes)[starts] == 27,
        ]
        return Lattice(starts, ends, np.array(columns, np.float32).T)

    def _find(self, hashes: NDArray[np.uint64]) -> tuple[Indices, Indices]:
        """The positions of the hashes that are in the lexicon, and their entries."""
        likely = np.flatnonzero(self._may_hold[hashes >> (64 - _FILTER_BITS)])
        likely = likely[hashes[likely].argsort()]  # Searches in order stay in the cache.
        entries = self._hashes.searchsorted(hashes[likely]) % len(self._hashes)
        found = self._hashes[entries] == hashes[likely]
        return likely[found], entries[found]

    def _spelling(self, codes: NDArray[np.uint32], starts: Indices, lasts: Indices) -> list[Floats]:
        """How unlike a word the opening, the middle and the close of each stretch are."""
        letters = letter_numbers(codes)
        before, after = np.roll(letters, 1), np.roll(letters, -1)
        opening = self._trigrams[0, 0, letters] + self._trigrams[0, letters, after]
        middle = self._trigrams[np.roll(letters, 2), before, letters].cumsum(dtype=np.float64)
        closing = self._trigrams[before, letters, 0]
        several = lasts > starts
        inner = middle[lasts] - middle[np.minimum(starts + 1, lasts)]
        return [opening[starts] * several / 8, inner / 16, closing[lasts] * several / 4]


def _gaps(codes: NDArray[np.uint32], upper: NDArray[np.bool_], first: NDArray[np.bool_]) -> Floats:
    """What happens in the gap before each character, and after the last: the tag's edge, or a change of kind."""
    digit, underscore = (codes >= ord("0")) & (codes <= ord("9")), codes == ord("_")
    lower = ~(upper | digit | underscore)
    changes = [
        upper & np.roll(lower, 1),
        upper & np.roll(upper, 1) & np.roll(lower & ~first, -1),
        digit != np.roll(digit, 1),
        underscore | np.roll(underscore, 1),
    ]
    rows = np.array([first, *(change & ~first for change in changes)], np.float32)
    return np.hstack([rows, rows[:, :1]])


class Splitter:
    def __init__(self, model: ModelFolder) -> None:
        self._weights = load(model.files["scorer.safetensors"])
        self._lexicon = Lexicon(pl.read_parquet(io.BytesIO(model.files["lexicon.parquet"])), self._weights["trigrams"])
        self._known: dict[str, list[str]] = {}

    def split(self, tags: Sequence[str]) -> dict[str, list[str]]:
        """Each distinct tag, given without its #, and parts that join up to it: Windows10Fail is Windows, 10, Fail."""
        known = self._known = self._known if len(self._known) < _TAGS_KEPT else {}
        distinct = sorted((tag for tag in dict.fromkeys(tags) if tag and tag not in known), key=len)
        ends = zip(accumulate(map(len, distinct)), distinct, strict=True)
        for _, members in groupby(ends, lambda member: member[0] // _CHARACTERS_AT_A_TIME):
            group = [tag for _, tag in members]
            lattice = self._lexicon.lattice(group)
            hidden = np.einsum("hf,fc->hc", self._weights["hidden"], lattice.features.T) + self._weights["bias"]
            scores = np.einsum("h,hc->c", self._weights["output"], hidden.clip(0))
            known.update(zip(group, best_parts(group, lattice, scores), strict=True))
        return {tag: known[tag] for tag in tags if tag}


def best_parts(tags: Sequence[str], lattice: Lattice, scores: Floats) -> list[list[str]]:
    """Viterbi's algorithm, one character at a time across all the tags at once."""
    sizes = np.array([len(tag) for tag in tags])
    offsets = sizes.cumsum() - sizes
    by_end = np.full((sizes.sum() + 1, LONGEST_WORD), -np.inf)
    by_end[lattice.ends, lattice.ends - lattice.starts - 1] = scores
    best, last_word = np.zeros(len(by_end)), np.zeros(len(by_end), np.int64)
    for place in range(1, sizes.max() + 1):
        ends = offsets[sizes >= place] + place
        lengths = np.arange(1, min(place, LONGEST_WORD) + 1)
        totals = by_end[ends, : len(lengths)] + best[ends[:, None] - lengths] * (lengths < place)
        best[ends], last_word[ends] = totals.max(axis=1), totals.argmax(axis=1) + 1
    steps_back = last_word.tolist()
    parts = []
    for tag, offset in zip(tags, offsets.tolist(), strict=True):
        cuts = [len(tag)]
        while cuts[-1]:
            cuts.append(cuts[-1] - steps_back[offset + cuts[-1]])
        parts.append([tag[start:end] for start, end in pairwise(reversed(cuts))])
    return parts


def split_tags(tags: Sequence[str]) -> dict[str, list[str]]:
    """`Splitter.split` by the shipped model, which is loaded only if there is a tag."""
    return splitter().split(tags) if tags else {}


@cache
def splitter() -> Splitter:
    return Splitter(ModelFolder.load(SHIPPED / "hashtags", "hashtags"))
