"""Training a sentiment classifier, the GRU or the encoder, on labels or on a teacher's probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from groundswell.models.device import Device
from groundswell.models.encoder import Floats
from groundswell.models.pooling import split_outputs, window_priors
from groundswell.models.tokenizer import Pieces
from groundswell.models.training.gru import Gru
from groundswell.models.training.loop import Schedule, best_device, fit, mixed_precision, predict
from groundswell.models.training.transformer import Transformer
from groundswell.progress import Progress, silent
from groundswell.text.word_ids import WordIds


@dataclass(frozen=True)
class Targets:
    """Two arrays of text, head and class. A head whose probabilities are all zero learns nothing from that text."""

    probabilities: Floats
    offsets: Floats
    """Added to the logits in the loss only."""

    def __getitem__(self, texts: NDArray[np.integer | np.bool_]) -> "Targets":
        return Targets(self.probabilities[texts], self.offsets[texts])

    @classmethod
    def soft(cls, probabilities: NDArray[np.floating]) -> "Targets":
        return cls(probabilities.astype(np.float32), np.zeros(probabilities.shape, np.float32))

    @classmethod
    def gold(cls, labels: NDArray[np.integer], classes: int) -> "Targets":
        """From a label for each text and head, -1 if unknown.

        The offsets take up how common each class is, so the network learns logits as if all were equally common.
        """
        probabilities = (labels[..., None] == np.arange(classes)).astype(np.float32)
        return cls(probabilities, np.broadcast_to(np.log1p(probabilities.sum(0)), probabilities.shape))

    @classmethod
    def joined(cls, parts: Sequence["Targets"]) -> "Targets":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("probabilities", "offsets")))


@dataclass(frozen=True)
class Inputs:
    """Texts as one network reads them: their lengths, and the logits of any batch of them."""

    network: nn.Module
    lengths: Sequence[int]
    logits: Callable[[list[int]], Tensor]

    @classmethod
    def of_words(cls, network: Gru, texts: WordIds) -> "Inputs":
        return cls(network, texts.lengths.tolist(), lambda batch: network(texts.batch(batch)))

    @classmethod
    def of_windows(cls, network: Transformer, texts: Sequence[Sequence[Pieces]]) -> "Inputs":
        """Each text is a list of windows, whose logits are pooled as `models.pooling` says."""

        def logits(batch: list[int]) -> Tensor:
            windows = [window for number in batch for window in texts[number]]
            outputs = _forward(network, windows)
            if len(windows) == len(batch):
                return split_outputs(outputs)[0]
            # A row for each text and a column for each of its windows.
            counts = np.array([len(texts[number]) for number in batch])
            present = np.arange(counts.max()) < counts[:, None]
            places, priors = np.zeros(present.shape, int), np.full(present.shape, -np.inf, np.float32)
            places[present], priors[present] = np.arange(len(windows)), window_priors(windows)
            logits, salience = split_outputs(outputs)
            weights = (salience.sum(1)[places] + torch.from_numpy(priors).to(outputs.device)).softmax(1)
            return (weights[..., None] * logits[places]).sum(1)

        return cls(network, [sum(len(window.ids) for window in text) for text in texts], logits)

    def all_logits(self, progress: Progress = silent, device: Device = "auto") -> Floats:
        with mixed_precision(best_device(device)):
            rows = predict(self.network, self.lengths, lambda batch: [self.logits(batch)], progress, device)
        return np.array([logits for (logits,) in rows])


def _forward(network: Transformer, windows: Sequence[Pieces]) -> Tensor:
    """Each window's outputs. The short ends of long texts run apart from full windows, which saves padding."""
    lengths = np.array([len(window.ids) for window in windows])
    short = 3 * lengths < 2 * lengths.max()
    groups = [group for group in (np.flatnonzero(short), np.flatnonzero(~short)) if len(group)]
    outputs = torch.cat([network([windows[number] for number in group.tolist()])[1] for group in groups])
    return outputs[np.concatenate(groups).argsort()]


def train_classifier(
    inputs: Inputs,
    targets: Targets,
    schedule: Schedule,
    *,
    measure: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> list[float]:
    def loss(batch: list[int]) -> Tensor:
        logits = inputs.logits(batch).float().view(len(batch), *targets.offsets.shape[1:])
        offsets, wanted = (
            torch.from_numpy(part[batch]).to(logits.device, non_blocking=True)
            for part in (targets.offsets, targets.probabilities)
        )
        return -(wanted * (logits + offsets).log_softmax(-1)).sum() / len(batch)

    texts = range(len(inputs.lengths))
    return fit(
        inputs.network, texts, inputs.lengths, loss, schedule, measure=measure, checkpoint=checkpoint, progress=progress
    )


def keep_outputs(network: Gru | Transformer, rows: Sequence[int]) -> None:
    """Cut the last layer down to some of its outputs."""
    head = network.classify
    head.weight, head.bias = (nn.Parameter(part.data[list(rows)]) for part in (head.weight, head.bias))
    if isinstance(network, Transformer):
        network.shape = replace(network.shape, classes=len(rows))
