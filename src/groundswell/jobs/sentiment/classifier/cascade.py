"""The default model: the GRU reads a text first, and the encoder only where that will not do."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.classifier.encoder import ENCODER_KIND
from groundswell.jobs.sentiment.classifier.network import Flags, Logits, OnnxNetwork
from groundswell.jobs.sentiment.classifier.scores import softmax
from groundswell.model_folder import ModelFolder
from groundswell.models.encoder import Floats
from groundswell.text.words import GRU_KIND, TOPIC_MARK, WEIGHTS_FILE, WORDS_FILE

CASCADE_KIND = "sentiment-cascade"
_GRU_FILES = WORDS_FILE, WEIGHTS_FILE
_BEFORE_THE_LAST_SENTENCE = re.compile(r".*[.!?]\s+(?=[A-Za-z])", re.DOTALL)


@dataclass(frozen=True)
class Cascade:
    """The limits are fixed, so a text's result does not depend on the texts around it."""

    longest: int
    """A text of more characters, or with a topic, goes straight to the encoder."""
    sure: float
    """The probability from which the GRU's answer stands, unless the last sentence leans the other way."""


class CascadeNetwork(OnnxNetwork):
    """The GRU, and then the encoder where the GRU is unsure.

    Its folder has the files of both, their settings as `gru` and `encoder`, and a `Cascade` as `cascade`.
    """

    def _open(self) -> None:
        self._rule = Cascade(**self.folder.settings["cascade"])

    @cached_property
    def gru(self) -> OnnxNetwork:
        files = {name: self.folder.files[name] for name in _GRU_FILES}
        return OnnxNetwork(ModelFolder(GRU_KIND, self.folder.settings["gru"], files))

    @cached_property
    def encoder(self) -> OnnxNetwork:
        files = {name: content for name, content in self.folder.files.items() if name not in _GRU_FILES}
        return OnnxNetwork(ModelFolder(ENCODER_KIND, self.folder.settings["encoder"], files), self._device)

    def logits(self, texts: pl.Series) -> Floats:
        """Calibrated already, since the cascade goes by probabilities."""
        return self._calibrated(texts, check_language=False)[0].astype(np.float32)

    def _calibrated(self, texts: pl.Series, check_language: bool) -> tuple[Logits, Flags, Flags]:
        rule, given = self._rule, texts.to_list()
        logits = np.zeros((len(texts), len(self.labels)))
        english, cut = np.ones(len(texts), bool), np.zeros(len(texts), bool)
        plain = np.array([len(text) <= rule.longest and TOPIC_MARK not in text for text in given])

        def ask(network: OnnxNetwork, rows: Flags, check_language: bool) -> None:
            own = texts if rows.all() else texts.filter(rows)
            logits[rows], passed, cut[rows] = network._calibrated(own, check_language)
            english[rows] &= passed

        # Each network is opened for the first text that needs it.
        if plain.any():
            ask(self.gru, plain, check_language)
        stands = plain & (softmax(logits).max(axis=1) >= rule.sure)
        sided = np.flatnonzero(stands & (logits.argmax(axis=1) != self.labels.index("neutral")))
        stands[sided] = ~self._ends_otherwise([given[row] for row in sided], logits[sided])
        if not stands.all():
            ask(self.encoder, ~stands, check_language and not plain.all())
        return logits, english, cut

    def _ends_otherwise(self, texts: list[str], logits: Logits) -> Flags:
        """Whether each text's last sentence leans against the whole. The GRU would miss such a change of mind."""
        openings = map(_BEFORE_THE_LAST_SENTENCE.match, texts)
        endings = {row: texts[row][opening.end() :] for row, opening in enumerate(openings) if opening}
        last = logits.copy()
        if endings:
            last[list(endings)] = self.gru.logits(pl.Series(list(endings.values())))
        return np.asarray((last[:, 0] > last[:, -1]) != (logits[:, 0] > logits[:, -1]))
