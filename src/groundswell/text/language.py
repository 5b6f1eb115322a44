"""Telling which posts are not English. A post is taken for English unless its words say otherwise."""

import io
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.text.cleaning import plain
from groundswell.text.word_ids import WordTable
from groundswell.text.words import Prepared, prepared

LEAST_EVIDENCE = -20
"""In tenths of a power of ten: how much commoner the words are in English than in the language that suits each best."""
_OWN_WORDS_WEIGHT = 4
_OTHER_SCRIPT = r"[\p{L}&&\P{Latin}&&\P{Common}][\p{L}\p{M}&&\P{Latin}&&\P{Common}]"
_TICKER = r"\$[A-Z]{1,5}"
_NAME = r"\p{Lu}\p{Ll}+(?:(?: \p{Ll}{1,3}){0,2} \p{Lu}\p{Ll}+)+"
_BORROWED = rf'"[^"]*"|[\p{{L}}&&\P{{Latin}}]+|{_NAME}'


@cache
def _word_evidence() -> WordTable:
    stored = ModelFolder.load(SHIPPED / "sentiment-english", "word-evidence").files["words.parquet"]
    table = pl.read_parquet(io.BytesIO(stored))
    return WordTable(table["word"], table["tenths"].to_numpy())


def _evidence(texts: Prepared) -> NDArray[np.int64]:
    other_script = texts.words.str.count_matches(_OTHER_SCRIPT).cast(pl.Int32) * ~texts.words.str.starts_with("#")
    return texts.body.totals(_word_evidence().of(texts.words) + other_script.to_numpy() * LEAST_EVIDENCE)


def is_english(texts: pl.Series, words: Prepared | None = None) -> NDArray[np.bool_]:
    """Whether each text is English. Pass its `words` if they are prepared already."""
    english = _evidence(words or prepared(texts, split_hashtags=False)) > LEAST_EVIDENCE
    if not english.all():
        english[~english] = _only_borrows(texts.filter(~english))
    return english


def _only_borrows(texts: pl.Series) -> NDArray[np.bool_]:
    """Whether what seems foreign is a repeat ("nom nom nom"), a ticker, or a name or quotation in an English post."""
    once = plain(texts).str.replace_all(_TICKER, "").str.split(" ").list.unique(maintain_order=True).list.join(" ")
    own_words = once.str.replace_all(_BORROWED, " ")
    whole, own = np.split(_evidence(prepared(pl.concat([once, own_words]), split_hashtags=False)), 2)
    return (whole > LEAST_EVIDENCE) | (whole + _OWN_WORDS_WEIGHT * own >= 0)
