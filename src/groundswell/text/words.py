"""Posts to words, prepared as in Nabil, Aly and Atiya (2016), and the general embeddings of those words."""

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load

from groundswell.text.hashtags import splitter
from groundswell.text.model_folder import SHIPPED, ModelFolder

START, END, UNKNOWN, TOPIC = "<start>", "<end>", "<unknown>", "<topic>"
SMILE, FROWN = "<smile>", "<frown>"
TOPIC_MARK = "\ue000"
"""A private-use character that a job puts before a topic's name. It becomes the word TOPIC."""
GRU_KIND = "sentiment-gru"
WORDS_FILE, WEIGHTS_FILE, GRU_FILE = "words.txt.xz", "weights.safetensors", "gru.onnx"

_PLAIN = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "\ufe0f": "", "\u200d": ""}
_PLAIN |= {"’": "'", "‘": "'", "“": '"', "”": '"', "…": "..."}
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
_STRETCHED = "|".join(f"({letter}{letter}){letter}+" for letter in [*ascii_lowercase, "!", r"\?", r"\."])
_TWO_OF_IT = "".join(f"${{{group}}}" for group in range(1, _STRETCHED.count("|") + 2))


def plain(texts: pl.Series) -> pl.Series:
    """Without HTML escapes, curly quotes and the invisible parts of emoji."""
    return texts.str.replace_many(_PLAIN)


def words(texts: Sequence[str | None] | pl.Series, *, split_hashtags: bool = True) -> pl.Series:
    """Each text as a list of lower-case words, from START to END, with the words of its hashtags last."""
    return joined(prepared(texts, split_hashtags=split_hashtags))


def prepared(texts: Sequence[str | None] | pl.Series, *, split_hashtags: bool = True) -> pl.DataFrame:
    """Lists of words: `body`, and `in_tags` if any hashtag was split."""
    tokens = plain(pl.Series("body", texts, pl.String).fill_null("")).str.extract_all(_TOKEN)
    distinct = tokens.explode().drop_nulls().unique()
    columns = [pl.col("body").list.eval(pl.element().replace_strict(distinct, _normalised(distinct)))]
    tags = distinct.filter(distinct.str.contains("^#."))
    if split_hashtags and len(tags):
        own_tags = pl.col("body").list.filter(pl.element().str.starts_with("#") & (pl.element() != "#"))
        spaced = own_tags.list.eval(pl.element().replace_strict(tags, _spaced(tags))).list.join(" ")
        columns.append(spaced.str.extract_all("[^0-9_ ]+").alias("in_tags"))
    return tokens.to_frame().select(columns)


def joined(parts: pl.DataFrame) -> pl.Series:
    return parts.select(words=pl.concat_list(pl.lit(START), *parts.columns, pl.lit(END))).to_series()


def _normalised(tokens: pl.Series) -> pl.Series:
    token = pl.first()
    kinds = [pl.when(token.str.contains(f"^(?:{pattern})$")).then(pl.lit(kind)) for kind, pattern in _KINDS.items()]
    topic = pl.when(token == TOPIC_MARK).then(pl.lit(TOPIC))
    word = token.str.to_lowercase().str.replace_all(_STRETCHED, _TWO_OF_IT)
    return tokens.to_frame().select(pl.coalesce(*kinds, topic, word)).to_series()


def _spaced(tags: pl.Series) -> pl.Series:
    names = tags.str.slice(1).to_list()
    parts = splitter().split(names)
    spaced = pl.Series([" ".join(parts[name]) for name in names], dtype=pl.String)
    return spaced.str.to_lowercase().str.replace_all(_STRETCHED, _TWO_OF_IT)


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

    def batch(self, texts: Sequence[int]) -> NDArray[np.int32]:
        """A column for each of `texts` and a row for each step. -1 fills what a shorter text leaves."""
        lengths = self.lengths[texts]
        steps = np.arange(lengths.max())[:, None]
        return np.where(steps < lengths, self.ids.take(self.starts[texts] + steps, mode="clip"), -1)


def stored_words(model: ModelFolder) -> list[str]:
    """A GRU's vocabulary. The first word is UNKNOWN."""
    return lzma.decompress(model.files[WORDS_FILE]).decode().split("\n")


def stored_weights(model: ModelFolder) -> dict[str, NDArray[np.float32]]:
    """A GRU's weights, with its int8 embeddings brought back to float32."""
    stored = load(model.files[WEIGHTS_FILE])
    return {
        name: (value * stored.get(f"{name}.scales", 1)).astype(np.float32)
        for name, value in stored.items()
        if not name.endswith(".scales")
    }


@cache
def general_embeddings() -> tuple[list[str], NDArray[np.float32]]:
    """The shipped skip-gram vectors, commonest word first, after UNKNOWN and TOPIC."""
    model = ModelFolder.load(SHIPPED / "sentiment-fast", GRU_KIND)
    return stored_words(model), stored_weights(model)["general.weight"]
