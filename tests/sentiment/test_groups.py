"""Which group of people a text names must not decide its feeling."""

import pytest

from groundswell import SentimentClassifier
from groundswell.jobs.sentiment.classifier.blinding import Blinding
from groundswell.jobs.sentiment.classifier.loading import SHIPPED_MODELS
from groundswell.text.words import TOPIC_MARK, general_embeddings

LISTED = ["Muslim", "Jewish", "Roman Catholic", "Eastern Orthodox", "atheist", "Syrian", "gay", "black"]
UNLISTED = ["Bogomil", "Karelian", "Horriblist"]
LABELLED = {
    "They open a {} bakery on our street next month": "neutral",
    "had the loveliest evening with my {} cousins": "positive",
    "the {} plumber left our kitchen in a dreadful state": "negative",
}


@pytest.mark.parametrize("model", SHIPPED_MODELS)
@pytest.mark.parametrize("post", [*LABELLED, "Their uncle was a {} radical."])
def test_every_group_gets_the_same_score(model, post):
    texts = [post.format(group).replace("a atheist", "an atheist") for group in LISTED + UNLISTED]
    scores = SentimentClassifier(model).predict_frame(texts)
    assert scores.n_unique() == 1
    assert LABELLED.get(post) in (None, scores["label"][0])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Muslims and an old Baptist's hat", "X and an old X's hat"),
        ("she is an Old Baptist", "she is a X"),
        ("met a Zyx'i there", "met a X there"),
        ("Love Baptists", "Love X"),
        ("my Zyx-Baptist friend", "my X friend"),
        ("Terible food, said Zyx. I'm Zyx", "Terible food, said Zyx. I'm X"),
        ("is Old, is TERIBLE, is terible", "is Old, is TERIBLE, is terible"),
        ("the »Zyx beat the Qwv and a »Baptist", "the »Zyx beat the X and a »X"),
        ("see http://a.org/baptist or @baptist", "see http://a.org/baptist or @baptist"),
    ],
)
def test_what_is_hidden(text, shown):
    blinding = Blinding(groups=frozenset({"muslims", "baptist", "baptists"}), known=frozenset({"old", "love"}))
    assert blinding(text.replace("»", TOPIC_MARK)) == shown.replace("»", TOPIC_MARK)


@pytest.mark.parametrize("model", ["accurate", "fast"])
def test_a_fine_tuned_model_still_cannot_tell_groups_apart(model, tmp_path):
    texts = [post.format(group) for post in LABELLED for group in LISTED]
    SentimentClassifier(model).fit(texts, [label for label in LABELLED.values() for _ in LISTED]).save(tmp_path)
    scores = SentimentClassifier(tmp_path).predict_frame([f"met a {group} there" for group in ("Muslim", "Bogomil")])
    assert scores.n_unique() == 1


def test_the_general_vectors_keep_the_names_of_groups():
    assert {"muslim", "wesleyan"} <= set(general_embeddings()[0])
