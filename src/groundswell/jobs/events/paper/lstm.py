"""The paper's neural model, trained from the seeds alone."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from safetensors.numpy import load, save

from groundswell.analysis.terms import common_terms
from groundswell.errors import GroundswellError, needs_extra
from groundswell.jobs.events.detection.method import Method
from groundswell.jobs.events.supervision.objective import Numbers, Supervision
from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.encoder import Floats
from groundswell.progress import Progress
from groundswell.text.stop_words import STOP_WORDS
from groundswell.text.word_ids import WordIds
from groundswell.text.words import UNKNOWN, general_embeddings, words

if TYPE_CHECKING:
    from groundswell.models.training.lstm import Slope

POOLINGS = ("last", "max", "mean", "min")
_DIMENSIONS, _SKIP_GRAM_EPOCHS, _SKIP_GRAM_WORDS = 50, 5, 2_000_000
_MOST_WORDS_IN_A_POST, _MOST_WORDS_IN_A_FILE = 48, 100_000
_MOST_LABELLED_IN_AN_ITERATION = 96


@dataclass(frozen=True, kw_only=True)
class LstmOptions:
    """The defaults are the paper's best network."""

    vectors: str | Path = "posts"
    """`posts` (trained on the input), `shipped` (from everyday tweets), or a word2vec file."""
    layers: int = 3
    poolings: Sequence[str] = ("max", "last")
    tensor_layer: bool = True
    iterations: int = 500

    def __post_init__(self) -> None:
        if not self.poolings or not set(self.poolings) <= set(POOLINGS):
            raise GroundswellError(f"Choose one or more poolings from {', '.join(POOLINGS)}.")
        if not 1 <= self.layers <= 3 or self.iterations < 1:
            raise GroundswellError("Give the LSTM 1 to 3 layers, and at least 1 iteration.")


class LstmMethod(Method):
    name = "lstm"
    prior_weight = 3.0

    def __init__(self, keywords: Sequence[str], device: Device, options: LstmOptions) -> None:
        super().__init__(keywords, device)
        with needs_extra("train", "The lstm method"):
            from groundswell.models.training.lstm import Network
        self._options = options
        self._build = partial(Network, layers=options.layers, poolings=options.poolings, tensor=options.tensor_layer)
        self._vocabulary: list[str] = []
        self._network: Network

    @property
    def is_ready(self) -> bool:
        return bool(self._vocabulary)

    def features(self, texts: Sequence[str], progress: Progress) -> pl.DataFrame:
        word = pl.element()
        kept = word.str.contains(r"\w") & ~word.str.strip_chars("'").is_in(["<start>", "<end>", *sorted(STOP_WORDS)])
        content = words(texts).list.eval(word.filter(kept).head(_MOST_WORDS_IN_A_POST))
        return pl.select(words=pl.when(content.list.len() > 0).then(content).otherwise(pl.lit([UNKNOWN])))

    def fit(self, features: pl.DataFrame, supervision: Supervision, progress: Progress) -> None:
        self._vocabulary, vectors = _vectors(self._options.vectors, features["words"], progress)
        self._network = self._build(vectors)
        self._network.learn(self._iterations(self._ids(features), supervision, progress))

    def _iterations(
        self, posts: list[list[int]], supervision: Supervision, progress: Progress
    ) -> Iterator[tuple[list[list[int]], "Slope"]]:
        """The labelled posts and as many unlabelled ones. Where there are many, a sample of them drawn by weight."""
        chance = np.random.default_rng(0)
        labelled, unlabelled = np.flatnonzero(~supervision.unlabelled), np.flatnonzero(supervision.unlabelled)
        shares = supervision.weights[labelled] / supervision.weights[labelled].sum()
        size = min(len(labelled), _MOST_LABELLED_IN_AN_ITERATION)
        for iteration in range(1, self._options.iterations + 1):
            known, weights = labelled, shares
            if size < len(labelled):
                known, weights = chance.choice(labelled, size, p=shares), np.full(size, 1 / size)
            rows = np.concatenate([known, chance.choice(unlabelled, min(size, len(unlabelled)), replace=False)])
            part = replace(supervision, targets=supervision.targets[rows], weights=np.resize(weights, len(rows)))
            yield [posts[row] for row in rows], part.slope
            progress("Training", iteration, self._options.iterations)

    def logits(self, features: pl.DataFrame) -> Numbers:
        return self._network.logits(self._ids(features)) if len(features) else np.zeros(0)

    def _ids(self, features: pl.DataFrame) -> list[list[int]]:
        ids = WordIds.of(features["words"], pl.Enum(self._vocabulary))
        return [post.tolist() for post in np.split(ids.ids, ids.starts[1:])]

    def _contents(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        options = asdict(self._options)
        if not self.is_ready:
            return {"lstm": options}, {}
        del options["vectors"]  # They are among the weights now, and a path has no place in a model.
        words = json.dumps(self._vocabulary).encode()
        return {"lstm": options}, {"words.json": words, "weights.safetensors": save(self._network.arrays())}

    @classmethod
    def _from_contents(cls, folder: ModelFolder, device: Device) -> Self:
        method = cls(folder.settings["keywords"], device, LstmOptions(**folder.settings["lstm"]))
        if folder.files:
            arrays = load(folder.files["weights.safetensors"])
            method._vocabulary = json.loads(folder.files["words.json"])
            method._network = method._build(arrays["vectors"])
            method._network.load_arrays(arrays)
        return method


def _vectors(source: str | Path, posts: pl.Series, progress: Progress) -> tuple[list[str], Floats]:
    """A vocabulary that starts with UNKNOWN, and its vectors."""
    if source == "shipped":
        return general_embeddings()
    with needs_extra("train", "`vectors`"):
        from gensim.models import KeyedVectors

        from groundswell.models.training.embeddings import skip_gram
    if source == "posts":
        vocabulary = list(dict.fromkeys([UNKNOWN, *common_terms(posts)]))
        ids = WordIds.of(posts, pl.Enum(vocabulary))
        # A small corpus needs more passes to see as many words.
        epochs = int(np.clip(_SKIP_GRAM_WORDS // len(ids.ids), _SKIP_GRAM_EPOCHS, 100))
        return vocabulary, skip_gram(ids, len(vocabulary), _DIMENSIONS, epochs, progress)
    path = Path(source)
    try:
        # An absolute path, since gensim would fetch anything that looks like an address.
        read = KeyedVectors.load_word2vec_format(
            path.resolve(), binary=".bin" in path.suffixes, limit=_MOST_WORDS_IN_A_FILE
        )
    except (OSError, ValueError, EOFError) as error:
        raise GroundswellError(
            f"{path}: cannot read word2vec vectors from it. Name such a file, shipped or posts."
        ) from error
    by_word = {UNKNOWN: read.vectors.mean(axis=0)}
    for word in read.index_to_key:
        by_word.setdefault(word.lower(), read[word])
    return list(by_word), np.array(list(by_word.values()), np.float32)
