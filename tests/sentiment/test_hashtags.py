from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundswell.text.hashtags import Lattice, best_parts, splitter


@pytest.mark.parametrize(
    "spaced", ["Windows 10 Fail", "worst service", "NASA Launch", "never _ again", "i love my dog", "football"]
)
def test_case_digits_and_word_statistics_all_split(spaced):
    tag = spaced.replace(" ", "")
    assert splitter().split([tag]) == {tag: spaced.split()}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text("theAB1_İ字", min_size=1, max_size=30), max_size=4))
def test_parts_join_up_to_the_tag_and_ignore_other_tags(tags):
    together = splitter().split(tags)
    for tag in tags:
        splitter()._known.clear()
        assert "".join(together[tag]) == tag
        assert together[tag] == splitter().split([tag])[tag]


def test_a_tag_of_thousands_of_letters_is_split():
    tag = "badservice" * 300
    assert splitter().split([tag])[tag] == ["bad", "service"] * 300


def test_the_path_is_the_best_of_all_splits():
    tag = "abcdefgh"
    stretches = list(combinations(range(len(tag) + 1), 2))
    scores = dict(zip(stretches, np.random.default_rng(0).normal(size=len(stretches)), strict=True))
    paths = [list(pairwise([0, *cuts, 8])) for count in range(8) for cuts in combinations(range(1, 8), count)]
    best = max(paths, key=lambda path: sum(scores[stretch] for stretch in path))
    lattice = Lattice(*np.array(stretches).T, features=np.empty(0))
    assert best_parts([tag], lattice, np.array(list(scores.values()))) == [[tag[start:end] for start, end in best]]
