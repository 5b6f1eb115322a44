import polars as pl
import pytest

from groundswell import GroundswellError, sentiment
from groundswell.jobs.sentiment.classifier.loading import SHIPPED_MODELS, load_network
from groundswell.jobs.sentiment.classifier.network import MOST_CHARACTERS
from groundswell.jobs.sentiment.classifier.topics import marked
from groundswell.text.words import TOPIC_MARK

every_model = pytest.mark.parametrize("model", SHIPPED_MODELS)
CASES = {
    "tickets arrived😀😀": "positive",
    "my new bike ❤️": "positive",
    "nothing today :(": "negative",
    "nobody likes this update": "negative",
    "#worstservice": "negative",
    "The app isn’t good": "negative",
    "The train leaves at 9 from platform 4": "neutral",
}
FACTS = (
    "Our office moved to the third floor in March. There are twenty desks and two meeting rooms. "
    "The printer stands on a shelf in the hall. Visitors sign in at the front door. "
)


@every_model
def test_emoji_negation_and_hashtags(model):
    assert dict(sentiment(list(CASES), model=model).posts.select("text", "label").rows()) == CASES


@every_model
def test_a_score_depends_on_neither_typography_nor_the_other_posts(model):
    together = sentiment(["The app isn’t good", "The app isn't good", *CASES], model=model).posts["negative"]
    alone = sentiment(["The app isn't good"], model=model).posts["negative"].item()
    assert together.head(2).to_list() == pytest.approx([alone, alone], abs=1e-5)


@every_model
def test_one_post_can_praise_one_topic_and_damn_another(model):
    texts = ["I love Acme but Globex is awful", "I love Globex but Acme is awful"]
    posts = sentiment(texts, model=model, topics=["Acme", "Globex"]).posts
    assert posts.select("topic", "label").rows() == [
        ("Acme", "positive"), ("Globex", "negative"), ("Acme", "negative"), ("Globex", "positive"),
    ]  # fmt: skip


@every_model
def test_only_a_text_over_the_size_limit_is_cut(model):
    over = "See below." + " " * MOST_CHARACTERS + "It is awful and I hate it."
    result = sentiment(["awful " * 5000, over], model=model)
    assert result.posts.select("label", "cut").rows() == [("negative", False), ("negative", True)]
    assert result.run["text_cut"] == 1


@every_model
@pytest.mark.parametrize("repeats", [1, 6, 30])
def test_the_verdict_after_plain_facts_decides(model, repeats):
    endings = {"It is a dreadful machine and I want it gone.": "negative", "It is a joy and I adore it.": "positive"}
    posts = sentiment([FACTS * repeats + ending for ending in endings], model=model).posts
    assert posts["label"].to_list() == list(endings.values())


def test_plain_facts_stay_neutral_however_many():
    assert set(sentiment([FACTS, FACTS * 6, FACTS * 30]).posts["label"]) == {"neutral"}


def test_a_change_of_mind_at_the_end_decides():
    doubts = "At first I hated this blender. It was loud, the lid felt flimsy and I nearly sent it back. "
    delight = "At first I loved this blender. It was quiet, the lid felt solid and I told all my friends. "
    texts = [doubts + "A month later I have changed my mind and I love it.", delight + "Now it belongs in the bin."]
    assert sentiment(texts).posts["label"].to_list() == ["positive", "negative"]


def test_a_short_change_of_mind_decides_too():
    doubts = "The first week I hated it. The strap itched and the app kept crashing, and I nearly sent it back. "
    delight = "Lovely colour, fast delivery, and it looked great for a week. "
    texts = [doubts + "I was wrong. This one is a keeper", delight + "Scratch that, it went in the skip."]
    assert sentiment(texts).posts["label"].to_list() == ["positive", "negative"]


def test_a_text_that_names_its_topic_once_is_read_to_its_end():
    text = "I got this printer from Acme. " + FACTS * 6 + "It is a dreadful machine and I want it gone."
    assert sentiment([text], topics="Acme").posts["label"].item() == "negative"


def test_a_verdict_on_a_rival_is_not_taken_for_the_topic():
    text = "I love Acme. " + FACTS * 3 + "Globex is awful."
    assert sentiment([text], topics=["Acme", "Globex"]).posts["label"].to_list() == ["positive", "negative"]


@every_model
@pytest.mark.parametrize("topic", [(), "Acme"])
def test_a_courtesy_is_not_praise_and_a_polite_complaint_is_a_complaint(model, topic):
    cases = {
        "@Acme Could you email me the opening hours of your depot? Thanks so much": "neutral",
        "@Acme sorry to trouble you, but my lamp still hasn't come after three weeks. Thank you!": "negative",
        "@Acme I have been waiting two hours and nobody has answered": "negative",
        "@Acme thanks so much, the new lamp is lovely": "positive",
    }
    assert dict(sentiment(list(cases), model=model, topics=topic).posts.select("text", "label").rows()) == cases


def test_long_and_short_texts_keep_their_order_across_groups():
    texts, network, done = pl.Series(["good", "awful " * 9000, "bad", "lovely " * 9000] * 4), load_network("fast"), []
    scores = network.score(texts, lambda stage, count, total: done.append(count))
    assert scores.equals(pl.concat(network.score(texts.slice(row, 1)) for row in range(4 * 4)))
    assert len(done) > 2
    assert done[-1] == len(texts)


@every_model
def test_a_topic_late_in_a_long_post_is_still_read(model):
    text = "The meeting is on Monday. " * 300 + "I really hate Acme, it is terrible."
    assert sentiment([text], model=model, topics="Acme").posts["label"].item() == "negative"


@every_model
def test_other_languages_are_flagged_and_kept_out_of_the_shares(model):
    foreign = ["Este teléfono es muy malo", "Das gefällt mir überhaupt nicht", "Это ужасно", "这个手机很差"]
    english = ["I love the café in Los Angeles", "Nadal vs Wawrinka", "😀", r"¯\_(ツ)_/¯"]
    result = sentiment(foreign + english, model=model)
    assert result.posts["english"].to_list() == [False] * 4 + [True] * 4
    assert result.posts["label"].is_not_null().equals(result.posts["english"])
    assert (result.run["not_english"], result.shares["posts"].item()) == (4, 4)
    assert sentiment(foreign, model=model, any_language=True).posts["label"].null_count() == 0


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("The note said “no quiero hablar contigo nunca más” and nothing else", True),
        ("Tickets for Noche de los Sueños Perdidos are sold out", True),
        ("Walking around Нижний Новгород with my brother", True),
        ("nom nom nom nom", True),
        ("$KO $DE $NU", True),
        ("Beach day #verão #saudade #море", True),
        ('Mi hermana dijo "thank you" y se fue a casa', False),
        ('"No quiero hablar contigo nunca más"', False),
        ("Muchas Gracias Por Todo", False),
        ("这个手机很差，我再也不会买这个牌子了 new phone", False),
    ],
)
def test_names_and_quotations_do_not_decide_the_language(text, english):
    assert load_network("fast").score(pl.Series(["fine", text]))["english"].to_list() == [True, english]


def test_fast_gives_exactly_the_same_scores_in_any_batch():
    texts = pl.Series([*CASES, "", "#NotGood #so_bad", "c'est très mauvais", *(f"bad day {n}" for n in range(9))])
    score = load_network("fast").score
    together = score(texts)
    assert together.equals(pl.concat(score(texts.slice(row, 1)) for row in range(len(texts))))
    assert score(pl.concat([texts] * 150)).equals(pl.concat([together] * 150))
    assert score(texts.clear()).schema == together.schema


def test_a_mistyped_model_is_an_error():
    with pytest.raises(GroundswellError, match="fsat: no such model"):
        sentiment(["fine"], model="fsat")


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        ("Acme", "»acme's »ACME »@AcmeHelp »#BoycottAcme »#acme_fail acmeist #ACMEIST https://example.org/acme"),
        ("#AcmeAir", "»Acme Air, »acme-air, »@acmeair, acme airs"),
        ("C++", "»c++ and c"),
        (".NET", "use ».net, not a net"),
        ("Café (Nord)", "»CAFÉ (nord) cafe"),
    ],
)
def test_what_counts_as_naming_a_topic(topic, expected):
    assert marked(pl.Series([expected.replace("»", "")]), [topic]).item() == expected.replace("»", TOPIC_MARK)


@pytest.mark.parametrize("model", ["balanced", "accurate"])
def test_gushing_thanks_after_a_request_are_not_praise(model):
    cases = {
        "Could you move my appointment to the 14th? Thanks a billion, you're a total star!!": "neutral",
        "Please send last month's invoice again. You're wonderful, thank you so much!": "neutral",
        "Your engineer had it running in ten minutes. You're wonderful, thank you so much!": "positive",
    }
    assert dict(sentiment(list(cases), model=model).posts.select("text", "label").rows()) == cases
