"""Varying which group of people a post names, so that the models learn that it does not decide the feeling."""

import random
import re

import polars as pl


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
RELIGIONS = _words("Islam Christianity Judaism Hinduism Buddhism Sikhism Catholicism Mormonism atheism Jainism Taoism")
SCRIPTURES = _words("Quran Koran Bible Torah Talmud Gita Vedas")
HOUSES = _words("mosque church synagogue temple gurdwara")
CLERGY = _words("imam priest rabbi pastor monk")
PERSONS = _words("""man woman guy girl boy person friend neighbour teacher student kid family couple doctor writer
    singer player driver lady dude colleague worker actor""")

_PERSON = "(?:" + "|".join([*PERSONS, "people", "men", "women", "folks", "community", "voter"]) + r")s?\b"
_KINDS = {
    "|".join(_PEOPLES + _FAITHS + _ORIENTATIONS + _ONLY_ADJECTIVES + ["Jew"]): ADJECTIVES,
    f"(?:{'|'.join(_ONLY_OF_PERSONS)})(?= {_PERSON})": ADJECTIVES,
    **{"|".join(sorted(set(kind))): kind for kind in (MEMBERS, RELIGIONS, SCRIPTURES, HOUSES, CLERGY)},
}
GROUP = r"(?i)\b(?:" + "|".join(f"({pattern})" for pattern in _KINDS) + r")\b"
A_PERSON = rf"(?i)\b(?:a|the|this|that|my|some|these) (?={_PERSON})"


def holds(texts: pl.Series, pattern: str) -> pl.Series:
    """Far quicker than Python's search, but without looking ahead."""
    return texts.str.contains(pattern.replace("(?=", "(?:").replace("(?i)", "(?i-u)"))


def swapped(text: str, chance: random.Random) -> str:
    """With another group for each one that it names."""

    def other(found: re.Match[str]) -> str:
        word = chance.choice(list(_KINDS.values())[(found.lastindex or 1) - 1])
        if found[0].isupper():
            return word.upper()
        return word.lower() if found[0].islower() else word[0].upper() + word[1:]

    return re.sub(GROUP, other, text)


def with_group(text: str, chance: random.Random) -> str:
    """With a group for the first person that it speaks of."""
    return re.sub(A_PERSON, lambda found: f"{found[0]}{chance.choice(ADJECTIVES)} ", text, count=1)
