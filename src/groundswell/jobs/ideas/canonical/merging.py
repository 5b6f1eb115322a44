"""Canonical phrases: "HMMs", "hidden Markov model" and "hidden-Markov approach" are one idea, with one name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache, partial

import polars as pl

from groundswell.jobs.ideas.canonical.abbreviations import SHORT_FORM, singular
from groundswell.jobs.ideas.canonical.spelling import ARTICLE, Spelling
from groundswell.jobs.ideas.canonical.variants import Usage, leaders, same_ideas
from groundswell.jobs.ideas.extraction.lexicon import is_adjective
from groundswell.jobs.ideas.extraction.spans import FIELDS
from groundswell.jobs.ideas.groundwork import Groundwork
from groundswell.jobs.ideas.words import GENERIC_HEADS, plain_word, plain_words
from groundswell.text.stop_words import PAPER_STOP_WORDS

_NEXT_WORD = re.compile(r"\s([^\W\d_][\w-]*)")
_WORDS_TO_COMPLETE = 3
_TRAILING = GENERIC_HEADS - {"based", "style"}
_KINDS_OF_STUDY = ("study", "trial")
_FEWEST_MENTIONS, _MOST_IN_FULL = 10, 0.1
_INTERRUPTION = re.compile(r" ?\((\S{2,10})\)[ -]")
_INITIAL = re.compile(r"\b[A-Z]\. $")
_SPECIES = re.compile(r"([A-Z])([a-z]*)\.? ([a-z]{4,})\b")
_CLAUSE_MARK = re.compile(r"[,;:?!]|\.\s")
_CUT_OFF = re.compile(r"[^\w\s]\w* ?$")
_CHARACTERS_BEFORE, _ENDS_OFTEN = 80, 5
_NUMERALS = {"ii": "2", "iii": "3"}
_SPELLINGS = [
    (re.compile(pattern), even)
    for pattern, even in [("[ao]+e", "e"), ("(?<=[tb])re", "er"), ("ogue", "og"), ("y(?=..)", "i")]
]
_SHORTEST_TO_RESPELL = 6


def with_canonical(
    phrases: pl.DataFrame,
    papers: pl.DataFrame,
    groundwork: Groundwork,
    synonyms: Mapping[str, str],
    stop_phrases: Collection[str],
) -> pl.DataFrame:
    """Add `canonical`, and drop the stop phrases. `synonyms` maps a phrase to the name that it is to have."""
    abbreviations, spelling, similarity = groundwork.abbreviations, groundwork.spelling, groundwork.similarity
    key_of = cache(partial(_key, spelling=spelling))

    phrases = phrases.with_columns(mention=pl.struct("row", "field", "start", "end").rle_id())
    mentions = phrases.group_by("mention", maintain_order=True).agg(
        pl.col("row", "field", "start", "end").first(), technique=(pl.col("aspect") == "technique").any()
    )
    written = _with_genera(_as_written(mentions, papers), spelling)
    in_full = list(map(abbreviations.spelt_out, written, mentions["row"]))
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for form, count in Counter(in_full).items():
        forms[key_of(form)][spelling.in_running_text(form)] += count
    keys = pl.Series("key", list(map(key_of, in_full)), pl.String)
    counts = mentions.group_by(keys, maintain_order=True).agg(pl.col("row").n_unique(), pl.col("technique").mean())
    usage = {key: Usage(name := _best_name(forms[key]), plain_words(name), *use) for key, *use in counts.iter_rows()}
    variants = ((key_of(one), key_of(other)) for one, other in abbreviations.variants)
    pairs = [
        (one, other) for one, other in variants if {one, other} <= usage.keys() and usage[one].has_role_of(usage[other])
    ]
    leader = leaders([*pairs, *same_ideas(usage, papers["abstract"], similarity.common_words(), key_of)], usage)

    def user_keys(phrase: str) -> list[str]:
        return [leader.get(key, key) for key in (key_of(phrase), key_of(abbreviations.spelt_out(phrase)))]

    renamed = {key: name for name in synonyms.values() for key in user_keys(name)}
    renamed |= {key: _last_name(name, synonyms) for phrase, name in synonyms.items() for key in user_keys(phrase)}
    short = _short_names(written, in_full, {form: key_of(form) for form in in_full}, spelling)
    names = {key: renamed.get(lead) or short.get(lead) or usage[lead].name for key, lead in leader.items()}
    stopped = {renamed.get(key) or names.get(key, "") for phrase in stop_phrases for key in user_keys(phrase)}
    canonical = pl.Series("canonical", [names[key] for key in keys], pl.String).gather(phrases["mention"])
    return phrases.drop("mention").with_columns(canonical).filter(~pl.col("canonical").is_in(sorted(stopped)))


def _last_name(name: str, synonyms: Mapping[str, str]) -> str:
    """Where a chain of synonyms ends. A ring has no end, and gives its first name in the alphabet."""
    seen = [name]
    while (name := synonyms.get(name, name)) not in seen:
        seen.append(name)
    return min(seen[seen.index(name) :])


def _as_written(mentions: pl.DataFrame, papers: pl.DataFrame) -> list[str]:
    """The whole phrase at each mention. The three parts of "long form (SF) head" each get "long form head"."""
    texts = {field: papers[field].to_list() for field in FIELDS}
    places = [
        (row, field, texts[field][row], start, end)
        for row, field, start, end in mentions.select("row", "field", "start", "end").iter_rows()
    ]
    written = [_completed(text, start, end) for *_, text, start, end in places]
    starting = {(row, field, start): number for number, (row, field, _, start, _) in enumerate(places)}
    for number, (row, field, text, start, end) in enumerate(places):
        if text[start].islower() and (initial := _INITIAL.search(text, max(0, start - 3), start)):
            written[number] = initial[0] + written[number]
        if (gap := _INTERRUPTION.match(text, end)) and SHORT_FORM.fullmatch(gap[1]):
            head = starting.get((row, field, gap.end()))
            if head and written[head].islower() and written[head].count(" ") < 2:
                whole = f"{written[number]} {written[head]}"
                for part in (number, starting.get((row, field, gap.start(1)), number), head):
                    written[part] = whole
    return _without_fragments(written, [(text, start) for *_, text, start, _ in places])


def _without_fragments(written: list[str], starts: list[tuple[str, int]]) -> list[str]:
    """Mends a word that mostly ends longer phrases, where a mark cut it off: "(COX-2) inhibitors", "H.pylori".

    It becomes the longest phrase that the text has there, among those that were marked whole elsewhere.
    """
    known: dict[tuple[str, ...], str] = {}
    alone: Counter[str] = Counter()
    ending: Counter[str] = Counter()
    lone_words = {}
    for form, count in Counter(written).most_common():
        if len(words := plain_words(form)) > 1:
            if words[-2] not in PAPER_STOP_WORDS:
                known.setdefault(tuple(words), form)
            ending[words[-1]] += count
        elif words:
            lone_words[form] = words[0]
            alone[words[0]] += count
    fragments = {form: word for form, word in lone_words.items() if ending[word] >= _ENDS_OFTEN * alone[word]}

    def whole(form: str, text: str, start: int) -> str:
        clause = _CLAUSE_MARK.split(text[max(0, start - _CHARACTERS_BEFORE) : start])[-1]
        if not _CUT_OFF.search(clause):
            return form
        words = (*plain_words(clause), fragments[form])
        return next(filter(None, (known.get(words[first:]) for first in range(len(words) - 1))), form)

    return [whole(form, *start) if form in fragments else form for form, start in zip(written, starts, strict=True)]


def _with_genera(written: list[str], spelling: Spelling) -> list[str]:
    """Spells out a genus: "H. pylori" becomes "Helicobacter pylori", if another phrase has that name in full."""
    species = {form: found for form in dict.fromkeys(written) if (found := _SPECIES.match(form))}
    counts = Counter(species[form].groups() for form in written if form in species)
    genera = {
        (initial, epithet): initial + rest
        for (initial, rest, epithet), _ in reversed(counts.most_common())
        if len(rest) > 3 and spelling.is_name(initial + rest)
    }
    in_full = {
        form: f"{genus} {form[found.start(3) :]}"
        for form, found in species.items()
        if not found[2] and (genus := genera.get((found[1], found[3])))
    }
    return [in_full.get(form, form) for form in written]


def _completed(text: str, start: int, end: int) -> str:
    """The span's text, extended to a head noun that the extractor left out, as in "language model"."""
    for _ in range(_WORDS_TO_COMPLETE):
        following = _NEXT_WORD.match(text, end)
        if not following or following[1].lower() in PAPER_STOP_WORDS:
            break
        if plain_word(following[1]) in _TRAILING:
            return text[start : following.end()]
        if not is_adjective(text[start:end]) or text[start:end].lower().endswith("based"):
            break
        end = following.end()
    return text[start:end]


def _key(phrase: str, spelling: Spelling) -> str:
    """A string that is equal for the spellings of one phrase, such as "ray casting" and "raycasting"."""
    words = plain_words(phrase)
    if len(words) > 1 and words[-1] in _KINDS_OF_STUDY and is_adjective(phrase.rsplit(maxsplit=1)[0]):
        words.pop()
    while len(words) > 1 and words[-1] in GENERIC_HEADS:
        # One common noun needs its head, as "topic model" does. "Viterbi" and "statistical" do not.
        if len(words) == 2 and words[-1] in ("model", "algorithm"):
            first = re.findall(r"[^\W_]+", ARTICLE.sub("", phrase))[0]
            if not spelling.is_name(first) and not is_adjective(first):
                break
        words.pop()
    if words and words[-1].endswith("ics") and not is_adjective(words[-1][:-1]):
        words[-1] = words[-1][:-1]
    # A participle and its noun modify alike: "textured splats", "texture splats".
    stems = [word[:-1] if word.endswith("ed") and word[:-1] in spelling else word for word in words[:-1]] + words[-1:]
    key = "".join(_NUMERALS.get(stem, stem) for stem in stems)
    for pattern, even in _SPELLINGS if len(key) >= _SHORTEST_TO_RESPELL else ():
        key = pattern.sub(even, key)
    return key


def _short_names(written: list[str], in_full: list[str], keys: dict[str, str], spelling: Spelling) -> dict[str, str]:
    """The name of each key that hardly anyone spells out, such as BERT. An abbreviation names only one idea."""
    pairs = Counter(zip(written, in_full, strict=True))
    mentions: Counter[str] = Counter()
    spelt_out: Counter[str] = Counter()
    for (form, full), count in pairs.items():
        mentions[keys[full]] += count
        spelt_out[keys[full]] += count * (form == full)
    taken: set[str] = set()
    names: dict[str, str] = {}
    seldom_in_full = [pair for pair in pairs if spelt_out[keys[pair[1]]] <= _MOST_IN_FULL * mentions[keys[pair[1]]]]
    seldom_in_full.sort(key=pairs.__getitem__, reverse=True)
    for form, full in seldom_in_full:
        if mentions[key := keys[full]] < _FEWEST_MENTIONS or key in names:
            continue
        # One that often stands unexplained may mean something else there.
        if (own_key := _key(form, spelling)) not in taken and mentions[own_key] <= _MOST_IN_FULL * mentions[key]:
            names[key] = spelling.in_running_text(form)
            taken.add(own_key)
    # Such a name stays short within longer phrases too, as in "BERT embeddings".
    kept = {singular(name) for name in names.values() if SHORT_FORM.fullmatch(name)}
    for form, full in seldom_in_full:
        if not spelt_out[keys[full]] and keys[full] not in names and kept.intersection(re.findall(r"\w+", form)):
            names[keys[full]] = spelling.in_running_text(form)
    return names


def _best_name(forms: Counter[str]) -> str:
    """The commonest form, but "statistical model" before a bare "statistical"."""
    if len(forms) == 1:
        return next(iter(forms))
    return min(forms, key=lambda form: (is_adjective(form), -forms[form], len(form), form))
