import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from typer.testing import CliRunner

import groundswell
from groundswell import GroundswellError, SentimentClassifier
from groundswell.cli import app
from groundswell.jobs.sentiment.classifier import loading

GOOD, BAD = "I love this, it is wonderful", "I hate this, it is terrible"
THINGS = ["tea", "rain", "chess", "jazz", "soup", "maths", "golf", "paint", "wool", "bread"]
SLANG = [f"{thing} {verb} {word}" for thing, verb, word in product(THINGS, ["is", "was"], ["sick", "safe"])]


@pytest.fixture
def trainable():
    pytest.importorskip("torch").set_num_threads(1)


@pytest.mark.parametrize("model", ["fast", "accurate", "balanced"])
def test_one_result_for_each_text_whatever_it_is(model):
    texts = [GOOD, "", None, BAD, GOOD, float("nan"), " \n", "Это ужасно", 7, "\ud83d"]
    classifier = SentimentClassifier(model)
    labels, probabilities = classifier.predict(texts), classifier.predict_proba(texts)
    assert labels[:7].tolist() == ["positive", "neutral", "neutral", "negative", "positive", "neutral", "neutral"]
    assert probabilities.sum(axis=1) == pytest.approx([1] * len(texts))
    assert classifier.classes_[probabilities.argmax(axis=1)].tolist() == labels.tolist()
    assert classifier.predict(GOOD).tolist() == ["positive"]
    assert (classifier.predict([]).shape, classifier.predict_proba([]).shape) == ((0,), (0, 3))
    assert classifier.predict([None]).tolist() == ["neutral"]
    assert classifier.predict_frame(texts)["english"][[0, 1, 7]].to_list() == [True, None, False]
    assert classifier.languages == ["en"]


def test_labels_become_a_column_in_pandas_and_polars():
    model, expected = SentimentClassifier("fast"), ["positive", "neutral", "negative"]
    frame = pd.DataFrame({"text": [GOOD, None, BAD]}, index=[9, 9, 2])
    frame["label"] = model.predict(frame["text"])
    assert frame["label"].tolist() == expected
    table = pl.DataFrame({"text": [GOOD, None, BAD]})
    assert table.with_columns(label=model.predict(table["text"]))["label"].to_list() == expected


def test_topics_come_as_a_name_a_list_or_a_column():
    model, text = SentimentClassifier(), "I love Acme but Globex is awful"
    assert model.predict([text, None], "Globex").tolist() == ["negative", "neutral"]
    assert model.predict([text, text], ["Acme", "Globex"]).tolist() == ["positive", "negative"]
    for kind in (pd.DataFrame, pl.DataFrame):
        assert model.predict(kind({"topic": ["Acme", "Globex"], "text": [text] * 2})).tolist() == [
            "positive",
            "negative",
        ]
    with pytest.raises(GroundswellError, match="2 texts and 1 topics"):
        model.predict([text, text], ["Acme"])


def test_threads_share_a_model():
    model, batches = SentimentClassifier("fast"), [[GOOD, f"{BAD} {number}"] for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(model.predict_proba, batches))
    assert np.array_equal(found, [model.predict_proba(batch) for batch in batches])


def test_a_pickle_works_without_the_folder(tmp_path):
    SentimentClassifier("fast").save(tmp_path / "model")
    stored = pickle.dumps(SentimentClassifier(tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    assert pickle.loads(stored).predict([GOOD, BAD]).tolist() == ["positive", "negative"]


@pytest.mark.parametrize(
    ("labels", "scoring"), [([1, 0], "roc_auc"), ([True, False], "f1"), (["Positive", "Negative"], None)]
)
def test_scikit_learn_cross_validates_a_pipeline(trainable, labels, scoring):
    pipeline = make_pipeline(FunctionTransformer(np.char.lower), SentimentClassifier("fast", epochs=1))
    texts = np.array([text.replace("sick", "GREAT").replace("safe", "AWFUL") for text in SLANG])
    assert cross_val_score(pipeline, texts, labels * 20, cv=2, scoring=scoring, error_score="raise").min() > 0.9


def test_what_fit_learns_is_saved_and_used_by_the_job_but_not_cloned(trainable, tmp_path):
    model = SentimentClassifier("fast", epochs=20)
    assert model.fit([*SLANG, None, "unlabelled"], [1, 0] * 20 + [1, None]) is model
    model.save(tmp_path)
    assert SentimentClassifier(tmp_path).predict(["tea is sick", "tea is safe"]).tolist() == [1, 0]
    for given in (model, tmp_path):
        assert groundswell.sentiment(["tea is sick"], model=given).posts["label"].item() == "positive"
    assert clone(model).get_params() == model.get_params()
    assert clone(model).predict("tea is sick").tolist() == ["negative"]


@pytest.mark.parametrize("command", ["sentiment", "train sentiment", "evaluate sentiment"])
def test_each_command_passes_its_device_on(command, tmp_path, monkeypatch):
    def refuse(device):
        raise GroundswellError(f"Asked for {device}.")

    monkeypatch.setattr(loading, "checked_device", refuse)
    (tmp_path / "a.csv").write_text("text,label\ngood,positive\n", encoding="utf-8")
    output = [] if command.startswith("evaluate") else ["-o", str(tmp_path / "out")]
    done = CliRunner().invoke(app, [*command.split(), str(tmp_path / "a.csv"), "--device", "cuda", *output])
    assert "Asked for cuda." in f"{done.output}{done.exception}"


def test_fit_refuses_labels_that_do_not_match():
    with pytest.raises(GroundswellError, match="2 texts and 1 labels"):
        SentimentClassifier("fast").fit([GOOD, BAD], ["positive"])


@pytest.mark.parametrize("run", [groundswell.sentiment, groundswell.evaluate_sentiment])
def test_the_device_is_checked(run):
    with pytest.raises(GroundswellError, match="not a device"):
        run([GOOD], model="fast", device="tpu")
