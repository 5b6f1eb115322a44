"""Expectation regularisation: the one objective that all three methods minimise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Block: TypeAlias = "NDArray[np.float32] | scipy.sparse.csr_array"


@dataclass(frozen=True)
class Supervision:
    """What is known about the training posts. A target is 1, 0, or NaN for an unlabelled post."""

    targets: Numbers
    weights: Numbers
    prior: float
    prior_weight: float
    """The paper's lambda_U, as a multiple of the weight of the labelled posts."""

    @property
    def unlabelled(self) -> NDArray[np.bool_]:
        return np.isnan(self.targets)

    def loss(self, logits: Numbers) -> tuple[float, Numbers]:
        """Log loss on the labelled posts plus lambda_U * KL(prior || mean on the rest), and its slope in each logit."""
        from scipy.special import expit, log_expit, rel_entr  # Slow to import, and only learning needs it.

        unlabelled = self.unlabelled
        probabilities = expit(logits)
        targets, weights = np.nan_to_num(self.targets), np.where(unlabelled, 0, self.weights)
        loss = -weights @ (targets * log_expit(logits) + (1 - targets) * log_expit(-logits))
        slope = weights * (probabilities - targets)
        if unlabelled.any():
            strength = self.prior_weight * max(1.0, weights.sum())
            mean = probabilities[unlabelled].mean().clip(1e-9, 1 - 1e-9)
            loss += strength * (rel_entr(self.prior, mean) + rel_entr(1 - self.prior, 1 - mean))
            in_mean = strength * (mean - self.prior) / (mean * (1 - mean))
            slope += in_mean * unlabelled * probabilities * (1 - probabilities) / unlabelled.sum()
        return float(loss), slope

    def slope(self, logits: Numbers) -> Numbers:
        return self.loss(logits)[1]


def by_block(blocks: Sequence[Block], weights: Numbers) -> list[Numbers]:
    """Features come in blocks of columns, so that dense and sparse ones need not be joined."""
    return np.split(weights, np.cumsum([block.shape[1] for block in blocks[:-1]], dtype=np.int64))


def linear_logits(blocks: Sequence[Block], weights: Numbers) -> Numbers:
    parts = [block @ part.astype(np.float32) for block, part in zip(blocks, by_block(blocks, weights), strict=True)]
    logits: Numbers = np.sum(parts, axis=0, dtype=np.float64)
    return logits


def fit_linear(blocks: Sequence[Block], supervision: Supervision, offsets: Numbers | float = 0.0) -> Numbers:
    """Weights under the penalty |w|^2 / 2. A block's scale therefore says how far its weights may move."""
    from scipy.optimize import minimize  # Slow to import, and a run with nothing to learn does not need it.

    def loss_and_gradient(weights: Numbers) -> tuple[float, Numbers]:
        loss, slope = supervision.loss(offsets + linear_logits(blocks, weights))
        gradient = np.concatenate([block.T @ slope.astype(np.float32) for block in blocks])
        return loss + float(weights @ weights) / 2, gradient + weights

    start = np.zeros(sum(block.shape[1] for block in blocks))
    fitted: Numbers = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
    return fitted
