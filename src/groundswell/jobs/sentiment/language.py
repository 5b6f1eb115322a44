"""Telling which posts are not English. A post is taken for English unless its words say otherwise."""

import io
from functools import cache

import polars as pl

from groundswell.text.model_folder import SHIPPED, ModelFolder

LEAST_EVIDENCE = -2.0
"""In powers of ten: how much commoner the words are in English than in the language that suits each best."""
_OTHER_SCRIPT = r"[\p{L}&&\P{Latin}&&\P{Common}][\p{L}\p{M}&&\P{Latin}&&\P{Common}]"


@cache
def _word_evidence() -> pl.DataFrame:
    table = ModelFolder.load(SHIPPED / "sentiment-english", "word-evidence").files["words.parquet"]
    return pl.read_parquet(io.BytesIO(table))


def evidence(words: pl.Series) -> pl.Series:
    """For lists of prepared words."""
    table = _word_evidence()
    known = pl.element().replace_strict(table["word"], table["tenths"].cast(pl.Int32), default=0)
    other_script = pl.element().str.count_matches(_OTHER_SCRIPT).cast(pl.Int32) * ~pl.element().str.starts_with("#")
    return words.list.eval(known / 10 + other_script * LEAST_EVIDENCE).list.sum()


def is_english(words: pl.Series) -> pl.Series:
    return evidence(words) > LEAST_EVIDENCE
