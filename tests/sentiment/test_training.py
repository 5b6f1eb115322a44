import json
from itertools import product

import polars as pl
import pytest
from typer.testing import CliRunner

from groundswell import GroundswellError, GruOptions, LabelOptions, sentiment, train_sentiment
from groundswell.cli import app
from groundswell.text.words import words

# These networks are so small that a second thread only waits, for minutes on a busy machine.
pytest.importorskip("torch").set_num_threads(1)

from groundswell.jobs.sentiment.paper.method import distant_labels  # noqa: E402

THINGS = "tea rain chess jazz soup maths golf paint wool bread".split()  # noqa: SIM905
SLANG = {"negative": "zorp", "neutral": "blick", "positive": "fleem"}
LABELLED = pl.DataFrame(
    [(f"{thing} {verb} {word}", label) for thing, verb, (label, word) in product(THINGS, ["is", "was"], SLANG.items())],
    ["text", "label"],
    orient="row",
)
UNLABELLED = [f"{thing} is {rest}" for thing, rest in product(THINGS, ["zorp :(", "fleem :)", "blick"])] * 5
SMALL = GruOptions(dimensions=8, hidden=16, dropout=0, word2vec_epochs=1)


def labels_of(folder, texts):
    return sentiment(texts, model=folder).posts["label"].to_list()


@pytest.mark.parametrize(("classes", "expected"), [(2, [1, 0, 0]), (3, [2, 0, 1, 1, 0])])
def test_emoticons_give_distant_labels_and_are_hidden_from_the_network(classes, expected):
    texts = ["yes :)", "no 😞", "both :) :(", "neither", "given :)"] * 10
    posts = pl.DataFrame({"words": words(texts), "label": [None, None, None, None, "negative"] * 10})
    labelled = distant_labels(posts, classes)
    assert labelled["label"].to_list() == expected * 10
    assert labelled["words"][0].to_list() == ["<start>", "yes", "<end>"]


def test_the_papers_method_learns_and_resumes_to_the_same_model(tmp_path):
    options = {"unlabelled": UNLABELLED, "gru": SMALL, "epochs": 60}
    trained = train_sentiment(LABELLED, tmp_path / "whole", **options)
    assert trained.development.f1_pn == 1
    assert labels_of(trained.folder, ["tea is zorp", "golf is fleem"]) == ["negative", "positive"]

    def interrupt(stage, done, total):
        if stage == "Training":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_sentiment(LABELLED, tmp_path / "broken", progress=interrupt, **options)
    stages = set()
    train_sentiment(LABELLED, tmp_path / "broken", progress=lambda stage, *_: stages.add(stage), **options)
    assert stages == {"Training"}
    assert (tmp_path / "broken/model.json").read_text() == (tmp_path / "whole/model.json").read_text()
    assert not (tmp_path / "broken/checkpoints").exists()


def test_fine_tuning_the_gru_from_the_command_line_learns_the_users_sense_of_a_word(tmp_path):
    rows = [(f"{thing} {verb} {word}", code) for thing, verb in product(THINGS, ["is", "was", "looks"])
            for word, code in [("sick", "up"), ("safe", "down")]]  # fmt: skip
    pl.DataFrame(rows, ["text", "vote"], orient="row").write_csv(tmp_path / "own.csv")
    arguments = [str(tmp_path / "own.csv"), "--label-column", "vote", "--label-names", "down,up", "--model"]
    before = CliRunner().invoke(app, ["evaluate", "sentiment", *arguments, "fast"])
    CliRunner().invoke(app, ["train", "sentiment", *arguments, "fast", "--epochs", "20", "-o", str(tmp_path / "m")])
    after = CliRunner().invoke(app, ["evaluate", "sentiment", *arguments, str(tmp_path / "m")])
    assert "Macro recall: 0." in before.output
    assert "Macro recall: 1.000" in after.output
    assert sentiment(["tea is here"], model=tmp_path / "m").posts["neutral"].item() == 0


def test_fine_tuning_the_encoder_moves_it_toward_the_labels(tmp_path):
    posts = LABELLED.filter(pl.col("text").str.contains(" is ")).with_columns(
        about=pl.col("text").str.extract(r"(\w+)")
    )
    trained = train_sentiment(posts, tmp_path, classes=2, epochs=8, labels=LabelOptions(topic_column="about"))
    assert json.loads((tmp_path / "model.json").read_text())["settings"]["labels"] == ["negative", "positive"]
    gaps = [
        sentiment(["tea is zorp", "tea is fleem"], model=model, topics="tea")
        .posts.select((pl.col("positive") / pl.col("negative")).log().diff().last())
        .item()
        for model in ("accurate", trained.folder)
    ]
    assert gaps[1] > gaps[0]


@pytest.mark.parametrize(
    ("posts", "options", "message"),
    [
        (LABELLED.head(9), {}, "Only 3 different posts are labelled negative"),
        (LABELLED, {"unlabelled": ["no faces here"]}, "Emoticons mark only 0"),
        (LABELLED, {"unlabelled": UNLABELLED, "model": "fast"}, "Use one or the other"),
        (LABELLED, {"gru": SMALL}, "`unlabelled`"),
        (LABELLED, {"development": LABELLED}, "also a development post"),
        (LABELLED.select("text"), {}, "`label_column`"),
        (LABELLED.with_columns(label=pl.int_range(pl.len()) % 2), {}, "`label_names="),
    ],
)
def test_what_cannot_be_trained_is_refused_and_leaves_nothing(tmp_path, posts, options, message):
    with pytest.raises(GroundswellError, match=message):
        train_sentiment(posts, tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()
