"""Text to word pieces, and the one embedding table that every shipped encoder reads."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load
from tokenizers import Tokenizer

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.text.cleaning import ESCAPES, QUOTES

# The table is uncased, so each piece also carries its word's shape. MARKED is added for words that a job points at.
LOWER, CAPITALISED, UPPER, MIXED, MARKED = range(5)
SHAPES = 2 * MARKED

_WORD = re.compile(rf"https?://\S+|{'|'.join(ESCAPES)}|(?:[^\W_]+|[\u0300-\u036f])+|\S")
_PLAIN_PUNCTUATION = str.maketrans(QUOTES)
_MOST_PIECES_IN_A_WORD = 12


@dataclass(frozen=True, slots=True)
class Pieces:
    """What an encoder reads at one go."""

    ids: Sequence[int]
    shapes: Sequence[int]


@dataclass(frozen=True, slots=True)
class Window(Pieces):
    """The pieces of a run of words. For each word: its first piece, and where it stands in the text."""

    firsts: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]


def read_tokenizer(definition: str) -> Any:
    """From the content of a tokenizer.json. Version 1 of the library compiles it; `transformers` needs version 0."""
    tokenizer: Any = Tokenizer.from_str(definition)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


class Vocabulary:
    """The word pieces and their int8 vectors."""

    def __init__(self, model: ModelFolder) -> None:
        self._tokenizer = read_tokenizer(model.files["tokenizer.json"].decode())
        table = load(model.files["table.safetensors"])
        self._rows, self._scales = table["rows"], table["scales"]
        self.width: int = self._rows.shape[1]
        self.first, self.last, self._unknown = (self._encode(f"[{name}]")[0] for name in ("CLS", "SEP", "UNK"))
        self._word = lru_cache(maxsize=200_000)(self._read_word)

    def __len__(self) -> int:
        return len(self._rows)

    def vectors(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        vectors: NDArray[np.float32] = self._rows[ids] * self._scales[ids]
        return vectors

    def windows(self, text: str, size: int, *, overlap: int = 0, most: int | None = None) -> list[Window]:
        """Cut `text` between words into windows of at most `size` pieces that share about `overlap` pieces.

        There is always one window, and never more than `most`.
        """
        windows: list[Window] = []
        position = 0
        while True:
            window, whole = self._window(text, position, size)
            windows.append(window)
            if whole or len(windows) == most:
                return windows
            shared = sum(first >= len(window.ids) - 1 - overlap for first in window.firsts[1:])
            position = window.starts[-shared] if shared else window.ends[-1]

    def _window(self, text: str, position: int, size: int) -> tuple[Window, bool]:
        ids, shapes = [self.first], [LOWER]
        firsts: list[int] = []
        starts: list[int] = []
        ends: list[int] = []
        whole = True
        for word in _WORD.finditer(text, position):
            pieces, shape = self._word(word[0])
            if not pieces:
                continue
            if firsts and len(ids) + len(pieces) >= size:
                whole = False
                break
            firsts.append(len(ids))
            starts.append(word.start())
            ends.append(word.end())
            ids += pieces
            shapes += [shape] * len(pieces)
        return Window([*ids, self.last], [*shapes, LOWER], firsts, starts, ends), whole

    def _read_word(self, word: str) -> tuple[list[int], int]:
        if word.startswith(("http://", "https://")):
            return self._encode("http"), LOWER
        word = unicodedata.normalize("NFKC", ESCAPES.get(word, word)).translate(_PLAIN_PUNCTUATION)
        pieces = self._encode(word)
        if len(word) == 1 and (pieces == [self._unknown] or unicodedata.category(word) == "So"):
            # The table has no emoji, but it knows the words of their names.
            return self._encode(unicodedata.name(word, "")), MIXED
        return pieces, _shape(word)

    def _encode(self, word: str) -> list[int]:
        return list(self._tokenizer.encode(word, add_special_tokens=False).ids[:_MOST_PIECES_IN_A_WORD])


def _shape(word: str) -> int:
    if word == word.lower():
        return LOWER
    if word.istitle():
        return CAPITALISED
    return UPPER if word.isupper() else MIXED


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(ModelFolder.load(SHIPPED / "pieces", "pieces"))
