"""Texts as arrays of numbers, one for each word, so that NumPy can work on many at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class WordIds:
    """Many texts' words as rows of an embedding table, end to end."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, texts: pl.Series, vocabulary: pl.Enum, most: int | None = None) -> "WordIds":
        """Up to `most` words of each list in `texts`. A word outside the vocabulary is its first word."""
        ids = texts.explode().cast(vocabulary, strict=False).to_physical().fill_null(0).cast(pl.Int32)
        lengths = texts.list.len().to_numpy().astype(np.int64)
        return cls(ids.to_numpy(), lengths.cumsum() - lengths, lengths.clip(0, most))

    @classmethod
    def end_to_end(cls, ids: NDArray[np.int32], lengths: NDArray[np.integer]) -> "WordIds":
        counts = lengths.astype(np.int64)
        return cls(ids, counts.cumsum() - counts, counts)

    def batch(self, texts: Sequence[int]) -> NDArray[np.int32]:
        """A column for each of `texts` and a row for each step. -1 fills what a shorter text leaves."""
        lengths = self.lengths[texts]
        steps = np.arange(lengths.max())[:, None]
        return np.where(steps < lengths, self.ids.take(self.starts[texts] + steps, mode="clip"), -1)

    def totals(self, values: NDArray[np.integer]) -> NDArray[np.int64]:
        """For each text, the sum of its words' `values`."""
        return self._sums(_running(values.take(self.ids)))

    def expanded(self, parts: "WordIds") -> "WordIds":
        """With each id replaced by the words of that text of `parts`."""
        sizes = parts.lengths.take(self.ids)
        ids = parts.ids.take(runs(parts.starts.take(self.ids), sizes))
        return WordIds.end_to_end(ids, self._sums(_running(sizes)))

    def only(self, wanted: NDArray[np.bool_]) -> "WordIds":
        """Without the words that are not `wanted`, which has a flag for each row of the table."""
        places = np.flatnonzero(wanted.take(self.ids))
        return WordIds.end_to_end(self.ids.take(places), np.diff(places.searchsorted(self.starts), append=len(places)))

    def of_texts(self, wanted: NDArray[np.bool_]) -> "WordIds":
        """Without the texts that are not `wanted`."""
        return WordIds.end_to_end(self.ids[wanted.repeat(self.lengths)], self.lengths[wanted])

    def spelt(self, written: pl.Series) -> pl.Series:
        """Each text as one string, from the strings of the table's rows."""
        words = written.rechunk().gather(self.ids)  # Gathering from two chunks takes five times as long.
        joined = pl.lit(words.str.join().cast(pl.Binary).new_from_index(0, len(self.starts)))
        offsets = _running(written.str.len_bytes().to_numpy().take(self.ids))
        texts = joined.bin.slice(pl.Series(offsets.take(self.starts)), pl.Series(self._sums(offsets)))
        return pl.select(texts.cast(pl.String)).to_series()

    def _sums(self, running: NDArray[np.int64]) -> NDArray[np.int64]:
        return running.take(self.starts + self.lengths) - running.take(self.starts)


class WordTable:
    """A number for each word of a vocabulary. Words are known by their hashes, which are quick to sort and to seek."""

    def __init__(self, words: pl.Series, numbers: NDArray[np.integer] | None = None) -> None:
        """Unless `numbers` is given, a word's number is its position."""
        hashes = words.hash().to_numpy()
        order = hashes.argsort()
        self._hashes = hashes[order]
        self._numbers = (order if numbers is None else numbers[order]).astype(np.int32)

    def of(self, words: pl.Series, missing: int = 0) -> NDArray[np.int32]:
        hashes = words.hash().to_numpy()
        order, places = hashes.argsort(), np.empty(len(words), np.int64)
        places[order] = self._hashes.searchsorted(hashes[order])  # Searches in order stay in the cache.
        found = self._hashes.take(places, mode="clip") == hashes
        return np.where(found, self._numbers.take(places, mode="clip"), np.int32(missing))


def numbered(lists: pl.Series) -> tuple[pl.Series, WordIds]:
    """The strings in `lists`, with few repeats, and each list as positions among them.

    Each string is written to a slot of a hash table. The few that find another string left there stand for themselves.
    """
    strings = lists.explode(empty_as_null=False)
    hashes, places = strings.hash().to_numpy(), np.arange(len(strings), dtype=np.int32)
    bits = len(strings).bit_length()
    slots, table = (hashes >> (64 - bits)).view(np.int64), np.empty(2**bits, np.int32)
    table[slots] = places
    same = table.take(slots)
    np.copyto(same, places, where=hashes.take(same) != hashes)
    kept = np.flatnonzero(same == places)
    places[kept] = np.arange(len(kept))
    return strings.gather(kept), WordIds.end_to_end(places.take(same), lists.list.len().to_numpy())


def _running(values: NDArray[np.integer]) -> NDArray[np.int64]:
    """The sum before each value, and then that of all."""
    running = np.zeros(len(values) + 1, np.int64)
    running[1:] = values
    return running.cumsum(out=running)


def runs(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ranges that begin at `starts`, end to end."""
    places: NDArray[np.int64] = (starts + lengths - lengths.cumsum()).repeat(lengths)
    places += np.arange(len(places))
    return places
