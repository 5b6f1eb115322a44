"""What the models learn from."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.jobs.sentiment.classifier.blinding import Blinding
from groundswell.models.training.classifier import Targets
from groundswell.text.language import is_english
from groundswell.text.words import stored_words
from recipes.common import read_rows
from recipes.sentiment.data import clear_of_tests, semeval
from recipes.sentiment.examples import (
    Examples,
    development_frame,
    gold,
    invented,
    own_answers,
    together,
    with_labels,
    without_marks,
    written,
)
from recipes.sentiment.groups import COMMON_WORDS, Groups, group_words, speaks_of_people
from recipes.sentiment.messages import Composer, parts, thinned
from recipes.sentiment.released import released, released_probabilities, unlabelled, with_topics
from recipes.sentiment.reviews import opinions, reviews, targets

STARS = {1: (0.97, 0.015, 0.015), 2: (0.94, 0.02, 0.04), 4: (0.04, 0.02, 0.94), 5: (0.01, 0.01, 0.98)}
"""What a rating says of its text."""
SHORT_REVIEW = 150
MOST_READINGS = 4
"""Of one bad review. They are the rarer kind, and are repeated to match the good ones."""
POOL = {
    "tweeteval": 20_000, "sentiment140": 60_000, "goemotions": 14_400, "emoji2016": 8000, "hackernews": 16_000,
    "captions": 16_000, "crisislex": 12_000, "health_news": 10_000, "stocknet": 4000,
}  # fmt: skip
"""How many posts of each source are replayed."""
TWEETEVAL, SPLICED = 50_000, 40_000
MESSAGES = {
    "tweet": 22_000, "ticket": 14_000, "answer": 8000, "review": 7000, "buried": 2500, "reversed": 8000,
    "lengthened": 2000, "named_once": 1200, "thanked": 5000,
}  # fmt: skip


@dataclass(frozen=True)
class Lessons:
    """`seed` draws the samples of the larger sets, and composes the messages."""

    data: Path
    work: Path
    seed: int

    def examples(self, replay_weight: float) -> Examples:
        posts, replayed = self.replayed(self.old_posts())
        return together(
            (posts, Targets.soft(replay_weight * replayed.probabilities)),
            *[self.toward_targets()] * 2,
            self.opinions(3500),
            self.rated(),
            invented(self.data, 16_000),
            *[gold(written(), 0.5)] * 2,
            with_labels(self.messages(MESSAGES)),
            self.addressed(5000),
            self.about_groups(36_000, 6000),
        )

    def old_posts(self) -> pl.Series:
        """The posts to replay. Those on public affairs are few, so they also come spliced, with other names marked."""
        tweets = self.pool({"tweeteval": TWEETEVAL})
        marked = gold(semeval(self.data)[0], 1)[0]
        plain = without_marks(pl.concat([tweets, marked]))
        firsts, seconds = (plain.sample(SPLICED, with_replacement=True, seed=self.seed + half) for half in (0, 1))
        spliced = [_halves(first)[0] + _halves(second)[1] for first, second in zip(firsts, seconds, strict=True)]
        again = with_topics(pl.concat([plain, pl.Series("text", spliced)]), 0.5)
        return pl.concat([with_topics(self.pool(POOL), 0.5), marked, again])

    def development(self) -> pl.DataFrame:
        """Held-out texts of each kind, which set the temperatures."""
        rated = self.drawn(reviews(self.data).filter("held_out"), 100, "source", "label")
        toward = self.drawn(targets(self.data).filter("held_out"), 300, "source")
        frames = [rated.select("text", "label"), toward.select("text", label="toward")]
        return pl.concat([development_frame(semeval(self.data)[1]), *frames], how="vertical_relaxed")

    def drawn(self, rows: pl.DataFrame, most: int | pl.Expr, *by: str) -> pl.DataFrame:
        """At most so many rows of each group, at random."""
        return rows.sample(fraction=1, shuffle=True, seed=self.seed).filter(pl.int_range(pl.len()).over(by) < most)

    def pool(self, counts: dict[str, int]) -> pl.Series:
        posts = self.posts.filter(~pl.col("held_out"))
        texts = self.drawn(posts, pl.col("source").replace_strict(counts, default=0), "source")["text"]
        return texts.filter(clear_of_tests(self.data, texts))

    def replayed(self, texts: pl.Series) -> Examples:
        return texts, own_answers(released("accurate", self.work), texts)

    def rated(self) -> Examples:
        """As many good as bad reviews of each domain, labelled by their stars.

        A short review whose words plainly say the opposite was rated by mistake, and is left out.
        """
        rows = self.reviews.filter(is_english(self.reviews["text"]))
        wanted = np.array([STARS[stars] for stars in rows["stars"]])
        short = (rows["text"].str.len_chars() < SHORT_REVIEW).to_numpy()
        read = wanted.copy()
        read[short] = released_probabilities(rows["text"].filter(short), self.work)[:, 0]
        rows = rows.with_columns(wanted=0.85 * wanted + 0.15 * read)
        rows = rows.filter(read[np.arange(len(rows)), 2 - rows["label"].to_numpy()] < 0.93)
        count = pl.min_horizontal((pl.col("label") == 0).sum() * MOST_READINGS, (pl.col("label") == 2).sum() * 5 // 4)
        rows = self.drawn(
            pl.concat([rows.with_columns(count=count.over("source"))] * MOST_READINGS),
            pl.col("count"),
            "source",
            "label",
        )
        chance, wanted = random.Random(self.seed), rows["wanted"].to_numpy()
        texts = pl.Series("text", [thinned(text, chance) if chance.random() < 0.6 else text for text in rows["text"]])
        return texts, Targets.soft(np.stack([wanted, 0 * wanted], axis=1))

    def toward_targets(self) -> Examples:
        rows = targets(self.data).filter(~pl.col("held_out"))
        return together(*(with_labels(part, even=True) for part in rows.partition_by("source")))

    def opinions(self, most: int) -> Examples:
        """Most opinions are praise, so they are drawn by class, and apart from texts that hold both kinds."""
        rows = opinions(self.data, "train").with_columns(mixed=pl.col("label") < 0)
        toward = self.drawn(pl.concat([rows] * 3), most, "toward", "mixed")
        whole = rows.filter(~pl.col("mixed")).with_columns(without_marks(pl.col("text")), toward=-1)
        whole = self.drawn(pl.concat([whole.unique("text", keep="first", maintain_order=True)] * 3), most, "label")
        return with_labels(pl.concat([toward, whole], how="vertical_relaxed"))

    def messages(self, counts: dict[str, int], *, held_out: bool = False) -> pl.DataFrame:
        """So many of each kind that `Composer` makes, from the training parts or the held-out ones."""
        rows = reviews(self.data).filter("held_out") if held_out else self.reviews
        rows = self.drawn(rows.filter(pl.col("stars").is_in([1, 2, 5])), 2000, "source", "label")
        by_label = {label: rows.filter(label=label)["text"].to_list() for label in (0, 2)}
        composer = Composer(parts(held_out=held_out), self.companies, by_label, self.prose, self.seed)
        rows = pl.concat(composer.many(getattr(composer, kind), count) for kind, count in counts.items())
        return rows.filter(clear_of_tests(self.data, rows["text"]))

    def addressed(self, count: int) -> Examples:
        """Real posts that open with a user name, which becomes the topic. The feeling toward it is the post's own."""
        posts = self.posts.filter(pl.col("text").str.contains("^@user [^@]+$"))
        texts = self.drawn(posts, count // 2, "source")["text"].head(count)
        composer = Composer({}, self.companies, {}, [], self.seed)
        named = pl.Series("text", [composer.addressed(text) for text in texts.str.strip_prefix("@user ")])
        return named, Targets.soft(released_probabilities(texts, self.work)[:, [0, 0]])

    def about_groups(self, sentences: int, posts: int) -> Examples:
        """Invented sentences, and real posts whose label must stay when they name another group."""
        groups = self.groups()
        made = pl.DataFrame([groups.sentence() for _ in range(sentences)], ["text", "label"], orient="row")
        made = made.filter(clear_of_tests(self.data, made["text"])).with_columns(toward=-1)
        texts = self.posts["text"]
        texts = texts.filter(speaks_of_people(texts)).sample(posts, seed=self.seed)
        swapped = pl.Series("text", [groups.swapped(text) for text in texts])
        return together(with_labels(made), (swapped, self.replayed(texts)[1]))

    def groups(self) -> Groups:
        return Groups(parts(held_out=False), self.words, self.names, self.seed)

    @cached_property
    def blinding(self) -> Blinding:
        """Proper names count as known only if they are common. The rare ones take in most groups that no list has."""
        listed = [name for side in (False, True) for kind in ("faith", "people") for name in parts(held_out=side)[kind]]
        groups = group_words(listed, self.words, self.names)
        rare_names = set(self.names) & set(self.words[COMMON_WORDS:])
        return Blinding(frozenset(groups), frozenset(self.words) - groups - rare_names)

    @cached_property
    def posts(self) -> pl.DataFrame:
        """The first of each source are held out, to show how much of the released models' reading is kept."""
        return unlabelled(self.data, self.work).with_columns(held_out=pl.int_range(pl.len()).over("source") < 3000)

    @cached_property
    def reviews(self) -> pl.DataFrame:
        return reviews(self.data).filter(~pl.col("held_out"))

    @cached_property
    def prose(self) -> list[str]:
        """Sentences of reviews and abstracts in which the released model finds no feeling."""
        papers = read_rows(self.data / "papers/ieee-vis/papers.jsonl.gz")[::10]
        texts = pl.Series([*self.drawn(self.reviews, 2000, "source")["text"], *(row["abstract"] for row in papers)])
        sentences = texts.str.extract_all(r"[^.!?]+[.]").explode().drop_nulls().str.strip_chars()
        sentences = sentences.filter(sentences.str.len_chars().is_between(30, 160))
        return sentences.filter(released_probabilities(sentences, self.work)[:, 0, 1] > 0.8).to_list()

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary of `fast`, commonest first."""
        return stored_words(released("fast", self.work))

    @cached_property
    def names(self) -> list[str]:
        """The words that the pool mostly writes with a capital in mid-sentence."""
        word = pl.col("text").str.slice(2)
        found = self.posts.select(pl.col("text").str.extract_all("[a-z] [A-Za-z][a-z]{2,}").explode())
        found = found.group_by(name=word.str.to_lowercase()).agg(pl.len(), capitals=(word < "a").mean())
        return sorted(
            found.filter(pl.col("capitals") > 0.7, pl.col("len") > 1, pl.col("name").is_in(self.words))["name"]
        )

    @cached_property
    def companies(self) -> list[str]:
        """Many companies are named with ordinary words."""
        return [name.title() for name in [*self.names, *self.words[300:3000]] if name.isalpha()]


def _halves(text: str) -> tuple[str, str]:
    middle = text.find(" ", len(text) // 2)
    return (text[:middle], text[middle:]) if middle > 0 else (text, f" {text}")
