"""The labelled posts that the shipped sentiment models learn from, clear of every test set."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from recipes.common import read_rows

LABELS = ("negative", "neutral", "positive")
TEST_SETS = (
    "semeval_*/2017test",
    "airline/test",
    "sentistrength/*",
    "vader_tweets/test",
    "sentiment140_manual/test",
    "dynasent/*",
    "kaggle_extraction/test",
    "goemotions/test",
    "checklist/mft",
)


@dataclass(frozen=True)
class Labelled:
    text: str
    label: int
    topic: str | None = None
    topic_label: int | None = None


def fingerprint(text: str) -> str:
    """Equal for near-copies: the opening letters, without links, user names and the repost mark."""
    return re.sub(r"https?://\S+|@\w+|^rt\b|[^a-z]", "", text.lower())[:60]


def test_fingerprints(data: Path) -> set[str]:
    paths = [path for pattern in TEST_SETS for path in (data / "sentiment").glob(f"{pattern}.jsonl.gz")]
    return {fingerprint(row["text"]) for row in read_rows(*paths)}


def semeval(data: Path) -> tuple[list[Labelled], list[Labelled]]:
    """Training and development posts from before 2017. The development posts are whole topics."""
    folder = data / "sentiment"
    toward = {
        (row["id"], row["topic"]): LABELS.index(row["label"])
        for row in read_rows(*sorted(folder.glob("semeval_[bc]?/201[56]*")))
    }
    topics = {post: topic for post, topic in toward}
    seen = test_fingerprints(data)
    train: list[Labelled] = []
    development: list[Labelled] = []
    for row in read_rows(*sorted(folder.glob("semeval_a/201[3-6]*"))):
        if (key := fingerprint(row["text"])) not in seen:
            seen.add(key)
            topic = topics.get(row["id"])
            post = Labelled(row["text"], LABELS.index(row["label"]), topic, toward.get((row["id"], topic)))
            (development if topic and zlib.crc32(topic.encode()) % 12 == 0 else train).append(post)
    return train, development
