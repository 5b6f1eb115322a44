"""Cutting posts into clauses, and finding the words in each. It all works on the numbers of words, not on strings."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.text.word_ids import WordIds, WordTable, runs
from groundswell.text.words import Prepared, prepared

if TYPE_CHECKING:
    from scipy import sparse

Flags = NDArray[np.bool_]


class _Kind(IntEnum):
    WORD, NUMBER, AND, CONTRAST, SLASH, DASH, CLOSER, COMMA, STOP, OUTCRY = range(10)


_WORDS_OF_A_KIND = {
    _Kind.NUMBER: "<number>",
    _Kind.AND: "and",
    _Kind.CONTRAST: "but however although except whereas",
    _Kind.SLASH: "/",
    _Kind.DASH: "- – —",
    _Kind.CLOSER: "\" ' )",
    _Kind.COMMA: ",",
    _Kind.STOP: ". ;",
    _Kind.OUTCRY: "! !! ? ?? ..",
}


@cache
def _kinds() -> WordTable:
    kinds = {word: int(kind) for kind, words in _WORDS_OF_A_KIND.items() for word in words.split()}
    return WordTable(pl.Series(list(kinds)), np.array(list(kinds.values())))


@dataclass(frozen=True)
class Clauses:
    """The clauses of some posts, in order."""

    words: Prepared
    """With a text for each clause."""
    post: NDArray[np.int64]
    """The position of each one's post."""
    contrasts: Flags
    """Whether it opens with a word such as "but"."""
    stretch: NDArray[np.int64]
    """The number of its stretch of clauses, which runs up to a full stop or a "but"."""
    terms: pl.Series
    """The words that can tell a subject, in lower case. One can come more than once."""
    own_terms: tuple[WordIds, WordIds]
    """Each clause's positions in `terms`: those of its body, and those of the words in its hashtags."""

    @classmethod
    def of(cls, texts: pl.Series | Prepared) -> "Clauses":
        posts = texts if isinstance(texts, Prepared) else prepared(texts)
        ids, written = posts.body.ids, posts.written
        kind = _kinds().of(posts.words).astype(np.uint8).take(ids)
        glued = (written.str.strip_chars_end() == written).to_numpy().take(ids)
        ends_line = written.str.contains_any(["\n", "\r"]).to_numpy().take(ids)
        ends_clause, ends_sentence = _endings(kind, glued)

        opens_stretch = (kind == _Kind.CONTRAST.value) | np.roll(ends_sentence | ends_line, 1)
        opens_stretch[posts.body.starts[posts.body.lengths > 0]] = True
        starts = np.flatnonzero(opens_stretch | (kind == _Kind.AND.value) | np.roll(ends_clause, 1))
        words = replace(posts, body=WordIds(ids, starts, np.diff(starts, append=len(ids))))
        counts = np.diff(starts.searchsorted(posts.body.starts), append=len(starts))
        post = np.arange(len(counts)).repeat(counts)
        terms, in_body = _terms(words, kind, glued)
        own_terms = replace(words.body, ids=in_body), words.tag_words
        return cls(words, post, kind[starts] == _Kind.CONTRAST, opens_stretch[starts].cumsum(), terms, own_terms)

    def texts(self) -> pl.Series:
        """Joined, those of a post give it again, but for runs of spaces."""
        return self.words.body.spelt(self.words.written)


def _endings(kind: NDArray[np.uint8], glued: Flags) -> tuple[Flags, Flags]:
    """Whether each token ends a clause, and a sentence. `glued` says that no space follows it."""
    mark = kind.copy()
    closers = np.flatnonzero((kind == _Kind.CLOSER.value) & np.roll(glued, 1))
    for _ in range(2):  # A quotation mark or bracket passes on the mark before it.
        mark[closers] = mark[closers - 1]
    # A stop within "example.org" ends nothing, but "late!again" is two sentences.
    outcry = (kind == _Kind.OUTCRY.value) & (np.roll(kind, -1) < _Kind.CLOSER.value)
    sentence = ((mark >= _Kind.STOP.value) & ~glued) | outcry
    dash = kind == _Kind.DASH.value
    return ((mark == _Kind.COMMA.value) | (dash & np.roll(dash | ~glued, 1))) & ~glued, sentence


def _terms(texts: Prepared, kind: NDArray[np.uint8], glued: Flags) -> tuple[pl.Series, NDArray[np.int32]]:
    """`Clauses.terms`, and each token's position among them. "4k" is one term, and a link without "http" has none."""
    spelt = texts.written.str.strip_chars_end().str.to_lowercase().str.strip_prefix("#")
    ids, nothing = texts.body.ids.copy(), len(texts.words) - 1
    numbers = np.flatnonzero((kind == _Kind.NUMBER.value) & glued & np.roll(kind == _Kind.WORD.value, -1))
    endings = spelt.gather(ids[numbers + 1])
    is_word = endings.str.contains("^[a-z]")
    numbers, joined = numbers[is_word.to_numpy()], (spelt.gather(ids[numbers]) + endings).filter(is_word)
    ids[numbers], ids[numbers + 1] = len(texts.words) + np.arange(len(numbers)), nothing

    dotted = np.roll((kind == _Kind.STOP.value) & glued, 2) & np.roll(glued, 1)
    slashes, ends = np.flatnonzero(dotted & (kind == _Kind.SLASH.value)), np.flatnonzero(np.append(True, ~glued))
    links = np.unique(ends.searchsorted(slashes, "right"))
    ids[runs(ends[links - 1], ends[links] - ends[links - 1])] = nothing
    return pl.concat([spelt, texts.words[len(spelt) :], joined]), ids


def terms_in(text: str) -> list[str]:
    """The distinct terms of one text, in order. Hashtags are split. Links, handles and marks go."""
    clauses = Clauses.of(pl.Series([text]))
    terms = clauses.terms.gather(np.concatenate([own.ids for own in clauses.own_terms]))
    return terms.filter(terms.str.contains(r"^\w[\w.]*$")).unique(maintain_order=True).to_list()


@dataclass(frozen=True)
class WordBags:
    """Which words of a vocabulary some texts hold."""

    held: "sparse.csr_array"
    """A row for each text and a column for each of `words`, with a 1 where the text has the word."""
    words: NDArray[np.int64]
    """The rising positions, in the vocabulary, of the words that any text has."""

    @classmethod
    def of(cls, clauses: Clauses, vocabulary: WordTable) -> "WordBags":
        """With a text for each clause."""
        from scipy import sparse  # A run too small for themes starts sooner without it.

        positions = vocabulary.of(clauses.terms, -1)
        known = [own.only(positions >= 0) for own in clauses.own_terms]
        found = [positions.take(own.ids) for own in known]
        present = np.bincount(np.concatenate(found)) > 0
        columns, shape = present.cumsum(dtype=np.int32) - 1, (len(clauses.post), present.sum())
        body, tags = (
            sparse.csr_array(
                (np.ones(len(words), np.float32), columns.take(words), np.append(own.starts, len(words))), shape
            )
            for own, words in zip(known, found, strict=True)
        )
        return cls(_flags(body + tags), np.flatnonzero(present))

    def by_post(self, clauses: Clauses) -> "WordBags":
        """With a text for each post that has a clause."""
        from scipy import sparse

        ends = self.held.indptr[np.flatnonzero(np.diff(clauses.post, prepend=-1, append=-2))]
        held = sparse.csr_array((self.held.data, self.held.indices, ends), (len(ends) - 1, len(self.words)), copy=True)
        return replace(self, held=_flags(held))


def _flags(counts: "sparse.csr_array") -> "sparse.csr_array":
    counts.sum_duplicates()  # This also sorts each row, so that sums over it run in one order in any batch.
    counts.data[:] = 1
    return counts
