"""Words: what counts as one, and how their spellings are evened out."""

import re
import unicodedata
from functools import lru_cache

import polars as pl

from groundswell.analysis import terms
from groundswell.text.stop_words import PAPER_STOP_WORDS

GENERIC_HEADS = frozenset({"model", "approach", "method", "algorithm", "technique", "based", "style"})
HYPHENS = "-‐‑–"
LONGEST_PHRASE = 15

_LETTERS = r"(?:\d(?:[.,]\d+)+|[\w\u0300-\u036f])+"
_JOINT = rf"[{HYPHENS}'’+&]|-,? (?:(?:and|or|to) )?|\(\d\)-"
TOKEN = re.compile(
    r"https?://\S+|[Ii]n (?:vivo|vitro|situ|silico|utero)\b"
    rf"|(?:\)-)?{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*(?:\+\+)?|\S"
)
"""A word as a reader sees it ("part-of-speech", "GPT-3.5", "pre- and postoperative"), or else one mark.

The end of "(RAG)-based" counts as a mark. Polars reads this pattern too.
"""

_PART = re.compile(r"[^\W_]+(?:\+\+)?")
_POSSESSIVE = re.compile(r"['’]s\b")
_ARTICLES = frozenset({"a", "an", "the"})
_LONGEST_TO_REMEMBER = 100
_IRREGULAR = {
    "corpora": "corpus",
    "matrices": "matrix",
    "indices": "index",
    "vertices": "vertex",
    "criteria": "criterion",
    "automata": "automaton",
    "lexica": "lexicon",
    "caches": "cache",
    "headaches": "headache",
    "movies": "movie",
    **{word: word for word in ("series", "species", "news", "does", "always")},
    **{word + plural: word for word in ("bias", "lens", "atlas", "gas", "virus") for plural in ("", "es")},
}
_ENDINGS = [
    (re.compile(ending), replacement)
    for ending, replacement in [
        (r"(ly|the|gno|ero)ses$", r"\1sis"),
        (r"(?<=..)ies$", "y"),
        (r"(ss|x|ch|sh)es$", r"\1"),
        (r"(?<=..[^sui])(?<!ic)s$", ""),
        (r"(?<=...)(?<!prom)is(ation|ing|ed|er)$", r"iz\1"),
        (r"(?<=mod|lab)ell(?=ing|ed)", "el"),
        (r"(?<=...)our$", "or"),
    ]
]
_ANY_ENDING = re.compile(r"s$|is[aie]|ell|our$")


@lru_cache(maxsize=200_000)
def plain_word(word: str) -> str:
    """Lower case, singular and in one spelling. The result is for comparing, not for showing."""
    if word[:-1].isupper() and len(word) <= 6:
        return word.removesuffix("s").lower() if len(word) > 2 else word.lower()
    word = word.lower()
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending, replacement in _ENDINGS if _ANY_ENDING.search(word) else ():
        word = ending.sub(replacement, word)
    return word


def plain_words(phrase: str) -> list[str]:
    """A phrase's plain words, without hyphens, possessives or articles. The A of "vitamin A" is kept."""
    return list(_plain_words(phrase) if len(phrase) < _LONGEST_TO_REMEMBER else _plain_words.__wrapped__(phrase))


@lru_cache(maxsize=200_000)
def _plain_words(phrase: str) -> tuple[str, ...]:
    parts = _PART.findall(_POSSESSIVE.sub("", unicodedata.normalize("NFKC", phrase)))
    kept = [part for place, part in enumerate(parts) if part.lower() not in _ARTICLES or (part == "A" and place)]
    return tuple(map(plain_word, kept))


def content_words(text: pl.Expr) -> pl.Expr:
    """The list of a text's words, in lower case and without stop words."""
    return terms.words(text).list.filter(~pl.element().is_in(sorted(PAPER_STOP_WORDS)))


def spaced(text: pl.Expr) -> pl.Expr:
    """Lower-case words with one space around each, so that a search for one text in another finds whole words."""
    padded = pl.concat_str(pl.lit(" "), text.str.to_lowercase(), pl.lit(" "))
    return padded.str.replace_all(r"[^\p{L}\p{N}]{2,}|[^\p{L}\p{N} ]", " ")  # Single spaces are left alone.


def shared_start(one: str, other: str) -> int:
    """How many letters two words begin with in common."""
    differing = (place for place, (first, second) in enumerate(zip(one, other, strict=False)) if first != second)
    return next(differing, min(len(one), len(other)))
