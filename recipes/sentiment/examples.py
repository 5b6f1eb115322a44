"""A set of examples is its texts, with any topic marked, and targets for two heads."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import softmax

from groundswell.jobs.sentiment.classifier.encoder import EncoderRunner
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.classifier.topics import has_topic, marked
from groundswell.model_folder import ModelFolder
from groundswell.models.training.classifier import Targets
from groundswell.text.cleaning import Texts
from groundswell.text.words import TOPIC_MARK
from recipes.sentiment.contrasts import contrasts
from recipes.sentiment.data import Labelled, clear_of_tests, semeval

Examples = tuple[pl.Series, Targets]


def without_marks(texts: Texts) -> Texts:
    return texts.str.replace_all(TOPIC_MARK, "")


def gold(posts: Sequence[Labelled], marked_share: float) -> Examples:
    chance = np.random.default_rng(0)
    topics = [post.topic if post.topic_label is not None and chance.random() < marked_share else None for post in posts]
    texts = marked(pl.Series("text", [post.text for post in posts]), topics)
    named = iter(has_topic(texts))
    parts = [
        Targets.gold(np.array([[post.label, post.topic_label if next(named) else -1] for post in part]), len(LABELS))
        for _, part in groupby(posts, lambda post: post.part)
    ]
    return texts, Targets.joined(parts)


def development_frame(posts: Sequence[Labelled]) -> pl.DataFrame:
    """Each post as it stands with its own label, and with its topic marked and the label toward that."""
    texts, targets = gold(posts, 1)
    labels = targets.probabilities.argmax(axis=2)
    toward = pl.DataFrame({"text": texts, "label": labels[:, 1]}).filter(has_topic(texts))
    return pl.concat([pl.DataFrame({"text": without_marks(texts), "label": labels[:, 0]}), toward])


def soft(texts: pl.Series, logits: np.ndarray) -> Examples:
    probabilities = softmax(np.nan_to_num(logits), axis=2)
    probabilities[~has_topic(texts), 1] = 0
    return texts, Targets.soft(probabilities)


def own_answers(encoder: ModelFolder, texts: pl.Series) -> Targets:
    distinct = texts.unique().sort()
    return soft(texts, EncoderRunner(encoder).both_heads(distinct)[distinct.search_sorted(texts)])[1]


def together(*sets: Examples) -> Examples:
    return pl.concat([texts for texts, _ in sets]), Targets.joined([targets for _, targets in sets])


def one_head(texts: pl.Series, targets: Targets) -> Examples:
    """For the GRU, which gives one answer: a marked text is seen twice, once without its marks."""
    toward = has_topic(texts)
    heads = [
        Targets(targets.probabilities[rows, head, None], targets.offsets[rows, head, None])
        for head, rows in enumerate([slice(None), toward])
    ]
    texts, targets = together((without_marks(texts), heads[0]), (texts.filter(toward), heads[1]))
    known = targets.probabilities.any(axis=(1, 2))
    return texts.filter(known), targets[known]


def invented(data: Path, count: int) -> Examples:
    texts, logits = contrasts(
        sorted({post.topic.title() for post in semeval(data)[0] + written() if post.topic}), count
    )
    clear = clear_of_tests(data, texts)
    return soft(texts.filter(clear), logits[clear.to_numpy()])


def written() -> list[Labelled]:
    """Model-written posts of kinds that old tweets lack: reviews, complaints, comments and today's slang."""
    rows = pl.read_csv(Path(__file__).with_name("written.tsv"), separator="\t", quote_char=None, infer_schema=False)
    return [
        Labelled(text, LABELS.index(label), topic, LABELS.index(toward) if topic else None, "written")
        for label, text, topic, toward in rows.iter_rows()
    ]


def with_labels(rows: pl.DataFrame, *, even: bool = False) -> Examples:
    """From a frame like those of `reviews.py`. With `even`, the classes are learnt as if they were equally common."""
    targets = Targets.gold(rows.select("label", "toward").to_numpy(), len(LABELS))
    known = targets.probabilities.sum(axis=2, keepdims=True)
    return rows["text"], Targets(0.94 * targets.probabilities + 0.02 * known, targets.offsets * even)
