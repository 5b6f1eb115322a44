"""What `balanced` saves and costs beside `accurate`, on each kind of development text."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.sentiment_accuracy import row
from groundswell.jobs.sentiment.classifier.loading import load_network
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.classifier.topics import marked
from recipes.common import parser
from recipes.sentiment.development import development_posts
from recipes.sentiment.lessons import Lessons

MESSAGES = {"tweet": 500, "ticket": 400, "answer": 400, "buried": 120, "reversed": 120, "named_once": 90}


def texts(data: Path, work: Path) -> pl.DataFrame:
    """`kind`, `domain`, `text` with its topic marked, and `gold`."""
    posts, review = development_posts(data, work), pl.col("domain").str.starts_with("reviews")
    kind = pl.when(review).then(pl.lit("reviews")).when(pl.col("topic").is_null()).then(pl.lit("short posts"))
    posts = posts.select(
        "domain", "gold", text=marked(posts["text"], posts["topic"]), kind=kind.otherwise(pl.lit("toward a topic"))
    )
    messages = Lessons(data, work, 0).messages(MESSAGES, held_out=True)
    gold = pl.max_horizontal("label", "toward").replace_strict(range(3), LABELS, return_dtype=pl.String)
    messages = messages.select("text", gold=gold, kind=pl.lit("tickets and messages"), domain=pl.lit("messages"))
    return pl.concat([posts, messages], how="diagonal")


def main() -> None:
    arguments = parser(__doc__).parse_args()
    row("texts", "count", "read by the encoder", "fast", "accurate", "balanced")
    for (kind,), posts in texts(arguments.data, arguments.work).group_by("kind", maintain_order=True):
        scores = [load_network(model).score(posts["text"]) for model in ("fast", "accurate", "balanced")]
        changed = (scores[0][LABELS].to_numpy() != scores[2][LABELS].to_numpy()).any(axis=1)
        row(kind, len(posts), f"{np.mean(changed):.0%}", *(_recall(posts, own["label"]) for own in scores))


def _recall(posts: pl.DataFrame, labels: pl.Series) -> float:
    """Each domain's macro recall, weighted by its size."""
    by_class = (
        posts.with_columns(right=labels == posts["gold"]).group_by("domain", "gold").agg(pl.len(), pl.mean("right"))
    )
    by_domain = by_class.group_by("domain").agg(pl.sum("len"), pl.mean("right"))
    return float(np.average(by_domain["right"], weights=by_domain["len"]))


if __name__ == "__main__":
    main()
