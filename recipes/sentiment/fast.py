"""Build the `fast` model: the GRU learns from SemEval, from the teacher, and from the student on more of the pool."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.encoder import EncoderReader
from groundswell.jobs.sentiment.fitting import Fitting
from groundswell.jobs.sentiment.models import load_model
from groundswell.jobs.sentiment.paper import train_gru
from groundswell.jobs.sentiment.topics import marked
from groundswell.text.model_folder import SHIPPED
from groundswell.training.loop import Schedule
from recipes.common import parser, progress_lines
from recipes.sentiment.accurate import STUDENT, TEACHER_LABELS, chosen_posts, taught
from recipes.sentiment.data import semeval
from recipes.sentiment.embeddings import FAST, load_embeddings
from recipes.sentiment.examples import (
    SETTINGS,
    Examples,
    development_frame,
    gold,
    invented,
    labelled_in_files,
    one_head,
    soft,
    together,
    unlabelled,
)

FURTHER_POSTS = {
    "tweeteval": 90_000,
    "health_news": 20_000,
    "crisislex": 30_000,
    "stocknet": 5_000,
    "emoji2016": 23_000,
    "goemotions": 36_000,
    "sentiment140": 60_000,
    "captions": 10_000,
}
STUDENT_LABELS = 140_000
CONTRASTS = 30_000
SCHEDULE = Schedule(epochs=3, batch_size=256, rate=5e-3)


def by_student(posts: pl.DataFrame, work: Path) -> np.ndarray:
    model = load_model(work / STUDENT).folder
    reader = EncoderReader(model)
    folder = work / f"sentiment-student-labels-{model.settings['epochs']['figures'][-1]}"
    return labelled_in_files(posts, lambda group: reader.both_heads(group["text"]), folder)


def further(data: Path, work: Path, seen: pl.Series) -> Examples:
    posts = unlabelled(data, work, FURTHER_POSTS).filter(~pl.col("text").is_in(seen.implode()))
    posts = posts.sample(fraction=1, shuffle=True, seed=0).head(STUDENT_LABELS)
    texts = marked(posts["text"], posts["topic"])
    # The student already knows faces, so none is added and nothing is pulled.
    return soft(texts, by_student(texts.to_frame("text"), work))


def main() -> None:
    arguments = parser(__doc__).parse_args()
    data, work = arguments.data, arguments.work
    chosen = chosen_posts(data, work).head(TEACHER_LABELS)
    from_student = further(data, work, chosen["text"])
    train, development = semeval(data)
    sets = gold(train, 1), taught(chosen, work), from_student, invented(data, chosen["topic"], CONTRASTS)
    texts, targets = one_head(*together(*sets))
    checkpoint = work / f"sentiment-fast-{len(texts)}-{SCHEDULE.epochs}.pt"
    fitting = Fitting(
        SETTINGS, development_frame(development), SCHEDULE, checkpoint=checkpoint, progress=progress_lines()
    )
    model = train_gru(
        load_embeddings(work), texts, targets, replace(FAST, embeddings="task-only", dropout=0.2), fitting
    )
    model.save(SHIPPED / "sentiment-fast")
    print(len(texts), model.settings)


if __name__ == "__main__":
    main()
