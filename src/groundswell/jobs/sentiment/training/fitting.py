"""From examples to a calibrated model folder. Needs the `train` extra.

A frame of examples has `text`, in which a topic may be marked, and `label`, a position in the model's labels.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.classifier.blinding import Blinding
from groundswell.jobs.sentiment.classifier.encoder import ENCODER_KIND, windows
from groundswell.jobs.sentiment.classifier.network import OnnxNetwork, both_ends
from groundswell.jobs.sentiment.classifier.topics import has_topic
from groundswell.jobs.sentiment.measures import MEASURES, Measure, best_temperature, confusion
from groundswell.model_folder import ModelFolder
from groundswell.models.encoder import GRAPH_FILE, Floats
from groundswell.models.training.classifier import Inputs, Targets, train_classifier
from groundswell.models.training.export import to_onnx
from groundswell.models.training.gru import Gru, gru_folder
from groundswell.models.training.loop import Schedule
from groundswell.models.training.transformer import Transformer
from groundswell.progress import Progress, silent
from groundswell.text.word_ids import WordIds
from groundswell.text.words import words

_MOST_CHARACTERS = 4000
"""Of one example. A batch keeps every state for the backward pass, so its memory must be bounded."""


@dataclass(frozen=True)
class Fitting:
    """`development` chooses the epoch, by `measure` if there is one, and the temperatures. `settings` are stored."""

    settings: dict[str, Any]
    development: pl.DataFrame
    schedule: Schedule
    measure: Measure | None = "macro-recall"
    checkpoint: Path | None = None
    progress: Progress = silent

    def gru(self, network: Gru, vocabulary: list[str], texts: pl.Series, targets: Targets) -> ModelFolder:
        def inputs(texts: pl.Series) -> Inputs:
            lists = words(both_ends(texts, _MOST_CHARACTERS), split_hashtags=self.settings["split_hashtags"])
            if self.settings.get("skips_unknown"):
                lists = lists.list.filter(pl.element().is_in(vocabulary[1:]))
            return Inputs.of_words(network, WordIds.of(lists, pl.Enum(vocabulary), self.settings["most_words"]))

        figures = self._train(inputs, texts, targets)
        return self.calibrated(gru_folder(network, vocabulary, self.settings), figures)

    def encoder(
        self, network: Transformer, texts: pl.Series, targets: Targets, blinding: Blinding | None = None
    ) -> ModelFolder:
        def inputs(texts: pl.Series) -> Inputs:
            return Inputs.of_windows(network, windows(both_ends(texts, _MOST_CHARACTERS), blinding))

        figures = self._train(inputs, texts, targets)
        files = {GRAPH_FILE: to_onnx(network)} | (blinding.files() if blinding else {})
        return self.calibrated(ModelFolder(ENCODER_KIND, self.settings, files), figures)

    def _train(self, inputs: Callable[[pl.Series], Inputs], texts: pl.Series, targets: Targets) -> list[float]:
        held_out, gold = inputs(self.development["text"]), self.development["label"].to_numpy()
        classes = len(self.settings["labels"])

        def measure(name: Measure) -> float:
            heads = held_out.all_logits(device=self.schedule.device).reshape(len(gold), -1, classes)
            logits = np.where(has_topic(self.development["text"])[:, None], heads[:, -1], heads[:, 0])
            return MEASURES[name](confusion(gold, logits.argmax(axis=1), classes))

        return train_classifier(
            inputs(texts),
            targets,
            self.schedule,
            measure=partial(measure, self.measure) if self.measure else None,
            checkpoint=self.checkpoint,
            progress=self.progress,
        )

    def calibrated(self, folder: ModelFolder, figures: list[float]) -> ModelFolder:
        """With temperatures fitted on `development`, and each epoch's figure on record."""
        logits: Floats = OnnxNetwork(folder).logits(self.development["text"])
        gold, toward = self.development["label"].to_numpy(), has_topic(self.development["text"])
        groups = [group if group.any() else ~group for group in (~toward, toward)]
        learnt = {
            "temperatures": [best_temperature(logits[group], gold[group]) for group in groups],
            "epochs": {"measure": self.measure, "figures": [round(figure, 4) for figure in figures]},
        }
        return replace(folder, settings=folder.settings | learnt)
