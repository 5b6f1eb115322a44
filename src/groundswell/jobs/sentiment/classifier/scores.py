"""The classes, and the table of scores that every network gives."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

LABELS = ("negative", "neutral", "positive")
_NAMES = pl.Series("label", LABELS)


def softmax(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    by_class = np.ascontiguousarray(logits.T)  # NumPy is slow along short rows.
    odds = np.exp(by_class - by_class.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0), np.float64).T


def score_table(
    logits: NDArray[np.floating], labels: Sequence[str], english: NDArray[np.bool_], cut: NDArray[np.bool_]
) -> pl.DataFrame:
    """`label`, the probability of each of LABELS, `english` and `cut`.

    `labels` has the class of each column of `logits`. Several columns may have one class, as one and two stars do.
    """
    probabilities = softmax(logits) @ np.equal.outer(labels, LABELS)
    columns = dict(zip(LABELS, probabilities.round(6).T, strict=True))
    return pl.DataFrame(
        {"label": _NAMES.gather(probabilities.argmax(axis=1)), **columns, "english": english, "cut": cut}
    )
