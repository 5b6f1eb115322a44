"""The headline, the timeline and the shifts give shares of one kind."""

from datetime import date, timedelta

import polars as pl
import pytest

import groundswell

LABELS = ["negative", "neutral", "positive"]
MILD = ["It is fine, I guess", "How do I export invoices?", "Thanks, it is fixed", "Still waiting for my parcel"]
ANGRY = ["The app crashes every time", "Awful, I was charged twice", "Nobody answers", "It is fine, I guess"]


def run(posts_a_day, **options):
    days = [date(2021, 5, 1) + timedelta(number // posts_a_day) for number in range(240)]
    texts = [(MILD if number < 160 else ANGRY)[number % 4] for number in range(240)]
    posts = pl.DataFrame({"date": days, "text": texts, "shop": ["north"] * 230 + ["south"] * 10})
    return groundswell.sentiment(posts, model="fast", group_by="shop", period="day", **options)


@pytest.mark.parametrize("posts_a_day", [1, 8, 40])
def test_periods_and_stretches_average_to_the_headline(posts_a_day):
    result = run(posts_a_day)
    for whole in result.shares.to_dicts():
        periods = result.timeline.filter(pl.col("group").eq_missing(whole["group"]))
        averages = periods.select((pl.col(LABELS) * pl.col("posts")).sum() / whole["posts"]).row(0)
        assert averages == pytest.approx([whole[label] for label in LABELS], abs=1e-3)
        assert whole["negative"] != pytest.approx(whole["negative_posts"] / whole["posts"], abs=1e-4)
    shift = result.shifts.filter(pl.col("group").is_null()).row(0, named=True)
    average = (shift["before"] * shift["posts_before"] + shift["after"] * shift["posts_after"]) / 240
    assert average == pytest.approx(result.shares[shift["label"]][0], abs=1e-3)


def test_the_findings_say_what_counting_would_give():
    mix = run(8, shares="counted").summary()[0].partition(": ")[2]
    assert any(line.endswith(f"(--shares counted) gives {mix}") for line in run(8).summary())


def test_undated_posts_do_not_colour_the_timeline():
    posts = pl.DataFrame({"date": ["2021-05-01"] * 40 + [None] * 40, "text": ["I love it"] * 40 + ["I hate it"] * 40})
    assert groundswell.sentiment(posts, model="fast").timeline["positive"].item() > 0.9
