import numpy as np
import polars as pl
import pytest

from groundswell.jobs.sentiment.classifier.gru import STEPS_FILE, GruRunner
from groundswell.text.word_ids import WordIds
from groundswell.text.words import END, START, prepared, words

torch = pytest.importorskip("torch")

from groundswell.models.training.classifier import Inputs, Targets  # noqa: E402
from groundswell.models.training.gru import Gru, GruShape, gru_folder, gru_from_folder, steps_graph  # noqa: E402

VOCABULARY = ["<unknown>", "a", "b", "c", START, END]
TEXTS = pl.Series([["a", "b", "c", "a"], ["c"], ["b", "never seen"], ["c", "c", "a", "b"]])


def network(join, two_way):
    general, task = np.random.default_rng(0).normal(size=(2, len(VOCABULARY), 6)).astype(np.float32)
    return Gru(GruShape(5, join, two_way), general, task, classes=3, dropout=0).eval()


@pytest.mark.parametrize("join", ["time", "feature"])
@pytest.mark.parametrize("two_way", [False, True])
def test_the_folded_graph_agrees_with_pytorch(join, two_way):
    folder = gru_folder(network(join, two_way), VOCABULARY, {"labels": "abc", "most_words": 5})
    restored = gru_from_folder(folder, dropout=0)
    texts = TEXTS.list.join(" ")
    expected = Inputs.of_words(restored, WordIds.of(words(texts), pl.Enum(VOCABULARY), 5)).all_logits()
    np.testing.assert_allclose(GruRunner(folder).logits(prepared(texts)), expected, atol=1e-5)


def test_the_stored_graph_is_the_one_that_its_source_gives():
    assert STEPS_FILE.read_bytes() == steps_graph()


def test_a_text_has_the_same_logits_in_any_company():
    folder = gru_folder(network("feature", True), VOCABULARY, {"labels": "abc", "most_words": None})
    chance = np.random.default_rng(0)
    texts = [" ".join(chance.choice(["a", "b", "c", "d"], chance.integers(40))) for _ in range(1100)]
    alone = [GruRunner(folder).logits(prepared([text]))[0] for text in texts[:20]]
    np.testing.assert_array_equal(GruRunner(folder).logits(prepared(texts))[:20], alone)


def test_joining_in_time_reads_the_general_vectors_and_then_the_task_vectors_whatever_the_padding():
    gru = network("time", two_way=False)
    ids = torch.tensor([2, 0])
    last_state = gru.gru(torch.cat([gru.general(ids), gru.task(ids)]))[0][-1]
    padded = gru(WordIds.of(TEXTS, pl.Enum(VOCABULARY)).batch([0, 2]))
    torch.testing.assert_close(padded[1], gru.classify(gru.mix(last_state).tanh()))


def test_gold_targets_skip_unknown_labels_and_offset_common_classes():
    targets = Targets.gold(np.array([[0, -1], [0, 1], [0, -1], [1, -1]]), classes=2)
    assert targets.probabilities[:, 1].tolist() == [[0, 0], [0, 1], [0, 0], [0, 0]]
    np.testing.assert_allclose(np.exp(targets.offsets[0, 0]), [4, 2], rtol=1e-6)
