"""The span tagger: victims in posts, aspects in papers. Each word gets a probability for each tag."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.encoder import GRAPH_FILE, Encoded, Encoder, Floats
from groundswell.models.logistic import expit
from groundswell.models.tokenizer import Window, vocabulary
from groundswell.progress import Progress, silent

_TEXTS_AT_A_TIME = 1024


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
        inside = np.zeros(len(probabilities) + 2, bool)
        inside[1:-1] = probabilities >= threshold
        edges = (inside[1:] != inside[:-1]).nonzero()[0]
        return [
            Span(
                int(self.starts[first]),
                int(self.ends[last - 1]),
                float(probabilities[first:last].sum()) / (last - first),
            )
            for first, last in edges.reshape(-1, 2).tolist()
        ]


class SpanTagger:
    """Reads a model folder whose settings give `tags` (names), and `window` and `overlap` (in pieces)."""

    def __init__(self, model: ModelFolder, device: Device = "auto") -> None:
        self.tags: list[str] = model.settings["tags"]
        self._window, self._overlap = model.settings["window"], model.settings["overlap"]
        self._encoder = Encoder(model.files[GRAPH_FILE], device=device)

    def tag(self, texts: Sequence[str], *, stage: str = "Tagging", progress: Progress = silent) -> Iterator[Tagged]:
        """Long texts go through in overlapping windows, so nothing is cut."""
        groups = [texts[start : start + _TEXTS_AT_A_TIME] for start in range(0, len(texts), _TEXTS_AT_A_TIME)]
        # The next group is encoded while the caller works on this one, which keeps every core busy.
        with ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(self._encoded, groups[0] if groups else [])
            for number, group in enumerate([*groups[1:], []], 1):
                ready, coming = coming, ahead.submit(self._encoded, group)
                yield from starmap(_joined, ready.result())
                progress(stage, min(number * _TEXTS_AT_A_TIME, len(texts)), len(texts))

    def _encoded(self, texts: Sequence[str]) -> list[tuple[list[Window], list[Encoded]]]:
        windows = [vocabulary().windows(text, self._window, overlap=self._overlap) for text in texts]
        encoded = iter(self._encoder.encode([window for text in windows for window in text]))
        return [(text, [next(encoded) for _ in text]) for text in windows]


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
