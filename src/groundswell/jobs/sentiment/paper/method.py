"""The paper's method from end to end: two embeddings from unlabelled posts, then the GRU. Needs the `train` extra."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.errors import GroundswellError
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.paper.options import GruOptions
from groundswell.jobs.sentiment.training.fitting import Fitting
from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.encoder import Floats
from groundswell.models.training.classifier import Targets
from groundswell.models.training.embeddings import commonest_words, skip_gram, task_embedding
from groundswell.models.training.gru import Gru, GruShape
from groundswell.models.training.loop import Schedule
from groundswell.progress import Progress, silent
from groundswell.text.word_ids import WordIds
from groundswell.text.words import FROWN, SMILE, words

HAPPY = [SMILE, *"🙂😀😃😄😁😊☺😍🥰"]
SAD = [FROWN, *"🙁☹😞😔😢😟😠😡"]
FEWEST_DISTANT_POSTS = 10
"""Of each class."""


@dataclass(frozen=True)
class Embeddings:
    vocabulary: list[str]
    general: Floats
    task: Floats


def distant_labels(posts: pl.DataFrame, classes: int) -> pl.DataFrame:
    """`words` without their emoticons, and a `label`: the one given, or else the one that the emoticons give.

    A post with both kinds or neither is neutral, and left out if there are two classes.
    """
    happy, sad = (pl.col("words").list.eval(pl.element().is_in(faces)).list.any() for faces in (HAPPY, SAD))
    by_emoticon = pl.when(happy == sad).then(pl.lit("neutral")).when(happy).then(pl.lit("positive"))
    names = LABELS if classes == 3 else LABELS[::2]
    label = pl.coalesce("label", by_emoticon.otherwise(pl.lit("negative")))
    labelled = posts.select(
        words=pl.col("words").list.filter(~pl.element().is_in(HAPPY + SAD)),
        label=label.replace_strict(names, range(classes), default=None),
    ).drop_nulls()
    for name, count in zip(names, np.bincount(labelled["label"], minlength=classes), strict=True):
        if count < FEWEST_DISTANT_POSTS:
            raise GroundswellError(
                f"Emoticons mark only {count} unlabelled posts as {name}, and the task embedding needs at least "
                f"{FEWEST_DISTANT_POSTS}. Add posts with `unlabelled`, or roughly labelled ones with `distant`."
            )
    return labelled


def learn_general(lists: pl.Series, vocabulary: list[str], options: GruOptions, progress: Progress = silent) -> Floats:
    ids = WordIds.of(lists, pl.Enum(vocabulary))
    return skip_gram(ids, len(vocabulary), options.dimensions, options.word2vec_epochs, progress)


def learn_task(
    distant: pl.DataFrame,
    vocabulary: list[str],
    options: GruOptions,
    checkpoint: Path,
    progress: Progress = silent,
    device: Device = "auto",
) -> Floats:
    return task_embedding(
        WordIds.of(distant["words"], pl.Enum(vocabulary), options.most_words),
        Targets.gold(distant.select("label").to_numpy(), options.distant_classes),
        (len(vocabulary), options.dimensions),
        GruShape(options.hidden, options.join, options.two_way),
        Schedule(
            options.distant_epochs,
            batch_size=min(512, max(16, len(distant) // 200)),
            rate=8e-3,
            warm_up=0.02,
            device=device,
        ),
        checkpoint=checkpoint,
        progress=lambda _, done, total: progress("Distant supervision", done, total),
    )


def learn_embeddings(
    posts: pl.DataFrame, options: GruOptions, checkpoints: Path, progress: Progress, device: Device
) -> Embeddings:
    """From `text` and `label`, which is null where emoticons are to give it."""
    posts = posts.select("label", words=words(posts["text"], split_hashtags=options.split_hashtags))
    distant = distant_labels(posts, options.distant_classes)
    vocabulary = commonest_words(posts["words"], options.vocabulary)
    general = checkpoints / "general.npy"
    if not general.exists():
        checkpoints.mkdir(parents=True, exist_ok=True)
        np.save(aside := checkpoints / "aside.npy", learn_general(posts["words"], vocabulary, options, progress))
        aside.replace(general)
    task = learn_task(distant, vocabulary, options, checkpoints / "distant.pt", progress, device)
    return Embeddings(vocabulary, np.load(general), task)


def train_gru(
    embeddings: Embeddings, texts: pl.Series, targets: Targets, options: GruOptions, fitting: Fitting
) -> ModelFolder:
    shape = GruShape(options.hidden, options.join, options.two_way)
    network = Gru(shape, embeddings.general, embeddings.task, len(fitting.settings["labels"]), options.dropout)
    network.tune(general=options.embeddings == "fine-tuned", task=options.embeddings != "static")
    settings = fitting.settings | {"split_hashtags": options.split_hashtags, "most_words": options.most_words}
    return replace(fitting, settings=settings).gru(network, embeddings.vocabulary, texts, targets)


def schedule(epochs: int | None, device: Device = "auto") -> Schedule:
    return Schedule(epochs or 6, batch_size=64, rate=3e-3, device=device)


def train(
    pool: pl.DataFrame, examples: pl.DataFrame, options: GruOptions, fitting: Fitting, checkpoints: Path
) -> ModelFolder:
    embeddings = learn_embeddings(pool, options, checkpoints, fitting.progress, fitting.schedule.device)
    targets = Targets.gold(examples.select("label").to_numpy(), len(fitting.settings["labels"]))
    return train_gru(embeddings, examples["text"], targets, options, fitting)
