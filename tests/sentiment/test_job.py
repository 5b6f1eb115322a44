import json
from datetime import date, datetime, timedelta
from functools import partial

import polars as pl
import pytest
from typer.testing import CliRunner

import groundswell
from groundswell import GroundswellError
from groundswell.cli import app

sentiment = partial(groundswell.sentiment, model="fast")
GOOD, BAD = "I love this, it is wonderful", "I hate this, it is terrible"


def dated(*dates, text=GOOD, **columns):
    return pl.DataFrame({"date": list(dates), **columns}).with_columns(text=pl.lit(text))


def test_empty_posts_keep_their_rows_unscored():
    posts = sentiment(["good", "", None, "bad"]).posts
    assert posts["label"].to_list() == ["positive", None, None, "negative"]
    assert posts.select(pl.sum_horizontal("negative", "neutral", "positive")).to_series()[[0, 3]].round(4).eq(1).all()


def test_a_frame_keeps_a_row_for_each_row_with_the_reason_where_it_is_unscored():
    texts = [GOOD, GOOD, "I love my secret", " ", "Это ужасно", BAD]
    frame = pl.DataFrame(
        {"id": list("aabcde"), "text": texts, "visibility": ["public", "public", "direct"] + ["public"] * 3}
    )
    result = sentiment(frame.with_columns(skipped=pl.int_range(6)))
    assert result.posts["unscored"].to_list() == [None, "duplicate", "private", "empty", "not English", None]
    assert result.posts["label"].to_list() == ["positive", None, None, None, None, "negative"]
    assert result.posts["skipped"].to_list() == list(range(6))
    assert "secret" not in result.posts.write_csv()
    assert result.shares["posts"].item() == 2


def test_a_file_has_rows_only_for_the_posts_that_name_a_topic(tmp_path):
    texts = ["Come with us", "The US is great", "I hate the U.S. Senate", "tell us more", None]
    pl.DataFrame({"text": texts, "n": range(5)}).write_csv(tmp_path / "posts.csv")
    result = sentiment(tmp_path / "posts.csv", topics="US")
    assert result.posts["id"].to_list() == ["2", "3", "5"]
    assert (result.shares.select("topic", "posts").rows(), result.run["naming_no_topic"]) == ([("US", 2)], 2)


def test_the_users_columns_are_carried_even_if_their_names_clash():
    posts = sentiment(pl.DataFrame({"id": ["007"], "text": [GOOD], "label": ["mine"], "shop": [3]})).posts
    assert posts.select("id", "label", "label_input", "shop").row(0) == ("007", "positive", "mine", 3)


def test_topics_pick_posts_and_what_is_left_out_is_counted():
    result = sentiment(["Acme is great", "other news", None, "Globex and Acme"], topics=["Acme", "Globex", "Initech"])
    assert result.posts.select("id", "topic", "unscored").rows() == [
        ("1", "Acme", None), ("2", None, "no topic"), ("3", None, "empty"), ("4", "Acme", None), ("4", "Globex", None),
    ]  # fmt: skip
    assert (result.run["naming_no_topic"], result.run["topics_not_found"]) == (1, ["Initech"])
    assert result.shares.select("topic", "posts").rows() == [(None, 3), ("Acme", 2), ("Globex", 1)]


def test_a_topic_column_scores_every_row_named_or_not():
    posts = pl.DataFrame({"id": ["1"] * 3, "text": [BAD] * 3, "brand": ["Acme", "Globex", None]})
    scored = sentiment(posts, topic_column="Brand").posts
    assert scored.select("topic", "label").rows() == [("Acme", "negative"), ("Globex", "negative"), (None, "negative")]


def test_empty_periods_are_in_the_timeline():
    timeline = sentiment(dated("2021-01-05", "2021-04-30"), period="month").timeline
    assert timeline["period"].to_list() == [date(2021, month, 1) for month in (1, 2, 3, 4)]
    assert timeline.select("posts", "positive_posts").rows() == [(1, 1), (0, 0), (0, 0), (1, 1)]
    assert timeline["positive"].is_null().to_list() == [False, True, True, False]


@pytest.mark.parametrize(
    ("when", "period", "expected"),
    [("2021-03-01T02:00Z", "day", date(2021, 2, 28)), ("2021-03-01T02:00Z", "week", date(2021, 2, 22)),
     ("2021-03-01", "day", date(2021, 3, 1))],
)  # fmt: skip
def test_the_time_zone_moves_times_but_not_calendar_days(when, period, expected):
    assert sentiment(dated(when), period=period, time_zone="America/New_York").timeline["period"].item() == expected


def test_the_hour_that_daylight_saving_repeats_is_two_periods():
    posts = dated("2021-10-31T00:30Z", "2021-10-31T01:30Z", "2021-10-31T03:30Z")
    assert sentiment(posts, time_zone="Europe/Paris").timeline["posts"].to_list() == [1, 1, 0, 1]


def test_groups_divide_the_posts_and_undated_posts_count_only_in_the_totals():
    result = sentiment(dated("2021-01-01", "2021-01-01", None, shop=["north", None, "north"]), group_by="shop")
    assert result.shares.select("group", "posts").rows() == [(None, 3), ("north", 2), ("(blank)", 1)]
    assert result.timeline.select("group", "posts").rows() == [(None, 2), ("north", 1), ("(blank)", 1)]
    assert result.run["undated"] == 1


def test_a_shift_is_dated_and_explained_and_reaches_the_report(tmp_path):
    days = [datetime(2021, 5, 1) + timedelta(day) for day in range(12) for _ in range(20)]
    complaints = [f"{start} battery fire, {end}" for start in ("awful", "horrible") for end in ("I hate it", "so bad")]
    texts = [
        complaints[number // 2 % 4] if day.day > 7 and number % 2 else [GOOD, BAD, GOOD, GOOD, GOOD][number % 5]
        for number, day in enumerate(days)
    ]
    result = sentiment(pl.DataFrame({"date": days, "text": texts}), themes=pl.DataFrame({"name": ["Price", "Battery"]}))
    assert result.shifts.select("period", "label").rows() == [(date(2021, 5, 8), "negative")]
    assert result.drivers.select("name", "points").row(0) == ("Battery", 50)
    assert "battery fire" in result.themes["example"][0]
    assert "on 8 May 2021" in result.save(tmp_path).read_text()


@pytest.mark.parametrize("texts", [[GOOD], ["Это ужасно"]])
def test_the_smallest_runs_give_a_report(tmp_path, texts):
    assert sentiment(texts).save(tmp_path).exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time_zone": "Mars/Olympus"}, "not a time zone"),
        ({"period": "decade"}, "not a period"),
        ({"topics": "Initech"}, 'No post names "Initech"'),
        ({"topics": " "}, "A topic is blank"),
        ({"topics": "this", "topic_column": "text"}, "Use one of them"),
        ({"group_by": "shop"}, 'no column "shop"'),
        ({"period": "hour"}, "Choose a longer `period`"),
    ],
)
def test_bad_options_say_what_to_do(options, message):
    with pytest.raises(GroundswellError, match=message):
        sentiment(dated("1971-01-01T10:30Z", "2250-01-01T10:30Z"), **options)


def test_the_command_writes_the_tables(tmp_path):
    dated("2021-01-01", "2021-01-02", text="Acme is great").write_csv(tmp_path / "posts.csv")
    arguments = [
        "sentiment",
        str(tmp_path / "posts.csv"),
        "--model",
        "fast",
        "--topic",
        "acme",
        "-o",
        str(tmp_path / "o"),
    ]
    assert "2 posts about acme" in CliRunner().invoke(app, arguments).output
    assert pl.read_csv(tmp_path / "o/timeline.csv")["topic"].to_list() == ["acme", "acme"]
    assert json.loads((tmp_path / "o/run.json").read_text())["scored"] == 2


def test_a_spike_by_the_hour_is_two_shifts_even_with_no_phrase_to_show(tmp_path):
    times = [datetime(2021, 10, 30, 20, 30) + timedelta(hours=hour) for hour in range(12) for _ in range(40)]
    posts = pl.DataFrame({"date": times, "text": ["😡" if time.hour == 1 else "😀" for time in times], "shop": "north"})
    posts = posts.with_columns(pl.col("date").dt.replace_time_zone("UTC"))
    result = sentiment(posts, time_zone="Europe/Paris", group_by="shop", shares="counted")
    overall = result.shifts.filter(pl.col("group").is_null()).sort("period")
    assert overall["period"].dt.strftime("%H:%M%z").to_list() == ["02:00+0100", "03:00+0100"]
    assert result.drivers.is_empty()
    assert result.save(tmp_path, format="xlsx").exists()


def test_a_finding_writes_a_share_as_the_tiles_do():
    texts = [f"{GOOD} {number}" for number in range(399)] + [BAD]
    assert sentiment(texts, model="fast", themes=False).summary()[0].startswith("400 posts: <1% negative, 0% neutral")
