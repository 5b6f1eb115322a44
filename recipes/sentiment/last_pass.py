"""What the encoder's last pass reads. It gets used to hidden names, and learns to pass over the groups left unhidden.

A text that names a group gets the encoder's own answer to the text without it, as in Garg and others (2019).
"""

import polars as pl

from groundswell.model_folder import ModelFolder
from recipes.sentiment.data import clear_of_tests
from recipes.sentiment.examples import Examples, own_answers, together, with_labels, without_marks
from recipes.sentiment.groups import filled, speaks_of_people
from recipes.sentiment.lessons import Lessons

KEPT, REPLAYED, MESSAGES = 130_000, 35_000, {"thanked": 9000, "reversed": 10_000}
FRAMES, POSTS, GROUPS_FOR_EACH = 12_000, 3000, 3
_CALLED = r"(?i)\b(?:he|she|i|you)(?:'s|'m|'re| is| was| am| are) (?:such )?an? ([a-z]+)(?:[.,!]|$)"
_LIKE_A_PERSON = r"^[a-z]{3,}(?:ist|er|or|ian|ant|ent|ic|man)$"


def last_examples(model: ModelFolder, lessons: Lessons, learnt: pl.Series) -> Examples:
    """On a sample of the texts that it has `learnt`, the model is held to its answers."""
    kept, pairs = learnt.sample(KEPT, seed=0), _pairs(lessons)
    return together(
        (kept, own_answers(model, kept)),
        lessons.replayed(without_marks(lessons.old_posts().sample(REPLAYED, seed=0))),
        (pairs["text"], own_answers(model, pairs["plain"])),
        with_labels(lessons.messages(MESSAGES)),
    )


def _pairs(lessons: Lessons) -> pl.DataFrame:
    """Invented sentences and real posts: each `text` with the `plain` one that it should score like."""
    groups, posts, words = lessons.groups(), lessons.posts["text"], pl.Series(lessons.words)
    nouns = [
        posts.str.extract(_CALLED).drop_nulls().unique(maintain_order=True).to_list(),
        words.filter(words.str.contains(_LIKE_A_PERSON)).head(2000).to_list(),
        groups.stems[:8000],
    ]
    pick, rows = groups.chance.choice, []
    for _ in range(FRAMES):
        frame = groups.description(pick(pick(nouns)))
        named = ["", *(groups.group() for _ in range(GROUPS_FOR_EACH))]
        rows += [(filled(frame, group), filled(frame, "")) for group in named]
    for post in posts.filter(speaks_of_people(posts)).sample(POSTS, seed=lessons.seed):
        rows += [(groups.swapped(post), post) for _ in range(GROUPS_FOR_EACH)]
    pairs = pl.DataFrame(rows, ["text", "plain"], orient="row")
    return pairs.filter(clear_of_tests(lessons.data, pairs["text"]))
