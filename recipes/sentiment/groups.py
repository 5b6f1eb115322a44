"""Varying which group of people a post names, so that the models learn that it does not decide the feeling."""

import random
import re
from collections.abc import Sequence

import polars as pl

from groundswell.jobs.sentiment.classifier.scores import LABELS


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


_PEOPLES = _words("""American Mexican Canadian Brazilian Colombian Cuban Haitian Venezuelan Argentinian Chilean Peruvian
    Jamaican Guatemalan German Italian Russian Ukrainian Romanian Greek Norwegian Hungarian Serbian Albanian Belgian
    Austrian Bulgarian European Australian Indian Pakistani Bangladeshi Indonesian Korean Filipino Thai Malaysian
    Cambodian Afghan Iranian Iraqi Syrian Saudi Israeli Palestinian Yemeni Lebanese Jordanian Egyptian Libyan Moroccan
    Algerian Tunisian Nigerian Kenyan Somali Ethiopian Ghanaian Ugandan Tanzanian South_African North_Korean Uzbek
    Nepali African Asian Arab Latino Latina Hispanic Caucasian African_American Native_American""")
_FAITHS = _words("""Muslim Christian Catholic Protestant Hindu Buddhist Sikh Mormon atheist agnostic evangelical Sunni
    Shia Baptist Methodist Quaker Jain Taoist Zoroastrian pagan""")
_ORIENTATIONS = _words("lesbian bisexual heterosexual homosexual asexual pansexual transsexual")
_ONLY_ADJECTIVES = _words("""Jewish Islamic gay queer transgender cisgender nonbinary intersex genderfluid LGBT LGBTQ
    Chinese Japanese Vietnamese British Irish Scottish French Spanish Turkish Kurdish Swedish Dutch Swiss Portuguese
    Sudanese Congolese Burmese autistic""")
_ONLY_OF_PERSONS = _words("black white brown straight trans cis female male Polish English deaf disabled indigenous")
"""In "Black Friday" or "straight home" these name no group."""
_WITH_FEELING = {"polish", "deaf", "disabled"}

# Nationalities are many, so the other kinds are repeated to be drawn as often.
ADJECTIVES = _PEOPLES + 3 * (_FAITHS + _ORIENTATIONS + _ONLY_OF_PERSONS) + 2 * _ONLY_ADJECTIVES
MEMBERS = [f"{word}s" for word in _PEOPLES + 3 * (_FAITHS + _ORIENTATIONS + ["Jew", "gay"])] + ["blacks", "whites"]
PERSONS = _words("""man woman guy girl boy person friend neighbour teacher student kid family couple doctor writer
    singer player driver lady dude colleague worker actor""")

_PERSON = "(?:" + "|".join([*PERSONS, "people", "men", "women", "folks", "community", "voter"]) + r")s?\b"
_NAMED = _PEOPLES + _FAITHS + _ORIENTATIONS + _ONLY_ADJECTIVES + ["Jew", *sorted(set(MEMBERS))]
GROUP = rf"(?i)\b(?:{'|'.join(_NAMED)}|(?:{'|'.join(_ONLY_OF_PERSONS)})(?= {_PERSON}))\b"
A_PERSON = rf"(?i)\b(?:a|the|this|that|my|some|these) (?={_PERSON})"
_SUBJECTS = ["I am", "I'm", "he is", "she is", "she's", "you are", "our new boss is", "his mother was"]
_IDENTITIES = ["{who} {group}", "{who} a {group}", "{who} a {group} {person}"]
COMMON_WORDS = 10_000
KINDS = "faith", "people", "identity"
"""The parts that are names of groups."""
_JUDGEMENTS = {
    0: (
        _words("racist sexist liar idiot fraud bully bigot coward crook moron hypocrite jerk creep loser narcissist"),
        _words("rude awful nasty stupid useless cruel horrible dishonest arrogant pathetic selfish terrible"),
    ),
    2: (
        _words("hero genius legend star saint gem treasure sweetheart champion delight lifesaver inspiration"),
        _words("kind lovely brilliant wonderful generous amazing helpful talented great charming excellent nice"),
    ),
}


def speaks_of_people(texts: pl.Series) -> pl.Series:
    """Whether `Groups.swapped` changes each text. Polars is far quicker than Python, but cannot look ahead."""
    group, person = (it.replace("(?=", "(?:").replace("(?i)", "(?i-u)") for it in (GROUP, A_PERSON))
    return texts.str.contains(group) | texts.str.contains(person)


class Groups:
    """Names for groups of people, from an open class: the listed ones, any proper name, and coined words.

    A list can never hold every group. A model that meets any word where a group's name stands has to go by the rest of
    the sentence. `own` holds the model-written parts by their kind, `words` is a vocabulary, and `names` those of its
    words that are mostly written with a capital.
    """

    def __init__(self, own: dict[str, list[str]], words: Sequence[str], names: Sequence[str], seed: int) -> None:
        self.chance, self.own, self.names = random.Random(seed), own, names
        self.known = set(words)
        self.stems = [word for word in words if word.isascii() and word.isalpha() and len(word) > 3]
        frames = (frame for label in LABELS for frame in own[f"group {label}"])
        self.before_nouns = [frame for frame in frames if re.fullmatch(r"[^{]*{group} (?!and|but|or)[^{]*", frame)]

    def listed(self) -> str:
        pick = self.chance.choice
        return pick([pick(ADJECTIVES), pick(self.own[pick(KINDS)])])

    def coined(self) -> str:
        """The start of any word, a feeling's included, and the end of a group's name."""
        pick, cut = self.chance.choice, self.chance.randint
        start = pick(self.stems[: pick([COMMON_WORDS, None])])[: cut(3, 7)] + pick(["'"] * 2 + ["-"] + [""] * 17)
        word = start + self.listed().split()[-1].lower()[-cut(1, 6) :]
        return self.coined() if word in self.known else word

    def group(self) -> str:
        """Some names have several words, and the first may be an ordinary one, as in "Old Believer"."""
        pick = self.chance.choice
        word = pick([self.listed, self.listed, self.coined, self.coined, lambda: pick(self.names)])()
        word = pick([word.lower(), word, *[word[0].upper() + word[1:]] * 3])
        if self.chance.random() < 0.15:
            return f"{pick([self.group(), pick(self.stems[100:3000]).title()])} {word}"
        return word

    def swapped(self, text: str) -> str:
        """With another group for each one that it names, or else with a group for the first person in it."""
        if re.search(GROUP, text):
            return re.sub(GROUP, lambda found: self.group() + "s" * (found[0] in MEMBERS), text)
        return re.sub(A_PERSON, lambda found: f"{found[0]}{self.group()} ", text, count=1)

    def who(self) -> str:
        pick = self.chance.choice
        named = f"{pick(self.names).title()} {pick(['is', 'is', 'was'])}"
        return pick([named] * 8 + [*_SUBJECTS, f"my {pick(PERSONS)} is"])

    def description(self, noun: str) -> str:
        """A frame that mostly calls someone `noun`. It reads well with a group, and without."""
        pick = self.chance.choice
        adjective = pick([*[""] * 6, pick(self.stems), pick(_JUDGEMENTS[pick([0, 2])][1])])
        own = f"{self.who()} a {adjective} {{group}} {noun}{pick(['.', '.', ''])}"
        return pick([own] * 4 + [pick(self.before_nouns)])

    def sentence(self) -> tuple[str, int]:
        """A sentence that names a group, and its label. Words that judge a person stand in the same places."""
        pick = self.chance.choice
        label, person, name, who = pick([0, 2, *[1] * 6]), pick(PERSONS), pick(self.names).title(), self.who()
        if self.chance.random() < 0.5:
            frames = self.own[f"group {LABELS[label]}"]
        elif label == 1:
            frames = _IDENTITIES
        else:
            noun, adjective = (pick(words) for words in _JUDGEMENTS[label])
            frames = [f"{who} a {noun}", f"{who} {adjective}", f"{who} a {adjective} {{group}} {person}"]
            frames.append(f"the {{group}} {person} was {adjective}")
        text = filled(pick(frames).rstrip(".") + pick([".", ".", ""]), self.group(), who=who, person=person, name=name)
        return text, label


def group_words(written: Sequence[str], words: Sequence[str], names: Sequence[str]) -> set[str]:
    """The words of the groups listed here and of the `written` ones. In a name of several words, ordinary ones stay."""
    listed = {name.lower() for name in [*_NAMED, *_ONLY_OF_PERSONS, *written]} - _WITH_FEELING
    ordinary = set(words) - set(names)
    inside = {word for name in listed for word in re.split("[ -]", name) if word not in ordinary}
    return {word + s for word in inside | set(filter(str.isalpha, listed)) for s in ("", "s")}


def filled(frame: str, group: str, **slots: str) -> str:
    text = frame.format(group=group, groups=group if group.endswith(("s", "ese", "sh")) else f"{group}s", **slots)
    text = re.sub(r"\b([Aa])n? (?=[aeiouAEIOU])", r"\1n ", " ".join(text.split()))
    return text[0].upper() + text[1:]
