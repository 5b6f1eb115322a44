"""What an alert says."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from statistics import fmean
from typing import Any, Literal

from groundswell.jobs.sentiment.classifier.estimator import SentimentClassifier
from groundswell.jobs.sentiment.classifier.scores import LABELS


@dataclass(frozen=True)
class AlertPost:
    id: str
    date: datetime
    text: str
    author: str | None
    url: str | None
    score: float
    """The probability that it reports an incident."""
    sentiment: str


@dataclass(frozen=True)
class Alert:
    """News of an incident: that it has enough independent evidence, or that it has grown sharply."""

    id: str
    """The same on every delivery."""
    kind: Literal["new", "growth"]
    incident: str
    entity: str | None
    watchlist: str | None
    date: datetime
    """That of the deciding post."""
    first_seen: datetime
    evidence: int
    """How many independent posts report it."""
    reports: int
    """The same, with reposts and copies."""
    sentiment: dict[str, float]
    """The mean probability of each class over `posts`."""
    posts: list[AlertPost]
    """The independent posts, or the first and the latest of them. The deciding post is last."""
    name: str | None = None
    """The victim, the place or the event's own name."""
    incident_kind: str | None = None
    attacker: str | None = None
    watchlist_role: str | None = None
    """For each name in `watchlist`: victim, or involved."""

    def to_json(self) -> str:
        """One line, in ASCII, so that no post can steer a terminal."""
        return json.dumps(asdict(self), default=lambda date: date.isoformat().replace("+00:00", "Z"))

    @classmethod
    def from_json(cls, line: str) -> "Alert":
        fields = _dated(json.loads(line), "date", "first_seen")
        fields["posts"] = [AlertPost(**_dated(post, "date")) for post in fields["posts"]]
        return cls(**fields)


def _dated(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return fields | {name: datetime.fromisoformat(fields[name]) for name in names}


def with_sentiment(drafts: Sequence[dict[str, Any]], model: SentimentClassifier) -> list[Alert]:
    """Alerts from drafts, which hold every field but the sentiment."""
    texts = list(dict.fromkeys(post["text"] for draft in drafts for post in draft["posts"]))
    scores = dict(zip(texts, model.predict_frame(texts).to_dicts(), strict=True)) if texts else {}

    def alert(posts: list[dict[str, Any]], **fields: Any) -> Alert:
        return Alert(
            **fields,
            sentiment={label: round(fmean(scores[post["text"]][label] for post in posts), 3) for label in LABELS},
            posts=[AlertPost(**post, sentiment=scores[post["text"]]["label"]) for post in posts],
        )

    return [alert(**draft) for draft in drafts]
