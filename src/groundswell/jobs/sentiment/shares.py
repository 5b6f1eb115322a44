"""Each class's share of a set of posts, counted or corrected for the classifier's errors, with a 95% interval."""

from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.jobs.sentiment.models import LABELS

Method = Literal["corrected", "counted"]
Numbers = NDArray[np.float64]
COUNTS = [f"{label}_posts" for label in LABELS]
FEWEST_TO_CORRECT = 30
"""Fewer posts say too little about their mix to correct each other, so they are counted."""
_Z = 1.959964
_ROUNDS = 2
"""Further rounds overshoot on real topics, whose wording moves every score a little, whatever the post's class."""


def shares(posts: pl.DataFrame, by: list[str], method: Method) -> pl.DataFrame:
    """For each distinct `by` among scored posts: `posts`, and each class's share, interval and count of labels."""
    cells = posts.select(by).unique().sort(by).with_row_index("cell")
    posts = posts.join(cells, by, maintain_order="left")
    cell = posts["cell"].to_numpy().astype(np.int64)
    counts = _sums(cell, np.array([(posts["label"] == label).to_numpy() for label in LABELS], float))
    sizes = counts.sum(axis=0)
    share = counts / sizes
    if method == "corrected":
        corrected = _corrected(cell, np.array([posts[label].to_numpy() for label in LABELS]), sizes)
        share = np.where(sizes >= FEWEST_TO_CORRECT, corrected, share)
    low, high = wilson(share, sizes)
    columns = {"posts": sizes.astype(np.int64)}
    for number, label in enumerate(LABELS):
        columns |= {label: share[number], f"{label}_low": low[number], f"{label}_high": high[number]}
    columns |= dict(zip(COUNTS, counts.astype(np.int64), strict=True))
    return cells.drop("cell").hstack(pl.DataFrame(columns).with_columns(pl.col(pl.Float64).round(6)))


def wilson(share: Numbers, posts: Numbers) -> tuple[Numbers, Numbers]:
    middle = posts * share + _Z**2 / 2
    reach = _Z * np.sqrt(posts * share * (1 - share) + _Z**2 / 4)
    return ((middle - reach) / (posts + _Z**2)).clip(0, 1), ((middle + reach) / (posts + _Z**2)).clip(0, 1)


def _corrected(cell: NDArray[np.int64], likelihoods: Numbers, sizes: Numbers) -> Numbers:
    """Expectation maximisation: weigh each post's probabilities by its cell's shares, and average them again.

    The models give probabilities as if all classes were equally common, so these serve as likelihoods.
    """
    share = np.ones((len(LABELS), len(sizes)))
    for _ in range(_ROUNDS):
        beliefs = likelihoods * share[:, cell]
        beliefs /= beliefs.sum(axis=0)
        share = _sums(cell, beliefs) / sizes
    return share


def _sums(cell: NDArray[np.int64], values: Numbers) -> Numbers:
    return np.array([np.bincount(cell, row) for row in values], float)
