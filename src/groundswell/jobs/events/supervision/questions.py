"""Active learning: choosing the posts whose labels would help most."""

from __future__ import annotations

import numpy as np
import scipy
from numpy.typing import NDArray

from groundswell.jobs.events.supervision.objective import Block, Numbers

POSTS_TO_LABEL = 50


def most_helpful(features: list[Block], probabilities: Numbers, answered: NDArray[np.bool_]) -> list[int]:
    """Choose posts one by one, each time the one whose answer would most reduce the doubt about all the others.

    Doubt is the variance of the correction to each post's probability, under a Laplace approximation. So the posts
    chosen are uncertain, typical of many others, and unlike those already chosen or answered.
    """
    covariance = np.zeros((len(answered), len(answered)), np.float32)
    for block in features:
        covariance += (block @ block.T).toarray() if isinstance(block, scipy.sparse.sparray) else block @ block.T
    certainty = (probabilities * (1 - probabilities)).clip(1e-4)

    weights = np.square(certainty)
    doubt, reach = covariance.diagonal(), np.square(covariance) @ weights.astype(np.float32)
    # Each answer takes the outer product of a column from the covariance. Keeping the columns is quicker.
    taken = np.zeros((len(certainty), int(answered.sum()) + POSTS_TO_LABEL), order="F")
    count = 0

    def observe(post: int) -> None:
        nonlocal doubt, reach, count
        earlier = taken[:, :count]
        column = (covariance[post] - earlier @ earlier[post]) / np.sqrt(doubt[post] + 1 / certainty[post])
        weighted = column * weights
        overlap = covariance @ weighted.astype(np.float32) - earlier @ (earlier.T @ weighted)
        reach = reach - 2 * column * overlap + np.square(column) * (column @ weighted)
        doubt = doubt - np.square(column)
        taken[:, count] = column
        count += 1

    for post in np.flatnonzero(answered).tolist():
        observe(post)
    chosen: list[int] = []
    open_posts = ~answered
    for _ in range(min(POSTS_TO_LABEL, int(open_posts.sum()))):
        chosen.append(int(np.where(open_posts, reach / (doubt + 1 / certainty), -np.inf).argmax()))
        open_posts[chosen[-1]] = False
        observe(chosen[-1])
    return chosen
