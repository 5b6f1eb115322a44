"""The six crises of CrisisLexT6, retold with other places, hazards and dates, so that they stand for any crisis."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from pathlib import Path

from recipes.common import read_rows
from recipes.events.data import Post, clear_of_tests, entity_names, spans_of, wordings


@dataclass(frozen=True)
class Crisis:
    kind: str
    places: Sequence[str]
    """A pattern for each place that is hit. The first names the crisis, unless it has an `own_name`."""
    codes: str
    """A pattern for the abbreviations in its hashtags."""
    hazard: str
    other_hazards: Sequence[str]
    own_name: str | None = None


CRISES = {
    "2012_Sandy_Hurricane": Crisis(
        "disaster", ("new ?york", "new ?jersey"), "nyc|nj", "hurricane", ("typhoon", "cyclone"), "sandy"
    ),
    "2013_Alberta_Floods": Crisis(
        "disaster", ("calgary", "alberta", "high ?river", "canmore"), "yyc|ab", "flood(?:ing)?", ("wildfire", "storm")
    ),
    "2013_Boston_Bombings": Crisis(
        "violence", ("boston(?: ?marathon)?", "watertown"), "bos", "bombing|explosion", ("shooting", "attack")
    ),
    "2013_Oklahoma_Tornado": Crisis(
        "disaster", ("oklahoma(?: ?city)?", "moore"), "okc|ok", "tornado", ("earthquake", "quake", "landslide")
    ),
    "2013_Queensland_Floods": Crisis(
        "disaster", ("queensland", "australia", "brisbane", "bundaberg"), "qld|nsw", "flood(?:ing)?", ("bushfire",)
    ),
    "2013_West_Texas_Explosion": Crisis(
        "accident",
        ("(?:west,? ?)?texas", "waco", "west"),
        "tx",
        "(?:fertili[sz]er )?(?:plant )?(?:explosion|blast)",
        ("train crash", "building collapse", "factory fire", "plane crash", "derailment"),
    ),
}
_RETOLD_AT_A_TIME = 20


@cache
def tweets(data: Path, split: str) -> dict[str, list[Post]]:
    """Each crisis's tweets, with the crowd's label for whether they are about it."""
    rows = read_rows(data / f"events/crisislex_t6/{split}.jsonl.gz")
    found: dict[str, list[Post]] = {name: [] for name in CRISES}
    for row, text in zip(rows, wordings([row["text"] for row in rows]), strict=True):
        found[row["crisis"]].append(Post(text, row["label"], date=row["date"], id=row["id"]))
    return {name: clear_of_tests(posts, data) for name, posts in found.items()}


def retold(
    posts: Sequence[Post],
    crisis: Crisis,
    places: Sequence[str],
    start: datetime,
    chance: random.Random,
    pace: float = 1,
) -> tuple[list[Post], list[str]]:
    """The posts as those of a new incident that begins at `start`, and the names that it may go by."""
    own_name, *new_places = chance.sample(places, len(crisis.places) + 1)
    own_name = own_name.split()[0]
    code = "".join(chance.sample(new_places[0].replace(" ", "").lower(), 3))
    swaps = dict(zip(crisis.places, new_places, strict=True))
    swaps[rf"(?:(?<=#)(?:{crisis.codes})|\b(?:{crisis.codes})\b)"] = code
    if crisis.own_name:
        swaps[crisis.own_name] = own_name
    if chance.random() < 0.7:
        swaps[crisis.hazard] = chance.choice(crisis.other_hazards)
    pattern, replacements = re.compile("|".join(f"({old})" for old in swaps), re.IGNORECASE), list(swaps.values())

    def swapped(found: re.Match[str]) -> str:
        new = replacements[found.lastindex - 1]
        if re.search(r"[#@]\w*$", found.string[: found.start()]):
            new = new.replace(" ", "")
        return new.lower() if found[0].islower() else new.upper() if found[0].isupper() else new.title()

    def spellings(names: Sequence[str]) -> set[str]:
        joined = [*names, *(name.replace(" ", "") for name in names)]
        return {case(name) for name in joined for case in (str.lower, str.upper, str.title)}

    first = min(datetime.fromisoformat(post.date) for post in posts)
    told = []
    for post in posts:
        text = pattern.sub(swapped, post.text)
        post = replace(post, text=text, date=(start + (datetime.fromisoformat(post.date) - first) * pace).isoformat())
        if post.label:
            victims, events = spans_of(text, spellings(new_places)), spans_of(text, spellings([own_name]))
            post = replace(post, victims=victims, attackers=(), events=events, kind=crisis.kind, incident="retold")
        told.append(post)
    return told, [own_name] if crisis.own_name else new_places


def retold_reports(data: Path, names: Collection[str], count: int, chance: random.Random) -> list[Post]:
    """About so many training tweets on these crises, moved to other places a few at a time."""
    places, told = entity_names(data, "loc"), []
    for name in names:
        reports = [post for post in tweets(data, "train")[name] if post.label]
        for _ in range(count // len(names) // _RETOLD_AT_A_TIME):
            some = chance.sample(reports, _RETOLD_AT_A_TIME)
            told += retold(some, CRISES[name], places, datetime.fromisoformat(some[0].date), chance)[0]
    return told
