"""The GRU's two embeddings: skip-gram vectors, and vectors learnt from distant labels."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from groundswell.models.encoder import Floats
from groundswell.models.training.classifier import Inputs, Targets, train_classifier
from groundswell.models.training.gru import Gru, GruShape
from groundswell.models.training.loop import Schedule
from groundswell.progress import Progress, silent
from groundswell.text.word_ids import WordIds
from groundswell.text.words import TOPIC, UNKNOWN

FEWEST_USES = 5
_TYPICAL_SIZE = 0.4
"""Both tables are scaled to this root mean square, so that neither drowns the other."""


def commonest_words(texts: pl.Series, most: int) -> list[str]:
    counts = texts.explode().alias("word").value_counts().filter(pl.col("count") >= FEWEST_USES)
    ranked = counts.sort("count", "word", descending=[True, False])["word"]
    return list(dict.fromkeys([UNKNOWN, TOPIC, *ranked.head(most)]))[:most]


class _Reporter(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, progress: Progress) -> None:
        self.progress, self.done = progress, 0

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.done += 1
        self.progress("Word2vec", self.done, model.epochs)


def skip_gram(texts: WordIds, words: int, dimensions: int, epochs: int, progress: Progress = silent) -> Floats:
    """One worker, since several would race and give different vectors on each run."""
    model = Word2Vec(vector_size=dimensions, sg=1, window=5, negative=5, min_count=0, workers=1, epochs=epochs)
    counts = np.bincount(texts.ids, minlength=words) + 1
    model.build_vocab_from_freq({str(word): count for word, count in enumerate(counts.tolist())})
    progress("Word2vec", 0, epochs)
    with TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        order = np.random.default_rng(0).permutation(len(texts.starts))
        with corpus.open("w", encoding="ascii") as file:
            for start, length in zip(texts.starts[order], texts.lengths[order], strict=True):
                file.write(" ".join(map(str, texts.ids[start : start + length].tolist())) + "\n")
        total = int(texts.lengths.sum())
        model.train(corpus_file=str(corpus), total_words=total, epochs=epochs, callbacks=[_Reporter(progress)])
    vectors = model.wv[[str(word) for word in range(words)]]
    vectors = vectors - vectors.mean(axis=0)
    scaled: Floats = vectors * (_TYPICAL_SIZE / np.sqrt((vectors**2).mean(axis=1, keepdims=True)))
    return scaled


def task_embedding(
    texts: WordIds,
    targets: Targets,
    size: tuple[int, int],
    shape: GruShape,
    schedule: Schedule,
    *,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> Floats:
    """What the network makes of random vectors, `size` being the words and dimensions, as it learns distant labels."""
    start = np.random.default_rng(0).normal(0, 0.02, size).astype(np.float32)
    network = Gru(shape, None, start, targets.probabilities.shape[-1], dropout=0)
    inputs = Inputs.of_words(network, texts)
    train_classifier(inputs, targets, schedule, checkpoint=checkpoint, progress=progress)
    vectors = network.task.weight.detach().numpy()
    scaled: Floats = vectors * (_TYPICAL_SIZE / np.sqrt((vectors**2).mean()))
    return scaled
