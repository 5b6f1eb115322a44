from datetime import datetime, timedelta

import polars as pl

import groundswell

START = datetime(2022, 4, 4, 8)


def run(*posts, **options):
    dates = [None if hours is None else START + timedelta(hours=hours) for hours, _ in posts]
    return groundswell.events(pl.DataFrame({"date": dates, "text": [text for _, text in posts]}), **options)


def test_each_attack_is_one_incident_with_its_victim_and_dates(result):
    found = result.incidents.sort("first_seen").select("entity", pl.col("first_seen").dt.strftime("%F"), "posts").rows()
    assert found == [
        ("Norbank", "2021-03-01", 4),
        ("Zephyr Games", "2021-05-10", 4),
        ("Quillmail", "2021-07-20", 4),
        ("Orbitel", "2021-10-04", 4),
        ("Norbank", "2023-02-06", 4),
    ]


def test_spellings_merge_and_follow_ups_join():
    result = run(
        (0, "GitHub is down after a DDoS attack"),
        (1, "@github hit by a large DDoS attack"),
        (2, "GitHub's website knocked offline by DDoS attack"),
        (3, "Huge DDoS attack takes down #github"),
        (4, "Norbank hit by DDoS attack, online banking offline"),
        (24 * 9, "Post-mortem: what we learned from the DDoS attack on GitHub"),
    )
    assert result.mentions["entity"].to_list() == ["GitHub"] * 4 + ["Norbank", "GitHub"]
    assert result.mentions["incident"].to_list() == [1, 1, 1, 1, 2, 1]


def test_reposts_are_reach_and_not_evidence():
    original = "Norbank hit by ransomware attack, branches closed"
    result = run(
        (0, original),
        *((hours, f"RT @news: {original}") for hours in (1, 2, 3, 4, 24 * 200)),
        (5, "Quillmail hit by DDoS attack"),
        (6, "DDoS attack knocks Quillmail offline"),
    )
    assert result.incidents.select("entity", "posts", "reposts").rows() == [("Quillmail", 2, 0), ("Norbank", 1, 5)]
    assert result.incidents["headline"][1] == original


def test_a_nameless_post_does_not_join_two_victims():
    result = run(
        (0, "Norbank hit by DDoS attack"),
        (1, "We are under a DDoS attack right now"),
        (2, "Ransomware shuts down Orbitel"),
    )
    assert result.mentions["incident"][0] != result.mentions["incident"][2]


def test_the_watchlist_comes_first(stream, tmp_path):
    (tmp_path / "ours.txt").write_text("orbitel\nAcme, Inc.\n")
    result = groundswell.events(stream, watchlist=tmp_path / "ours.txt")
    assert result.incidents["entity"][0] == "Orbitel"
    assert result.incidents["watchlist"].to_list() == ["orbitel", None, None, None, None]


def test_undated_posts_are_scored_and_reported_as_undated():
    result = run((0, "Norbank hit by DDoS attack"), (None, "Quillmail hit by DDoS attack"))
    assert result.mentions["is_event"].all()
    assert result.incidents.filter(entity="Quillmail")["first_seen"].to_list() == [None]
    assert result.run["undated"] == 1
    assert any("Undated" in line for line in result.summary())


def test_an_incident_links_to_its_headline_post():
    posts = pl.DataFrame({"text": ["Norbank hit by DDoS attack"], "url": ["https://posts.example/1"]})
    assert groundswell.events(posts).incidents["url"].to_list() == ["https://posts.example/1"]


def test_the_same_headline_about_another_victim_is_another_incident():
    headline = "{} confirms that a ransomware attack has shut its branches and call centres across the country"
    result = run(*((hours, headline.format(name)) for hours, name in enumerate(["Norbank", "Quillmail", "Orbitel"])))
    assert sorted(result.incidents["entity"]) == ["Norbank", "Orbitel", "Quillmail"]


def test_outages_weeks_apart_are_separate():
    result = run(
        (0, "High winds bring power outages to Norville, 30,000 without power"),
        (3, "Power outage across Norville after high winds"),
        (24 * 30, "High winds bring power outages to Norville, 12,000 without power"),
    )
    assert result.mentions["incident"].to_list() == [1, 1, 2]


def test_a_second_attack_weeks_later_is_its_own_incident():
    result = run(
        (0, "Norbank hit by a large DDoS attack"),
        (2, "DDoS attack knocks Norbank offline"),
        (24 * 40, "Norbank hit by a second DDoS attack"),
        (24 * 40 + 3, "Norbank services recover after DDoS attack"),
    )
    first, follow_up, second, recovery = result.mentions["incident"]
    assert first == follow_up != second == recovery
