"""The default: the shipped encoder's judgement, plus a linear correction learnt from the user's seeds and labels."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl
from safetensors.numpy import load, save

from groundswell.analysis.terms import common_terms, term_matrix, unit_rows, words
from groundswell.jobs.events.detection.encoder import EventEncoder, shipped_encoder
from groundswell.jobs.events.detection.method import Method
from groundswell.jobs.events.detection.subjects import subjects
from groundswell.jobs.events.supervision.objective import (
    Block,
    Numbers,
    Supervision,
    by_block,
    fit_linear,
    linear_logits,
)
from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.encoder import GRAPH_FILE
from groundswell.models.logistic import expit
from groundswell.progress import Progress, silent

# How far each kind of feature may move a logit. benchmarks/events_adaptation.py compares other values.
SCALES = {"bias": 2.0, "logit": 0.1, "vector": 1.0, "subject": 1.0, "ngrams": 1.5}
# How much of the shipped logit gives way to that of similar posts, and how the latter is scaled up to take its place.
SMOOTHING, _SMOOTHED_GAIN = 0.4, 4.0
_POSTS_FOR_HALF_SMOOTHING, _MOST_SMOOTHING_WEIGHT = 300, 1_500
_ROWS_AT_A_TIME = 20_000


class EncoderMethod(Method):
    name = "encoder"
    prior_weight = 10.0
    most_unlabelled = 10_000
    learns_from = "masked"
    is_ready = True

    def __init__(self, keywords: Sequence[str], device: Device, encoder: EventEncoder | None = None) -> None:
        super().__init__(keywords, device)
        self.encoder = encoder or shipped_encoder(device)
        self.scales, self.smoothing = dict(SCALES), SMOOTHING
        self.terms: list[str] = []
        self.arrays: dict[str, Numbers] = {}

    def features(self, texts: Sequence[str], progress: Progress) -> pl.DataFrame:
        return self.encoder.encode(texts, progress)

    def encoded(self, texts: pl.Series, features: pl.DataFrame, progress: Progress) -> pl.DataFrame:
        # A saved model may hold an older encoder. That one still gives the scores, but it knows no kinds.
        is_shipped = self.encoder.model.files[GRAPH_FILE] == shipped_encoder(self.device).model.files[GRAPH_FILE]
        return features if is_shipped else super().encoded(texts, features, progress)

    def fit(self, features: pl.DataFrame, supervision: Supervision, progress: Progress = silent) -> None:
        blocks, shipped = self.fit_blocks(features), features["logit"].to_numpy()
        start = self._smoothing(dict(zip(self.scales, blocks, strict=True)), shipped, supervision)
        self.arrays["weights"] = start + fit_linear(blocks, supervision, shipped + linear_logits(blocks, start))

    def _smoothing(self, blocks: dict[str, Block], shipped: Numbers, supervision: Supervision) -> Numbers:
        """Weights that move each post toward the verdict on posts with the same words and subject.

        The encoder sees one post at a time, but in a given stream some subjects are nearly always reports.
        """
        unlabelled = supervision.unlabelled
        count = max(1, int(unlabelled.sum()))
        guessed = replace(
            supervision,
            targets=np.where(unlabelled, expit(shipped), supervision.targets),
            weights=np.where(unlabelled, min(1, _MOST_SMOOTHING_WEIGHT / count), supervision.weights),
        )
        names = "bias", "subject", "ngrams"
        topical = [blocks[name] for name in names]
        fitted = fit_linear(topical, guessed)
        fitted[0] -= linear_logits(topical, fitted).mean() / self.scales["bias"]
        part = self.smoothing * count / (count + _POSTS_FOR_HALF_SMOOTHING)
        weights = dict(zip(names, by_block(topical, part * _SMOOTHED_GAIN * fitted), strict=True))
        weights["logit"] = np.array([-part / self.scales["logit"]])
        return np.concatenate([weights.get(name, np.zeros(block.shape[1])) for name, block in blocks.items()])

    def logits(self, features: pl.DataFrame) -> Numbers:
        logits = features["logit"].to_numpy().astype(np.float64)
        if "weights" in self.arrays and len(features):
            parts = features.iter_slices(_ROWS_AT_A_TIME)
            logits += np.concatenate([linear_logits(self._blocks(part), self.arrays["weights"]) for part in parts])
        return logits

    def fit_blocks(self, features: pl.DataFrame) -> list[Block]:
        """Choose the n-grams, and the centre and spread of the dense features, from these posts."""
        self.terms, self.arrays = common_terms(_ngrams(_masked(features))), {}
        return self._blocks(features, fitting=True)

    def _blocks(self, features: pl.DataFrame, *, fitting: bool = False) -> list[Block]:
        masked = _masked(features)
        blocks: dict[str, Block] = {
            "bias": np.ones((features.height, 1), np.float32),
            "logit": features["logit"].to_numpy()[:, None],
            "ngrams": unit_rows(term_matrix(_ngrams(masked).list.unique(), self.terms)),
        }
        for name, values in (("vector", features["vector"].to_numpy()), ("subject", subjects(masked.to_list()))):
            if fitting:
                self.arrays[f"{name}.centre"] = values.mean(axis=0)
                self.arrays[f"{name}.spread"] = np.sqrt(values.var(axis=0).sum(keepdims=True)).clip(1e-3)
            blocks[name] = (values - self.arrays[f"{name}.centre"]) / self.arrays[f"{name}.spread"]
        return [blocks[name] * np.float32(scale) for name, scale in self.scales.items()]

    def _contents(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        # The correction fits only the encoder that it was learnt on, so that encoder goes into the folder too.
        files = {"terms.json": json.dumps(self.terms).encode(), "correction.safetensors": save(self.arrays)}
        return self.encoder.model.settings | {"scales": self.scales}, self.encoder.model.files | files

    @classmethod
    def _from_contents(cls, folder: ModelFolder, device: Device) -> Self:
        method = cls(folder.settings["keywords"], device, EventEncoder(folder, device))
        _ = method.encoder.tagger  # So that a damaged one is refused now.
        method.scales = folder.settings["scales"]
        method.terms = json.loads(folder.files["terms.json"])
        method.arrays = load(folder.files["correction.safetensors"])
        return method


def _masked(features: pl.DataFrame) -> pl.Series:
    """Each text without the names of its victims."""
    texts = []
    for text, victims in features.select("text", "victims").iter_rows():
        for victim in victims:
            text = text.replace(victim, " something ")
        texts.append(text)
    return pl.Series("text", texts, pl.String)


def _ngrams(texts: pl.Series) -> pl.Series:
    single = words(pl.col("text"))
    pairs = single.list.eval((pl.element() + " " + pl.element().shift(-1)).drop_nulls())
    return texts.to_frame().select(single.list.concat(pairs)).to_series()
