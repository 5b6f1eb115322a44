"""The terms of a post, and how rare each is.

Rarity comes from a shipped table and not from the input, so that two incidents compare the same in any company.
"""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from groundswell.analysis.terms import TermCounts, term_matrix
from groundswell.jobs.events.detection.encoder import string_lists
from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.text.hashtags import splitter
from groundswell.text.stop_words import STOP_WORDS

KIND = "incident-merging"
RARITY_FILE = "rarity.parquet"
AMOUNT = "#"
"""The mark of a term that stands for a large number, rounded."""
_UNITS = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_WORD = rf"\d+(?:[.,]\d+)*[ -]?(?i:{'|'.join(_UNITS)})\b|\d+(?:[.,]\d+)+|#?[\p{{L}}\p{{N}}]+"
_NUMBER = re.compile(rf"([0-9]{{1,3}}(?:,?[0-9]{{3}}){{0,4}}(?:\.[0-9]+)?)[ -]?({'|'.join(_UNITS)})?")
_YEAR, _LEAST_AMOUNT = re.compile(r"(?:19|20)\d\d"), 100
_STEM, _MOST_WORDS = 8, 80
_ENDING = re.compile(r"(?<=\w{3})(?:e?s|ed|ing|e)$")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@cache
def shipped_model() -> ModelFolder:
    return ModelFolder.load(SHIPPED / "incidents", KIND)


@cache
def _rarities() -> dict[str, float]:
    table = pl.read_parquet(io.BytesIO(shipped_model().files[RARITY_FILE]))
    return dict(zip(table["term"].to_list(), (table["percent"] / 100).to_list(), strict=True))


def rarity_of(term: str) -> float:
    """From near 0 for the commonest terms to 1 for those that the table lacks."""
    return _rarities().get(term, 1.0)


def rarity(terms: Iterable[str]) -> NDArray[np.float32]:
    return np.fromiter(map(rarity_of, terms), np.float32)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The first letters of a word, without case, accents or an ending such as -ed. Empty for a stop word."""
    letters = word.casefold()
    if not letters.isascii():
        letters = "".join(c for c in unicodedata.normalize("NFKD", letters) if not unicodedata.combining(c))
    if letters in STOP_WORDS and not (word.isupper() and len(word) > 1):
        return ""
    return _ENDING.sub("", letters)[:_STEM]


def _amounts(word: str) -> list[str]:
    """A large number to one digit and to two, so that "8.9M", "8,923,662" and "9 million" have a term in common."""
    if not (number := _NUMBER.fullmatch(word.lower())) or _YEAR.fullmatch(word):
        return []
    value = float(number[1].replace(",", "")) * _UNITS.get(number[2], 1)
    return [f"{AMOUNT}{value:.{decimals}e}" for decimals in (0, 1)] if value >= _LEAST_AMOUNT else []


def terms_of(texts: pl.Series) -> TermCounts:
    """1 where a text has a term. Hashtags and words such as HomeDepot count both whole and by their parts."""
    words = TermCounts.of(texts, lambda text: text.str.extract_all(_WORD).list.head(_MOST_WORDS))
    written = words.terms.to_list()
    tags = [word[1:] for word in written if word[0] == "#"]
    split = splitter().split(tags) if tags else {}

    def stems(word: str) -> list[str]:
        if word[0].isdigit() and (amounts := _amounts(word)):
            return amounts
        parts = split[word[1:]] if word[0] == "#" else _PART.findall(word) if not word[1:].islower() else []
        return [term for term in {stem(word.lstrip("#")), *map(stem, parts if len(parts) > 1 else ())} if term]

    of_words = string_lists(map(stems, written))
    terms = of_words.explode().drop_nulls().unique().sort()
    return TermCounts(scipy.sparse.csr_array((words.counts @ term_matrix(of_words, terms)).sign()), terms)
