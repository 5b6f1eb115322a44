"""The span tagger: victims in posts, aspects in papers. Each word gets a probability for each tag."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from groundswell.progress import Progress, silent
from groundswell.text.encoder import GRAPH_FILE, Encoded, Encoder, Floats
from groundswell.text.model_folder import ModelFolder
from groundswell.text.pieces import Window, vocabulary

_TEXTS_AT_A_TIME = 2048


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    probability: float = 1.0


@dataclass(frozen=True, slots=True)
class Tagged:
    """A text's words and their tags. `vector` and `logits` are those of the window with the highest first logit."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    probabilities: Floats
    vector: Floats
    logits: Floats

    def spans(self, tag: int, threshold: float = 0.5) -> list[Span]:
        """Runs of words whose probability for `tag` reaches the threshold, each with its mean probability."""
        probabilities = self.probabilities[:, tag]
        edges = np.flatnonzero(np.diff(probabilities >= threshold, prepend=False, append=False))
        return [
            Span(int(self.starts[first]), int(self.ends[last - 1]), float(probabilities[first:last].mean()))
            for first, last in edges.reshape(-1, 2)
        ]


class SpanTagger:
    """Reads a model folder whose settings give `tags` (names), and `window` and `overlap` (in pieces)."""

    def __init__(self, model: ModelFolder) -> None:
        self.tags: list[str] = model.settings["tags"]
        self._window, self._overlap = model.settings["window"], model.settings["overlap"]
        self._encoder = Encoder(model.files[GRAPH_FILE])

    def tag(self, texts: Sequence[str], *, stage: str = "Tagging", progress: Progress = silent) -> Iterator[Tagged]:
        """Long texts go through in overlapping windows, so nothing is cut."""
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            group = texts[start : start + _TEXTS_AT_A_TIME]
            windows = [vocabulary().windows(text, self._window, overlap=self._overlap) for text in group]
            encoded = iter(self._encoder.encode([window for text in windows for window in text]))
            for text in windows:
                yield _joined(text, [next(encoded) for _ in text])
            progress(stage, start + len(group), len(texts))


def _joined(windows: list[Window], encoded: list[Encoded]) -> Tagged:
    starts: list[int] = []
    ends: list[int] = []
    logits = []
    for number, (window, output) in enumerate(zip(windows, encoded, strict=True), 1):
        assert output.piece_logits is not None
        # Windows hand over halfway through the words that they share, where both have some context.
        first = sum(start < ends[-1] for start in window.starts) if ends else 0
        shared = sum(start >= windows[number].starts[0] for start in window.starts) if number < len(windows) else 0
        words = slice(first, len(window.starts) - shared // 2)
        starts += window.starts[words]
        ends += window.ends[words]
        logits.append(output.piece_logits[list(window.firsts[words])])
    best = max(encoded, key=lambda output: float(output.logits[0]))
    probabilities = expit(np.concatenate(logits))
    return Tagged(np.array(starts, np.int64), np.array(ends, np.int64), probabilities, best.vector, best.logits)
