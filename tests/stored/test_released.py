"""What a released commit wrote still opens, and answers as it did."""

import importlib
import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import groundswell

FOLDER = Path(__file__).with_name("57f1fce")
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
POSTS = FOLDER / "posts.csv"
CLASSES = ["negative", "neutral", "positive"]


@pytest.mark.parametrize("name", ["sentiment-encoder", "sentiment-gru"])
def test_a_sentiment_model_gives_its_probabilities(name):
    expected = pl.DataFrame(EXPECTED[name])
    posts = groundswell.sentiment(expected["text"].to_list(), model=FOLDER / name).posts
    assert posts["label"].equals(expected["label"])
    assert posts[CLASSES].to_numpy() == pytest.approx(expected[CLASSES].to_numpy(), abs=0.01)


@pytest.mark.parametrize("name", ["sentiment-encoder", "sentiment-gru"])
def test_a_sentiment_model_can_be_trained_on(name, tmp_path):
    examples = pl.DataFrame({"text": [f"{word} {n}" for n in range(20) for word in ("blue", "red", "green")]})
    examples = examples.with_columns(label=pl.Series(CLASSES * 20))
    groundswell.train_sentiment(examples, tmp_path / "model", model=FOLDER / name, epochs=1)
    before, after = (
        groundswell.sentiment(["blue"], model=model).posts for model in (FOLDER / name, tmp_path / "model")
    )
    assert not after[CLASSES].equals(before[CLASSES])


def test_an_events_model_gives_its_scores():
    scores = dict(groundswell.events(POSTS, model=FOLDER / "events").mentions["id", "score"].rows())
    assert {id: scores[id] for id in EXPECTED["events"]} == pytest.approx(EXPECTED["events"], abs=0.01)


def test_a_tagger_gives_its_phrases():
    phrases = groundswell.ideas(pl.DataFrame(EXPECTED["tagger"]["papers"]), model=FOLDER / "tagger").phrases
    assert set(phrases["id", "aspect", "phrase"].rows()) == set(map(tuple, EXPECTED["tagger"]["phrases"]))


def test_a_watch_goes_on_from_its_state_and_repeats_no_alert(tmp_path):
    state = shutil.copy(FOLDER / "watch.db", tmp_path)
    sent, later = EXPECTED["watch"]["sent"], EXPECTED["watch"]["later"]
    alerts = list(groundswell.watch(POSTS, state=state, keywords="ddos", once=True))
    assert not {alert.id for alert in alerts} & {alert["id"] for alert in sent}
    assert [it.entity for it in alerts if it.kind == "new"] == [it["entity"] for it in later if it["kind"] == "new"]


def test_an_incident_in_a_state_keeps_its_id_and_its_evidence(tmp_path):
    state = shutil.copy(FOLDER / "watch.db", tmp_path)
    last = EXPECTED["watch"]["sent"][-1]
    day = pl.read_csv(POSTS).head(100).filter(pl.col("text").str.contains("Brindlemere"))["date"].max()
    texts = [
        "Brindlemere University says its exam portal is still offline after the DDoS attack",
        "Lectures cancelled as DDoS on Brindlemere University enters another day",
        "Police are investigating the DDoS attack that hit Brindlemere University",
        "Brindlemere University library catalogue knocked out by the ongoing DDoS",
        "Students locked out of email while Brindlemere University fights a DDoS",
        "Coursework deadlines extended because Brindlemere University was DDoSed",
    ]
    more = pl.DataFrame({"id": list("uvwxyz"), "date": day, "text": texts})
    [alert] = groundswell.watch(more, state=state, keywords="ddos", once=True)
    assert (alert.id, alert.kind, alert.evidence) == (f"{last['incident']}-3", "growth", 10)


@pytest.mark.parametrize(
    ("job", "names"),
    [
        ("sentiment", "train_sentiment evaluate_sentiment GruOptions LabelOptions"),
        ("ideas", "evaluate_ideas train_tagger"),
    ],
)
def test_a_jobs_package_has_the_names_that_the_first_manual_gave(job, names):
    package = importlib.import_module(f"groundswell.jobs.{job}")
    assert all(getattr(package, name) is getattr(groundswell, name) for name in names.split())
    assert not hasattr(package, "watch")
