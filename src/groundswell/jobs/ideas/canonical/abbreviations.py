"""Abbreviations and their long forms, after Schwartz and Hearst (2003)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import polars as pl
from scipy import sparse

from groundswell.analysis.terms import unit_rows
from groundswell.jobs.ideas.similarity import incidence
from groundswell.jobs.ideas.words import TOKEN, plain_word, plain_words, shared_start
from groundswell.text.stop_words import PAPER_STOP_WORDS

_BRACKETS = re.compile(r"\(\s*([^\W_][^()]{1,100}?)\s*\)")
SHORT_FORM = re.compile(r"(?=.*[A-Z].*[A-Z0-9]|.*[0-9][A-Z])[A-Za-z0-9][A-Za-z0-9&-]{1,9}")
_HOLDS_A_SHORT_FORM = re.compile(r"[A-Z]\S*[A-Z0-9]|[0-9][A-Z]")
_SAID_TWICE = re.compile(r"\b(\w{3,})s? \1s?\b", re.IGNORECASE)  # As when "HMM model" is spelt out.
_PART = re.compile(r"\w+")
_ADDRESS = re.compile(r"\S*\w\.[a-z]{2}\S*")
_CHARACTERS_BEFORE = 200
_STEM, _ENDING = 5, 5
_FEWEST_DEFINERS = 3


def singular(short: str) -> str:
    """The short form without the "s" of a plural."""
    return short.removesuffix("s") if short[-2:-1].isupper() else short


def definitions(text: str) -> dict[str, str]:
    """Each "long form (SF)" and "SF (long form)" of a text. The first definition of a short form holds."""
    found: dict[str, str] = {}
    for brackets in _BRACKETS.finditer(text):
        before = text[max(0, brackets.start() - _CHARACTERS_BEFORE) : brackets.start()].rstrip()
        inside = re.split(r"\s*[,;]", brackets[1])[0]
        if SHORT_FORM.fullmatch(inside):
            short, long = singular(inside), _long_form(singular(inside), before)
        elif before and SHORT_FORM.fullmatch(last := before.split()[-1]):
            short, long = singular(last), _long_form(singular(last), brackets[1])
            long = long if long == brackets[1] else None
        else:
            continue
        if long:
            if f"{short}s" in (inside, before[-len(short) - 1 :]):
                long = re.sub(r"\b[a-z]+s$", lambda plural: plain_word(plural[0]), long)
            found.setdefault(short, long)
    return found


def _long_form(short: str, text: str) -> str | None:
    """The shortest ending of `text` that holds the short form's letters in order, the first one starting a word."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    text = re.split(r"[,;:()\[\]]|\.\s", text)[-1]
    position = len(text)
    for number, letter in reversed(list(enumerate(letters))):
        position -= 1
        while position >= 0 and (
            text[position].lower() != letter or (number == 0 and text[position - 1 : position].isalnum())
        ):
            position -= 1
        if position < 0:
            return None
    # Initials come first: "PPI" is "proton pump inhibitor", though "pump inhibitor" holds its letters too.
    starts = [word.start() for word in re.finditer(r"[^\W_]+", text)][-len(letters) :]
    if [text[start].lower() for start in starts] == letters:
        position = starts[0]
    long = text[position:].strip("\"'“”‘’` ")
    words = long.split()
    fits = len(words) <= min(len(letters) + 5, 2 * len(letters)) and len(long) > len(short) + 1
    fits &= not _ADDRESS.fullmatch(long) and short.lower() not in re.split(r"[\s/-]", long.lower())
    return " ".join(words) if fits and words[0].lower() not in PAPER_STOP_WORDS else None


def _letters(phrase: str) -> str:
    return "".join(plain_words(phrase))


def _differ_in_endings(one: list[str], other: list[str]) -> bool:
    pairs = zip(one, other, strict=True)
    return len(one) > 1 and all(max(map(len, pair)) - shared_start(*pair) <= _ENDING for pair in pairs)


class Abbreviations:
    """What each short form means in each paper of a corpus. `weights` holds the papers' TF-IDF vectors."""

    def __init__(self, texts: Iterable[str], weights: sparse.csr_array) -> None:
        self._texts, self._weights = list(texts), weights
        self._own = [definitions(text) for text in self._texts]
        self._meanings: dict[str, Counter[str]] = defaultdict(Counter)
        self._written: dict[str, str] = {}
        self._definers: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._by_subject: dict[str, sparse.csr_array] = {}
        self._last_read = -1, ""
        self.variants: list[tuple[str, str]] = []
        """Long forms of one short form that differ only in their endings, each with the commonest of them."""
        usual: dict[tuple[str, ...], str] = {}
        letters = {}
        for (short, long), _ in Counter(pair for paper in self._own for pair in paper.items()).most_common():
            commonest = usual.setdefault((short, *(word[:_STEM] for word in plain_words(long))), long)
            if commonest != long and not _differ_in_endings(plain_words(long), plain_words(commonest)):
                commonest = long
            letters[short, long] = _letters(commonest)
            self._written.setdefault(letters[short, long], commonest)
            if commonest != long:
                self.variants.append((long, commonest))
        for row, paper in enumerate(self._own):
            for short, long in paper.items():
                self._meanings[short][letters[short, long]] += 1
                self._definers[short, letters[short, long]].append(row)

    def spelt_out(self, phrase: str, row: int | None = None) -> str:
        """The phrase with each short form replaced by what it means in the paper at `row`, or else in most papers."""

        def part(match: re.Match[str]) -> str:
            return self._meaning(singular(match[0]), row) or match[0]

        def word(match: re.Match[str]) -> str:
            if match[0].islower():
                return match[0]
            return self._meaning(singular(match[0]), row) or (
                match[0] if match[0].isalnum() else _PART.sub(part, match[0])
            )

        in_full = TOKEN.sub(word, phrase) if _HOLDS_A_SHORT_FORM.search(phrase) else phrase
        return phrase if in_full == phrase else _SAID_TWICE.sub(r"\1", in_full)

    def _meaning(self, short: str, row: int | None) -> str | None:
        """The long form: the paper's own, a known one that it writes out, most papers', or that of its subject."""
        if short not in self._meanings:
            return None
        if row is not None and short in self._own[row]:
            return self._own[row][short]
        meanings = self._meanings[short].most_common()
        commonest, papers = meanings[0]
        agreed = 3 * papers >= 2 * self._meanings[short].total()
        if row is not None and (len(meanings) > 1 or len(short) == 2):
            if self._last_read[0] != row:
                self._last_read = row, _letters(self._texts[row])
            if written := next((meaning for meaning, _ in meanings if meaning in self._last_read[1]), None):
                return self._written[written]
            # Two letters stand for too many things: an "LR parser" has nothing to do with language resources.
            agreed &= len(short) > 2 or plain_words(self._written[commonest])[-1] in self._last_read[1]
        if agreed:
            return self._written[commonest]
        return None if row is None or len(short) == 2 else self._closest(short, row)

    def _closest(self, short: str, row: int) -> str | None:
        """The meaning that papers on the same subject give it, if several do and no other comes close."""
        meanings = [meaning for meaning, papers in self._meanings[short].items() if papers >= _FEWEST_DEFINERS]
        if len(meanings) < 2:
            return None
        if short not in self._by_subject:
            rows = pl.Series([self._definers[short, meaning] for meaning in meanings])
            self._by_subject[short] = unit_rows(incidence(rows, len(self._texts)) @ self._weights)
        likeness = (self._by_subject[short] @ self._weights[[row]].T).toarray().ravel()
        *_, second, best = likeness.argsort()
        return self._written[meanings[best]] if likeness[best] > 2 * likeness[second] else None
