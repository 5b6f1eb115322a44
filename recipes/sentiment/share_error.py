"""Measure how far a model's counted shares lie from people's, and store that in its folder for the intervals."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.classifier.cascade import CASCADE_KIND
from groundswell.jobs.sentiment.classifier.encoder import ENCODER_KIND
from groundswell.jobs.sentiment.classifier.loading import SHIPPED_MODELS
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.trends.shares import COUNTS, ShareError, estimate_shares
from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.text.words import GRU_KIND
from recipes.common import parser
from recipes.sentiment.development import scored_posts

COVERAGE = 0.9
GOLD = [f"gold_{label}" for label in LABELS]
_TILT = 4


def cells(posts: pl.DataFrame) -> pl.DataFrame:
    """People's shares and the counts of labels in each group, with a `weight` that makes all domains count the same.

    A domain without topics is also taken with its negative posts, and then its positive ones, four times as common.
    """
    plain = posts.filter(pl.col("group") == pl.col("domain"))
    tilted = [
        plain.with_columns(group=pl.lit(label), times=pl.when(gold=label).then(_TILT).otherwise(1))
        for label in LABELS[::2]
    ]
    every = pl.concat([posts.with_columns(times=1), *tilted])

    def share(column: str, label: str) -> pl.Expr:
        return ((pl.col(column) == label) * pl.col("times")).sum() / pl.sum("times")

    table = every.group_by("domain", "group", maintain_order=True).agg(
        *(share("gold", label).alias(name) for label, name in zip(LABELS, GOLD, strict=True)),
        *((share("label", label) * pl.len()).alias(name) for label, name in zip(LABELS, COUNTS, strict=True)),
        pl.mean(*LABELS),
        posts=pl.len(),
    )
    return table.with_columns(weight=1 / pl.len().over("domain"))


def inside(table: pl.DataFrame, error: ShareError) -> tuple[float, float]:
    """How often people's share is inside the interval, and its mean width."""
    found, gold = estimate_shares(table, error), table[GOLD].to_numpy()
    low, high = (found[[label + end for label in LABELS]].to_numpy() for end in ("_low", "_high"))
    covered = (low <= gold) & (gold <= high)
    return tuple(np.average(values.mean(axis=1), weights=table["weight"]) for values in (covered, high - low))


def level_error(table: pl.DataFrame) -> ShareError:
    """With only `level`, from some `cells`."""
    counted = table[COUNTS].to_numpy() / table[["posts"]].to_numpy()
    angles = np.arcsin(np.sqrt(counted.clip(0, 1))) - np.arcsin(np.sqrt(table[GOLD].to_numpy()))
    # Each class's reach is in proportion to its typical error, and all grow together until they cover enough.
    typical = np.sqrt(np.average(angles**2, 0, table["weight"]))
    candidates = (ShareError((typical * times).round(3).tolist(), 0, 0) for times in np.arange(0, 5, 0.02))
    return next(it for it in candidates if inside(table, it)[0] >= COVERAGE)


def measured(posts: pl.DataFrame) -> ShareError:
    table = cells(posts)
    counted = table[COUNTS].to_numpy() / table[["posts"]].to_numpy()
    # Only SemEval has topics. What chance gives with so few posts in each is taken off their errors.
    topics, own = (table["domain"] == "semeval").to_numpy(), posts.filter(domain="semeval")
    wrong = np.equal.outer(own["label"].to_numpy(), LABELS) * 1.0 - np.equal.outer(own["gold"].to_numpy(), LABELS)
    by_chance = wrong.var(axis=0) * (1 / table["posts"].to_numpy()[topics]).mean()
    spread = ((counted - table[GOLD].to_numpy())[topics].var(axis=0, ddof=1) - by_chance).clip(0)
    negative = counted[topics, 0].mean()
    return replace(
        level_error(table),
        between_topics=round(float(np.sqrt(spread[0] / (4 * negative * (1 - negative)))), 3),
        for_spread=round(float(np.sqrt(spread.sum() / counted[topics].var(axis=0, ddof=1).sum())), 3),
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("models", nargs="*", default=SHIPPED_MODELS, help="names or folders; default: all shipped")
    arguments = options.parse_args()
    for name in arguments.models:
        error = measured(scored_posts(arguments.data, arguments.work, name))
        folder = SHIPPED / f"sentiment-{name}" if name in SHIPPED_MODELS else Path(name)
        model = ModelFolder.load(folder, CASCADE_KIND, ENCODER_KIND, GRU_KIND)
        replace(model, settings=model.settings | {"share_error": asdict(error)}).save(folder)
        print(folder.name, error)


if __name__ == "__main__":
    main()
