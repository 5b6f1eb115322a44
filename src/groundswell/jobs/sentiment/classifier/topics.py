"""Marking for the networks where a text names its topic."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.text.cleaning import plain
from groundswell.text.matching import replace_name
from groundswell.text.words import TOPIC_MARK


def marked(texts: pl.Series, topics: Sequence[str | None] | pl.Series | None) -> pl.Series:
    """Each text with TOPIC_MARK before every mention of its own topic, and nowhere else."""
    texts = texts.str.replace_all(TOPIC_MARK, " ", literal=True)
    if topics is None:
        return texts
    pairs = zip(plain(texts), topics, strict=True)
    return pl.Series(
        texts.name,
        [replace_name(text, topic, TOPIC_MARK.__add__) if text and topic else text for text, topic in pairs],
        pl.String,
    )


def has_topic(texts: pl.Series) -> NDArray[np.bool_]:
    """Whether each text has a topic marked."""
    return np.array([TOPIC_MARK in (text or "") for text in texts.to_list()], bool)
