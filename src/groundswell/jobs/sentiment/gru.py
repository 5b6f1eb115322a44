"""Running the GRU."""

import numpy as np
import polars as pl

from groundswell.text.encoder import Floats
from groundswell.text.model_folder import ModelFolder
from groundswell.text.runtime import equal_length_batches, on_all_cores, open_session
from groundswell.text.words import GRU_FILE, WordIds, stored_weights, stored_words

_STEPS_IN_A_BATCH = 16_384


class GruReader:
    def __init__(self, model: ModelFolder) -> None:
        self._session = open_session(model.files[GRU_FILE])
        self._vocabulary = pl.Enum(stored_words(model))
        self._most_words = model.settings["most_words"]
        self._in_time = model.settings["shape"]["join"] == "time"
        self._inputs = _folded_inputs(stored_weights(model), self._in_time)

    def logits(self, texts: pl.Series) -> Floats:
        """For lists of words. Each batch has texts of one length, so nothing is padded."""
        words = WordIds.of(texts, self._vocabulary, self._most_words)
        first_task_row = len(self._inputs["inputs00"]) // 2

        def run(batch: list[int]) -> Floats:
            ids = words.batch(batch)
            steps = np.vstack([ids, ids + first_task_row]) if self._in_time else ids
            logits: Floats = self._session.run(None, {"ids": steps, **self._inputs})[0]
            return logits

        batches = equal_length_batches(words.lengths.tolist(), _STEPS_IN_A_BATCH)
        logits: Floats = np.concatenate(list(on_all_cores(run, batches)))
        return logits[np.concatenate(batches).argsort()]


def _folded_inputs(weights: dict[str, Floats], in_time: bool) -> dict[str, Floats]:
    """What each word adds to each gate in each direction, which leaves a step only the recurrent products."""
    table = np.concatenate([weights["general.weight"], weights["task.weight"]], axis=0 if in_time else 1)
    inputs = {}
    for direction, name in enumerate(sorted(name for name in weights if "weight_ih" in name)):
        projections, biases, recurrent_biases = (
            np.split(weights[name.replace("weight_ih", part)], 3) for part in ("weight_ih", "bias_ih", "bias_hh")
        )
        for gate in range(3):
            # The reset gate scales the third recurrent bias, so that one stays in the graph.
            bias = biases[gate] + (recurrent_biases[gate] if gate < 2 else 0)
            inputs[f"inputs{direction}{gate}"] = table @ projections[gate].T + bias
    return inputs
