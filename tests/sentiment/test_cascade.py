import pickle

import numpy as np
import polars as pl
import pytest

from groundswell import SentimentClassifier
from groundswell.jobs.sentiment.classifier.cascade import CascadeNetwork
from groundswell.jobs.sentiment.classifier.loading import load_network

SURE = ["I love this, it is wonderful", "I hate this, it is terrible"]
TEXTS = [*SURE, "well that went as expected I guess", "not sure the new look is for me", "it is what it is, " * 12]


def test_long_texts_and_those_with_a_topic_go_to_the_encoder_however_sure():
    texts, topics = [f"{SURE[0]}. " * 20, "I love Acme, it is wonderful", SURE[1]], [None, "Acme", "Acme"]
    assert SentimentClassifier("fast").predict_proba(texts, topics).max(axis=1).min() > 0.85
    expected = SentimentClassifier("accurate").predict_frame(texts, topics)
    assert SentimentClassifier().predict_frame(texts, topics).equals(expected)
    mixed = SentimentClassifier().predict_frame([*texts, SURE[1], None], [*topics, "", "Acme"])
    assert mixed[:4].equals(pl.concat([expected, SentimentClassifier("fast").predict_frame(SURE[1])]))
    assert set(mixed.row(4)) == {None}


def test_the_default_is_fast_where_that_is_sure_and_the_encoder_elsewhere():
    fast, accurate = (SentimentClassifier(model).predict_proba(TEXTS) for model in ("fast", "accurate"))
    found = SentimentClassifier().predict_proba(TEXTS)
    assert found[:2] == pytest.approx(fast[:2])
    assert found[2:] == pytest.approx(accurate[2:])
    assert np.vstack([SentimentClassifier().predict_proba(text) for text in TEXTS]) == pytest.approx(found, abs=1e-5)


@pytest.mark.parametrize(("opening", "aside"), [(SURE[0], "The lid is a bit loose"), (SURE[1], "The lid is pretty")])
def test_a_last_sentence_that_leans_the_other_way_goes_to_the_encoder(opening, aside):
    texts = [f"{opening}. {aside}. {opening}", f"{opening}. {opening}. {aside}"]
    fast, accurate = (SentimentClassifier(model).predict_proba(texts) for model in ("fast", "accurate"))
    assert fast.max(axis=1).min() > 0.8
    assert SentimentClassifier().predict_proba(texts) == pytest.approx(np.array([fast[0], accurate[1]]))


def test_the_encoder_is_opened_only_when_a_text_needs_it():
    network = CascadeNetwork(load_network("balanced").folder)
    network.score(pl.Series(SURE))
    assert "encoder" not in vars(network)
    network.score(pl.Series(TEXTS))
    assert "encoder" in vars(network)


def test_a_saved_or_pickled_copy_gives_the_same_scores(tmp_path):
    classifier = SentimentClassifier()
    classifier.save(tmp_path)
    for copy in (SentimentClassifier(tmp_path), pickle.loads(pickle.dumps(classifier))):
        assert copy.predict_frame(TEXTS).equals(classifier.predict_frame(TEXTS))


def test_fitting_tunes_the_encoder():
    pytest.importorskip("torch").set_num_threads(1)
    texts = [f"{text} {number}" for number in range(5) for text in SURE]
    fitted = SentimentClassifier(epochs=1).fit(texts, ["positive", "negative"] * 5)
    assert fitted.network.folder.kind == "sentiment-encoder"
    assert fitted.predict(SURE).tolist() == ["positive", "negative"]
