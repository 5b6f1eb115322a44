"""How a corpus capitalises its words."""

import re
from collections import Counter

import polars as pl

ARTICLE = re.compile(r"^(?:an?|the) ", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_ABSTRACTS_AT_A_TIME = 10_000


class Spelling:
    """Which words the corpus nearly always capitalises in mid-sentence, as it does "Markov" and not "Parsing"."""

    def __init__(self, abstracts: pl.Series) -> None:
        self._counts: Counter[str] = Counter()
        for some in abstracts.to_frame().iter_slices(_ABSTRACTS_AT_A_TIME):
            words = some.to_series().str.replace_all(r"(?:^|[.?!:]\s)\s*\w+", " ").str.extract_all(r"\w+").explode()
            self._counts.update(dict(words.drop_nulls().value_counts().iter_rows()))

    def __contains__(self, word: str) -> bool:
        return word in self._counts

    def is_name(self, word: str) -> bool:
        if not word.istitle() and not word.islower():
            return True
        return bool(self._counts.get(word.title(), 0) > 3 * self._counts.get(word.lower(), 0))

    def in_running_text(self, phrase: str) -> str:
        """The phrase without its article, and with capitals only where the corpus has them in mid-sentence."""

        def word(match: re.Match[str]) -> str:
            if match[0].islower():
                return match[0]
            is_shouted = (
                match[0].isupper() and len(match[0]) > 5 and self._counts[match[0].lower()] > self._counts[match[0]]
            )
            is_capitalised = match[0].istitle() and len(match[0]) > 1 and match[0].isalpha()
            return match[0].lower() if is_shouted or (is_capitalised and not self.is_name(match[0])) else match[0]

        phrase = ARTICLE.sub("", " ".join(phrase.split()))
        return phrase if phrase.islower() else _WORD.sub(word, phrase)
