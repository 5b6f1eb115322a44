"""`train sentiment`: fine-tune a model on labelled posts, or run the paper's method from unlabelled ones."""

import hashlib
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from groundswell.errors import GroundswellError, needs_extra, options_or_default
from groundswell.io import ReadOptions, Source, read_posts
from groundswell.io.output.folder import check_folder, is_output, publish
from groundswell.jobs.sentiment.classifier.cascade import CascadeNetwork
from groundswell.jobs.sentiment.classifier.estimator import SentimentClassifier
from groundswell.jobs.sentiment.classifier.network import Network, OnnxNetwork
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.classifier.topics import has_topic, marked
from groundswell.jobs.sentiment.evaluation import Evaluation, evaluate, scale
from groundswell.jobs.sentiment.labelled import LabelOptions, as_classes, numbered, read_labelled
from groundswell.jobs.sentiment.measures import MEASURES, Measure
from groundswell.jobs.sentiment.paper.options import GruOptions
from groundswell.model_folder import MANIFEST
from groundswell.models.device import Device, checked_device
from groundswell.models.estimator import as_texts
from groundswell.progress import Progress, silent
from groundswell.result import run_record
from groundswell.text.language import is_english

if TYPE_CHECKING:
    from groundswell.jobs.sentiment.training.fitting import Fitting

FEWEST_OF_A_CLASS = 5
_ONE_IN = 5


@dataclass(frozen=True)
class Trained:
    folder: Path
    measure: Measure
    figures: list[float]
    """The measure on the development posts after each epoch. The best epoch was kept."""
    development: Evaluation
    before: Evaluation | None
    """How the model that was fine-tuned did on the same posts."""

    def summary(self) -> list[str]:
        best = self.figures.index(max(self.figures)) + 1
        figures = " ".join(f"{figure:.3f}" for figure in self.figures)
        lines = [f"Kept epoch {best}, by {self.measure}: {figures}", "On the development posts:"]
        lines += [*self.development.summary(), ""]
        if self.before:
            lines.append(
                f"Before fine-tuning: macro recall {self.before.macro_recall:.3f}, F1-PN {self.before.f1_pn:.3f}"
            )
        return [*lines, f"Use it with --model {self.folder}"]


def train_sentiment(
    labelled: Source,
    folder: str | Path,
    *,
    model: str | Path | None = None,
    unlabelled: Source | None = None,
    distant: Source | None = None,
    development: Source | None = None,
    labels: LabelOptions | None = None,
    classes: int | None = None,
    epochs: int | None = None,
    measure: Measure | None = None,
    gru: GruOptions | None = None,
    read: ReadOptions | None = None,
    device: Device = "auto",
    progress: Progress = silent,
) -> Trained:
    """Write a model to `folder`. After an interruption, the same call goes on from its last checkpoint.

    With `unlabelled` or `distant` posts, the paper's GRU is trained from nothing. Otherwise `model` is fine-tuned.
    A fifth of the labelled posts choose the epoch, unless `development` is given.
    """
    folder, labels = Path(folder).expanduser(), options_or_default("labels", labels, LabelOptions)
    network = options_or_default("gru", gru, GruOptions)
    from_nothing = unlabelled is not None or distant is not None
    _check(folder, from_nothing, model, gru, measure)
    base = None if from_nothing else SentimentClassifier(model or "accurate", device=device)
    start = _tunable(base.network) if base else None
    posts, corpus = read_labelled(labelled, labels, read)
    names = scale(posts, classes, start.labels if start else LABELS)
    train, held_out = split(posts, names, None if development is None else read_labelled(development, labels, read)[0])
    pool = _pool(unlabelled, distant, labels, read)
    checkpoints = folder / "checkpoints" / _digest(pool, gru)
    key = _digest(train, held_out, names, epochs, measure, start and start.folder.files)
    fitting = _fitting(start, train, held_out, names, epochs, checked_device(device), progress)
    measure = measure or _usual_measure(names)
    fitting = replace(fitting, measure=measure, checkpoint=checkpoints / f"{key}.pt")
    from groundswell.jobs.sentiment.paper import method
    from groundswell.jobs.sentiment.training.fine_tuning import fine_tune

    examples = as_examples(train, names)
    made = fine_tune(start, examples, fitting) if start else method.train(pool, examples, network, fitting, checkpoints)

    figures = made.settings["epochs"]["figures"]
    options = {
        "model": model, "labels": labels, "classes": names, "schedule": fitting.schedule, "measure": measure, "gru": gru
    }  # fmt: skip
    record = run_record("train sentiment", corpus, options, trained_on=len(examples), pool=len(pool), figures=figures)
    publish(folder, made.save, record, [])
    shutil.rmtree(checkpoints, ignore_errors=True)
    with suppress(OSError):
        checkpoints.parent.rmdir()
    after = evaluate(SentimentClassifier(device=device)._use(OnnxNetwork(made, device)), held_out, names, {})
    return Trained(folder, measure, figures, after, evaluate(base, held_out, names, {}) if base else None)


def fitted(
    base: Network,
    texts: pl.Series,
    topics: pl.Series | None,
    labels: list[Any],
    epochs: int | None,
    device: Device,
    progress: Progress,
) -> OnnxNetwork:
    """`base`, fine-tuned for `SentimentClassifier.fit`. Rows with no text or no label are left out."""
    if len(labels) != len(texts):
        raise GroundswellError(f"There are {len(texts):,} texts and {len(labels):,} labels. Give one for each text.")
    start, written = _tunable(base), as_texts(labels)
    binary = set(written.drop_nulls().cast(pl.Float64, strict=False)) == {0, 1} or set(written) == {"False", "True"}
    classes = as_classes(written, sorted(set(written.drop_nulls())) if binary else (), "`labels`")
    posts = pl.DataFrame({"text": texts, "topic": [None] * len(texts) if topics is None else topics, "label": classes})
    posts = posts.cast(pl.String).drop_nulls("label").filter(pl.col("text").str.contains(r"\S"))
    names = scale(posts, None, start.labels)
    train, held_out = split(posts, names, None)
    fitting = _fitting(start, train, held_out, names, epochs, device, progress)
    # scikit-learn compares predictions with the labels as they were given, so those name the classes if they can.
    given = [{np.array(label).item() for label, own in zip(labels, classes, strict=True) if own == it} for it in names]
    if all(len(spellings) == 1 for spellings in given):
        fitting.settings["class_names"] = [spellings.pop() for spellings in given]
    from groundswell.jobs.sentiment.training.fine_tuning import fine_tune

    return OnnxNetwork(fine_tune(start, as_examples(train, names), fitting), device)


def as_examples(posts: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """`text` with its topic marked, and `label` as a position in `names`."""
    return numbered(posts.select("label", text=marked(posts["text"], posts["topic"])), names)


def _tunable(network: Network) -> OnnxNetwork:
    if not isinstance(network, OnnxNetwork):
        raise GroundswellError("A Hugging Face model is fine-tuned with `transformers`. Here, use accurate or fast.")
    # A cascade's thresholds hold only for the networks that they were chosen for.
    return network.encoder if isinstance(network, CascadeNetwork) else network


def _usual_measure(names: list[str]) -> Measure:
    return "f1-pn" if len(names) == 3 else "macro-recall"


def _fitting(
    start: OnnxNetwork | None,
    train: pl.DataFrame,
    held_out: pl.DataFrame,
    names: list[str],
    epochs: int | None,
    device: Device,
    progress: Progress,
) -> "Fitting":
    """How to fine-tune `start`, or to train a new GRU if there is none."""
    if epochs is not None and epochs < 1:
        raise GroundswellError("`epochs` must be at least 1.")
    with needs_extra("train", "Training"):
        from groundswell.jobs.sentiment.paper import method
        from groundswell.jobs.sentiment.training import fine_tuning
        from groundswell.jobs.sentiment.training.fitting import Fitting

    texts = as_examples(train, names)["text"]
    settings = {
        "labels": names,
        "class_names": None,
        "share_error": None,
        "knows_topics": bool(has_topic(texts).any() or (start and start.knows_topics)),
        "languages": ["en"] if is_english(texts).mean() > 0.5 else [],
    }
    schedule = fine_tuning.schedule(start, epochs, device) if start else method.schedule(epochs, device)
    return Fitting(settings, as_examples(held_out, names), schedule, _usual_measure(names), None, progress)


def _check(folder: Path, from_nothing: bool, model: object, gru: GruOptions | None, measure: str | None) -> None:
    if from_nothing and model:
        raise GroundswellError(
            "`model` is fine-tuned, while `unlabelled` and `distant` train a new GRU. Use one or the other."
        )
    if gru and not from_nothing:
        raise GroundswellError(
            "The GRU's options apply only to a new GRU. Give it posts to learn from with `unlabelled`."
        )
    if measure is not None and measure not in MEASURES:
        raise GroundswellError(f'"{measure}" is not a measure. Use f1-pn or macro-recall.')
    check_folder(folder)
    if (folder / MANIFEST).exists() and not is_output(folder / MANIFEST, folder):
        raise GroundswellError(
            f"{folder}: holds a model that training did not write. Name another folder with `folder`."
        )


def split(posts: pl.DataFrame, names: list[str], given: pl.DataFrame | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Training and development posts. Copies of a text stay on one side, whatever their topics."""
    key = pl.col("text").str.to_lowercase()
    posts = posts.filter(pl.col("label").is_in(names))
    distinct = posts.select("label", key=key).unique("key", keep="first", maintain_order=True)
    for name in names:
        if (count := (distinct["label"] == name).sum()) < FEWEST_OF_A_CLASS:
            raise GroundswellError(
                f"Only {count} different posts are labelled {name}. Label at least {FEWEST_OF_A_CLASS} of each class."
            )
    if given is not None:
        if numbered(given, names).is_empty():
            raise GroundswellError(f"No development post is labelled {' or '.join(names)}. Label some, or give none.")
        rest = posts.filter(~key.is_in(given.select(key).to_series().implode()))
        if rest.is_empty():
            raise GroundswellError("Every labelled post is also a development post. Give others with `development`.")
        return rest, given
    shuffled = distinct.sample(fraction=1, shuffle=True, seed=0)
    held = key.is_in(shuffled.filter(pl.int_range(pl.len()).over("label") % _ONE_IN == 0)["key"].implode())
    return posts.filter(~held), posts.filter(held)


def _pool(
    unlabelled: Source | None, distant: Source | None, labels: LabelOptions, read: ReadOptions | None
) -> pl.DataFrame:
    """`text`, and `label` for the distant posts."""
    parts = [pl.DataFrame(schema={"text": pl.String, "label": pl.String})]
    if unlabelled is not None:
        parts.append(read_posts(unlabelled, read).frame.select("text").drop_nulls())
    if distant is not None:
        parts.append(read_labelled(distant, replace(labels, topic_column=None), read)[0].drop("topic"))
    return pl.concat(parts, how="diagonal")


def _digest(*inputs: object) -> str:
    """Names a checkpoint, so that a run with other data or options never takes it up."""
    digest = hashlib.sha256()
    for value in inputs:
        digest.update((value.write_csv() if isinstance(value, pl.DataFrame) else repr(value)).encode())
    return digest.hexdigest()[:16]
