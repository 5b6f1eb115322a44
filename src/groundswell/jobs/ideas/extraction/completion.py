"""Extending a partly marked phrase to the whole name, term or noun phrase."""

from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.jobs.ideas.canonical.abbreviations import definitions
from groundswell.jobs.ideas.extraction.lexicon import entries
from groundswell.jobs.ideas.extraction.phrasing import Kind, Mask, Places, Words
from groundswell.jobs.ideas.words import plain_word

Hashes = NDArray[np.uint64]

_WORDS_TO_A_HEAD = 3
_MOST_WORDS_ADDED = 6


class Completion:
    """Finds which neighbouring words belong together, within each paper alone.

    `words` are those of each paper's title and abstract in turn.
    """

    def __init__(self, words: Words, abstracts: pl.Series) -> None:
        self._words = words
        content, capitalised = words.are(Kind.CONTENT), words.are(Kind.CAPITALISED)
        self._joinable = content & words.before(content)
        self._pairs = _pairs(words.plain, words.text // 2)
        self._tied = self._like(_defined_pairs(abstracts)) | (self._joinable & _among(_pairs(words.plain), _terms()))

        # Capitals mark a name only in mid-sentence. A title's names are known from its abstract.
        in_a_name = capitalised & words.after(words.are(Kind.LETTERED)) & (words.text % 2 == 1)
        self._needs_next = self._like(self._pairs[in_a_name & words.before(capitalised)])
        # The labelled papers leave out a trailing "model" or "approach", so the canonical phrase adds those.
        heads = content & ~words.are(Kind.MODIFIER | Kind.VERB | Kind.GENERIC)
        leads = np.zeros_like(heads)
        for _ in range(_WORDS_TO_A_HEAD):
            leads = words.are(Kind.MODIFIER) & words.before(heads | leads)
        self._needs_next |= leads
        nouns = words.after(leads) & heads
        for _ in range(_WORDS_TO_A_HEAD):
            nouns |= words.after(nouns) & heads
        self._before_another_noun = nouns & words.before(heads)

    def whole(self, chosen: Mask) -> Mask:
        """The `chosen` words and those that complete them. A pair that is one phrase once is so all through a paper."""
        words = self._words
        tied = self._tied | self._like(self._pairs[chosen & words.before(chosen)])
        # The noun after a dangling modifier may itself be one, as in "interactive reliability diagram".
        needs_next = tied | self._needs_next | (self._before_another_noun & ~chosen)
        for _ in range(_MOST_WORDS_ADDED):
            chosen = chosen | words.after(chosen & needs_next) | (words.before(chosen) & tied)
        return chosen

    def _like(self, pairs: Hashes) -> Mask:
        """Marks the first word of each occurrence of these pairs."""
        return self._joinable & _among(self._pairs, pairs)


def _pairs(plain: Hashes, papers: Places | int = 0) -> Hashes:
    """A hash of each word, the next one and their paper."""
    hashes: Hashes = plain * np.uint64(1_000_003) + np.roll(plain, -1) + np.asarray(papers, np.uint64)
    return hashes


def _among(hashes: Hashes, wanted: Hashes) -> Mask:
    return pl.Series(hashes).is_in(pl.Series(wanted).implode()).to_numpy()


@cache
def _terms() -> Hashes:
    plain = pl.Series([plain_word(word) for term in entries("term") for word in term.split(" ")])
    return _pairs(plain.hash().to_numpy())[::2]


def _defined_pairs(abstracts: pl.Series) -> Hashes:
    """The hashes of neighbouring words within each long form that a paper abbreviates."""
    found = [(row, long) for row, abstract in enumerate(abstracts) for long in definitions(abstract).values()]
    defined = pl.DataFrame(found, {"row": pl.Int64, "long": pl.String}, orient="row")
    words = Words(defined["long"])
    return _pairs(words.plain, defined["row"].to_numpy()[words.text])[words.before(words.are(Kind.CONTENT))]
