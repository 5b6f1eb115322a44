"""The sentiment model as an object, in scikit-learn's style."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.errors import GroundswellError
from groundswell.jobs.sentiment.classifier.cascade import CascadeNetwork
from groundswell.jobs.sentiment.classifier.loading import load_network
from groundswell.jobs.sentiment.classifier.network import Network, OnnxNetwork
from groundswell.jobs.sentiment.classifier.topics import marked
from groundswell.models.device import Device
from groundswell.models.estimator import Estimator, Texts, as_texts
from groundswell.progress import Progress, silent


class SentimentClassifier(Estimator[Network]):
    """Labels texts negative, neutral or positive: one result for each, in order, whatever the text.

    `model` is "balanced", "accurate", "fast", a model's folder, or "hf:NAME" for a classifier on Hugging Face. `epochs`
    is for `fit`. To get the feeling toward a topic, pass `topics` (one name, or one for each text), or pass a frame
    with the two columns `text` and `topic` as `texts`, which also works inside scikit-learn.
    """

    def __init__(self, model: str | Path = "balanced", *, epochs: int | None = None, device: Device = "auto") -> None:
        self.model, self.epochs, self.device = model, epochs, device

    def _load(self) -> Network:
        return load_network(self.model, self.device)

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes, from negative to positive. After `fit`, they have the names or numbers that its labels had."""
        return np.array(stored_setting(self.network, "class_names") or self.network.labels)

    @property
    def languages(self) -> list[str]:
        """The codes of the languages that the model was made for. Empty if it does not say."""
        return self.network.languages

    def predict(self, texts: Texts, topics: Texts | None = None) -> NDArray[Any]:
        """The likeliest of `classes_` for each text."""
        return np.asarray(self.classes_[self.predict_proba(texts, topics).argmax(axis=1)])

    def predict_proba(self, texts: Texts, topics: Texts | None = None) -> NDArray[np.float64]:
        """A row for each text and a column for each of `classes_`.

        An empty or missing text is neutral. A model with two classes gives it even odds.
        """
        scores, labels = self._scores(texts, topics, silent, check_language=False), self.network.labels
        probabilities = np.column_stack([scores[label].to_numpy() for label in labels])
        probabilities[np.isnan(probabilities[:, 0])] = (0, 1, 0) if len(labels) == 3 else 0.5
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def predict_frame(self, texts: Texts, topics: Texts | None = None, *, progress: Progress = silent) -> pl.DataFrame:
        """`label`, `negative`, `neutral`, `positive`, `english` and `cut` for each text. All null for an empty one."""
        return self._scores(texts, topics, progress, check_language=True)

    def _scores(self, texts: Texts, topics: Texts | None, progress: Progress, *, check_language: bool) -> pl.DataFrame:
        texts, topics = _with_topics(texts, topics)
        texts, network = marked(texts, topics), self.network
        score = partial(_each_once, progress=progress, check_language=check_language)
        if topics is None or not isinstance(network, CascadeNetwork):
            return score(network, texts)
        # The cascade sees only marked topics, but a text also goes to the encoder if it does not name its own.
        given = topics.fill_null("") != ""
        if given.all():
            return score(network.encoder, texts)
        toward, others = score(network.encoder, texts.set(~given, None)), score(network, texts.set(given, None))
        return pl.DataFrame([own.zip_with(given, other) for own, other in zip(toward, others, strict=True)])

    def score(self, texts: Texts, labels: Iterable[Any], topics: Texts | None = None) -> float:
        """The share of `labels` that `predict` gets right."""
        return float(np.mean([a == b for a, b in zip(self.predict(texts, topics), labels, strict=True)]))

    def fit(
        self, texts: Texts, labels: Iterable[Any], topics: Texts | None = None, *, progress: Progress = silent
    ) -> Self:
        """Fine-tune `model` on at least five texts of each class. Needs the `train` extra.

        Labels are those that `train_sentiment` reads, or 0 and 1, or False and True. Each call starts from `model`.
        Of "balanced", the encoder is fine-tuned, and it then reads every text.
        """
        from groundswell.jobs.sentiment.training.train import fitted

        texts, topics = _with_topics(texts, topics)
        return self._use(fitted(self._load(), texts, topics, list(labels), self.epochs, self.device, progress))

    def save(self, folder: str | Path) -> None:
        """Write the model to a folder, which `model` can then name here, in `sentiment` and on the command line."""
        try:
            self.network.save(Path(folder).expanduser())
        except OSError as error:
            raise GroundswellError(f"{folder}: cannot write here ({error.strerror}). Name another folder.") from error


def as_classifier(model: str | Path | SentimentClassifier, device: Device) -> SentimentClassifier:
    """For the functions that take a classifier or its `model`. A classifier keeps its own device."""
    return model if isinstance(model, SentimentClassifier) else SentimentClassifier(model, device=device)


def stored_setting(network: Network, name: str) -> Any:
    """One of the settings that only some of our own models store, or None."""
    return network.folder.settings.get(name) if isinstance(network, OnnxNetwork) else None


def _each_once(network: Network, texts: pl.Series, progress: Progress, check_language: bool) -> pl.DataFrame:
    """The scores of `texts`. Copies are scored once, and a blank or missing text gets nulls."""
    if len(texts) == 1 and (texts[0] or "").strip():
        return network.score(texts, progress, check_language=check_language)
    return without_copies(texts, lambda own: network.score(texts.filter(own), progress, check_language=check_language))


def without_copies(texts: pl.Series, score: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """A row for each text, from a function that scores those flagged: the first of each that is not blank."""
    firsts = texts.is_first_distinct() & texts.str.contains(r"\S").fill_null(False)
    scores = score(firsts)
    if firsts.all():
        return scores
    scores = scores.with_columns(text=texts.filter(firsts))
    return texts.to_frame("text").join(scores, "text", "left", maintain_order="left").drop("text")


def _with_topics(texts: Any, topics: Texts | None) -> tuple[pl.Series, pl.Series | None]:
    if topics is None and set(getattr(texts, "columns", ())) == {"text", "topic"}:
        texts, topics = texts["text"], texts["topic"]
    texts = as_texts(texts)
    if topics is None:
        return texts, None
    names = as_texts([topics] * len(texts) if isinstance(topics, str) else topics).str.strip_chars()
    if len(names) != len(texts):
        raise GroundswellError(f"There are {len(texts):,} texts and {len(names):,} topics. Give one, or one for each.")
    return texts, names
