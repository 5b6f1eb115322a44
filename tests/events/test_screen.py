import pickle
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import groundswell
from groundswell import EventDetector
from groundswell.jobs.events.detection.detector import LEAST_SCORE
from groundswell.jobs.events.detection.screen import MOST_WORDS, shipped_screen
from groundswell.text.words import prepared

CHATTER = [
    "good morning everyone, have a lovely day",
    "I love my new shoes so much",
    "happy birthday Quillmail, love you",
]
REPORTS = [
    "Norbank hit by ransomware attack, branches closed",
    "Quillmail is down",
    "Orbitel lays off 400 workers",
    "Death toll rises after the landslide in Tarvos",
    "water up to our door now #tarvosflood",
]


def logits(texts):
    return shipped_screen().logits(prepared(pl.Series(texts, dtype=pl.String), split_hashtags=False))


def screened(detector, texts, names=()):
    return detector.screened(pl.Series(texts), names)["wording"].to_list()


def posts(texts):
    dates = [datetime(2024, 5, 1) + timedelta(hours=hour) for hour in range(len(texts))]
    return pl.DataFrame({"id": [f"p{row}" for row in range(len(texts))], "date": dates, "text": texts})


def test_chatter_is_kept_from_the_encoder_and_reports_keep_their_scores():
    assert screened(EventDetector(), CHATTER + REPORTS) == CHATTER
    scores, unscreened = (EventDetector(keywords=it).predict_proba(CHATTER + REPORTS)[:, 1] for it in ((), "any"))
    assert ((scores[:3] > 0) & (scores[:3] < LEAST_SCORE)).all()
    assert scores[3:].tolist() == unscreened[3:].tolist()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(CHATTER + REPORTS) | st.text("ab #😀", max_size=12), min_size=1, max_size=6))
def test_a_logit_does_not_depend_on_its_batch(texts):
    assert logits(texts).tolist() == [logits([text])[0] for text in texts]


def test_long_texts_and_watched_names_always_reach_the_encoder():
    assert screened(EventDetector(), ["love you " * MOST_WORDS + REPORTS[0]]) == []
    assert screened(EventDetector(), CHATTER, ["Quillmail"]) == CHATTER[:2]


def test_a_post_in_another_language_gets_no_score_and_does_not_reach_the_encoder():
    foreign = "Un ciberataque de ransomware deja sin servicio a los clientes de Quillmail durante todo el día"
    assert EventDetector().screened(pl.Series([foreign, REPORTS[0]]), ["Quillmail"]).rows() == [(foreign, None, False)]


def test_only_an_untaught_model_with_no_keyword_screens_and_so_do_its_copies(tmp_path):
    taught = EventDetector().fit(CHATTER + REPORTS, [True] * 3 + [False] * 5)
    for detector, expected in ((EventDetector(), CHATTER), (EventDetector(keywords="love"), []), (taught, [])):
        detector.save(folder := tmp_path / str(id(detector)))
        for twin in (detector, EventDetector(folder), pickle.loads(pickle.dumps(detector))):
            assert screened(twin, CHATTER) == expected


@pytest.mark.parametrize("texts", [CHATTER, CHATTER + REPORTS])
def test_the_job_scores_and_asks_about_screened_posts(texts):
    result = groundswell.events(posts(texts))
    np.testing.assert_allclose(result.mentions["score"], EventDetector().predict_proba(texts)[:, 1])
    assert sorted(result.to_label["text"]) == sorted(texts)


def test_a_correction_can_move_a_screened_post_into_an_incident():
    table = posts([REPORTS[0], CHATTER[0]])
    incident = groundswell.events(table).incidents["incident"][0]
    corrections = pl.DataFrame({"action": ["move"], "incident": [incident], "post": ["p1"]})
    assert groundswell.events(table, corrections=corrections).incidents["posts", "kind"].rows() == [(2, "ransomware")]
