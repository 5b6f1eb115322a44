"""Finding where a post names a topic, and marking the place for the models."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.errors import GroundswellError
from groundswell.text.words import TOPIC_MARK, plain

_JOINT = r"[\s_.'-]{0,2}"
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\s_.'’-]")


def _spelling(topic: str) -> str:
    """A pattern for Python and Polars alike, under which "Acme Air", "acme-air" and "AcmeAir" are one name."""
    name = topic.strip().lstrip("#@") or topic
    words = [
        _JOINT.join(map(_escaped, _PART.findall(word))) if word.isascii() else _escaped(word.replace("’", "'"))
        for word in name.split()
    ]
    lead = r"\." if name.startswith(".") else ""
    return f"(?i:{lead}{_JOINT.join(filter(None, words)) or _escaped(name)})"


def _escaped(text: str) -> str:
    return re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", text)


@lru_cache(maxsize=4096)
def _mention(topic: str) -> re.Pattern[str]:
    """The name as a whole word, or as the first or a later word of a tag or user name: @AcmeHelp, #BoycottAcme."""
    name = _spelling(topic)
    word_ends = r"(?![a-z])(?:(?<![A-Z])|(?![A-Z]{2}))"
    in_tag = rf"[#@](?:\w{{0,40}}?(?:_|[a-z0-9](?=[A-Z])))?{name}{word_ends}"
    return re.compile(rf"(?P<link>https?://\S+)|{in_tag}|(?<![\w#@]){name}(?!\w)")


def marked(texts: pl.Series, topics: Sequence[str | None] | pl.Series) -> pl.Series:
    """Each text with TOPIC_MARK before every mention of its own topic."""

    def mark(found: re.Match[str]) -> str:
        return found[0] if found["link"] else TOPIC_MARK + found[0]

    pairs = zip(plain(unmarked(texts)), topics, strict=True)
    return pl.Series(
        texts.name, [_mention(topic).sub(mark, text) if text and topic else text for text, topic in pairs], pl.String
    )


def mentions(text: str, topic: str) -> bool:
    return any(not found["link"] for found in _mention(topic).finditer(text))


def has_topic(texts: pl.Series) -> NDArray[np.bool_]:
    return texts.str.contains(TOPIC_MARK, literal=True).fill_null(False).to_numpy()


def unmarked(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(TOPIC_MARK, " ", literal=True)


def rows_naming(texts: pl.Series, topics: Sequence[str]) -> pl.DataFrame:
    """`row`, `topic` and `marked` for each text and each topic that it names, and once for each empty text."""
    if not all(topic.strip() for topic in topics):
        raise GroundswellError("A topic is blank. Give each one a name, as in --topic Acme.")
    posts = plain(texts).to_frame("text").with_row_index("row")
    parts = []
    for topic in topics:
        likely = posts.filter(pl.col("text").str.contains(_spelling(topic)))
        found = likely.select("row", topic=pl.lit(topic), marked=marked(likely["text"], [topic] * len(likely)))
        parts.append(found.filter(has_topic(found["marked"])))
    empty = posts.filter(pl.col("text").is_null()).select("row")
    return pl.concat([*parts, empty], how="diagonal").sort("row", maintain_order=True)
