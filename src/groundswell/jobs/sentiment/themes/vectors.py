"""The subject vectors: for each word, which subject it speaks of, and how much it says about the subject at all."""

import lzma
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load

from groundswell.model_folder import SHIPPED, ModelFolder

Floats = NDArray[np.float32]
KIND, WORDS_FILE, VECTORS_FILE = "subject-vectors", "words.txt.xz", "vectors.safetensors"


@dataclass(frozen=True)
class SubjectVectors:
    words: pl.Series
    rounded: NDArray[np.int8]
    """A row for each of `words`. Only its direction counts."""
    weights: Floats
    """From 0, for fillers, names and words of feeling, to 1, for a word that tells the subject by itself."""
    as_noun: Floats
    """The share of each word's uses in which it is a noun."""

    def directions(self, rows: NDArray[np.integer]) -> Floats:
        return unit(self.rounded[rows].astype(np.float32))


def unit(rows: Floats) -> Floats:
    """Each row scaled to a length of 1. A row of zeros stays as it is."""
    return np.asarray(rows / np.sqrt(np.einsum("...d,...d->...", rows, rows)).clip(1e-9)[..., None])


@cache
def subject_vectors() -> SubjectVectors:
    files = ModelFolder.load(SHIPPED / "themes", KIND).files
    stored = load(files[VECTORS_FILE])
    words = pl.Series("word", lzma.decompress(files[WORDS_FILE]).decode().split("\n"))
    return SubjectVectors(
        words, stored["rounded"], *(stored[name] / np.float32(100) for name in ("weights", "as_noun"))
    )
