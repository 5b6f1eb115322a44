"""Sorting the clauses of posts into themes, each with a feeling of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.jobs.sentiment.classifier.loading import fast_network
from groundswell.jobs.sentiment.classifier.network import map_groups, text_groups
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.themes.clauses import Clauses, WordBags
from groundswell.jobs.sentiment.themes.lexicon import Lexicon
from groundswell.jobs.sentiment.themes.vectors import Floats
from groundswell.models.runtime import product
from groundswell.progress import Progress, silent
from groundswell.text.matching import find_names
from groundswell.text.word_ids import WordIds, runs
from groundswell.text.words import Prepared

NO_MENTIONS = pl.DataFrame(
    schema={
        "post": pl.UInt32,
        "theme": pl.UInt32,
        "main": pl.Boolean,
        "quote": pl.String,
        "label": pl.Enum(LABELS),
        "typical": pl.Float32,
    }
)
_CLAUSES_AT_A_TIME = 4096
_LEAST_STRENGTH, _LEAST_LIKENESS = 0.1, 0.3
_PLAIN_STRENGTH, _PLAIN_LIKENESS = 0.2, 0.5
"""What a theme needs to count beside the main one."""
_SHORT_POST = 200
"""In characters. If a post this short has one theme and no "but", the feeling of the post is that of the theme."""
_POST_WEIGHT = 0.75
"""The power of the post's probabilities, by which those of a part of it are multiplied."""
_DOUBT = 0.03
"""Added to them first, so that a plain clause can outvote a post that the model is sure of."""


@dataclass(frozen=True)
class Themes:
    table: pl.DataFrame
    """`theme` (a number), `name`, and `words`: a list of words for each of the subjects that the theme joins."""
    lexicon: Lexicon


def find_mentions(
    posts: pl.DataFrame,
    themes: Themes,
    topics: Sequence[str] = (),
    progress: Progress = silent,
    words: Sequence[Prepared] = (),
) -> pl.DataFrame:
    """A row for each post and each theme in it, the post's main theme first.

    `posts` has `text`, `topic` and the probability of each of LABELS. What a post says of another of `topics` than its
    own is left out. The result has `post` (a position), `theme`, `main`, the `quote` that speaks of the theme, its
    `label`, and `typical`, by which quotes can be ranked. If the texts are prepared already, pass their `words` in
    groups of one or more.
    """
    sorter, threads = Sorter(themes, topics), pl.thread_pool_size()
    edges = list(accumulate((len(own.body.lengths) for own in words), initial=0))
    groups = list(map(slice, edges, edges[1:])) or text_groups(posts["text"], threads)

    def mentions(group: slice) -> pl.DataFrame:
        clauses = Clauses.of(words[edges.index(group.start)] if words else posts["text"][group])
        return sorter.mentions(posts[group], clauses).with_columns(pl.col("post") + group.start)

    return pl.concat([NO_MENTIONS, *map_groups(mentions, groups, threads, "Sorting into themes", progress)])


class Sorter:
    """Sorts clauses into `themes`. What it needs of each word is worked out once, and so is the same in any batch."""

    def __init__(self, themes: Themes, topics: Sequence[str] = ()) -> None:
        lexicon, subjects = themes.lexicon, themes.table.explode("words")
        every = np.arange(len(lexicon.table))
        self._topics, self._themes, self._positions = topics, subjects["theme"].to_numpy(), lexicon.positions()
        self._vectors = lexicon.directions(every)
        self._vectors *= lexicon.weights(every)[:, None]
        self._strengths = product(self._vectors, lexicon.centres(subjects["words"].to_list()).T.copy())

    def mentions(self, posts: pl.DataFrame, clauses: Clauses) -> pl.DataFrame:
        """As `find_mentions`, for the `clauses` of the posts."""
        theme, strength, likeness = self._nearest(clauses)
        theme = _spread(theme, clauses.stretch)
        if len(self._topics) > 1:
            theme[_about_others(clauses, posts["topic"], self._topics)] = -1
        if not len(themed := np.flatnonzero(theme >= 0)):
            return NO_MENTIONS
        # A mention is the clauses of one post that have one theme.
        keys = clauses.post[themed] << 32 | theme[themed]
        order = keys.argsort(kind="stable")
        themed, firsts = themed[order], np.flatnonzero(np.diff(keys[order], prepend=-1))
        post, theme = clauses.post[themed[firsts]], theme[themed[firsts]]
        strength = np.sqrt(np.add.reduceat(strength[themed] ** 2, firsts))
        likeness = np.maximum.reduceat(likeness[themed], firsts)

        def in_post(rows: NDArray[np.int64]) -> NDArray[np.int64]:
            return np.bincount(rows, minlength=len(posts))[post]

        short = (posts["text"].str.len_chars() <= _SHORT_POST).to_numpy()[post]
        plain_post = short & (in_post(clauses.post[clauses.contrasts]) == 0)
        apart = ~((in_post(post) == 1) & (plain_post | (in_post(clauses.post) == 1)))
        whole = np.stack([posts[label].to_numpy()[post] for label in LABELS])
        own = whole.copy()
        if apart.any():
            own[:, apart] = fast_network().probabilities(_passages(clauses.words, themed, firsts, apart)).T + 1e-6
            own[:, apart] *= (whole[:, apart] + _DOUBT * (whole[:, apart] > 0)) ** _POST_WEIGHT
        own /= own.sum(axis=0)
        # The main theme is the reason for the post's feeling, so one that is felt the other way counts for less.
        rank = strength * likeness * ((own * whole).sum(axis=0) + 0.05)
        mentions = pl.DataFrame(
            {
                "post": post.astype(np.uint32),
                "theme": theme.astype(np.uint32),
                "quote": _quotes(clauses.words, themed, firsts),
                "label": pl.Series(LABELS, dtype=pl.Enum(LABELS)).gather(own.argmax(axis=0)),
                "strength": strength,
                "likeness": likeness,
                "confidence": own.max(axis=0),
            }
        )
        mentions = mentions.select(pl.all().gather((post - rank / (1 + rank)).argsort(kind="stable")))
        mentions = mentions.with_columns(main=pl.col("post").ne_missing(pl.col("post").shift()))
        plain = (pl.col("strength") > _PLAIN_STRENGTH) & (pl.col("likeness") > _PLAIN_LIKENESS)
        return mentions.filter(pl.col("main") | plain).with_columns(typical=_typical())[NO_MENTIONS.columns]

    def _nearest(self, clauses: Clauses) -> tuple[NDArray[np.int64], Floats, Floats]:
        """Each clause's theme, the evidence's strength, and its likeness (a cosine). -1, 0 and 0 if none is near."""
        bags = WordBags.of(clauses, self._positions)
        telling = np.flatnonzero(np.diff(bags.held.indptr))
        held, vectors, strengths = bags.held[telling], self._vectors[bags.words], self._strengths[bags.words]
        theme, (strength, squares) = np.full(len(clauses.post), -1), np.zeros((2, len(clauses.post)), np.float32)
        for start in range(0, len(telling), _CLAUSES_AT_A_TIME):
            own, rows = (it[start : start + _CLAUSES_AT_A_TIME] for it in (held, telling))
            toward, sums = own @ strengths, own @ vectors
            nearest = toward.argmax(axis=1)
            theme[rows], strength[rows] = self._themes[nearest], toward[np.arange(len(rows)), nearest]
            squares[rows] = np.einsum("cd,cd->c", sums, sums)
        likeness = strength / np.sqrt(squares).clip(1e-9)
        clear = (strength > _LEAST_STRENGTH) & (likeness > _LEAST_LIKENESS)
        return np.where(clear, theme, -1), strength * clear, likeness * clear


def _spread(theme: NDArray[np.int64], stretch: NDArray[np.int64]) -> NDArray[np.int64]:
    """A clause with no theme takes the last one before it in its stretch, or else the next."""
    if not len(themed := np.flatnonzero(theme >= 0)):
        return theme
    so_far = (theme >= 0).cumsum()
    earlier, later = themed.take(so_far - 1, mode="clip"), themed.take(so_far, mode="clip")
    source = np.where(stretch[earlier] == stretch, earlier, later)
    return np.where(stretch[source] == stretch, theme[source], -1)


def _about_others(clauses: Clauses, own: pl.Series, topics: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each clause is in a stretch that names another topic and not its post's own."""
    found = find_names(clauses.texts(), topics)
    rows = found["row"].to_numpy()
    is_own = pl.Series(topics).gather(found["name"]).eq_missing(own.gather(clauses.post[rows])).to_numpy()
    return np.isin(clauses.stretch, np.setdiff1d(clauses.stretch[rows], clauses.stretch[rows[is_own]]))


def _joined(clauses: Prepared, chosen: NDArray[np.int64], firsts: NDArray[np.int64]) -> WordIds:
    """The `chosen` clauses as texts that each begin at one of `firsts`."""
    lengths = clauses.body.lengths[chosen]
    ids = clauses.body.ids.take(runs(clauses.body.starts[chosen], lengths))
    return WordIds.end_to_end(ids, np.add.reduceat(lengths, firsts))


def _passages(
    clauses: Prepared, themed: NDArray[np.int64], firsts: NDArray[np.int64], wanted: NDArray[np.bool_]
) -> Prepared:
    """The words of each `wanted` mention, without a comma at their end."""
    counts = np.diff(firsts, append=len(themed))[wanted]
    words = _joined(clauses, themed[runs(firsts[wanted], counts)], counts.cumsum() - counts)
    lasts = words.starts + words.lengths - 1
    loose = clauses.words.is_in([",", ";"]).to_numpy()[words.ids[lasts]]
    return replace(clauses, body=WordIds.end_to_end(np.delete(words.ids, lasts[loose]), words.lengths - loose))


def _quotes(clauses: Prepared, themed: NDArray[np.int64], firsts: NDArray[np.int64]) -> pl.Series:
    """The text of each mention, with an ellipsis where it skips a clause."""
    words, lengths = _joined(clauses, themed, firsts), clauses.body.lengths[themed]
    skips = np.diff(themed, prepend=0) > 1
    skips[firsts] = False
    ids = np.insert(words.ids, (lengths.cumsum() - lengths)[skips], len(clauses.written))
    quotes = WordIds.end_to_end(ids, np.add.reduceat(lengths + skips, firsts))
    return quotes.spelt(pl.concat([clauses.written, pl.Series(["… "])])).str.strip_chars_end(", ;\r\n")


def _typical() -> pl.Expr:
    """High for a quote of about a sentence that is plainly on its theme, and whose feeling is clear but not extreme."""
    quote = pl.col("quote")
    length = (quote.str.len_chars() / 70).log().abs()
    broken = quote.str.contains("…|http") | quote.str.contains(r"^(?:[a-z]|\W+\s)")
    fragment = broken + quote.str.contains(r"\w$") / 2
    score = (
        pl.col("likeness")
        + 0.1 * pl.col("strength").clip(0, 1)
        - 0.2 * (length + fragment)
        - (pl.col("confidence") - 0.8).abs() / 2
    )
    return score.cast(pl.Float32)
