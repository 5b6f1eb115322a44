"""SemEval's measures, and calibration. Labels are numbers here, with the negative class first and the positive last."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.integer]
Measure = Literal["f1-pn", "macro-recall"]


def confusion(gold: Labels, found: Labels, classes: int) -> NDArray[np.int64]:
    """A row for each gold class and a column for each found one."""
    return np.bincount(gold * classes + found, minlength=classes**2).reshape(classes, classes)


def macro_recall(counts: NDArray[np.int64]) -> float:
    """Over the classes that the gold labels have."""
    present = counts.sum(axis=1) > 0
    return float((counts.diagonal()[present] / counts.sum(axis=1)[present]).mean())


def f1_pn(counts: NDArray[np.int64]) -> float:
    """The mean F1 of the negative and positive classes. Neutral posts count only as errors."""
    f1 = 2 * counts.diagonal() / (counts.sum(axis=0) + counts.sum(axis=1)).clip(1)
    return float(f1[[0, -1]].mean())


MEASURES: dict[Measure, Callable[[NDArray[np.int64]], float]] = {"f1-pn": f1_pn, "macro-recall": macro_recall}


def calibration_error(confidence: NDArray[np.floating], right: NDArray[np.bool_]) -> float:
    """The mean gap between confidence and accuracy, over ten bands of confidence."""
    bands = (confidence * 10).astype(int).clip(max=9)
    return float(np.abs(np.bincount(bands, confidence - right)).sum() / len(right))


def best_temperature(logits: NDArray[np.floating], gold: Labels) -> float:
    """The divisor of the logits that best predicts `gold`, with every class weighing the same."""
    from scipy.special import log_softmax  # Slow to import, and scoring does not need it.

    weights = 1 / np.bincount(gold)[gold]
    # A few posts that are all right would drive an open search to zero.
    candidates = np.geomspace(0.5, 4, 64)
    fits = [weights @ log_softmax(logits / candidate, axis=1)[np.arange(len(gold)), gold] for candidate in candidates]
    return round(float(candidates[np.argmax(fits)]), 3)
