"""Telling which posts are not English. A post is taken for English unless its words say otherwise."""

import io
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.text.cleaning import plain
from groundswell.text.words import Prepared, prepared

LEAST_EVIDENCE = -20
"""In tenths of a power of ten: how much commoner the words are in English than in the language that suits each best."""
_OWN_WORDS_WEIGHT = 4
_OTHER_SCRIPT = r"[\p{L}&&\P{Latin}&&\P{Common}][\p{L}\p{M}&&\P{Latin}&&\P{Common}]"
_TICKER = r"\$[A-Z]{1,5}"
_NAME = r"\p{Lu}\p{Ll}+(?:(?: \p{Ll}{1,3}){0,2} \p{Lu}\p{Ll}+)+"
_BORROWED = rf'"[^"]*"|[\p{{L}}&&\P{{Latin}}]+|{_NAME}'


@cache
def _word_evidence() -> tuple[pl.Series, NDArray[np.int8]]:
    """Words in sorted order, and the evidence of each."""
    stored = ModelFolder.load(SHIPPED / "sentiment-english", "word-evidence").files["words.parquet"]
    table = pl.read_parquet(io.BytesIO(stored))
    return table["word"].rechunk().set_sorted(), table["tenths"].to_numpy()


def _evidence(texts: Prepared) -> NDArray[np.int64]:
    other_script = texts.words.str.count_matches(_OTHER_SCRIPT).cast(pl.Int32) * ~texts.words.str.starts_with("#")
    known, tenths = _word_evidence()
    rows = known.search_sorted(texts.words).to_numpy() % len(known)
    listed = tenths[rows] * (known.gather(rows) == texts.words).to_numpy()
    return texts.body.totals(listed + other_script.to_numpy() * LEAST_EVIDENCE)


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
