"""A real scheduler and two worker processes, which listen on 127.0.0.1 alone."""

import os
import socket
from functools import partial

import polars as pl
import psutil
import pytest
from distributed import Client, LocalCluster
from typer.testing import CliRunner

import groundswell
from groundswell import GroundswellError
from groundswell.cli import app
from groundswell.demo import CORPUS
from groundswell.engine import cluster, keys
from groundswell.io.pipeline import posts as batching
from groundswell.jobs.events.detection import detector
from groundswell.jobs.events.pipeline import judging
from groundswell.jobs.ideas import pipeline as ideas_pipeline

sentiment = partial(groundswell.sentiment, model="fast", group_by="shop")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs=scheduler,
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def folder(tmp_path, opinions, monkeypatch):
    monkeypatch.setitem(batching._FEWEST_ROWS, "quick", 150)
    monkeypatch.chdir(tmp_path)  # The workers' current folder is another.
    (tmp_path / "in").mkdir()
    posts = opinions(400)
    posts.head(250).write_csv("in/a.csv")
    posts.tail(200).write_parquet("in/b.parquet")
    return "in"


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_nothing_listens_beyond_loopback(client):
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    listening = [it for process in processes for it in process.net_connections() if it.status == psutil.CONN_LISTEN]
    assert {it.laddr.ip for it in listening} == {"127.0.0.1"}


def test_the_command_writes_what_a_local_run_does(client, folder, tmp_path):
    before = tasks_done(client)
    for out, options in (("here", []), ("there", ["--cluster", client.scheduler.address])):
        ran = CliRunner().invoke(app, ["sentiment", folder, "--model", "fast", "--topic", "Acme", "-o", out, *options])
        assert ran.exit_code == 0, ran.exception
    here, there = ({path.name: path.read_bytes() for path in (tmp_path / out).iterdir()} for out in ("here", "there"))
    assert there == here
    assert all(count > before[worker] for worker, count in tasks_done(client).items())


def test_events_and_ideas_give_what_a_local_run_does(client, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(judging, "POSTS_IN_A_PARTITION", 40)
    monkeypatch.setattr(detector, "_SAMPLE_FOR_QUESTIONS", 30)
    monkeypatch.setattr(detector.EncoderMethod, "most_unlabelled", 30)
    monkeypatch.setattr(ideas_pipeline, "PAPERS_IN_A_PART", 16)
    jobs = {
        "events": partial(groundswell.events, CORPUS / "attacks.csv", keywords="ddos", seeds=CORPUS / "seeds.csv"),
        "ideas": partial(groundswell.ideas, CORPUS / "papers.csv", communities=2, lda_seeds=1),
    }
    for name, job in jobs.items():
        assert saved(job(cluster=client, parts=tmp_path / "parts"), tmp_path / "a") == saved(job(), tmp_path / "b"), (
            name
        )
    assert all(
        len(list(tmp_path.glob(f"parts/*/{stage}-*/*.json"))) > 1 for stage in ("reading-posts", "finding-phrases")
    )


def test_a_run_that_is_interrupted_keeps_the_parts_that_workers_finished(client, folder, tmp_path):
    def interrupt(stage, done, _):
        if stage == "Scoring" and done:
            raise KeyboardInterrupt

    def receipts():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("parts/*/*/*.json")}

    with pytest.raises(KeyboardInterrupt):
        sentiment(folder, cluster=client, parts="parts", progress=interrupt)
    finished = receipts()
    assert any(path.parent.name.startswith("scoring") for path in finished)
    assert sentiment(folder, cluster=client, parts="parts").posts.equals(sentiment(folder).posts)
    assert finished.items() < receipts().items()


def test_a_workers_error_is_the_users(client, tmp_path):
    pl.DataFrame({"n": range(30), "code": ["ab"] * 30}).write_csv(tmp_path / "a.csv")
    with pytest.raises(GroundswellError, match="`text_column='code'`"):
        sentiment(tmp_path / "a.csv", cluster=client)


def test_workers_with_other_software_are_refused(client, folder, monkeypatch):
    monkeypatch.setattr(keys, "software", lambda: "another")
    with pytest.raises(GroundswellError, match="other versions"):
        sentiment(folder, cluster=client)


def test_a_worker_killed_midway_changes_nothing(client, folder, saved, tmp_path):
    pids = client.run(os.getpid)
    killed = []

    def kill(stage, done, total):
        if stage == "Scoring" and 0 < done < total and not killed:
            busy = client.processing()
            killed.append(psutil.Process(pids[max(busy, key=lambda worker: len(busy[worker]))]))
            killed[0].kill()

    result = sentiment(folder, cluster=client, progress=kill)
    assert not psutil.wait_procs(killed, timeout=10)[1]
    assert killed
    assert saved(result, tmp_path / "there") == saved(sentiment(folder), tmp_path / "here")


def test_an_address_that_is_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(GroundswellError, match="no Dask scheduler answers"):
            sentiment(["good"], cluster=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")
    with pytest.raises(GroundswellError, match="A cluster is"):
        sentiment(["good"], cluster="")
