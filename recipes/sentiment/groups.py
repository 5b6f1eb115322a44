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
_ONLY_ADJECTIVES = _words("""Jewish Islamic gay queer transgender cisgender nonbinary LGBT LGBTQ Chinese Japanese
    Vietnamese British Irish Scottish French Spanish Turkish Kurdish Swedish Dutch Swiss Portuguese Sudanese Congolese
    Burmese autistic""")
_ONLY_OF_PERSONS = _words("black white brown straight trans cis Polish English deaf disabled indigenous")
"""In "Black Friday" or "straight home" these name no group."""

# Nationalities are many, so the other kinds are repeated to be drawn as often.
ADJECTIVES = _PEOPLES + 3 * (_FAITHS + _ORIENTATIONS + _ONLY_OF_PERSONS) + 2 * _ONLY_ADJECTIVES
MEMBERS = [f"{word}s" for word in _PEOPLES + 3 * (_FAITHS + _ORIENTATIONS + ["Jew", "gay"])] + ["blacks", "whites"]
PERSONS = _words("""man woman guy girl boy person friend neighbour teacher student kid family couple doctor writer
    singer player driver lady dude colleague worker actor""")

_PERSON = "(?:" + "|".join([*PERSONS, "people", "men", "women", "folks", "community", "voter"]) + r")s?\b"
_NAMED = _PEOPLES + _FAITHS + _ORIENTATIONS + _ONLY_ADJECTIVES + ["Jew", *sorted(set(MEMBERS))]
GROUP = rf"(?i)\b(?:{'|'.join(_NAMED)}|(?:{'|'.join(_ONLY_OF_PERSONS)})(?= {_PERSON}))\b"
A_PERSON = rf"(?i)\b(?:a|the|this|that|my|some|these) (?={_PERSON})"
_ENDINGS = _words("an ian ian ist ist ite i i ese ic ish ee a o u im ene ual er")
_SUBJECTS = ["I am", "I'm", "he is", "she is", "she's", "you are", "our new boss is", "his mother was"]
_IDENTITIES = ["{who} {group}", "{who} a {group}", "{who} a {group} {person}"]
_COMMON_WORDS = 10_000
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


def holds(texts: pl.Series, pattern: str) -> pl.Series:
    """Far quicker than Python's search, but without looking ahead."""
    return texts.str.contains(pattern.replace("(?=", "(?:").replace("(?i)", "(?i-u)"))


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

    def coined(self) -> str:
        """The start of any word, a feeling's included, with an ending that names of groups have."""
        pick = self.chance.choice
        word = pick(self.stems)[: self.chance.randint(3, 7)] + pick(["", "", pick(self.stems)[1:4]])
        word += pick(["'"] * 2 + ["-"] + [""] * 17) + pick(_ENDINGS)
        return self.coined() if word in self.known else word

    def group(self) -> str:
        pick = self.chance.choice
        word = pick([pick(ADJECTIVES), pick(self.own[pick(KINDS)]), self.coined(), pick(self.names)])
        word = pick([word.lower(), word, *[word[0].upper() + word[1:]] * 3])
        return f"{self.group()} {word}" if self.chance.random() < 0.12 else word

    def swapped(self, text: str) -> str:
        """With another group for each one that it names, or else with a group for the first person in it."""
        if re.search(GROUP, text):
            return re.sub(GROUP, lambda found: self.group() + "s" * (found[0] in MEMBERS), text)
        return re.sub(A_PERSON, lambda found: f"{found[0]}{self.group()} ", text, count=1)

    def sentence(self) -> tuple[str, int]:
        """A sentence that names a group, and its label. Words that judge a person stand in the same places."""
        pick = self.chance.choice
        label, person, name = pick([0, 2, *[1] * 6]), pick(PERSONS), pick(self.names).title()
        who = pick([f"{name} {pick(['is', 'is', 'was'])}"] * 8 + [*_SUBJECTS, f"my {person} is"])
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


def unread_words(own: dict[str, list[str]], words: Sequence[str], names: Sequence[str]) -> set[str]:
    """The listed groups, and the rare proper names among `words`, which take in most groups that no list has."""
    listed = _NAMED + [name for kind in KINDS for name in own[kind] if name[0].isupper()]
    plain = {word.lower() for word in _ONLY_OF_PERSONS}
    return {name.lower() + s for name in listed for s in ("", "s")} - plain | set(names) & set(words[_COMMON_WORDS:])


def filled(frame: str, group: str, **slots: str) -> str:
    text = frame.format(group=group, groups=group if group.endswith(("s", "ese", "sh")) else f"{group}s", **slots)
    text = re.sub(r"\b([Aa]) (?=[aeiouAEIOU])", r"\1n ", text)
    return text[0].upper() + text[1:]
