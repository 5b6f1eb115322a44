"""From logits to probabilities. SciPy has these too, but its module takes longer to import than a short run takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def expit(logits: ArrayLike) -> NDArray[Any]:
    """The logistic function, in the precision of its argument."""
    with np.errstate(over="ignore"):
        probabilities: NDArray[Any] = 1 / (1 + np.exp(np.negative(logits)))
    return probabilities


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    """Each row as probabilities that add up to 1."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: NDArray[Any] = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities
