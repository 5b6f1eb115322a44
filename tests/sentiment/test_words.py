import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundswell.text.words import END, START, TOPIC_MARK, prepared, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Back to 8.1 or 7. #Windows10Fail", "back to <number> or <number> . #windows10fail windows fail"),
        ("It isn’t, we'd say, what I've seen", "it isn 't , we 'd say , what i 've seen"),
        ("@someone see https://example.org/a:b#c", "<user> see <url>"),
        ("soooo baaad!!!! ???", "soo baad !! ??"),
        ("yes:) no :-( :D &lt;3 note:data", "yes <smile> no <frown> <smile> <heart> note : data"),
        ("here😀😀 ❤️", "here 😀 😀 ❤"),
        ("#never_again # #2016 ok", "#never_again # #2016 ok never again"),
        (f"I like {TOPIC_MARK}Acme", "i like <topic> acme"),
        (None, ""),
    ],
)
def test_preparation(text, expected):
    assert words([text]).item().to_list() == [START, *expected.split(), END]


def test_each_text_gets_the_words_of_its_own_hashtags():
    found = words(["#BadDay #2016 #GoodNews", "", "so #GoodNews"]).list.join(" ").to_list()
    bodies = [" #badday #2016 #goodnews bad day good news ", " ", " so #goodnews good news "]
    assert found == [START + body + END for body in bodies]


def test_hashtags_can_be_left_whole():
    assert words(["#WorstDay"], split_hashtags=False).to_list() == [[START, "#worstday", END]]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.text("ab#@ :)'sİ1_\n😀", max_size=12), max_size=4))
def test_a_text_is_prepared_alike_in_any_company(texts):
    assert words(texts).to_list() == [words([text]).item().to_list() for text in texts]
    few, many = prepared(texts), prepared(texts * 70)
    assert many.body.spelt(many.written).to_list() == few.body.spelt(few.written).to_list() * 70
    assert words(texts * 70).to_list() == words(texts).to_list() * 70
