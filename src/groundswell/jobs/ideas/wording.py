"""Words: which carry no content, how their spellings are evened out, and where a run of them breaks into phrases."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import polars as pl

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those each every some any all both either neither no other another such several
        i we us our you your he she his her it its they them their one two s what which who whom whose when where how
        why am is are was were be been being has have had do does did can could may might will would shall should must
        of in on at by for from to with within without into onto over under about between among across through via
        during after before against toward towards upon per than as and or but nor if while whether because so not
        also only very more most less then there here thus however""",
    )
)
GENERIC_HEADS = frozenset({"model", "approach", "method", "algorithm", "technique", "based", "style"})
HYPHENS = "-‐‑–"
LONGEST_PHRASE = 15

TOKEN = re.compile(
    r"https?://\S+|\b[Ii]n (?:vivo|vitro|situ|silico|utero)\b"
    rf"|[\w\u0300-\u036f]+(?:(?:[{HYPHENS}'’+&]|(?<=\d)[.,](?=\d))[\w\u0300-\u036f]+)*(?:\+\+)?|\S"
)
"""A word as a reader sees it ("part-of-speech", "Zipf's", "GPT-3.5"), or else one mark."""

_PART = re.compile(r"[^\W_]+(?:\+\+)?")
_BREAKS = frozenset({"for", "with", "via", "using", "in", "on", "by", "through", "versus", "vs", "that", "which"})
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


@lru_cache(maxsize=200_000)
def plain_word(word: str) -> str:
    """Lower case, singular and in one spelling. The result is for comparing, not for showing."""
    if word[:-1].isupper() and len(word) <= 6:
        return word.removesuffix("s").lower() if len(word) > 2 else word.lower()
    word = word.lower()
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def plain_words(phrase: str) -> list[str]:
    """Without hyphens, possessives or articles. A capital A inside a phrase is a name, as in "vitamin A"."""
    parts = _PART.findall(re.sub(r"['’]s\b", "", unicodedata.normalize("NFKC", phrase)))
    return [
        plain_word(part)
        for position, part in enumerate(parts)
        if part.lower() not in ("a", "an", "the") or (part == "A" and position)
    ]


def content_words(text: pl.Expr) -> pl.Expr:
    """The list of a text's words, in lower case and without stop words."""
    words = text.str.to_lowercase().str.extract_all(r"[\p{L}\p{N}]+")
    return words.list.filter(~pl.element().is_in(sorted(STOP_WORDS)))


def spaced(text: pl.Expr) -> pl.Expr:
    """Lower-case words with one space around each, so that a search for one text in another finds whole words."""
    return pl.concat_str(pl.lit(" "), text.str.to_lowercase(), pl.lit(" ")).str.replace_all(r"[^\p{L}\p{N}]+", " ")


def phrases_in(tokens: Sequence[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Break a run of `TOKEN` matches at marks, at prepositions and between the items of a list."""
    piece: list[re.Match[str]] = []
    for position, token in enumerate(tokens):
        word = token[0].lower()
        # In "lexical and syntactic features" the first word needs the last.
        ends_item = word in ("and", "or") and not (len(piece) == 1 and len(tokens) - position > 2)
        if word in _BREAKS or ends_item or not word[0].isalnum() or "://" in word:
            yield from _trimmed(piece)
            piece = []
        else:
            piece.append(token)
    yield from _trimmed(piece)


def _trimmed(piece: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    kept = [place for place, token in enumerate(piece) if not _is_filler(token[0], place)]
    if kept and kept[-1] - kept[0] < LONGEST_PHRASE and any(map(str.isalpha, "".join(token[0] for token in piece))):
        start, end = piece[kept[0]].start(), piece[kept[-1]].end()
        if end - start > 1:
            yield start, end


def _is_filler(word: str, place: int) -> bool:
    is_name = word.isupper() and (len(word) > 1 or place > 0)
    return word.lower() in STOP_WORDS and not is_name
