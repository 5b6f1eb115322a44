"""What goes into the file."""

import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

from groundswell.report import Bars, Page, Section, Table, Texts, Timeline, blocks, evidence, render
from groundswell.report.footer import footer


def page_of(*parts, texts=None):
    return Page(title="Test", findings=[], sections=[Section("All", parts)], texts=texts, run={})


def numbered(count, padding=""):
    return pl.select(row=pl.int_range(count)).with_columns(text=pl.format("{} {}", "row", pl.lit(padding)))


def grouped(posts, groups):
    by_group = posts.group_by(label=pl.col("row") % groups, maintain_order=True)
    return by_group.agg(value=pl.len(), evidence="row")


def test_each_mark_opens_its_own_texts_in_order(sample, data_of):
    rows = data_of(render(sample()))["blocks"][0]["rows"]
    assert [(row["label"], row["series"], [text.split()[-1] for text in row["texts"]]) for row in rows] == [
        ("1 Mar 2024", "Acme", ["down"]),
        ("1 Mar 2024", "good", ["again"]),
        ("2 Mar 2024", "Acme", ["order"]),
        ("3 Mar 2024", "Acme", ["news", "down"]),
        ("2 Mar 2024", "Acme", ["order"]),
    ]


def test_a_mark_keeps_its_best_texts_and_its_true_count(data_of):
    posts = numbered(1000).reverse()
    data = data_of(render(page_of(Bars("Bars", grouped(posts, 2)), texts=Texts(posts.reverse()))))
    odd = data["blocks"][0]["rows"][0]
    assert odd["total"] == 500
    assert odd["texts"] == [f"{row} " for row in range(999, 899, -2)]
    assert len(data["texts"]["rows"]) == 100


def test_every_mark_gets_a_text_before_any_gets_a_second(monkeypatch, data_of):
    monkeypatch.setattr(evidence, "TEXT_BYTES", 60_000)
    posts = numbered(5000, "word " * 200)
    rows = data_of(render(page_of(Bars("Bars", grouped(posts, 100)), texts=Texts(posts))))["blocks"][0]["rows"]
    assert {len(row["texts"]) for row in rows} == {1, 2}
    assert all(int(text.split()[0]) % 100 == int(row["label"]) for row in rows for text in row["texts"])
    assert rows[0]["texts"][0].endswith("word ") and rows[-1]["texts"][0].endswith("…")


def test_the_page_stays_under_15_mb_when_every_part_is_too_large():
    posts = numbered(40_000, "<é" * 60)
    every_post = posts.with_columns(evidence=pl.concat_list((pl.col("row") + step) % 40_000 for step in range(12)))
    line = every_post.select("evidence", period="row", value="row", pick=pl.col("row") // 50)
    html = render(page_of(Table("Posts", every_post), Timeline("Line", line), texts=Texts(posts)))
    assert 11e6 < len(html.encode()) < 15e6


def test_a_large_block_loses_whole_picks_and_says_so_while_a_small_one_stays_whole(monkeypatch, data_of):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 5_000)
    large = pl.DataFrame([{"pick": f"p{99 - n}", "period": 2000 + t, "value": t} for t in range(7) for n in range(100)])
    big, small = data_of(render(page_of(Timeline("Large", large), Table("Small", numbered(20)))))["blocks"]
    picks = list(dict.fromkeys(row["pick"] for row in big["rows"]))
    assert picks == [f"p{99 - n}" for n in range(len(picks))]
    assert len(big["rows"]) == 7 * len(picks) > 0
    assert big["settings"]["cut"] == f"The first {len(picks)} of 100 choices are in this report."
    assert (len(small["rows"]), small["settings"]["cut"]) == (20, "")


def test_a_long_timeline_keeps_its_latest_periods(monkeypatch, data_of):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    block = data_of(render(page_of(Timeline("Long", pl.DataFrame({"period": range(1900, 2000), "value": 1})))))
    periods = [row["period"] for row in block["blocks"][0]["rows"]]
    assert periods == list(range(2000 - len(periods), 2000))
    assert block["blocks"][0]["settings"]["cut"] == f"The latest {len(periods)} of 100 points are in this report."


@pytest.mark.parametrize(
    ("periods", "labels"),
    [
        ([2001, 2003], ["2001", "2003"]),
        ([date(2001, 1, 1), date(2002, 1, 1)], ["2001", "2002"]),
        ([date(2021, 1, 1), date(2021, 4, 1)], ["January 2021", "April 2021"]),
        ([date(2020 + n, 4, 1) for n in range(5)], [f"Q2 {2020 + n}" for n in range(5)]),
        ([date(2021, 3, 1 + 7 * n) for n in range(5)], [f"Week of {1 + 7 * n} Mar 2021" for n in range(5)]),
        ([date(2021, 1, 1), None], ["1 Jan 2021"]),
        ([datetime(2021, 1, 5, tzinfo=UTC), datetime(2021, 1, 6, tzinfo=UTC)], ["5 Jan 2021", "6 Jan 2021"]),
        ([datetime(2021, 1, 5, 0), datetime(2021, 1, 5, 1)], ["5 Jan 2021, 00:00", "5 Jan 2021, 01:00"]),
    ],
)
def test_periods_are_named_by_their_unit(periods, labels, data_of):
    page = page_of(Timeline("When", pl.DataFrame({"period": periods, "value": 1})))
    assert [row["label"] for row in data_of(render(page))["blocks"][0]["rows"]] == labels


def test_the_hour_repeated_when_clocks_go_back_has_its_own_place(data_of):
    hours = pl.Series([datetime(2021, 11, 7, 5, tzinfo=UTC) + timedelta(hours=step) for step in range(2)])
    page = page_of(Timeline("When", pl.DataFrame({"period": hours.dt.convert_time_zone("US/Eastern"), "value": 1})))
    first, second = data_of(render(page))["blocks"][0]["rows"]
    assert first["label"] == second["label"] == "7 Nov 2021, 01:00"
    assert second["period"] - first["period"] == 3_600_000


def test_a_table_takes_columns_of_any_type_and_name(data_of):
    cells = {
        "id": (2**60 + 1, str(2**60 + 1)),
        "*": (True, "yes"),
        "^a$": (float("nan"), None),
        "price": (Decimal("1234567.25"), 1234567.25),
        "words": (["a", "b"], "a, b"),
        "day": (date(2024, 3, 1), "2024-03-01"),
        "text": ('say "}"\n', 'say "}"\n'),
        "nothing": (None, None),
    }
    table = Table("Any", pl.DataFrame({name: [value] for name, (value, _) in cells.items()}))
    [row] = data_of(render(page_of(table)))["blocks"][0]["rows"]
    assert [row[f"cell{place}"] for place in range(len(cells))] == [shown for _, shown in cells.values()]


def test_mistakes_in_a_description_are_named():
    with pytest.raises(ValueError, match=r"\"Bars\" lacks the columns \['value'\]"):
        render(page_of(Bars("Bars", pl.DataFrame({"label": ["a"]}))))
    with pytest.raises(ValueError, match="not among the page's texts"):
        render(page_of(Bars("Bars", grouped(numbered(3), 1)), texts=Texts(numbered(2))))


def test_the_footer_says_what_was_read_and_hides_folders(tmp_path):
    run = {
        "job": "events",
        "options": {"keywords": ["ddos", "outage"], "seeds": "../clients/seeds.csv", "prior": None},
        "inputs": [{"name": str(tmp_path / "posts.csv"), "format": "csv"}],
        "reading_notes": [f"{tmp_path / 'posts.csv'}: line 7 is damaged."],
        "read": 12345,
        "skipped": {"empty": 2, "duplicate": 1},
        "unreadable": 1,
        "texts_cut": 3,
        "undated": 0,
        "model": "encoder",
    }
    assert footer(run, "posts") == [
        ("Read", "12,345 posts from posts.csv"),
        ("Skipped", "2 empty, 1 duplicate, 1 unreadable"),
        ("Notes", "posts.csv: line 7 is damaged."),
        ("Model", "encoder"),
        ("Texts cut", "3"),
        ("Options", "keywords: ddos, outage; seeds: seeds.csv"),
    ]


def test_another_process_with_another_hash_seed_writes_the_same_bytes(sample):
    code = "import sys, conftest as c; sys.stdout.buffer.write(c.render(c.sample_page()).encode())"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    written = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent, env=environment)
    assert written == render(sample()).encode()
