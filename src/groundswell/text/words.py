"""Posts to words, prepared as in Nabil, Aly and Atiya (2016), and the general embeddings of those words."""

import lzma
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.text.cleaning import plain
from groundswell.text.hashtags import split_tags
from groundswell.text.word_ids import WordIds, numbered, runs

START, END, UNKNOWN, TOPIC = "<start>", "<end>", "<unknown>", "<topic>"
SMILE, FROWN = "<smile>", "<frown>"
TOPIC_MARK = "\ue000"
"""A private-use character that a job puts before a topic's name. It becomes the word TOPIC."""
UNREAD = " "
"""No word starts with a space, so a GRU takes for UNKNOWN any word that has one before it in its vocabulary."""
GRU_KIND = "sentiment-gru"
WORDS_FILE, WEIGHTS_FILE = "words.txt.xz", "weights.safetensors"

_END_OF_WORD = r"(?-u:\b)"  # The Unicode boundary would put the regex engine on its slow path for every emoji.
_KINDS = {
    "<url>": r"(?:https?://|www\.)\S+",
    "<user>": r"@\w+",
    SMILE: rf"[:;=]'?-?[)\]]+|[:;=]-?[dDpP]+{_END_OF_WORD}|\(-?[:;]|\^_*\^",
    FROWN: r"[:;=]'?-?[(\[]+|[:=]-?[/\\]+|-_+-|</3+",
    "<heart>": r"<3+",
    "<number>": r"[0-9]+(?:[.,:/][0-9]+)*",
}
_TOKEN = "|".join([*_KINDS.values(), r"#\w+", rf"'(?i-u:s|ve|t|re|d|ll|m){_END_OF_WORD}", r"\w+|\.{2,}|!+|\?+|\S"])
_WRITTEN = rf"(?:{_TOKEN})\s?"
# For Python, over tokens that stand on lines of their own. A token is whole already, so any character may go on it.
_NAMED = {**_KINDS, TOPIC: TOPIC_MARK}
_NAMED_LINE = re.compile(
    r"\n(?![a-gi-vx-zA-Z])(?:{})(?=\n)".format(
        "|".join("(" + re.sub(r"\\[wS]", ".", pattern.replace(_END_OF_WORD, "")) + ")" for pattern in _NAMED.values())
    )
)
_LINES = {group: f"\n{name}" for group, name in enumerate(_NAMED, 1)}
_STRETCHABLE = np.isin(np.arange(256), list(b"abcdefghijklmnopqrstuvwxyz!?."))
_IN_A_TAG = re.compile("[^0-9_ ]+")
_FEW_TEXTS = 64
"""Up to so many, it does not pay to look for what they share."""


@dataclass(frozen=True)
class Prepared:
    """Many texts as positions in `words`, so that work on a word is done once however often it occurs."""

    words: pl.Series
    """One can come more than once. The last two are START and END."""
    written: pl.Series
    """The first of `words` as the texts have them, each with the space or line break that follows it."""
    body: WordIds
    in_tags: WordIds
    """For each of `written`, the words in it if it is a hashtag."""

    @cached_property
    def tag_words(self) -> WordIds:
        """For each text, the words of its hashtags."""
        if not len(self.in_tags.ids):
            return WordIds(self.in_tags.ids, *np.zeros((2, len(self.body.starts)), np.int64))
        return self.body.only(self.in_tags.lengths > 0).expanded(self.in_tags)

    @cached_property
    def whole(self) -> WordIds:
        """START, the body, the words of its hashtags, and END."""
        body, added = self.body, self.tag_words
        lengths = body.lengths + added.lengths + 2
        whole = WordIds.end_to_end(np.full(lengths.sum(), -1, np.int32), lengths)
        whole.ids[whole.starts], whole.ids[whole.starts + lengths - 1] = len(self.words) - 2, len(self.words) - 1
        whole.ids[runs(whole.starts + 1 + body.lengths, added.lengths)] = added.ids
        whole.ids[whole.ids < 0] = body.ids
        return whole

    def of_texts(self, wanted: NDArray[np.bool_]) -> "Prepared":
        """Without the texts that are not `wanted`."""
        return self if wanted.all() else replace(self, body=self.body.of_texts(wanted))

    def packed(self) -> pl.DataFrame:
        """As one row of lists, to be stored."""
        numbers = [pl.Series(it) for it in (self.body.ids, self.body.lengths, self.in_tags.ids, self.in_tags.lengths)]
        fields = enumerate([self.words, self.written, *numbers])
        return pl.DataFrame({str(place): values.implode() for place, values in fields})

    @classmethod
    def unpacked(cls, row: pl.DataFrame) -> "Prepared":
        words, written, *numbers = (column[0] for column in row)
        ids, lengths, tag_ids, tag_lengths = (values.to_numpy() for values in numbers)
        return cls(words, written, WordIds.end_to_end(ids, lengths), WordIds.end_to_end(tag_ids, tag_lengths))


def words(texts: Sequence[str | None] | pl.Series, *, split_hashtags: bool = True) -> pl.Series:
    """Each text as a list of lower-case words, from START to END, with the words of its hashtags last."""
    found = prepared(texts, split_hashtags=split_hashtags)
    text = np.arange(len(texts), dtype=np.uint32).repeat(found.whole.lengths)
    flat = pl.DataFrame({"text": text, "words": found.words.gather(found.whole.ids)}).set_sorted("text")
    return flat.group_by("text", maintain_order=True).all()["words"]


def prepared(texts: Sequence[str | None] | pl.Series, *, split_hashtags: bool = True) -> Prepared:
    given = texts if isinstance(texts, pl.Series) and texts.dtype == pl.String else pl.Series(texts, dtype=pl.String)
    written, body = _tokens(given.fill_null("") if given.has_nulls() else given)
    tokens = written.str.strip_chars_end().to_list()
    tags = [place for place, token in enumerate(tokens) if token[0] == "#" and token != "#"] if split_hashtags else []
    in_tags = _tag_words([tokens[place][1:] for place in tags]) if tags else []
    sizes = np.zeros(len(tokens), np.int64)
    sizes[tags] = [len(own) for own in in_tags]
    every = pl.Series([*_normalised(tokens), *chain.from_iterable(in_tags), START, END])
    ids = np.arange(len(tokens), len(every) - 2, dtype=np.int32)
    return Prepared(every, written, body, WordIds.end_to_end(ids, sizes))


def _tokens(texts: pl.Series) -> tuple[pl.Series, WordIds]:
    """`Prepared.written` and `Prepared.body`.

    Given one pattern, Polars spends milliseconds learning its states anew. Given one for each of several rows, a thread
    keeps what it learnt, and the threads of the streaming engine last.
    """
    few = len(texts) <= _FEW_TEXTS
    if any(" \n" in text for text in texts.to_list()) if few else texts.str.contains(" \n", literal=True).any():
        texts = texts.str.replace_all(" +\n", "\n")
    if few:
        spaced = pl.Series([*(f"{text} " for text in plain(texts).to_list()), "", ""])
        lists = spaced.str.extract_all(pl.Series([_WRITTEN] * len(spaced))).to_list()[:-2]
        written = pl.Series(list(chain.from_iterable(lists)), dtype=pl.String)
        return written, WordIds.end_to_end(np.arange(len(written), dtype=np.int32), np.array(list(map(len, lists))))
    # No token holds a space, so the pattern need see each stretch between spaces only once.
    stretches, uses = numbered(texts.str.split(" "))
    patterns = pl.Series([_WRITTEN]).new_from_index(0, len(stretches))
    rows = pl.LazyFrame({"text": plain(stretches) + " ", "pattern": patterns})
    found = rows.select(pl.col("text").str.extract_all(pl.col("pattern"))).collect(engine="streaming")
    written, in_stretches = numbered(found.to_series())
    return written, uses.expanded(in_stretches)


def _normalised(tokens: list[str]) -> list[str]:
    lines = _NAMED_LINE.sub(lambda kind: _LINES[kind.lastindex or 0], "\n".join(["", *tokens, ""]))
    return _folded(lines).split("\n")[1:-1]


def _folded(text: str) -> str:
    """In lower case, with no more than two of a letter or a mark in a row."""
    codes = np.frombuffer(text.lower().encode(), np.uint8)
    thirds = np.flatnonzero((codes[2:] == codes[1:-1]) & (codes[2:] == codes[:-2])) + 2
    return np.delete(codes, thirds[_STRETCHABLE[codes[thirds]]]).tobytes().decode()


def _tag_words(names: list[str]) -> list[list[str]]:
    parts = split_tags(names)
    lines = _folded("\n".join(" ".join(parts[name]) for name in names))
    return [_IN_A_TAG.findall(line) for line in lines.split("\n")]


def stored_words(model: ModelFolder) -> list[str]:
    """A GRU's vocabulary. The first word is UNKNOWN."""
    return lzma.decompress(model.files[WORDS_FILE]).decode().split("\n")


def stored_weights(model: ModelFolder) -> dict[str, NDArray[np.float32]]:
    """A GRU's weights, with its int8 embeddings brought back to float32."""
    stored = load(model.files[WEIGHTS_FILE])
    return {
        name: (value * stored.get(f"{name}.scales", 1)).astype(np.float32, copy=False)
        for name, value in stored.items()
        if not name.endswith(".scales")
    }


@cache
def general_embeddings() -> tuple[list[str], NDArray[np.float32]]:
    """The shipped skip-gram vectors, commonest word first, after UNKNOWN and TOPIC."""
    model = ModelFolder.load(SHIPPED / "sentiment-fast", GRU_KIND)
    return [word.removeprefix(UNREAD) for word in stored_words(model)], stored_weights(model)["general.weight"]
