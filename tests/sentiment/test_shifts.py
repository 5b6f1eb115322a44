from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency

import groundswell
from benchmarks.sentiment_shifts import rate, runs_found
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.trends.shares import COUNTS
from groundswell.jobs.sentiment.trends.shifts import difference, find_shifts, search, standard_errors
from groundswell.jobs.sentiment.trends.volume import find_surges

USUAL, ANGRY = [0.2, 0.5, 0.3], [0.4, 0.4, 0.2]


def starts(counts):
    return [shift.start for shift in search(np.array(counts))]


def summary(*days):
    """For each day, its numbers of bad and good posts."""
    rows = [
        (date(2021, 5, 1) + timedelta(day), text)
        for day, (bad, good) in enumerate(days)
        for text in ["😡"] * bad + ["😀"] * good
    ]
    return groundswell.sentiment(pl.DataFrame(rows, ["date", "text"], orient="row"), model="fast").summary()


def test_the_statistics_are_the_g_tests():
    table = np.array([[5, 9, 2], [7, 3, 8]])
    assert difference(*table) == pytest.approx(chi2_contingency(table, lambda_="log-likelihood").statistic)
    first = chi2_contingency([[5, 11], [7, 11]], correction=False, lambda_="log-likelihood").statistic
    assert standard_errors(*table)[0] == pytest.approx(-np.sqrt(first))


@pytest.mark.parametrize("posts", [2, 30, 5000])
def test_a_steady_stream_is_seldom_flagged_however_its_volume_varies(posts):
    chance = np.random.default_rng(posts)
    assert sum(bool(starts(chance.multinomial(chance.integers(1, 2 * posts, 60), USUAL))) for _ in range(200)) <= 12


@pytest.mark.parametrize("stream", ["drifts 20 points", "steady, with ten times the variance"])
def test_drift_and_clumps_are_seldom_flagged(stream):
    assert rate(stream, 30, 1000, runs=100) <= 0.05


def test_a_spike_of_four_standard_errors_is_found():
    assert rate("spike seen at 4 standard errors", 30, 1000, runs=100) >= 0.95


def test_a_run_of_complaints_is_found_at_four_posts_a_day_though_a_few_are_mislabelled():
    assert runs_found(1, runs=50) >= 0.95
    assert runs_found(0.85, runs=50) >= 0.55


@pytest.mark.parametrize("angry", [(20, 50), (17, 18), (17, 19), (10, 23), (49, 50), (0, 1)])
def test_steps_and_spikes_are_found_where_they_are(angry):
    mixes = [ANGRY if day in range(*angry) else USUAL for day in range(50)]
    assert starts(np.random.default_rng(0).multinomial(500, mixes)) == [edge for edge in angry if 0 < edge < 50]


def test_a_spike_is_found_in_a_week_that_wobbles():
    negative = [0.36, 0.44, 0.38, 0.41, 0.68, 0.46, 0.37, 0.45]
    assert starts([[300 * it, 180 * (1 - it), 120 * (1 - it)] for it in negative]) == [4, 5]


def test_no_shift_is_measured_against_a_handful_of_posts():
    assert starts([[2, 1, 1], [640, 200, 160], [500, 300, 200], [505, 295, 200], [495, 305, 200]]) == [2]


def test_two_periods_can_differ():
    assert (starts([[10, 0, 90], [60, 0, 40]]), starts([[10, 0, 90], [14, 0, 86]])) == ([1], [])


def test_many_steady_series_give_no_more_flags_than_one():
    counts = np.random.default_rng(1).multinomial(200, USUAL, (150, 20))
    counts[7, 12] = [100, 60, 40]
    series, periods = np.indices(counts.shape[:2]).reshape(2, -1)
    table = pl.DataFrame(counts.reshape(-1, 3), COUNTS, orient="row").with_columns(
        series=series, period=periods, posts=200
    )
    table = table.with_columns((pl.col(name) / 200).alias(label) for name, label in zip(COUNTS, LABELS, strict=True))
    assert find_shifts(table).select("series", "period").sort("period").rows() == [(7, 12), (7, 13)]


def test_a_spike_is_told_once_and_a_jump_in_volume_too():
    lines = summary(*[(10, 40)] * 6, (150, 50), *[(10, 40)] * 3)
    assert lines[1] == "All posts: negative posts rose from 20% to 75% on 7 May 2021. It lasted one day."
    assert lines[2] == "All posts: the number of posts jumped on 7 May 2021, to 200 from a usual 50."


def test_a_jump_from_empty_days_does_not_call_0_usual():
    assert "to 200 from hardly any" in " ".join(summary((1, 0), *[(0, 0)] * 9, (1, 0), *[(100, 100)] * 3))


def test_a_drift_is_told_but_not_flagged():
    line = summary(*[(20 + day, 80 - day) for day in range(30)])[1]
    assert line.startswith("No sudden shift") and "negative posts rose from 25% to 45%" in line


def test_the_daily_rhythm_is_no_surge():
    hours = pl.datetime_range(datetime(2021, 5, 1), datetime(2021, 5, 3, 23), "1h", eager=True)
    posts = np.random.default_rng(0).poisson(np.where(hours.dt.hour().is_between(9, 17), 300, 20))
    table = pl.DataFrame({"series": 0, "period": hours, "posts": posts})
    assert find_surges(table, "hour").is_empty()
    table[[60, 61], "posts"] = 2000
    assert find_surges(table, "hour").select("period", "until", "posts").rows() == [(hours[60], hours[61], 2000)]
