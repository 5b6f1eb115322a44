"""Naming each theme in up to four words from its posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.analysis.naming import typical_phrases
from groundswell.jobs.sentiment.themes.lexicon import Lexicon
from groundswell.jobs.sentiment.themes.vectors import subject_vectors
from groundswell.text.stop_words import STOP_WORDS
from groundswell.text.words import END, prepared

_LINKS = ["of", "on", "for", "to", "in"]
_BEFORE_A_NOUN = ["the", "a", "an", "my", "of", "on", "for"]
_PARTICLES = ["in", "up", "out"]
_BEFORE_A_UNIT = ["<number>", "few", "half", "two", "three", "five", "ten", "twenty"]
_USUAL, _LEADING_WORDS = 0.25, 3
"""A set phrase, such as "customer service", makes up this share of the uses of one of a theme's first few words."""
_SET_PHRASE, _OTHER_PHRASE = 2.5, 0.4
"""How good a name each is, beside a noun that is as common."""
_FEWEST_USES = 3
_LEAST_SHARE = 0.05
"""Of a theme's quotes, those that must hold a word of its name. A rarer one names only a corner of the theme."""
_MORE_OFTEN = 1.25
"""A noun that is said this many times as often as a phrase stands beside it."""
_LEAST_QUALIFIED = 0.1
"""The share of a lone noun's uses in which another must come before it, to join its name."""
_LEAST_AS_PLURAL, _LEAST_ENDING = 0.1, 0.1
_AS_A_GERUND = 0.55
"""How good a noun a verb is, in a form such as "waiting" or "the fit"."""
_LEAST_FOR_A_PHRASE = 0.3
"""The share of the best word's score that a phrase needs to stand beside it, or in its place."""


@dataclass(frozen=True)
class _Candidate:
    phrase: str
    score: float
    quotes: int
    """How many of the theme's hold it in any form."""
    is_noun: bool = True
    plural: str | None = None
    """Of a single word, if the posts use one."""


def name_themes(mentions: pl.DataFrame, subjects: Sequence[Sequence[str]], lexicon: Lexicon) -> list[str]:
    """A name for each of `subjects`, from `mentions`: `theme` (a position in `subjects`), `quote` and `label`.

    It is a phrase that holds one of the theme's words, or two nouns joined by "and". What is said with the theme's
    usual feeling is preferred: "rude staff" would misname a theme that is mostly praise.
    """
    feeling = pl.col("label").to_physical().cast(pl.Float64) / 2
    mentions = mentions.select("theme", "quote", tone=feeling - feeling.mean().over("theme")).with_row_index("row")
    own = pl.DataFrame({"word": subjects}).with_row_index("theme").explode("word")
    own = own.with_columns(rank=pl.int_range(1, pl.len() + 1).over("theme"))
    tokens = _tokens(mentions, own.cast({"theme": mentions["theme"].dtype}), lexicon)
    candidates = pl.concat([_single_words(tokens), _phrases(tokens)], how="diagonal")
    uses = pl.len().over("theme", "phrase")
    skew = (pl.sum("tone").over("theme", "phrase") / (uses + 2)).abs()
    candidates = candidates.with_columns(pl.col("weight") * (1 - 1.5 * skew).clip(0.1))
    # A phrase is a candidate for each theme apart, since its weight is not the same for two.
    candidates = candidates.with_columns(words="phrase", phrase=pl.format("{}:{}", "theme", "phrase"))
    typical = typical_phrases(candidates, mentions.select("row", cluster="theme"))
    typical = typical.join(candidates.unique("phrase"), "phrase", maintain_order="left")
    typical = typical.with_columns(pl.col("is_noun").fill_null(True), quotes=pl.col("rows").list.len())
    names: list[str] = []
    for theme, subject in enumerate(subjects):
        rows = typical.filter(cluster=theme).select("words", "score", "quotes", "is_noun", "plural").rows()
        taken = " | ".join(names).lower()
        ranked = [_Candidate(*row) for row in rows if " " not in row[0] or row[0] not in taken]
        name = _name(ranked, len(mentions.filter(theme=theme))) if ranked else subject[0]
        if " " not in name:
            name = _qualified(name, tokens.filter(theme=theme)) or name
        names.append(name[0].upper() + name[1:])
    return names


def _name(ranked: Sequence[_Candidate], size: int) -> str:
    """The best phrase, or else the best noun with the next that is not a form of it. Both are plural if one is."""
    fewest = max(_FEWEST_USES, _LEAST_SHARE * size)
    nouns = [it for it in ranked if it.is_noun and it.score > ranked[0].score / 20] or ranked
    common = [it for it in nouns if it.quotes >= fewest] or nouns[:1]
    first, *others = [it for it in common if it.score >= common[0].score / 10]
    if " " in first.phrase:
        return _widened(first, others)
    scores = {it.phrase: it.score for it in nouns}
    for other in others:
        if " " in other.phrase:
            if other.score >= _LEAST_FOR_A_PHRASE * first.score:
                if first.phrase.removesuffix("s") in other.phrase.split() or other.phrase.count(" ") > 1:
                    return _widened(other, [first, *others])
                if first.phrase[:4] not in other.phrase:
                    return f"{first.phrase} and {other.phrase}"
        elif not (other.phrase[:4] in first.phrase or first.phrase[:4] in other.phrase):
            if scores.get(joined := f"{other.phrase} {first.phrase}", 0) >= _LEAST_FOR_A_PHRASE * other.score / 2:
                return joined
            as_plurals = any(it.phrase == it.plural for it in (first, other))
            return " and ".join((as_plurals and it.plural) or it.phrase for it in (first, other))
    return first.phrase


def _widened(phrase: _Candidate, others: Sequence[_Candidate]) -> str:
    """A phrase, with any noun outside it that is said more often: "ice cream" alone would misname all desserts."""
    words = [it for it in others if " " not in it.phrase]
    for word in words if phrase.phrase.count(" ") == 1 else ():
        is_good = word.score >= words[0].score / 2 and word.phrase[:4] not in phrase.phrase
        if is_good and word.quotes > _MORE_OFTEN * phrase.quotes:
            return f"{word.phrase} and {phrase.phrase}" if word is words[0] else f"{phrase.phrase} and {word.phrase}"
    return phrase.phrase


def _qualified(noun: str, tokens: pl.DataFrame) -> str | None:
    """A lone word after the one that most often comes before it, as in "room size", if that is often.

    An adjective must be usual, since it makes a claim: "compact size" would misname a theme of all sizes.
    """
    word, usable = pl.col("word"), pl.col("subject") > 0
    near = [pl.when(usable).then(pl.struct("word", "noun")).shift(back) for back in (1, 2)]
    before = tokens.select(pl.coalesce(near).filter(word == noun).struct.unnest())
    fewest = len(before) * pl.when(pl.col("noun") > 0.5).then(_LEAST_QUALIFIED).otherwise(_USUAL)
    counts = before.filter(word != noun).group_by("word").agg(pl.max("noun"), pl.len().cast(int))
    counts = counts.filter(pl.col("len") >= fewest.clip(_FEWEST_USES)).sort(-pl.col("len"), "word")
    return f"{counts['word'][0]} {noun}" if len(counts) else None


def _tokens(mentions: pl.DataFrame, own: pl.DataFrame, lexicon: Lexicon) -> pl.DataFrame:
    """The quotes' words and marks, each with its `rank` among its theme's words, `noun` share and `subject` weight.

    Only those near one of the theme's words are kept. One that `takes_particle`, as "check" in "check in", is no noun.
    """
    quotes, vectors = prepared(mentions["quote"], split_hashtags=False), subject_vectors()
    known = pl.DataFrame({"word": vectors.words, "noun": vectors.as_noun, "subject": vectors.weights})
    known = known.filter(~pl.col("word").is_in([*STOP_WORDS, *lexicon.names]))
    table = quotes.words.str.strip_prefix("#").to_frame("word").join(known, "word", "left", maintain_order="left")
    found = quotes.whole.only((table["word"] != "-").to_numpy())
    own = own.join(_plurals(table.with_columns(uses=np.bincount(found.ids, minlength=len(table)))), "word", "left")
    is_own = table["word"].is_in(own["word"].implode()).to_numpy().take(found.ids)
    near = np.flatnonzero(np.convolve(is_own, np.ones(5, bool))[2:-2])
    rows = np.arange(len(mentions)).repeat(found.lengths)[near]
    tokens = mentions.drop("quote")[rows].hstack(table[found.ids[near]])
    tokens = tokens.join(own, ["theme", "word"], "left", maintain_order="left")
    word, goes_on = pl.col("word"), pl.col("word").shift(-1).is_in(_PARTICLES)
    # A particle can end a clause ("unable to log in."), and a preposition ("the calendar in") seldom does.
    ends = goes_on & word.shift(-2).is_in([*".,;!?", "..", "!!", END, "and", "but"])
    tokens = tokens.with_columns(pl.col("noun", "subject").fill_null(0), goes_on=goes_on, ends=ends)
    usually = (pl.mean("goes_on").over(word) > 0.5) & (pl.mean("ends").over(word) > _LEAST_ENDING)
    tokens = tokens.with_columns(takes_particle=pl.col("rank").is_not_null() & usually)
    return tokens.with_columns(pl.col("noun") * ~pl.col("takes_particle"))


def _plurals(words: pl.DataFrame) -> pl.DataFrame:
    """The `plural` of each `word` whose plural makes up a fair part of its `uses`. A plural is its own."""
    counts = words.filter(pl.col("noun").is_not_null()).group_by("word").agg(pl.sum("uses"))
    singular = pl.col("plural").str.replace("ies$", "ys").str.replace("(ch|sh|ss|x)es$", "${1}s").str.strip_suffix("s")
    plurals = counts.select(plural="word", as_plural="uses").filter(pl.col("plural").str.contains("..[^su]s$"))
    pairs = plurals.with_columns(word=singular).join(counts, "word", "left")
    usual = pairs.filter(pl.col("as_plural") >= _LEAST_AS_PLURAL * pl.col("uses")).select("word", "plural")
    return (
        pl.concat([usual, plurals.select(word="plural", plural="plural")]).sort("plural").unique("word", keep="first")
    )


def _single_words(tokens: pl.DataFrame) -> pl.DataFrame:
    """The themes' own words. All the forms of one count together, under the one that is most used as a noun.

    A unit or a code, such as "minutes" or "xs", seldom says what is measured.
    """
    word, noun, form = pl.col("word"), pl.col("noun"), ("theme", "stem")
    as_thing = word.shift().is_in(_BEFORE_A_NOUN) & (noun.shift(-1) <= 0.5)
    stem = word.str.replace(r"^([a-z]{3,}?)(?:ing|ed|es|e|s|y)$", "$1").str.head(5).str.replace(r"gg$", "g")
    forms = tokens.with_columns(as_unit=word.shift().is_in(_BEFORE_A_UNIT), as_thing=as_thing).drop_nulls("rank")
    forms = forms.with_columns(stem=stem, uses=pl.len().over("theme", "word"))
    is_gerund = word.str.ends_with("ing") & ((noun > 0.05) | word.str.ends_with("ed").any().over(form))
    is_thing = (noun > 0.2) & (pl.sum("as_thing").over("theme", "word") >= _FEWEST_USES)
    stands_in = is_gerund | (is_thing & (noun.max().over(form) <= 0.5))
    forms = forms.with_columns(pl.max_horizontal(noun, stands_in * _AS_A_GERUND))
    # Forms are matched by their first letters alone, so one that is used once may be no kin: "receipt" to "received".
    is_kin = (pl.col("uses") > 1) | word.sort_by("uses", "word").last().over(form).str.starts_with(word)
    merit = noun**2 * pl.col("uses") * (1 + word.str.ends_with("s") / 2) + 1000 * (noun > 0.5)
    forms = forms.with_columns(merit=merit * is_kin)
    forms = forms.with_columns(pl.col("word", "noun", "plural").sort_by("merit", "word").last().over(form))
    as_unit = pl.mean("as_unit").over(form) + (word.str.len_chars() < 3) / 2
    weight = (0.04 + 0.96 * noun**2) * pl.max("subject").over(form) ** 2 * (1 - 1.5 * as_unit).clip(0.1)
    return forms.select(
        "row", "theme", "tone", "plural", phrase=word, weight=weight.cast(pl.Float64), is_noun=noun > 0.5
    )


def _phrases(tokens: pl.DataFrame) -> pl.DataFrame:
    """Runs such as "friend requests", "time on hold" and "check in" that begin or end with a theme's own word."""
    word, is_noun, own = pl.col("word"), pl.col("noun") > 0.5, pl.col("rank").is_not_null()
    is_amount = (word.shift(-1) == "of") & (pl.col("subject") == 0)  # As in "a lot of bugs".
    runs = [
        (2, (own | is_noun) & is_noun.shift(-1) & (word != word.shift(-1))),
        (2, pl.col("takes_particle") & pl.col("goes_on") & ~word.str.ends_with("ed")),
        (3, is_noun & word.shift(-1).is_in(_LINKS) & (own | is_noun).shift(-2) & ~is_amount),
    ]
    tokens = tokens.with_columns(leading=pl.when(pl.col("rank") <= _LEADING_WORDS).then(pl.len().over("theme", "word")))
    found = []
    for length, wanted in runs:
        every = tokens.select(
            "row",
            "theme",
            "tone",
            phrase=pl.concat_str((word.shift(-offset) for offset in range(length)), separator=" "),
            wanted=wanted & (own | own.shift(1 - length)),
            telling=is_noun & (pl.col("subject") > 0) & (pl.col("subject").shift(1 - length) > 0),
            word_uses=pl.min_horizontal("leading", pl.col("leading").shift(1 - length)),
        )
        found.append(every.filter("wanted"))
    uses = pl.len().over("theme", "phrase")
    usual = (uses > _USUAL * pl.col("word_uses")).fill_null(False)
    phrases = (
        pl.concat(found).with_columns(usual=usual).filter(uses >= _FEWEST_USES, pl.col("usual") | pl.col("telling"))
    )
    weight = pl.when("usual").then(_SET_PHRASE).otherwise(_OTHER_PHRASE)
    return phrases.select("row", "theme", "tone", "phrase", weight=weight)
