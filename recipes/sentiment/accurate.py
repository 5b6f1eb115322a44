"""Build the `accurate` model: the teacher labels part of the pool, and MiniLM learns from that and from SemEval."""

from pathlib import Path

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.fitting import Fitting
from groundswell.jobs.sentiment.models import LABELS, load_model
from groundswell.jobs.sentiment.topics import marked
from groundswell.text.encoder import GRAPH_FILE
from groundswell.text.model_folder import SHIPPED
from groundswell.text.pieces import MARKED
from groundswell.training.export import from_onnx
from groundswell.training.loop import Schedule
from groundswell.training.transformer import Transformer, pretrained
from recipes.common import parser, progress_lines
from recipes.sentiment.contrasts import with_faces
from recipes.sentiment.data import semeval
from recipes.sentiment.examples import (
    SETTINGS,
    Examples,
    development_frame,
    gold,
    invented,
    labelled_in_files,
    sample,
    soft,
    together,
    unlabelled,
)
from recipes.sentiment.teacher import Teacher

CANDIDATES = {
    "tweeteval": 60_000,
    "health_news": 9_000,
    "crisislex": 12_000,
    "stocknet": 4_000,
    "emoji2016": 9_000,
    "goemotions": 12_000,
    "sentiment140": 14_000,
    "captions": 4_000,
}
TEACHER_LABELS = 34_000
CONTRASTS = 9_000
SCHEDULE = Schedule(epochs=1, batch_size=32, rate=1.5e-4)
STUDENT = "sentiment-student"
"""The first stage's folder. In so short a run the topic's mark stays too faint to use, so a second stage teaches it."""
TOPIC_CONTRASTS, GOLD_AGAIN, TAUGHT_AGAIN = 14_000, 6_000, 5_000
TOPIC_SCHEDULE = Schedule(epochs=1, batch_size=32, rate=1e-4)


def chosen_posts(data: Path, work: Path) -> pl.DataFrame:
    """The candidates in a random order that favours posts with a name, and those that the first GRU is unsure of."""
    path = work / "sentiment-chosen.parquet"
    if not path.exists():
        posts = unlabelled(data, work, CANDIDATES)
        scores = load_model(work / "sentiment-first").score(posts["text"])
        doubt = 1 - scores.select(pl.max_horizontal(LABELS)).to_series()
        weights = (0.05 + doubt) ** 1.5 * (1 + posts["topic"].is_not_null().cast(int)) * scores["english"].cast(int)
        order = weights / pl.Series(np.random.default_rng(0).exponential(size=len(posts)))
        posts[order.arg_sort(descending=True)].write_parquet(path)
    return pl.read_parquet(path)


def taught(posts: pl.DataFrame, work: Path) -> Examples:
    teacher = Teacher(work)
    logits = labelled_in_files(
        posts, lambda group: teacher.logits(group.select("text", "topic").rows()), work / "sentiment-teacher-labels"
    )
    return soft(*with_faces(marked(posts["text"], posts["topic"]), logits, share=0.06))


def main() -> None:
    arguments = parser(__doc__).parse_args()
    data, work = arguments.data, arguments.work
    posts = chosen_posts(data, work).head(TEACHER_LABELS)
    from_teacher = taught(posts, work)
    train, development = semeval(data)
    from_gold = gold(train, 0.8)

    def stage(network: Transformer, schedule: Schedule, folder: Path, *sets: Examples) -> None:
        texts, targets = together(*sets)
        checkpoint = work / f"sentiment-accurate-{len(texts)}-{schedule.epochs}.pt"
        fitting = Fitting(
            SETTINGS, development_frame(development), schedule, checkpoint=checkpoint, progress=progress_lines()
        )
        model = fitting.encoder(network, texts, targets)
        model.save(folder)
        print(len(texts), model.settings)

    if not (work / STUDENT).exists():
        network = pretrained(classes=2 * len(LABELS), dropout=0)
        stage(network, SCHEDULE, work / STUDENT, from_gold, from_teacher, invented(data, posts["topic"], CONTRASTS))
    network = from_onnx(load_model(work / STUDENT).folder.files[GRAPH_FILE], dropout=0)
    shapes = network.word_shapes.data
    mark = (shapes[MARKED:] - shapes[:MARKED]).mean(dim=0)
    shapes[MARKED:] = shapes[:MARKED] + mark / mark.norm()
    again = sample(from_gold, GOLD_AGAIN), sample(from_teacher, TAUGHT_AGAIN)
    topics = invented(data, posts["topic"], TOPIC_CONTRASTS, mostly_topics=True)
    stage(network, TOPIC_SCHEDULE, SHIPPED / "sentiment-accurate", *again, topics)


if __name__ == "__main__":
    main()
