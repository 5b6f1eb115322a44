"""The GRU of Nabil, Aly and Atiya (2016) over a general and a task embedding, and its model folder."""

import lzma
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
import onnx.parser
import torch
from numpy.typing import NDArray
from safetensors.numpy import save
from torch import Tensor, nn

from groundswell.model_folder import ModelFolder
from groundswell.models.encoder import Floats
from groundswell.models.training.graph import to_int8
from groundswell.models.training.transformer import Dropout
from groundswell.text.words import GRU_KIND, WEIGHTS_FILE, WORDS_FILE, stored_weights

# Steps in one direction. A word's row of `inputs` holds its projections and the biases, worked out beforehand.
_STEPS = """
<ir_version: 9, opset_import: ["": 18]>
steps (float[B, H] state, float[B, H] peak, int32[T, B] ids, float[V, P] inputs, float[H, P] recurrent)
    => (float[B, H] last, float[B, H] highest) {
    last, highest = Scan <num_scan_inputs = 1, body = step (float[B, H] old, float[B, H] top, int32[B] word)
        => (float[B, H] next, float[B, H] higher) {
        added = Gather(inputs, word)
        sums = Gemm(old, recurrent, added)
        raw_reset, raw_update, remembered, to_new = Split <axis = 1, num_outputs = 4> (sums)
        reset = Sigmoid(raw_reset)
        update = Sigmoid(raw_update)
        kept = Mul(reset, remembered)
        raw_new = Add(to_new, kept)
        new = Tanh(raw_new)
        gap = Sub(old, new)
        held = Mul(update, gap)
        next = Add(new, held)
        higher = Max(top, next)
    }> (state, peak, ids)
}"""


@dataclass(frozen=True)
class GruShape:
    hidden: int
    join: Literal["time", "feature"]
    """Whether the task vectors follow the general ones as further steps, or lie beside them."""
    two_way: bool
    """Whether to read both ways and take each unit's peak. Otherwise, as in the paper, the last state is taken."""


class Gru(nn.Module):
    """With no `general` table, this is the network that learns the task embedding."""

    def __init__(self, shape: GruShape, general: Floats | None, task: Floats, classes: int, dropout: float) -> None:
        super().__init__()
        self.shape, self.dropout = shape, Dropout(dropout)
        self.general = None if general is None else _embedding(general)
        self.task = _embedding(task)
        width = task.shape[1] + (general.shape[1] if general is not None and shape.join == "feature" else 0)
        torch.manual_seed(0)
        self.gru = nn.GRU(width, shape.hidden, bidirectional=shape.two_way)
        self.mix = nn.Linear(shape.hidden * (1 + shape.two_way), shape.hidden)
        self.classify = nn.Linear(shape.hidden, classes)

    def tune(self, *, general: bool, task: bool) -> None:
        """Say which embeddings training may move."""
        self.task.requires_grad_(task)
        if self.general is not None:
            self.general.requires_grad_(general)

    def forward(self, batch: NDArray[np.int32]) -> Tensor:
        """The logits of a `WordIds.batch`."""
        ids = torch.from_numpy(batch).to(self.classify.bias.device)
        lengths = (ids >= 0).sum(0)
        vectors = [table(ids.clamp(0)) for table in (self.general, self.task) if table is not None]
        steps = torch.arange(len(ids) * (len(vectors) if self.shape.join == "time" else 1), device=ids.device)[:, None]
        inputs = torch.cat(vectors, 0 if self.shape.join == "time" else 2)
        texts = torch.arange(len(lengths), device=ids.device)
        if len(steps) > len(ids):
            # Close the gap that padding leaves between a text's two readings.
            sources = torch.where(steps < lengths, steps, steps - lengths + len(ids)).clamp(max=len(steps) - 1)
            inputs, lengths = inputs[sources, texts], 2 * lengths
        present = (steps < lengths)[..., None]
        with torch.autocast(ids.device.type, enabled=False):
            states = self.gru(self.dropout(inputs * present))[0]
            pooled = (
                states.masked_fill(~present, -1).max(0).values if self.shape.two_way else states[lengths - 1, texts]
            )
            logits: Tensor = self.classify(self.mix(pooled).tanh())
        return logits


def _embedding(table: Floats) -> nn.Embedding:
    return nn.Embedding(len(table), table.shape[1], _weight=torch.tensor(table))


def gru_folder(network: Gru, vocabulary: Sequence[str], settings: dict[str, object]) -> ModelFolder:
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    for table in ("general.weight", "task.weight"):
        weights[table], scales = to_int8(weights[table])
        weights[f"{table}.scales"] = scales
    files = {WORDS_FILE: lzma.compress("\n".join(vocabulary).encode()), WEIGHTS_FILE: save(weights)}
    return ModelFolder(GRU_KIND, {**settings, "shape": asdict(network.shape)}, files)


def gru_from_folder(model: ModelFolder, dropout: float) -> Gru:
    weights = stored_weights(model)
    tables = weights["general.weight"], weights["task.weight"]
    network = Gru(GruShape(**model.settings["shape"]), *tables, len(model.settings["labels"]), dropout)
    network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
    return network


def steps_graph() -> bytes:
    """The content of models/gru_steps.onnx, which runs every GRU."""
    return bytes(onnx.parser.parse_model(_STEPS).SerializeToString())
