"""The network behind a classifier: texts go in, with any topic marked, and probabilities come out."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.jobs.sentiment.classifier.encoder import EncoderRunner
from groundswell.jobs.sentiment.classifier.gru import GruRunner
from groundswell.jobs.sentiment.classifier.scores import score_table, softmax
from groundswell.jobs.sentiment.classifier.topics import has_topic
from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.encoder import Floats
from groundswell.progress import Progress, silent
from groundswell.text.language import is_english
from groundswell.text.words import GRU_KIND, TOPIC_MARK, Prepared, prepared
from groundswell.threads import shared_map

MOST_CHARACTERS = 100_000
_FEWEST_IN_A_GROUP, _MOST_IN_A_GROUP, _BYTES_IN_A_POST = 1024, 64_000, 200
Flags = NDArray[np.bool_]
Logits = NDArray[np.float64]
Output = TypeVar("Output")


class Network(Protocol):
    """A network with its own tokenizer."""

    labels: list[str]
    knows_topics: bool
    languages: list[str]
    """The codes of those that it was made for. Empty if it does not say."""
    needs_english: bool
    """Whether the job leaves other languages unscored."""
    is_fast: bool

    def score(self, texts: pl.Series, progress: Progress = silent, *, check_language: bool = True) -> pl.DataFrame:
        """A `score_table` for texts that may have a topic marked in them. Unchecked, all pass for English."""

    def save(self, folder: Path) -> None:
        """Write a folder that `load_network` reads."""


class OnnxNetwork:
    """One of our own. Its settings have `labels`, `knows_topics`, and `temperatures` for a post and for a topic."""

    def __init__(self, folder: ModelFolder, device: Device = "auto") -> None:
        self.folder, self._device = folder, device
        self.labels: list[str] = folder.settings["labels"]
        self.knows_topics: bool = folder.settings["knows_topics"]
        self.languages: list[str] = folder.settings.get("languages", ["en"])
        self.needs_english = self.languages == ["en"]
        self.is_fast = folder.kind == GRU_KIND
        self._open()

    def _open(self) -> None:
        self._runner = GruRunner(self.folder) if self.is_fast else EncoderRunner(self.folder, self._device)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.folder, self._device)

    def save(self, folder: Path) -> None:
        self.folder.save(folder)

    def score(self, texts: pl.Series, progress: Progress = silent, *, check_language: bool = True) -> pl.DataFrame:
        score = partial(self._score, check_language=check_language)
        if texts.is_empty():
            return score(pl.Series([""])).clear()
        progress("Scoring", 0, len(texts))
        if len(texts) == 1:
            return score(texts)
        # The GRU keeps a group to one core. The encoder spreads one over all, while Python prepares a second.
        threads = pl.thread_pool_size() if self.is_fast else 2
        groups = text_groups(texts, threads, _MOST_IN_A_GROUP if self.is_fast else 4096)
        return pl.concat(map_groups(lambda group: score(texts[group]), groups, threads, "Scoring", progress))

    def logits(self, texts: pl.Series) -> Floats:
        """A row for each text and a column for each of `labels`, before calibration."""
        return self._run(texts, check_language=False)[0]

    def probabilities(self, texts: Prepared) -> Logits:
        """For a GRU, and texts with no topic that are prepared already: a column for each of `labels`."""
        return softmax(self._logits_of(texts))

    def takes_prepared(self, texts: pl.Series) -> bool:
        """Whether it would read just what `prepared` makes of these texts, with nothing cut or marked."""
        settings = self.folder.settings
        whole = self.is_fast and settings.get("split_hashtags", False) and not settings["most_words"]
        return whole and not ((texts.str.len_bytes() > MOST_CHARACTERS) | texts.str.contains(TOPIC_MARK)).any()

    def score_prepared(self, texts: pl.Series, words: Prepared) -> pl.DataFrame:
        """As `score`, for texts that it `takes_prepared`."""
        if texts.is_empty():
            return self.score(texts)
        return score_table(self._logits_of(words), self.labels, is_english(texts, words), np.zeros(len(texts), bool))

    def _logits_of(self, texts: Prepared) -> Logits:
        assert isinstance(self._runner, GruRunner)
        temperature: float = self.folder.settings["temperatures"][0]
        return self._runner.logits(texts).astype(np.float64) / temperature

    def _score(self, texts: pl.Series, check_language: bool) -> pl.DataFrame:
        logits, english, cut = self._calibrated(texts, check_language)
        return score_table(logits, self.labels, english, cut)

    def _calibrated(self, texts: pl.Series, check_language: bool) -> tuple[Logits, Flags, Flags]:
        logits, english, cut = self._run(texts, check_language)
        toward = has_topic(texts) * int(self.knows_topics)
        temperatures = np.array(self.folder.settings["temperatures"])[toward, None]
        return logits.astype(float) / temperatures, english, cut

    def _run(self, texts: pl.Series, check_language: bool) -> tuple[Floats, Flags, Flags]:
        """Each text's logits, whether it is English, and whether it was cut."""
        cut = np.fromiter(map(len, texts.to_list()), int) > MOST_CHARACTERS
        texts = both_ends(texts, MOST_CHARACTERS) if cut.any() else texts
        if not self.knows_topics:
            texts = texts.str.replace_all(TOPIC_MARK, "")
        words = None
        if isinstance(self._runner, GruRunner):
            words = prepared(texts, split_hashtags=self.folder.settings.get("split_hashtags", False))
            logits = self._runner.logits(words)
            cut |= words.whole.lengths > (self.folder.settings["most_words"] or np.inf)
        else:
            logits = self._runner.logits(texts)
        return logits, is_english(texts, words) if check_language else np.ones(len(texts), bool), cut


def text_groups(texts: pl.Series, threads: int, most: int = _MOST_IN_A_GROUP) -> list[slice]:
    """Runs of texts that keep `threads` evenly busy. Each has up to `most` posts, where a long text counts as many."""
    posts = (texts.str.len_bytes().to_numpy() // _BYTES_IN_A_POST).clip(1)
    rounds = max(ceil(posts.sum() / (threads * most)), 1)
    size = max(ceil(posts.sum() / (threads * rounds)), _FEWEST_IN_A_GROUP)
    edges = np.flatnonzero(np.diff((posts.cumsum(dtype=np.int64) - 1) // size)) + 1
    return [slice(*ends) for ends in pairwise([0, *edges.tolist(), len(texts)])]


def map_groups(
    work: Callable[[slice], Output], groups: list[slice], threads: int, stage: str, progress: Progress
) -> list[Output]:
    """The result for each of `text_groups`."""
    results = []
    for result, group in zip(shared_map(work, groups, threads), groups, strict=True):
        results.append(result)
        progress(stage, group.stop, groups[-1].stop)
    return results


def both_ends(texts: pl.Series, most: int) -> pl.Series:
    """The texts, with the middle left out of any that has more than `most` characters."""
    ends = texts.str.head(most // 2) + " " + texts.str.tail(most // 2)
    return ends.zip_with(texts.str.len_chars() > most, texts)
