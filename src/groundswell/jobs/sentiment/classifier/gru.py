"""Running the GRU. One graph takes the steps of any GRU, in one direction, with the weights as its inputs."""

from collections import deque
from importlib.resources import files
from itertools import pairwise
from threading import Lock

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load

from groundswell.model_folder import ModelFolder
from groundswell.models.runtime import BLOCK_ROWS, open_session, product
from groundswell.text.word_ids import WordIds, WordTable, runs
from groundswell.text.words import WEIGHTS_FILE, Prepared, stored_words

Floats = NDArray[np.float32]
STEPS_FILE = files("groundswell.models").joinpath("gru_steps.onnx")
"""What `models.training.gru.steps_graph` gives."""
_TABLES = "general.weight", "task.weight"
_TEXTS_AT_A_TIME, _BLOCKS_AT_A_TIME = 1536, 64


class GruRunner:
    def __init__(self, model: ModelFolder) -> None:
        self._stored = stored = load(model.files[WEIGHTS_FILE])
        self._idle_sessions = deque([open_session(STEPS_FILE.read_bytes())])
        self._rows, self._most_words = WordTable(pl.Series(stored_words(model))), model.settings["most_words"]
        self._skips_unknown = model.settings.get("skips_unknown", False)
        self._readings = 2 if model.settings["shape"]["join"] == "time" else 1
        ends = ["", "_reverse"][: 1 + model.settings["shape"]["two_way"]]
        self._weights, recurrent, biases, recurrent_biases = (
            np.stack([stored[f"gru.{part}_l0{end}"].T for end in ends])
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        # The graph's four parts are the two gates, and then the state's and the word's terms of the new state.
        hidden, words = recurrent.shape[1], len(stored["task.weight"])
        self._recurrent = np.concatenate([recurrent, np.zeros_like(recurrent[..., :hidden])], axis=2).copy()
        self._weights = np.insert(self._weights, [2 * hidden] * hidden, 0, axis=2)
        self._biases = np.insert(biases, [2 * hidden] * hidden, 0, axis=1)[:, None]
        self._biases[:, 0, : 3 * hidden] += recurrent_biases
        self._places = np.full(-(-words // BLOCK_ROWS), -1, np.int32)
        self._size, self._folding = len(self._places) * BLOCK_ROWS, Lock()
        self._inputs = np.empty((len(ends), self._readings, self._size, 4 * hidden), np.float32)

    def logits(self, texts: Prepared) -> Floats:
        rows = self._rows.of(texts.words)
        read = texts.whole.only(rows > 0) if self._skips_unknown else texts.whole
        with self._folding:
            rows = self._folded(rows)
        words = WordIds(rows.take(read.ids), read.starts, read.lengths.clip(0, self._most_words))
        if self._readings == 2:
            starts = np.add.outer(words.starts, [0, len(words.ids)]).ravel()
            ids = np.append(words.ids, words.ids + self._size).take(runs(starts, words.lengths.repeat(2)))
            words = WordIds.end_to_end(ids, 2 * words.lengths)
        order = words.lengths.astype(np.min_scalar_type(words.lengths.max())).argsort(kind="stable")
        logits = np.empty((len(order), len(self._stored["classify.bias"])), np.float32)
        for start in range(0, len(order), _TEXTS_AT_A_TIME):
            batch = order[start : start + _TEXTS_AT_A_TIME]
            # The longest goes twice, since a product of one row alone has other last digits.
            pooled = [self._read(words, np.append(batch, batch[-1]), way)[:-1] for way in range(len(self._inputs))]
            logits[batch] = self._linear("classify", np.tanh(self._linear("mix", np.hstack(pooled))))
        return logits

    def _folded(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """Each word's row of `_inputs`: what it adds to each gate, which leaves a step only the recurrent product.

        Rows are worked out on first use, in whole blocks, since a product's last digits depend on where the row stands.
        """
        blocks, offsets = np.divmod(rows, BLOCK_ROWS)
        new = np.flatnonzero(np.bincount(blocks[self._places.take(blocks) < 0]))
        for start in range(0, len(new), _BLOCKS_AT_A_TIME):
            own, first = new[start : start + _BLOCKS_AT_A_TIME], (self._places >= 0).sum() * BLOCK_ROWS
            words = np.add.outer(own * BLOCK_ROWS, np.arange(BLOCK_ROWS)).ravel()
            tables = [
                self._stored[name].take(words, 0, mode="clip")
                * self._stored[f"{name}.scales"].take(words, 0, mode="clip")
                for name in _TABLES
            ]
            for reading, table in enumerate(tables if self._readings == 2 else [np.hstack(tables)]):
                for way, weights in enumerate(self._weights):
                    self._inputs[way, reading, first : first + len(words)] = product(table, weights) + self._biases[way]
            self._places[own] = first + BLOCK_ROWS * np.arange(len(own))
        places: NDArray[np.int32] = self._places.take(blocks) + offsets
        return places

    def _read(self, words: WordIds, batch: NDArray[np.int64], backward: int) -> Floats:
        """Each unit's peak, or the last state of a one-way GRU. The texts come shortest first."""
        # Threads that share a session lose a quarter of their time on its allocator's lock.
        try:
            session = self._idle_sessions.pop()
        except IndexError:
            session = open_session(STEPS_FILE.read_bytes())
        lengths, recurrent = words.lengths[batch], self._recurrent[backward]
        firsts = words.starts[batch] + backward * (lengths - 1)
        weights = {"inputs": self._inputs[backward].reshape(-1, recurrent.shape[1]), "recurrent": recurrent}
        state = np.zeros((len(batch), len(recurrent)), np.float32)
        peak = state - 1
        for start, end in pairwise(sorted({0, *lengths.tolist()})):
            left = slice(lengths.searchsorted(end), None)
            ids = words.ids.take(firsts[left] + np.arange(start, end)[:, None] * (-1 if backward else 1))
            state[left], peak[left] = session.run(
                None, {"state": state[left], "peak": peak[left], "ids": ids} | weights
            )
        self._idle_sessions.append(session)
        return peak if len(self._inputs) == 2 else state

    def _linear(self, name: str, rows: Floats) -> Floats:
        """Unlike a matrix product, einsum gives a row the same last digits in any batch."""
        outputs: Floats = np.einsum("ti,oi->to", rows, self._stored[f"{name}.weight"]) + self._stored[f"{name}.bias"]
        return outputs
