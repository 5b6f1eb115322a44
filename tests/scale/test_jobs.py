"""A job gives the same files in many batches as in one, and resumes only its own work."""

import gc
import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial

import polars as pl
import pytest

import groundswell
from groundswell import GroundswellError, ReadOptions
from groundswell.engine import Engine
from groundswell.io import read_papers
from groundswell.jobs.events.detection import detector
from groundswell.jobs.events.detection.adapted import EncoderMethod
from groundswell.jobs.sentiment import pipeline
from groundswell.jobs.sentiment.classifier.loading import load_network
from groundswell.jobs.sentiment.themes import scheme

sentiment = partial(groundswell.sentiment, model="fast")


@pytest.fixture
def posts(tmp_path, opinions):
    opinions(300).write_csv(path := tmp_path / "posts.csv")
    return path


@pytest.fixture
def scored(monkeypatch):
    """The size of each batch that the sentiment model is given."""
    sizes, score = [], pipeline.score_rows
    monkeypatch.setattr(pipeline, "score_rows", lambda rows, *more: sizes.append(len(rows)) or score(rows, *more))
    return sizes


@pytest.mark.parametrize(
    ("options", "format"),
    [({"topics": ["Acme", "Globex"], "group_by": "shop"}, "csv"), ({"topic_column": "topic"}, "jsonl")],
)
def test_sentiment_in_batches(small_parts, posts, saved, tmp_path, monkeypatch, options, format):
    monkeypatch.setattr(scheme, "_SAMPLE_POSTS", 120)
    whole = sentiment(posts, **options)
    assert len(whole.drivers)
    expected = saved(whole, tmp_path / "whole", format=format)
    with small_parts(block=6000, rows=90):
        assert saved(sentiment(posts, **options), tmp_path / "batches", format=format) == expected


@pytest.mark.parametrize("format", ["parquet", "xlsx"])
def test_a_table_in_batches_is_one_file(small_parts, posts, tmp_path, format):
    with small_parts(block=6000, rows=150):
        (result := sentiment(posts)).save(tmp_path / "out", format=format)
    written = (pl.read_parquet if format == "parquet" else pl.read_excel)(tmp_path / f"out/posts.{format}")
    assert written["id", "label"].equals(result.posts["id", "label"])


def test_events_in_batches_learn_from_a_sample(small_parts, posts, monkeypatch):
    monkeypatch.setattr(EncoderMethod, "most_unlabelled", 10)
    monkeypatch.setattr(detector, "_SAMPLE_FOR_QUESTIONS", 10)
    monkeypatch.setattr(detector, "_SAMPLE_FOR_PRIOR", 10)
    seeds = pl.DataFrame({"entity": ["Globex", "Initech", "Acme"], "date": ["2021-04-26", "2021-05-05", "2020-01-01"]})
    labels = pl.read_csv(posts).filter(pl.col("text").str.contains("DDoS")).tail(3).select("id", label=pl.lit("0"))
    run = partial(groundswell.events, posts, keywords=["ddos", "best"], seeds=seeds, labels=labels)
    whole = run()
    with small_parts(block=6000, rows=30):
        batches = run()
    assert batches.run == whole.run
    assert batches.seeds["note"].to_list() == [None, "no post names it near this date", "no posts near this date"]
    for name, table in whole.tables().items():
        exact = table.drop("score", strict=False)
        assert batches.tables()[name].drop("score", strict=False).equals(exact), name
    # The sample is encoded among other texts here, which can move a last bit, and the optimiser then stops elsewhere.
    assert (batches.mentions["score"] - whole.mentions["score"]).abs().max() < 1e-3
    in_pages = [pl.concat(read() for read in result.page().texts.rows).drop("score") for result in (batches, whole)]
    assert in_pages[0].equals(in_pages[1])
    assert in_pages[0]["period"].count() == whole.mentions["date"].count()


def test_an_interrupted_run_scores_only_what_is_left(small_parts, posts, scored, tmp_path):
    def interrupt_after_a_batch(stage, done, _):
        if stage == "Scoring" and done:
            raise KeyboardInterrupt

    with small_parts(block=60_000, rows=90):
        with pytest.raises(KeyboardInterrupt):
            sentiment(posts, parts=tmp_path / "parts", progress=interrupt_after_a_batch)
        assert 0 < len(scored) < 4
        resumed = sentiment(posts, parts=tmp_path / "parts")
        assert len(scored) == 4
        assert resumed.posts.equals(sentiment(posts).posts)


def test_parts_serve_only_the_same_input_options_and_model(posts, scored, tmp_path):
    (model := load_network("fast").folder).save(tmp_path / "model")

    def scores_again(source=posts, **options):
        del scored[:]
        sentiment(source, model=tmp_path / "model", parts=tmp_path / "parts", **options)
        return bool(scored)

    assert (scores_again(), scores_again()) == (True, False)
    assert scores_again(topics="Acme") and scores_again(read=ReadOptions(text_column="topic"))
    before = posts.stat()
    posts.write_bytes(posts.read_bytes().replace(b"love", b"hate"))
    os.utime(posts, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert scores_again() or sys.platform == "win32"  # Which keeps no time of change.
    type(model)(model.kind, model.settings | {"temperatures": [3, 3]}, model.files).save(tmp_path / "model")
    assert scores_again()
    assert [scores_again([text]) for text in ("good", "good", "evil")] == [True, False, True]


def test_a_damaged_part_is_made_again(posts, scored, tmp_path):
    expected = sentiment(posts, parts=tmp_path / "parts").posts
    for part in tmp_path.glob("parts/*/scoring-*/*.parquet"):
        part.write_bytes(part.read_bytes()[:-10])
    assert sentiment(posts, parts=tmp_path / "parts").posts.equals(expected)
    assert len(scored) == 2


def test_temporary_parts_last_as_long_as_the_result(small_parts, posts, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    small = pickle.loads(pickle.dumps(sentiment(posts)))
    assert not list(tmp_path.glob("groundswell-*"))
    with small_parts(block=60_000, rows=400):
        result = sentiment(posts)
    gc.collect()
    assert result.posts.equals(small.posts)
    assert list(tmp_path.glob("groundswell-*"))
    del result
    gc.collect()
    assert not list(tmp_path.glob("groundswell-*"))


def test_parts_are_neither_an_input_nor_another_jobs(tmp_path):
    pl.DataFrame({"title": ["Good trees", "Bad nets"], "text": ["I love trees.", "I hate nets."]}).write_csv(
        tmp_path / "a.csv"
    )
    assert read_papers(tmp_path, engine=Engine(tmp_path)).read == 2
    assert sentiment(tmp_path, parts=tmp_path).posts["label"].to_list() == ["positive", "negative"]


def test_a_folder_that_cannot_hold_parts(posts):
    with pytest.raises(GroundswellError, match="cannot keep the run's parts here"):
        sentiment(posts, parts=posts)


def test_a_local_run_imports_neither_dask_nor_scipy():
    program = "import sys, groundswell; groundswell.sentiment(['good'], model='fast').page(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "polars" in modules
    assert not {"dask", "distributed", "scipy"} & set(modules)
