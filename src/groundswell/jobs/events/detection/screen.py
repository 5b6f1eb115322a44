"""The screen: a cheap first pass that keeps posts which clearly report nothing from the encoder."""

import lzma
from functools import cache
from itertools import repeat

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors.numpy import load

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.models.runtime import equal_length_batches
from groundswell.text.word_ids import WordIds
from groundswell.text.words import Prepared

KIND = "event-screen"
WORDS_FILE, WEIGHTS_FILE = "screen-words.txt.xz", "screen.safetensors"
EDGE, UNLISTED = range(2)
"""The first rows of the table: the start or end of a post, and a word that is not listed."""
FORMS = 4
"""A word is a hashtag or not, and is listed or not."""
WINDOW = 3
MOST_WORDS = 80
"""The screen learnt from short posts, so a longer text always goes to the encoder."""
_WORDS_IN_A_BATCH = 1_500
"""Few enough for their sums to stay in the processor's cache."""
_BEGINNINGS, _ENDINGS = zip(*((slice(size), slice(-size, None)) for size in range(10, 3, -1)), strict=True)


class Screen:
    """A convolution over a post's words, distilled from the encoder.

    It sums whole numbers only, which is exact in any order, so a post's logit never depends on its batch.
    """

    def __init__(self, model: ModelFolder) -> None:
        self.settings = {"screen": model.settings["screen"]}
        self.files = {name: model.files[name] for name in (WORDS_FILE, WEIGHTS_FILE)}
        listed = lzma.decompress(self.files[WORDS_FILE]).decode().split("\n")
        self._rows = {word: row for row, word in enumerate(listed)}
        self._weights = load(self.files[WEIGHTS_FILE])

    def low_logits(self, posts: Prepared) -> NDArray[np.float64]:
        """The logit of each post that clearly reports nothing, and NaN for those that the encoder must read."""
        logits = self.logits(posts)
        is_clear = (logits < self.settings["screen"]["bar"]) & (posts.body.lengths <= MOST_WORDS)
        return np.where(is_clear, logits, np.nan)

    def logits(self, posts: Prepared) -> NDArray[np.float64]:
        """An estimate of the encoder's logit for each post."""
        weights, (rows, forms) = self._weights, table_rows(posts.words, self._rows)
        vectors = weights["words"].take(rows, axis=0).sum(axis=0, dtype=np.float32) + weights["forms"][forms]
        pooled = _pooled(vectors @ weights["filters"].astype(np.float32), posts.whole)
        features = (pooled + weights["filters.bias"]).clip(0).astype(np.float64)
        hidden = (features @ weights["hidden"] + weights["hidden.bias"]).clip(0)
        logits: NDArray[np.float64] = hidden @ weights["output"] * weights["output.scale"] + weights["output.bias"]
        return logits


def table_rows(words: pl.Series, rows: dict[str, int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Two rows, and the form, of each of `Prepared.words`.

    Both rows are the word's own. An unlisted hashtag has those of its first and last word, as in #prayfornepal.
    """
    bare, is_tag = words.str.strip_prefix("#").to_list(), words.str.starts_with("#").to_numpy()
    own = np.fromiter(map(rows.get, bare, repeat(UNLISTED)), np.int64)
    own[-2:] = EDGE
    found, is_unlisted = np.stack([own, own]), own == UNLISTED
    for place in np.flatnonzero(is_tag & is_unlisted).tolist():
        for side, parts in enumerate((_BEGINNINGS, _ENDINGS)):
            found[side, place] = next(filter(None, (rows.get(bare[place][part]) for part in parts)), UNLISTED)
    return found, 2 * is_tag + is_unlisted


def _pooled(responses: NDArray[np.float32], posts: WordIds) -> NDArray[np.float32]:
    """Each filter's highest sum over a window. `responses` has each word's part at each place in the window."""
    pooled, lengths = (
        np.zeros((len(posts.starts), responses.shape[-1]), np.float32),
        posts.lengths.clip(0, MOST_WORDS + 2),
    )
    for batch in equal_length_batches(lengths.tolist(), _WORDS_IN_A_BATCH):
        ids = posts.ids[posts.starts[batch] + np.arange(lengths[batch[0]])[:, None]]
        if (windows := len(ids) - WINDOW + 1) > 0:
            sums = responses[0].take(ids[:windows], axis=0)
            for place in range(1, WINDOW):
                sums += responses[place].take(ids[place : place + windows], axis=0)
            pooled[batch] = sums.max(axis=0)
    return pooled


@cache
def shipped_screen() -> Screen:
    return Screen(ModelFolder.load(SHIPPED / "events-screen", KIND))
