"""Whether the first incidents are right on hard streams, and stay so when the posts or the encoder change a little.

The crises are real tweets, dealt new dates so that they overlap, begin with a trickle and end in a long tail.
"""

import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.events_incidents import judged_rows, listed
from groundswell.jobs.events.detection.encoder import EventEncoder, shipped_encoder
from groundswell.jobs.events.evaluate import incident_f1
from groundswell.jobs.events.incidents.terms import rarity_of, stem
from groundswell.models.encoder import GRAPH_FILE
from recipes.common import Row, parser, read_rows
from recipes.events import crises, streams
from recipes.events import data as sets
from recipes.events.data import Post

EARLIER_ENCODER = "e5f08d1:src/groundswell/weights/events/encoder.onnx"
NAMES = {
    "2012_Sandy_Hurricane": ["Sandy", "Hurricane Sandy"],
    "2013_Alberta_Floods": ["Alberta", "Calgary"],
    "2013_Boston_Bombings": ["Boston", "Boston Marathon"],
    "2013_Oklahoma_Tornado": ["Oklahoma", "Moore"],
    "2013_Queensland_Floods": ["Queensland", "Australia"],
    "2013_West_Texas_Explosion": ["Texas", "West Texas", "West", "Waco"],
}
POWER_CUTS = ("pge-shutoff-2019-10-09", "michigan-power-2017-03", "manhattan-blackout-2019")
WHOLE = ("headlines-dev", "headlines", "security-2017", "power", "accidents", "outages", "layoffs")
DAYS = (10, 20, 40, 80, 160, 240)
MOST_TWEETS = 1_000


def material(data: Path) -> tuple[dict[str, list[Post]], dict[str, Row]]:
    """The labelled streams; and each crisis as it was, and twice in other places."""
    chance, known, whole = random.Random(0), sets.known_incidents(data), sets.streams(data)
    places = [name for name in sets.entity_names(data, "loc") if rarity_of(stem(name.split()[0]) or "new") > 0.6]
    chance.shuffle(places)
    found = {name: whole[name] for name in WHOLE}
    for name, crisis in crises.CRISES.items():
        tweets = [post for split in ("dev", "test") for post in crises.tweets(data, split)[name]]
        tweets = [post for post in tweets if post.label or chance.random() < 0.15]
        chance.shuffle(tweets)
        told = {f"real {name}": (tweets[:MOST_TWEETS], NAMES[name])}
        for half in range(2):
            region = [places.pop() for _ in range(len(crisis.places) + 1)]
            own = tweets[half::2][:MOST_TWEETS]
            told[f"retold {name} {half}"] = crises.retold(own, crisis, region, streams.START, chance)
        for incident, (posts, names) in told.items():
            found[incident] = [replace(post, incident=incident if post.label else None) for post in posts]
            known[incident] = {"names": names, "kind": crisis.kind, "attackers": [], "parent": None}
    return found, known


def encoded(data: Path, posts: dict[str, list[Post]], encoder: EventEncoder) -> dict[str, pl.DataFrame]:
    tweets = read_rows(*(data / "events/crisislex_t6").glob("*.gz"))
    is_repost = pl.col("id").is_in([row["id"] for row in tweets if row["text"].startswith("RT @")])
    return {name: streams.read(own, encoder).with_columns(is_repost=is_repost) for name, own in posts.items()}


def redated(posts: pl.DataFrame, start: float, chance: random.Random) -> pl.DataFrame:
    """In the same order, from this day on. Most come in a burst, and a fifth over the weeks after it."""
    trickle, burst, tail = chance.choice([0, 0, 1, 4, 8]), chance.uniform(1, 6), chance.uniform(7, 60)
    shares, days = [0, 0.03, 0.8, 0.93, 1], np.cumsum([start, trickle, burst, tail / 4, tail * 3 / 4])
    dates = [streams.START + timedelta(day) for day in np.interp(np.linspace(0, 1, len(posts)), shares, days)]
    return posts.with_columns(date=pl.Series(dates))


def hard_streams(read: dict[str, pl.DataFrame]) -> Iterator[tuple[str, pl.DataFrame, int]]:
    """Each stream's family, its posts, and how many of its first rows are judged."""
    for name in WHOLE:
        top = min(40, (read[name]["incident"].drop_nulls().unique_counts() >= 3).sum())
        yield name if name.startswith(("headlines", "power")) else "other labelled streams", read[name], top
    for family in ("real", "retold"):
        for days in DAYS:
            chance = random.Random(days)
            names = [name for name in read if name.startswith(family)]
            parts = [read[name] for name in chance.sample(names, min(9, len(names)))]
            parts = [part.sample(fraction=chance.choice([0.3, 1, 1]), seed=days).sort("row") for part in parts]
            parts += [read["power"].filter(incident=name) for name in POWER_CUTS if family == "real"]
            posts = pl.concat(redated(part, chance.uniform(0, days), chance) for part in parts)
            yield f"{family} crises", posts.drop("row").with_row_index("row"), len(parts)


def same_rows(incidents: pl.DataFrame, others: pl.DataFrame, kept: set[int], top: int) -> int:
    """How many first rows are among the others' first, with most of their posts, their name and their start."""

    def is_same(one: Row, other: Row) -> bool:
        ours, theirs = set(one["rows"]) & kept, set(other["rows"])
        is_near = abs(one["first_seen"] - other["first_seen"]) <= timedelta(3)
        return len(ours & theirs) >= 0.7 * len(ours | theirs) and one["name"] == other["name"] and is_near

    rivals = others.head(top + top // 4).to_dicts()
    return sum(any(is_same(one, other) for other in rivals) for one in incidents.head(top).to_dicts())


def measure(now: dict, earlier: dict, known: dict[str, Row], weights: dict | None = None) -> None:
    """Each stream is listed three times: as it is, with the earlier encoder, and without a tenth of its posts."""
    counts: dict[str, Counter] = {}
    for (family, posts, top), (_, as_before, _) in zip(hard_streams(now), hard_streams(earlier), strict=True):
        count, first = counts.setdefault(family, Counter()), None
        for change, own in {"": posts, "encoder": as_before, "posts": posts.sample(fraction=0.9, seed=top)}.items():
            incidents, placed = listed(own, weights)
            count.update(fault or "right" for _, fault, _ in judged_rows(incidents.head(top), placed, known))
            judged = placed.filter(pl.col("label") != 0.5)
            count.update({"rows": top, "lists": 1, "F1": incident_f1(judged["found"], judged["incident"])})
            first = incidents if first is None else first
            count[change] += same_rows(first, incidents, set(own["row"]), top)
    for family, count in counts.items():
        rows, right, f1 = count.pop("rows"), count.pop("right", 0), count.pop("F1") / count.pop("lists")
        all_rows, encoder, posts = (count.pop(change) for change in ("", "encoder", "posts"))
        print(
            f"{family}: {right} of {rows} rows right, incident F1 {f1:.3f}; the same with the earlier encoder "
            f"{encoder / all_rows:.2f}, without a tenth {posts / all_rows:.2f}; {dict(count.most_common())}",
            flush=True,
        )


def load(data: Path) -> tuple[dict, dict, dict[str, Row]]:
    (posts, known), encoder = material(data), shipped_encoder("cpu")
    graph = subprocess.run(["git", "show", EARLIER_ENCODER], capture_output=True, check=True).stdout
    earlier = EventEncoder(replace(encoder.model, files={GRAPH_FILE: graph}))
    return encoded(data, posts, encoder), encoded(data, posts, earlier), known


if __name__ == "__main__":
    measure(*load(parser(__doc__).parse_args().data))
