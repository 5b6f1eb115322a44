"""The clusterer's own rules, with a scorer whose answers are known."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import numpy as np
import polars as pl
import pytest

from groundswell import EventDetector
from groundswell.jobs.events.incidents.clustering import cluster, merge
from groundswell.jobs.events.incidents.grouping import group
from groundswell.jobs.events.incidents.index import candidate_pairs
from groundswell.jobs.events.incidents.profiles import Profiles
from groundswell.jobs.events.incidents.similarity import Comparison, chance_of_same
from groundswell.jobs.events.state.incidents import Placement
from groundswell.jobs.events.state.opening import open_store


def judged(posts):
    detector = EventDetector()
    posts = posts.select("date", wording="text", is_repost=False).with_row_index("row")
    return posts.join(detector.judge(detector.read(posts["wording"])), "wording", maintain_order="left")


@pytest.fixture(scope="module")
def reports(stream):
    return judged(stream.drop_nulls("truth"))


@pytest.fixture
def incidents(tmp_path):
    with open_store(tmp_path / "state.db") as store, store.database.transaction():
        yield store.incidents


def test_a_pair_is_judged_alike_in_any_company_and_after_storing(reports):
    whole, pair = Profiles.of_posts(reports), np.array([[0], [1]])
    alone = Profiles.of_posts(reports[4:6])
    stored = Profiles.of_incidents([whole.incident(4), whole.incident(5)])
    expected = chance_of_same(whole, pair + 4)
    assert chance_of_same(alone, pair) == pytest.approx(expected, abs=1e-5)
    assert chance_of_same(stored, pair) == pytest.approx(expected, abs=1e-5)


def test_a_vague_post_does_not_bridge_two_incidents(reports):
    def score(profiles, pairs):
        return np.where(profiles.posts[pairs[0]] == 1, 0.9, 0.1)

    groups, _ = merge(Profiles.of_posts(reports[:3]), np.array([[0, 0], [1, 2]]), score=score)
    assert groups.tolist() == [0, 0, 1]


def test_a_doubtful_post_joins_a_clear_incident_but_a_heap_of_them_is_none(reports):
    scores = pl.Series([0.99, 0.99, 0.99, 0.3, 0.55, 0.3, 0.3, 0.3])
    grouped = group(reports[:8].with_columns(score=scores), lambda _, pairs: np.full(pairs.shape[1], 0.0))
    assert grouped["row"].to_list() == [0, 1, 2, 4]

    def by_day(profiles, pairs):
        return (abs(profiles.first[pairs[0]] - profiles.first[pairs[1]]) < 1).astype(float)

    assert group(reports[:8].with_columns(score=scores), by_day)["row"].to_list() == [0, 1, 2, 3]
    assert group(reports[:4].with_columns(score=scores[:4]))["group"].unique_counts().to_list() == [4]


def test_a_large_incident_sheds_an_early_post_that_came_in_with_a_look_alike():
    dates = [datetime(2021, 1, 1), *(datetime(2021, 1, 20) + timedelta(hours=hour) for hour in range(30))]
    posts = Profiles.of_posts(judged(pl.DataFrame({"date": dates, "text": "Floods hit Karsova"})))

    def score(profiles, pairs):
        is_stray = (profiles.first == posts.first[0]) & (profiles.posts == 1)
        is_look_alike = (profiles.first == posts.first[1]) & (profiles.posts == 1)
        return np.where(is_stray[pairs].any(axis=0), np.where(is_look_alike[pairs].any(axis=0), 0.99, 0.1), 0.9)

    merged, judged_again = merge(posts, candidate_pairs(posts), score=score)[0], cluster(posts, score)[0]
    assert merged[0] == merged[1]
    assert np.bincount(judged_again)[judged_again].tolist() == [1] + [30] * 30


@pytest.mark.parametrize(
    ("place", "count", "groups"), [("Norville", 30, 2), ("Norville", 2, 1), ("Karsova and Norville", 30, 1)]
)
def test_a_fair_chance_does_not_merge_two_large_groups_that_go_by_different_names(place, count, groups):
    texts = ["Floods hit Karsova"] * 40 + [f"Floods hit {place}"] * count
    posts = Profiles.of_posts(judged(pl.DataFrame({"date": datetime(2021, 1, 1), "text": texts})))
    both, pair = posts.merged(np.repeat([0, 1], [40, count])), np.array([[0], [1]])
    features = len(Comparison(both).features(*pair))
    always_fair = {
        **{"hidden.weight": np.zeros((1, features)), "hidden.bias": np.zeros(1)},
        **{"output.weight": np.zeros((1, 1)), "output.bias": np.ones(1)},
    }
    assert len(merge(both, pair, score=partial(chance_of_same, weights=always_fair))[1]) == groups


def test_the_pairs_to_compare_grow_in_line_with_the_posts():
    def pairs(count):
        dates = [datetime(2021, 1, 1) + timedelta(minutes=minute) for minute in range(count)]
        return candidate_pairs(Profiles.of_posts(judged(pl.DataFrame({"date": dates, "text": "Acme hacked"})))).shape[1]

    assert pairs(100) >= 100 and pairs(1000) < 11 * pairs(100)


def test_post_by_post_gives_the_incidents_of_one_run(reports, incidents):
    posts = Profiles.of_posts(reports)
    placed = [incidents.settle(incidents.place_one(posts.incident(row)), str(row)) for row in range(len(posts))]
    groups, whole = cluster(posts)
    assert len(set(placed)) == len(whole) == len(set(zip(placed, groups, strict=True))) == 5


@pytest.mark.parametrize(
    ("corrected", "dismissed", "ids"), [("", "", ["a", "b"]), ("b", "", ["b", "a"]), ("ab", "", None), ("a", "a", None)]
)
def test_a_post_can_show_that_two_incidents_are_one_unless_the_user_said_otherwise(
    reports, incidents, corrected, dismissed, ids
):
    posts = Profiles.of_posts(reports)
    held = {"a": posts.incident(0), "b": posts.incident(1), "old": replace(posts.incident(2), first=0, last=0, days=0)}
    for id, profile in held.items():
        incidents.settle(Placement([], [], profile), id)
        incidents.update(id, is_corrected=id in corrected, is_dismissed=id in dismissed)
    placement = incidents.place_one(posts.incident(3))
    assert placement.ids == ids if ids else len(placement.ids) == 1
    assert placement.profile.posts == len(placement.ids) + 1
    id = incidents.settle(placement, "unused")
    assert set(incidents.leads(placement.ids).values()) == {id}
