"""Phrases that are spelt differently, and that the corpus shows to be one idea."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import polars as pl

from groundswell.jobs.ideas.extraction.lexicon import is_adjective
from groundswell.jobs.ideas.words import GENERIC_HEADS, plain_word, shared_start

_STUDIES = {"study", "trial", "design"}
_LIGHT_HEADS = GENERIC_HEADS | {"architecture", "framework", "classifier"} | _STUDIES
_MOSTLY = 0.7
_ESTABLISHED = 5
_FEWEST_GLOSSES = 3
_FEWEST_TO_BIND, _BOUND = 20, 0.95
_STEM, _SUFFIX = 6, 3
_LAST_WORD = re.compile(r"\W+\w+\W*$")
_GLOSS = r"(?:[\w-]+ ){1,3}\([A-Za-z][\w -]{3,30}\)(?: [\w-]+){1,2}"


class Usage(NamedTuple):
    """How the corpus uses the phrases that share a key."""

    name: str
    words: list[str]
    papers: int
    technique: float
    """The share of its mentions that are as a technique."""

    def has_role_of(self, other: "Usage") -> bool:
        return abs(self.technique - other.technique) < 1 - _MOSTLY


def same_ideas(
    usage: Mapping[str, Usage], abstracts: pl.Series, common: frozenset[str], key_of: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Pairs of keys. `common` holds the words that a large share of the papers use."""
    before: dict[str, Counter[str]] = defaultdict(Counter)
    nouns = defaultdict(list)
    for key, used in usage.items():
        for previous, word in zip(["", *used.words], used.words, strict=False):
            before[word][previous] += used.papers
        if len(used.words) == 1 and used.papers >= _ESTABLISHED:
            nouns[used.words[0][:_STEM]].append(key)
    totals = {word: counts.total() for word, counts in before.items()}
    for key, used in usage.items():
        if len(used.words) < 2:
            continue
        *rest, head = used.words
        # "Mellitus" adds nothing to "diabetes", as it follows no other word.
        is_bound = head.isalpha() and before[head][rest[-1]] >= max(_FEWEST_TO_BIND, _BOUND * totals[head])
        bare_key = key_of(_LAST_WORD.sub("", used.name)) if is_bound or head in _LIGHT_HEADS else None
        if bare_key is not None and (bare := usage.get(bare_key)) and 2 * bare.papers >= used.papers:
            # "Transformer model" is "transformer", since both are tools. "Language" is no tool.
            is_light = head in _LIGHT_HEADS and min(bare.technique, used.technique) >= _MOSTLY
            is_light &= head not in _STUDIES or (bare.papers >= _ESTABLISHED and bare.words[-1] not in GENERIC_HEADS)
            if is_light or (is_bound and bare.has_role_of(used)):
                yield key, bare_key
        if len(rest) == 1 and head in common and used.technique < 1 - _MOSTLY:
            # Where most papers are about patients, "hypertensive patients" says "hypertension".
            for noun in nouns.get(rest[0][:_STEM], ()):
                if usage[noun].papers > used.papers and _derived(rest[0], usage[noun].words[0]):
                    yield key, noun
    yield from _glossed(usage, abstracts, key_of)


def _derived(adjective: str, noun: str) -> bool:
    stem = shared_start(adjective, noun)
    return adjective.endswith(("ic", "ive")) and stem >= max(_STEM, len(adjective) - _SUFFIX, len(noun) - _SUFFIX)


def _glossed(usage: Mapping[str, Usage], abstracts: pl.Series, key_of: Callable[[str], str]) -> list[tuple[str, str]]:
    """An old and a new name, which papers give side by side: "type 2 (non-insulin-dependent) diabetes"."""

    def is_established(key: str) -> bool:
        return key in usage and usage[key].papers >= _ESTABLISHED

    if not any(map(is_established, usage)):
        return []
    pairs: Counter[tuple[str, str]] = Counter()
    for gloss in abstracts.str.extract_all(_GLOSS).list.unique(maintain_order=True).explode().drop_nulls():
        opening, inside, closing = map(str.split, re.split(r"[()]", gloss))
        # A phrase in brackets that stands alone elsewhere is an example: "beta-blocker (atenolol) therapy".
        is_example = is_established(key_of(" ".join(inside))) and not is_adjective(" ".join(inside))
        if is_example or plain_word(closing[0]) in _LIGHT_HEADS:
            continue
        for head in (closing[:1], closing[:2])[: len(closing)]:
            if is_established(second := key_of(" ".join(inside + head))):
                firsts = (key_of(" ".join(opening[start:] + head)) for start in range(len(opening)))
                if first := next(filter(is_established, firsts), None):
                    pairs[min(first, second), max(first, second)] += 1
    return [pair for pair, count in pairs.items() if count >= _FEWEST_GLOSSES]


def leaders(pairs: Iterable[tuple[str, str]], usage: Mapping[str, Usage]) -> dict[str, str]:
    """For each key, the one with most papers among all that the pairs connect it to."""
    leader = {key: key for key in usage}

    def found(key: str) -> str:
        while leader[key] != key:
            leader[key] = key = leader[leader[key]]
        return key

    for pair in pairs:
        first, second = sorted(map(found, pair), key=lambda key: (-usage[key].papers, key))
        leader[second] = first
    return {key: found(key) for key in usage}
