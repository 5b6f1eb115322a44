"""Streams of posts with known incidents, as the encoder sees them, to train and measure the grouping on."""

import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.jobs.events.detection.encoder import KIND, EventEncoder
from groundswell.jobs.events.incidents.terms import rarity, stem
from groundswell.model_folder import ModelFolder
from groundswell.models.encoder import GRAPH_FILE
from groundswell.text.stop_words import STOP_WORDS
from recipes.common import Row
from recipes.events import crises
from recipes.events import data as sets
from recipes.events.data import Post
from recipes.events.variation import renamed

DEVELOPMENT = ("headlines-dev", "security-2016", "security-2018", "recalls")
"""The streams that the encoder first sees in its third pass."""
DEVELOPMENT_ENCODER = "events-development"
FIRST_ENCODER = "57f1fce:src/groundswell/weights/events/encoder.onnx"
START = datetime(2020, 1, 1, tzinfo=UTC)
_NAME = re.compile(r"\b[A-Z][\w&]+|(?<=[@#])\w+")
_CRISIS_SPLITS = {"train": ("train",), "test": ("dev", "test")}
_DAYS_OF_CRISIS_STREAMS = (35, 90, 120, 200)


@dataclass(frozen=True)
class Streams:
    posts: dict[str, pl.DataFrame]
    """What `grouping.group` takes, with each post's true `label` and `incident`."""
    known: dict[str, Row]
    """Each incident's `names`, `kind`, `attackers` and `parent`, where those were labelled."""


def overlapping_crises(
    data: Path, splits: tuple[str, ...], days: int, chance: random.Random, known: dict[str, Row]
) -> Iterator[Post]:
    """Nine crises that start within so many days, under new names. Some have a few early warnings.

    Three are told twice, with other tweets: the second time some weeks later, and in some of the same places.
    """
    places = [name for name in sets.entity_names(data, "loc") if rarity([stem(name.split()[0]) or "new"])[0] > 0.6]
    twice = chance.sample(sorted(crises.CRISES), 3)
    for name, crisis in crises.CRISES.items():
        tweets = [post for split in splits for post in crises.tweets(data, split)[name]]
        tweets = [post for post in tweets if post.label or chance.random() < 0.2]
        chance.shuffle(tweets)
        start, region = START + timedelta(chance.uniform(0, days)), chance.sample(places, len(crisis.places) + 3)
        for own in (tweets[::2], tweets[1::2]) if name in twice else (tweets,):
            size, pace = chance.choice([100, 300, 800]), chance.choice([1, 2, 4])
            posts, names = crises.retold(own[:size], crisis, region, start, chance, pace)
            naming = [row for row, post in enumerate(posts) if post.victims or post.events]
            for row in naming[: chance.choice([0, 0, 1, 3, 8])]:
                posts[row] = replace(posts[row], date=(start - timedelta(chance.uniform(1, 8))).isoformat())
            incident = f"crisis {len(known)}"
            known[incident] = {"names": names, "kind": crisis.kind, "attackers": [], "parent": None}
            yield from (replace(post, incident=post.incident and incident) for post in posts)
            start = max(_moment(post.date) for post in posts) + timedelta(chance.uniform(12, 60))


def troubled_victims(posts: list[Post], chance: random.Random) -> Iterator[Post]:
    """Pairs of incidents of different kinds, moved to one victim and to within three weeks of each other."""
    by_kind: dict[str, dict[str, list[Post]]] = defaultdict(lambda: defaultdict(list))
    for post in posts:
        if post.kind in ("breach", "ransomware", "ddos", "outage", "layoffs", "recall") and post.victim_names():
            by_kind[post.kind][post.incident].append(post)
    names = sorted({name for post in posts for name in post.victim_names() if name.istitle()})
    for number, name in enumerate(chance.sample(names, 300)):
        kinds = chance.sample(sorted(by_kind), 2)
        for kind in kinds if set(kinds) != {"ddos", "outage"} else ():
            own = chance.choice(list(by_kind[kind].values()))[:3]
            shift = START + timedelta(3 * number + chance.uniform(0, 21)) - _moment(own[0].date)
            for post in own:
                date = (_moment(post.date) + shift).isoformat()
                yield replace(renamed(post, "victims", name), date=date, incident=f"{number} {kind}")


def lookalikes(posts: list[Post], chance: random.Random) -> Iterator[Post]:
    """Incidents, each beside a twin that has the same words on the same day, but another victim."""
    incidents: dict[str, list[Post]] = defaultdict(list)
    for post in posts:
        if post.kind and len(names := post.victim_names()) == 1 and not names[0].islower() and not post.events:
            incidents[post.incident].append(post)
    chosen = chance.sample([own for own in incidents.values() if len(own) > 1], 200)
    names = iter(chance.sample(sorted({name for post in posts for name in post.victim_names() if name.istitle()}), 400))
    for number, own in enumerate(chosen):
        shift = START + timedelta(10 * number) - _moment(own[0].date)
        for twin, size in enumerate((6, chance.choice([1, 1, 3]))):
            name, late = next(names), timedelta(hours=twin * chance.uniform(0, 12))
            for post in own[:size]:
                date = (_moment(post.date) + shift + late).isoformat()
                yield replace(renamed(post, "victims", name), date=date, incident=f"{number} twin {twin}")


def crowded_outages(data: Path, labelled: list[Post], chance: random.Random) -> Iterator[Post]:
    """The stream of power cuts, among tweets from other times that belong to none of them.

    No name is in two of those tweets, since posts on one day about one utility would pass for one incident.
    """
    yield from labelled
    tweets, used = sets.unlabelled(data, "power_outages"), set()
    for post in chance.sample(tweets, 8_000):
        names = {name.lower() for name in _NAME.findall(post.text, 1)} - STOP_WORDS
        date = _moment(chance.choice(labelled).date) + timedelta(chance.uniform(-1, 1))
        if abs(date - _moment(post.date)) > timedelta(30) and not names & used:
            used |= names
            yield replace(post, label=0, date=date.isoformat())


def repeated_outages(data: Path, chance: random.Random) -> Iterator[Post]:
    """Tweets that share a name but come from different months, moved to a few days apart."""
    by_name: dict[str, dict[str, Post]] = defaultdict(dict)
    for post in sets.unlabelled(data, "power_outages"):
        if names := _NAME.findall(post.text, 1):
            by_name[chance.choice(names).lower()][post.date[:7]] = post
    date = START
    for months in by_name.values():
        for post in months.values() if len(months) >= 4 else ():
            date += timedelta(chance.uniform(1.5, 6))
            yield replace(post, label=0, date=date.isoformat())


def _moment(date: str) -> datetime:
    return datetime.fromisoformat(date).replace(tzinfo=UTC)


def load(data: Path, work: Path) -> Streams:
    """`work` is the work folder of `recipes.events.encoder`."""
    chance, known, whole = random.Random(0), sets.known_incidents(data), sets.streams(data)
    seen = [post for name in whole if name not in DEVELOPMENT for post in whole[name]]
    whole["troubled victims"] = list(troubled_victims(seen, chance))
    whole["lookalikes"] = list(lookalikes(seen, random.Random(1)))
    whole["crowded outages"] = list(crowded_outages(data, whole["power"], random.Random(2)))
    whole["repeated outages"] = list(repeated_outages(data, random.Random(3)))
    whole["outage titles"] = sets.outage(data)
    incidents = {row["id"]: row["incident"] for row in sets.read_tsv("incidents.tsv")}
    reports = [
        post for name in ("hackernews", "security_accounts") for post in sets.unlabelled(data, name, [*incidents])
    ]
    whole["security reports"] = [replace(post, label=1, incident=incidents[post.id]) for post in reports]
    for name, splits in _CRISIS_SPLITS.items():
        for days in _DAYS_OF_CRISIS_STREAMS:
            whole[f"crises-{name}-{days}"] = list(overlapping_crises(data, splits, days, chance, known))
    folder = ModelFolder.load(work / DEVELOPMENT_ENCODER, KIND)
    encoder, first = EventEncoder(folder), EventEncoder(replace(folder, files={GRAPH_FILE: first_encoder()}))
    frames = {
        name: read(
            sets.clear_of_tests(posts, data),
            encoder,
            None if name.startswith((*DEVELOPMENT, "crises-", "crowded", "repeated")) else first,
        )
        for name, posts in whole.items()
    }
    return Streams(frames, known)


def first_encoder() -> bytes:
    return subprocess.run(["git", "show", FIRST_ENCODER], capture_output=True, check=True).stdout


def read(posts: list[Post], encoder: EventEncoder, first: EventEncoder | None = None) -> pl.DataFrame:
    rows = [(post.id, _moment(post.date), float(post.label), post.incident) for post in posts]
    frame = pl.DataFrame(rows, schema=["id", "date", "label", "incident"], orient="row", infer_schema_length=None)
    encoded = encoder.encode([post.text for post in posts]).drop("vector")
    if first:
        # The encoder makes too few mistakes on the posts that it learnt from, so the first one's are mixed in.
        earlier, chance = first.encode([post.text for post in posts]), np.random.default_rng(0)
        swapped = pl.Series(chance.random(len(posts)) < 0.6)
        encoded = encoded.with_columns(
            *(earlier[name].zip_with(swapped, encoded[name]) for name in ("victims", "certainty")),
            logit=(pl.col("logit") + earlier["logit"]) / 2,
        )
    score = 1 / (1 + (-pl.col("logit").cast(pl.Float64)).exp())
    given = {"wording": pl.col("text"), "score": score, "is_repost": False, "url": pl.lit(None, pl.String)}
    return frame.hstack(encoded).with_columns(**given).sort("date", "text").with_row_index("row")
