"""Fine-tuning a model that is already trained. Needs the `train` extra."""

from dataclasses import replace

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.classifier.blinding import Blinding
from groundswell.jobs.sentiment.classifier.network import OnnxNetwork
from groundswell.jobs.sentiment.classifier.topics import has_topic
from groundswell.jobs.sentiment.training.fitting import Fitting
from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.encoder import GRAPH_FILE
from groundswell.models.training.classifier import Targets, keep_outputs
from groundswell.models.training.export import from_onnx
from groundswell.models.training.gru import gru_from_folder
from groundswell.models.training.loop import Schedule
from groundswell.text.words import stored_words


def schedule(base: OnnxNetwork, epochs: int | None, device: Device) -> Schedule:
    return Schedule(epochs or 3, batch_size=16, rate=1.5e-3 if base.is_fast else 5e-5, device=device)


def fine_tune(base: OnnxNetwork, examples: pl.DataFrame, fitting: Fitting) -> ModelFolder:
    """A copy of `base`, trained on `examples` and cut down to the classes in the settings of `fitting`."""
    fitting = replace(fitting, settings=base.folder.settings | fitting.settings)
    classes = [base.labels.index(label) for label in fitting.settings["labels"]]
    texts, labels = examples["text"], examples.select("label").to_numpy()
    if base.is_fast:
        gru = gru_from_folder(base.folder, dropout=0.3)
        gru.tune(general=False, task=True)
        keep_outputs(gru, classes)
        return fitting.gru(gru, stored_words(base.folder), texts, Targets.gold(labels, len(classes)))
    encoder = from_onnx(base.folder.files[GRAPH_FILE])
    salience = range(2 * len(base.labels), encoder.shape.classes)
    keep_outputs(encoder, [*classes, *(len(base.labels) + row for row in classes), *salience])
    # A label belongs to the second head if its post has a topic marked, and to the first if not.
    by_head = np.where(has_topic(texts)[:, None] == np.array([False, True]), labels, -1)
    # In another language, ordinary words would pass for rare names.
    blinding = Blinding.of(base.folder) if fitting.settings.get("languages", ["en"]) == ["en"] else None
    return fitting.encoder(encoder, texts, Targets.gold(by_head, len(classes)), blinding)
