"""What a post is about, as a vector."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from groundswell.models.tokenizer import vocabulary

_PIECES_IN_A_SUBJECT = 96


def subjects(texts: Sequence[str]) -> NDArray[np.float32]:
    """For each text, the sum of its word pieces' embeddings, scaled to a length of 1."""
    table = vocabulary()
    pieces = [table.windows(text, _PIECES_IN_A_SUBJECT, most=1)[0].ids[1:-1] for text in texts]
    used, columns = np.unique(np.array([piece for text in pieces for piece in text], np.int64), return_inverse=True)
    starts = np.cumsum([0, *map(len, pieces)])
    counts = scipy.sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(texts), len(used)))
    sums = counts @ table.vectors(used)
    directions: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
    return directions
