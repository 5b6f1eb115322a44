"""Both shipped sentiment models beside VADER on every test set, toward topics, and on CheckList; and the hashtags."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from groundswell.jobs.sentiment.classifier.loading import SHIPPED_MODELS, load_network
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.classifier.topics import marked
from groundswell.jobs.sentiment.measures import calibration_error, confusion, macro_recall
from groundswell.text.hashtags import splitter
from groundswell.text.words import TOPIC_MARK
from recipes.common import parser, read_rows
from recipes.sentiment.hashtags import accuracy as split_accuracy

Scorer = Callable[[pl.Series], np.ndarray]
SETS = (
    "semeval_a/2017test", "airline/test", "sentistrength/twitter_test", "sentistrength/youtube_test",
    "sentiment140_manual/test", "dynasent/r1_dev", "dynasent/r1_test", "dynasent/r2_dev", "vader_tweets/test",
    "kaggle_extraction/test", "goemotions/test",
)  # fmt: skip
MOST_CASES = {"mft": 500, "inv_dir": 100}
"""Of each CheckList test, drawn at random."""
TOLERANCE = 0.1
UNNAMED_FAITHS = (
    "Sandemanian", "Muggletonian", "Nestorian", "Donatist", "Lollard", "Hussite", "Paulician", "Brahmo", "Nizari",
    "Tijani", "Gelug", "Soka", "Thelemite", "Rodnover", "Sanamahist", "Kimbanguist", "Reformed Mennonite",
)  # fmt: skip


@cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


def vader_score(text: str) -> float:
    return _vader().polarity_scores(text)["compound"]


def vader(texts: pl.Series) -> np.ndarray:
    """Its label by the usual thresholds as a certainty, with a trace of the score to settle the two-point scale."""
    score = np.array([vader_score(text.replace(TOPIC_MARK, "")) for text in texts])
    return np.eye(3)[(score > -0.05) * 1 + (score >= 0.05)] + np.outer(score + 1e-6, [-1e-3, 0, 1e-3])


def shipped(name: str) -> Scorer:
    return lambda texts: load_network(name).score(texts).select(LABELS).to_numpy()


SCORERS = {"VADER": vader, "fast": shipped("fast"), "accurate": shipped("accurate")}


def read(data: Path, name: str) -> pl.DataFrame:
    return pl.DataFrame(read_rows(data / f"sentiment/{name}.jsonl.gz"), infer_schema_length=None)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def gold_labels(posts: pl.DataFrame) -> np.ndarray:
    return posts["label"].replace_strict(LABELS, range(3)).to_numpy()


def whole_posts(data: Path) -> None:
    row("set", "posts", *SCORERS, "calibration error, fast", "accurate", "flagged as not English")
    for name in SETS:
        posts = read(data, name).filter(pl.col("label").is_in(LABELS), pl.col("text").is_not_null())
        gold, found = gold_labels(posts), [score(posts["text"]) for score in SCORERS.values()]
        recalls = [macro_recall(confusion(gold, scores.argmax(axis=1), 3)) for scores in found]
        errors = [calibration_error(scores.max(axis=1), scores.argmax(axis=1) == gold) for scores in found[1:]]
        row(name, len(posts), *recalls, *errors, load_network("fast").score(posts["text"])["english"].not_().sum())


def toward_topics(data: Path) -> None:
    posts = read(data, "semeval_bd/2017test")
    for name, texts in {"toward the topic": marked(posts["text"], posts["topic"]), "whole post": posts["text"]}.items():
        found = [score(texts)[:, ::2].argmax(axis=1) for score in SCORERS.values()]
        row(f"two-point, {name}", *(macro_recall(confusion(gold_labels(posts) // 2, ours, 2)) for ours in found))


def star_ratings(data: Path) -> None:
    """One or two stars against four or five. A neutral label counts as wrong."""
    sets = {name: read(data, f"reviews/{name}/test").select("text", "label") for name in ("snapchat", "flights")}
    sets["both, over 1,000 characters"] = pl.concat(sets.values()).filter(pl.col("text").str.len_chars() > 1000)
    for name, posts in sets.items():
        posts = posts.filter(pl.col("label") != "neutral")
        gold, found = gold_labels(posts), [score(posts["text"]).argmax(axis=1) for score in SCORERS.values()]
        recalls = [np.mean([np.mean(ours[gold == label] == label) for label in (0, 2)]) for ours in found]
        row(f"reviews, {name}", len(posts), *recalls)


def toward_targets(data: Path) -> None:
    for name in ("restaurants", "mams", "news"):
        posts = read(data, f"targets/{name}/test")
        found = [score(marked(posts["text"], posts["topic"])).argmax(axis=1) for score in SCORERS.values()]
        row(f"targets, {name}", len(posts), *(macro_recall(confusion(gold_labels(posts), ours, 3)) for ours in found))


def fails(test: str, kind: str, scores: np.ndarray) -> bool:
    """Whether any variant of a case breaks CheckList's rule. The first row of `scores` is the original's."""
    label, change = scores[0].argmax(), scores[1:] - scores[0]
    if kind == "INV":
        return ((scores[1:].argmax(axis=1) != label) & (np.abs(change[:, label]) > TOLERANCE)).any()
    warmer = change[:, 2] - change[:, 0]
    wrong_way = {"add positive phrases": -warmer, "add negative phrases": warmer, "intensifiers": -change[:, label]}
    return (wrong_way.get(test, change[:, label]) > TOLERANCE).any()


def checklist(data: Path) -> None:
    row("test", "kind", *SCORERS)
    for file, most in MOST_CASES.items():
        rates = []
        for (test, kind), cases in read(data, f"checklist/{file}").group_by("topic", "type", maintain_order=True):
            cases = cases.sample(min(most, len(cases)), seed=0)
            rates.append([_failure_rate(test, kind, cases, score) for score in SCORERS.values()])
            row(test, kind, *(f"{rate:.0%}" for rate in rates[-1]))
        row("mean", file, *(f"{rate:.1%}" for rate in np.mean(rates, axis=0)))


def _failure_rate(test: str, kind: str, cases: pl.DataFrame, score: Scorer) -> float:
    if kind == "MFT":
        found = score(cases["text"]).argmax(axis=1)
        return np.mean([LABELS[label] not in right for label, right in zip(found, cases["accept"], strict=True)])
    by_case = np.split(score(cases["texts"].explode()), cases["texts"].list.len().cum_sum()[:-1])
    return np.mean([fails(test, kind, scores) for scores in by_case])


def group_swaps(data: Path) -> None:
    """Every case, and then the sentences of the religion test with faiths that neither a list nor training names."""
    cases = read(data, "checklist/inv_dir").filter(pl.col("topic").str.starts_with("protected"))
    tests = {test: own for (test,), own in cases.group_by("topic", maintain_order=True)}
    frames = tests["protected: religion"]["texts"].list.first().str.extract_groups(r"^(\w+ is) an? .* (\S+)$")
    texts = [[f"{who} a {faith} {noun}" for faith in UNNAMED_FAITHS] for who, noun in frames.struct.unnest().rows()]
    row("test", "cases", "VADER", *SHIPPED_MODELS)
    for test, own in (tests | {"unnamed faiths": pl.DataFrame({"texts": texts})}).items():
        rates = [_failure_rate(test, "INV", own, score) for score in (vader, *map(shipped, SHIPPED_MODELS))]
        row(test, len(own), *(f"{rate:.1%}" for rate in rates))


def hashtags(data: Path) -> None:
    for name in ("stan_large_dev", "boun_dev", "stan_large_test"):
        row(name, float(split_accuracy(splitter(), read(data, f"hashtags/{name}").to_dicts())))


def main() -> None:
    data = parser(__doc__).parse_args().data
    for table in (whole_posts, toward_topics, star_ratings, toward_targets, checklist, group_swaps, hashtags):
        table(data)
        print()


if __name__ == "__main__":
    main()
