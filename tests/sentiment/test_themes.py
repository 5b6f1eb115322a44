import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundswell import GroundswellError, SentimentClassifier
from groundswell.jobs.sentiment.themes.clauses import Clauses, WordBags, terms_in
from groundswell.jobs.sentiment.themes.lexicon import Lexicon
from groundswell.jobs.sentiment.themes.mentions import find_mentions
from groundswell.jobs.sentiment.themes.naming import name_themes
from groundswell.jobs.sentiment.themes.scheme import learn_themes, own_themes, read_themes, sample_posts
from groundswell.text.word_ids import WordTable
from tests.sentiment.themed_posts import SUBJECTS, posts

MENTION_TYPES = {"theme": pl.UInt32, "label": pl.Enum(["negative", "neutral", "positive"])}


def scored(texts, topics=None):
    table = pl.DataFrame({"text": texts}).with_columns(topic=pl.Series(topics or [None] * len(texts), dtype=pl.String))
    return table.with_columns(SentimentClassifier("fast").predict_frame(table["text"], topics).drop("label"))


def sorted_into(scheme, texts, topics=None):
    """For each text, its themes' names and feelings, the main one first."""
    table = scored(texts, topics)
    themes = own_themes(read_themes(pl.DataFrame(scheme)), sample_posts(table))
    found = find_mentions(table, themes, sorted(set(topics or ()))).join(themes.table, "theme", maintain_order="left")
    return [found.filter(post=post).select("name", "label").rows() for post in range(len(texts))]


def names_in(table):
    return Lexicon.of(table, Clauses.of(table["text"])).names


@pytest.fixture(scope="module")
def ferries():
    written = posts(600)
    table = scored(written["text"])
    return written, table, learn_themes(sample_posts(table))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["a", " ", ", ", ". ", "!", " but ", " and ", "\n", "é"])).map("".join)))
def test_clauses_lose_nothing(texts):
    clauses = Clauses.of(pl.Series(texts, dtype=pl.String))
    joined = ["".join(clauses.texts().filter(clauses.post == post)) for post in range(len(texts))]
    assert [text.split() for text in joined] == [text.split() for text in texts]


@pytest.mark.parametrize("copies", [1, 70])
@pytest.mark.parametrize(
    "cut",
    [
        "Late,| rude |and dirty.|| Never again",
        "cheap ||but slow!!||Why?",
        'it said "no."|| So I left (early),| sadly',
        "a well-known site -| example.org - |really...||no",
        "one\n||two;|| 1,000.5 more",
    ],
)
def test_where_clauses_and_stretches_end(cut, copies):
    """One bar is the end of a clause, and two are that of a stretch too."""
    clauses = Clauses.of(pl.Series([cut.replace("|", "")] * copies))
    assert [text.strip() for text in clauses.texts()] == [text.strip() for text in re.split(r"\|+", cut)] * copies
    assert clauses.stretch[-1] == (cut.count("||") + 1) * copies


def test_bags_hold_words_and_hashtags_but_not_handles_or_links():
    texts = pl.Series(["Bag BAG😡", "", "@price http://a.example/price pic.example.org/price", "#LostBag"])
    bags = WordBags.of(Clauses.of(texts), WordTable(pl.Series(["price", "lost", "bag", "pic"])))
    assert bags.words.tolist() == [1, 2]
    assert bags.held.toarray().tolist() == [[0, 1], [0, 0], [1, 1]]


def test_a_code_that_starts_with_a_digit_is_one_term():
    assert terms_in("No 2FA, 4k or X200; error 404!") == ["no", "2fa", "4k", "or", "x200", "error", "404"]


def test_themes_are_the_subjects_and_not_the_brands_or_moods(ferries):
    written, table, themes = ferries
    main = find_mentions(table, themes).filter("main")
    pairs = main.with_columns(subject=written["subject"].gather(main["post"])).group_by("theme", "subject").len()
    leading = pairs.sort("len").unique("theme", keep="last")
    assert leading["len"].sum() > 0.95 * len(written)
    assert set(leading["subject"]) == set(SUBJECTS)
    used = {*themes.table["words"].explode().explode(), *" ".join(themes.table["name"]).lower().split()}
    assert not used & {"seahorse", "pelican", "awful", "great", "terrible", "hate", "love", "today"}


def test_names_are_short_and_come_from_the_posts(ferries):
    written, _, themes = ferries
    said = " ".join(written["text"]).lower()
    assert all(len(name.split()) <= 4 for name in themes.table["name"])
    assert all(word in said for name in themes.table["name"] for word in name.lower().split())
    assert {"Lost bag", "Price and value"} <= set(themes.table["name"])


def test_order_and_batches_change_nothing_and_a_tenth_fewer_posts_little(ferries):
    _, table, themes = ferries
    shuffled = table.sample(fraction=1, shuffle=True, seed=1)
    in_parts = sample_posts(pl.concat(sample_posts(part) for part in shuffled.iter_slices(170)))
    assert learn_themes(in_parts).table.equals(themes.table)
    whole, part = find_mentions(table, themes), find_mentions(table.head(7), themes)
    assert part.equals(whole.filter(pl.col("post") < 7))
    fewer = find_mentions(table, learn_themes(sample_posts(shuffled.head(540)))).filter("main")
    both = whole.filter("main").join(fewer, "post").group_by("theme", "theme_right").len()
    assert both.group_by("theme").agg(pl.max("len"))["len"].sum() > 0.9 * len(table)


def test_a_subject_word_that_is_the_topic_or_a_brand_forms_no_theme():
    texts = [f"I took the Lobby ferry {n} and used bluetooth, my Bluetooth, your Bluetooth @garden" for n in range(9)]
    assert names_in(scored(texts, ["Lobby"] * 9)) == ["lobby", "garden"]
    assert "palace" in names_in(scored([f"we took the Palace ferry {n}" for n in range(9)]))


def test_posts_with_no_subject_give_no_themes():
    assert learn_themes(sample_posts(scored([f"so good, thanks {number}" for number in range(150)]))) is None


@pytest.mark.parametrize(
    "text",
    ["great camera, awful battery", "The camera is great but the battery is awful.", "great camera and awful battery"],
)
def test_each_clause_has_its_own_theme_and_feeling(text):
    [found] = sorted_into({"name": ["Camera", "Battery", "Delivery"]}, [text])
    assert sorted(found) == [("Battery", "negative"), ("Camera", "positive")]


def test_the_main_theme_is_the_reason_for_the_feeling():
    text = "Nice camera. The battery is awful. I hate it, a terrible, useless thing."
    assert sorted_into({"name": ["Camera", "Battery"]}, [text])[0][0] == ("Battery", "negative")


def test_what_is_said_of_another_topic_is_left_out():
    text = "I love the camera on my Acme, but the Globex battery is awful"
    found = sorted_into({"name": ["Camera", "Battery"]}, [text, text], ["Acme", "Globex"])
    assert found == [[("Camera", "positive")], [("Battery", "negative")]]


def test_own_themes_go_by_names_words_and_examples():
    scheme = {
        "name": ["Price", "Team Zorblat", "Q3", "Q3"],
        "words": [None, "flurbo; X200", None, None],
        "example": [None, None, "The courier never came", "delivery took weeks"],
    }
    texts = ["far too expensive", "my x200 again", "FLURBO!", "shipping was hopeless", "the soup was salty", "thanks"]
    found = [[name for name, _ in own] for own in sorted_into(scheme, texts)]
    assert found == [["Price"], ["Team Zorblat"], ["Team Zorblat"], ["Q3"], [], []]


@pytest.mark.parametrize(
    ("scheme", "message"),
    [
        ({"name": ["Price", None], "words": [None, "fees"]}, "has no name"),
        ({"name": ["???"]}, "no word to go by"),
        ({"name": [f"theme {number}" for number in range(201)]}, "from 1 to 200"),
        ({"colour": ["red"], "size": ["big"]}, "no name column"),
    ],
)
def test_a_bad_scheme_is_refused(scheme, message):
    with pytest.raises(GroundswellError, match=message):
        read_themes(pl.DataFrame(scheme))


@pytest.mark.parametrize(
    ("words", "quotes", "name"),
    [
        (["log"], ["I cannot log in"], "Log in"),
        (["calendar"], ["the calendar in your app is slow"], "Calendar"),
        (["queue", "check"], ["a queue", "at check out.", "to check in."], "Check out"),
        (["sync", "posted", "backup"], ["no sync", "no sync", "I posted", "I posted", "a backup"], "Sync and backup"),
        (["bugs", "error"], ["so many bugs"] * 3 + ["an error", "an error, or errors"], "Bugs and errors"),
        (["minutes", "delay", "queue"], ["20 minutes"] * 3 + ["a delay"] * 2 + ["a queue"], "Delay and queue"),
        (["meetings", "lost"], ["I lost three meetings", "no meetings"], "Lost meetings"),
        (["invoice", "envelope"], ["the invoice"] * 30 + ["an envelope"], "Invoice"),
        (["battery"], ["the battery"] * 30 + ["a spare battery"], "Battery"),
        (["size"], ["the size"] * 5 + ["its small size"], "Size"),
        (["size"], ["the size"] * 5 + ["the room size"], "Room size"),
        (["errors"], ["a lot of errors"], "Errors"),
        (["salad", "soup"], ["the salad"] * 3 + ["tomato soup"] * 2, "Salad and tomato soup"),
        (["fit", "xl", "length"], ["the fit is odd", "the fit is odd", "in xl", "the length"], "Length and fit"),
        (["returned", "returning", "parcel"], ["I returned it"] * 30 + ["am returning it", "a parcel"], "Returning"),
    ],
)
def test_names_are_nouns_or_set_phrases(words, quotes, name, ferries):
    said = {"theme": 0, "quote": quotes * 10, "label": "negative"}
    assert name_themes(pl.DataFrame(said).cast(MENTION_TYPES), [words], ferries[2].lexicon) == [name]
