from datetime import date

import polars as pl
import pytest

import groundswell
from groundswell.io import write_table
from groundswell.jobs.sentiment.classifier.network import OnnxNetwork
from tests.sentiment.themed_posts import posts


def run(table, **options):
    return groundswell.sentiment(table.drop("subject"), model="fast", topic_column="line", **options)


@pytest.fixture(scope="module")
def written():
    """Pelican loses bags all along, and from 11 March both lines cancel."""
    early, late = posts(1500, 1, days=10), posts(1500, 2, days=10, cancellations=0.35)
    bags = posts(300, 3, bags=1).with_columns(pl.col("text").str.replace("Seahorse", "Pelican"), line=pl.lit("Pelican"))
    return pl.concat([early, late.with_columns(pl.col("date") + pl.duration(days=10)), bags])


@pytest.fixture(scope="module")
def result(written):
    return run(written)


def theme_of(result, word):
    return result.themes.filter(pl.col("words").str.contains(rf"\b{word}\b")).row(0, named=True)


def test_the_tables_count_what_the_posts_say(result):
    said = pl.col("themes").str.split("; ")
    mentions = result.posts.select("topic", "date", said).explode("themes").drop_nulls("themes")
    for row in result.themes.iter_rows(named=True):
        own = mentions.filter(pl.col("themes").str.starts_with(f"{row['name']} ("))
        own = own.filter(topic=row["topic"]) if row["topic"] else own
        every = result.shares.filter(pl.col("topic").eq_missing(row["topic"]))["posts"].item()
        assert (row["posts"], row["share"]) == (len(own), pytest.approx(len(own) / every, abs=1e-6))
        assert row["negative"] == pytest.approx(own["themes"].str.ends_with("(negative)").mean(), abs=1e-6)
        assert result.posts["text"].str.contains(row["example"], literal=True).any()
    over_time = result.theme_timeline.group_by("theme", "topic").agg(pl.sum("posts"))
    assert set(over_time.rows()) == set(result.themes["theme", "topic", "posts"].rows())
    names = dict(result.themes["theme", "name"].rows())
    assert all(
        names[theme] in said.split("; ")[0] for theme, said in result.posts["theme", "themes"].drop_nulls().rows()
    )


def test_a_shift_is_put_down_to_its_theme_in_points_that_add_up(result):
    shift, cancelling = result.shifts.row(0, named=True), theme_of(result, "cancelled")
    assert shift["period"] == date(2024, 3, 11)
    sums = result.shifts.join(result.drivers.group_by("shift").agg(pl.sum("points")), "shift")
    assert sums["points"].to_list() == pytest.approx((100 * (sums["after"] - sums["before"])).to_list(), abs=0.01)
    angry = (pl.col("label") == shift["label"]) & pl.col("theme").eq_missing(cancelling["theme"])
    scored = result.posts.drop_nulls("label")
    before, after = scored.group_by(late=pl.col("date").dt.day() >= 11).agg(angry.mean()).sort("late")["label"]
    first = result.drivers.row(0, named=True)
    assert (first["name"], first["points"]) == (cancelling["name"], pytest.approx(100 * (after - before), abs=0.01))
    assert shift["themes"] == cancelling["name"]
    assert any(f"“{cancelling['name']}” explains" in line for line in result.summary())


def test_only_the_planted_difference_sets_a_topic_apart(result):
    bags = theme_of(result, "bag")
    apart = result.themes.drop_nulls("apart")
    assert apart.filter(topic="Pelican")["theme", "apart"].rows() == [(bags["theme"], "negative")]
    assert any(f"What sets Pelican apart is “{bags['name']}”" in line for line in result.summary())


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_themes_table_gives_its_run_again(written, result, tmp_path, format):
    write_table(result.themes, file := tmp_path / f"themes.{format}")
    again = run(written, themes=file)
    assert again.themes.equals(result.themes)
    assert again.posts.equals(result.posts)


def test_renaming_merging_and_dropping_stick_from_month_to_month(result):
    bags, price, staff, wifi = (theme_of(result, word)["theme"] for word in ("bag", "price", "staff", "wifi"))
    names = {bags: "Wifi team", price: "Other", staff: "other"}
    edited = result.themes.filter(pl.col("theme") != wifi)
    edited = edited.with_columns(name=pl.col("theme").replace_strict(names, default=pl.col("name")))
    month = posts(400, 9)
    later = run(month, themes=edited)
    sorted_as = month.hstack(later.posts.select("theme")).group_by("subject").agg(pl.col("theme").mode().first())
    found = dict(sorted_as.rows())
    assert (found["bags"], found["price"], found["staff"], found["wifi"]) == (bags, *[min(price, staff)] * 2, None)
    assert theme_of(later, "bag")["name"] == "Wifi team"
    assert run(month, themes=later.themes).posts.equals(later.posts)


def test_too_few_posts_get_no_themes_unless_they_are_given(tmp_path):
    few = run(posts(60))
    assert (few.themes.height, few.posts["theme"].count(), few.run["themes"]) == (0, 0, 0)
    assert any("too few posts for themes" in line for line in few.summary())
    (file := tmp_path / "mine.txt").write_text("Price\nLost luggage\n", encoding="utf-8")
    assert set(run(posts(60), themes=file).themes["name"]) == {"Price", "Lost luggage"}


def test_themes_can_be_left_out(written, result):
    bare = run(written, themes=False)
    assert (bare.themes.schema, bare.themes.height, bare.drivers.height) == (result.themes.schema, 0, 0)
    assert bare.shares.equals(result.shares)
    assert not any("theme" in line for line in bare.summary())


def test_answers_that_correct_a_shift_correct_its_parts_alike(written, result):
    """People here find half of the model's negative posts neutral."""
    asked = result.to_label.drop("label").join(result.posts["id", "label"], "id", maintain_order="left")
    milder = pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.col("label").replace("negative", "neutral"))
    corrected = run(written, labels=asked.with_columns(label=milder.otherwise("label")))

    def parts(result):
        shift = result.shifts.filter(pl.col("topic").is_null(), label="negative").row(0, named=True)
        return shift["after"], result.drivers.filter(shift=shift["shift"]).sort("name")["after"] / shift["after"]

    (counted, before), (lower, after) = parts(result), parts(corrected)
    assert lower < 0.8 * counted
    assert after.to_list() == pytest.approx(before.to_list(), abs=1e-4)


def test_a_run_with_no_themes_has_the_same_columns():
    full, bare = (groundswell.sentiment(posts(150), model="fast", themes=it).tables() for it in (True, False))
    assert len(full["themes"]) > len(bare["themes"]) == 0
    assert {name: table.schema for name, table in bare.items()} == {name: table.schema for name, table in full.items()}


@pytest.mark.parametrize("in_files", [False, True])
def test_the_words_kept_from_scoring_give_what_cutting_each_post_twice_would(in_files, monkeypatch, tmp_path):
    french = [f"Le bateau est encore en retard et personne ne nous dit rien {number}" for number in range(1500)]
    odd = [None, " ", "\ufe0f", "#LostLuggage again, but the staff were wonderful", "the wifi is terrible"] * 3
    texts = [*french, *odd, *posts(1200)["text"], *odd]
    once = groundswell.sentiment(texts, model="fast", parts=tmp_path if in_files else None)
    monkeypatch.setattr(OnnxNetwork, "takes_prepared", lambda *_: False)
    twice = groundswell.sentiment(texts, model="fast")
    assert once.posts["theme"].count() > 1000 and once.run["not_english"] == len(french)
    assert once.posts.equals(twice.posts) and once.themes.equals(twice.themes)
