"""Word lists and suffixes that stand in for a parser."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from groundswell.jobs.ideas.words import plain_word

LEXICON_FILE = Path(__file__).with_name("lexicon.tsv")

_ADJECTIVE = re.compile(
    r"(?:\w\w\w(?:[^e]ed|al|ic|ive|ous|ular)|\w\w[aiu]ble|-\w+ed|based|driven|free|wise|aware|hybrid|linear|\b\dD"
    r"|-(?:level|scale|shot|dependent|independent|agnostic)|\b(?:multi|cross)-\w+(?<!ion)(?<!ing)(?<!py))$",
    re.IGNORECASE,
)
_NOUN = re.compile(
    r"\b(?:trial|retrieval|survival|removal|withdrawal|interval|signal|material|potential|integral|terminal|proposal|animal"
    r"|hospital|journal|traffic|metric|heuristic|antibiotic|an(?:a?esthet|alges)ic|clinic|epidemic|variable"
    r"|narrative|perspective|objective|derivative|primitive|archive|adjective|syllable|diuretic|contraceptive)$",
    re.IGNORECASE,
)


@cache
def entries(kind: Literal["modifier", "verb", "term"]) -> frozenset[str]:
    """The plain words of one kind. A modifier seldom ends a noun phrase; a term is a fixed pair of words."""
    lines = (line.split("\t") for line in LEXICON_FILE.read_text(encoding="utf-8").splitlines())
    return frozenset(entry for name, entry in lines if name == kind)


def is_adjective(phrase: str) -> bool:
    """Whether the last word of a phrase has the suffix of an adjective."""
    return _ends_as_an_adjective(phrase[-20:])


@lru_cache(maxsize=200_000)
def _ends_as_an_adjective(ending: str) -> bool:
    return bool(_ADJECTIVE.search(ending)) and not _NOUN.search(ending)


def needs_a_head(word: str) -> bool:
    """Whether a word is a modifier that a noun must follow. Plurals and abbreviations never are."""
    is_listed = plain_word(word) in entries("modifier") and not (word.isupper() or word.endswith("s"))
    return is_listed or is_adjective(word)
