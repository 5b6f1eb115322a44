"""Where themes come from: a sample of the posts, or the user's own list."""

import re
from collections import Counter
from itertools import count

import polars as pl

from groundswell.errors import GroundswellError
from groundswell.io import ReadOptions, Source, read_table
from groundswell.jobs.sentiment.classifier.scores import LABELS
from groundswell.jobs.sentiment.themes.clauses import Clauses, terms_in
from groundswell.jobs.sentiment.themes.lexicon import WORDS_IN_A_THEME, Lexicon
from groundswell.jobs.sentiment.themes.mentions import Sorter, Themes
from groundswell.jobs.sentiment.themes.naming import name_themes
from groundswell.jobs.sentiment.themes.vectors import subject_vectors
from groundswell.text.stop_words import STOP_WORDS

FEWEST_POSTS = 100
"""Themes are looked for only among at least this many different posts."""
MOST_OWN_THEMES = 200
_SAMPLE_POSTS, _SAMPLE_CHARACTERS, _LONGEST_IN_SAMPLE = 20_000, 2_000_000, 4000
_FEWEST_MENTIONS, _SMALLEST_SHARE = 5, 0.01
_SCHEMA = pl.Schema({"theme": pl.UInt32(), "name": pl.String(), "words": pl.List(pl.List(pl.String))})


def sample_posts(posts: pl.DataFrame) -> pl.DataFrame:
    """Different `text`s, with their `topic` and LABELS, drawn by a hash, so that their order plays no part.

    Sampling the samples of some batches gives the sample of them all.
    """
    text = pl.col("text")
    cut = posts.select(text.str.head(_LONGEST_IN_SAMPLE), "topic", *LABELS).with_columns(key=text.hash())
    drawn = cut.filter(pl.col("key") <= pl.col("key").unique().bottom_k(_SAMPLE_POSTS).max())
    drawn = drawn.sort("key", "topic", *LABELS).filter(pl.col("key").is_first_distinct())
    return drawn.filter(text.str.len_chars().cum_sum() <= _SAMPLE_CHARACTERS).drop("key")


def learn_themes(sample: pl.DataFrame) -> Themes | None:
    """The named themes of a sample from `sample_posts`, numbered from 1 by size. None if it has too little to go on."""
    if len(sample) < FEWEST_POSTS:
        return None
    from groundswell.jobs.sentiment.themes.discovery import discover  # It loads SciPy.

    clauses = Clauses.of(sample["text"])
    lexicon = Lexicon.of(sample, clauses)
    subjects = discover(clauses, lexicon)
    if not subjects:
        return None
    table = pl.DataFrame({"words": [[subject] for subject in subjects]}).with_row_index("theme")
    mentions = Sorter(Themes(table, lexicon)).mentions(sample, clauses)
    if mentions.is_empty():
        return None
    table = table.with_columns(name=pl.Series(name_themes(mentions, subjects, lexicon)))
    fewest = max(_FEWEST_MENTIONS, _SMALLEST_SHARE * len(sample))
    sizes = mentions.group_by("theme").len().filter(pl.col("len") >= fewest)
    table = table.join(sizes, "theme").sort("len", "name", descending=[True, False])
    return Themes(table.select("name", "words").with_row_index("theme", 1), lexicon) if len(table) else None


def own_themes(table: pl.DataFrame, sample: pl.DataFrame) -> Themes:
    """The themes of `read_themes`, with words weighted for a sample from `sample_posts`."""
    lexicon = Lexicon.of(sample, Clauses.of(sample["text"]))
    return Themes(table, lexicon.including(table["words"].explode().explode().to_list()))


def read_themes(source: Source, encoding: str | None = None) -> pl.DataFrame:
    """A `Themes.table` from a table of `name`, with optional `words` and `example`, or from a run's themes table.

    Rows with one name make one theme. A row with a `theme` number and `words` is one of ours: the first row with that
    number counts, and only its words say what it is, so that it can take any name.
    """
    usual = {
        "name": ["theme", "topic", "category", "label", "text"],
        "theme": [],
        "words": ["keywords"],
        "example": ["examples", "text"],
    }
    rows = read_table(source, usual, optional=["theme", "words", "example"], options=ReadOptions(encoding=encoding))
    rows = rows.with_columns(pl.col("theme").cast(pl.Float64, strict=False).cast(pl.UInt16, strict=False))
    ours = pl.col("theme").is_not_null() & pl.col("words").is_not_null()
    rows = rows.filter(~ours | pl.col("theme").is_first_distinct()).with_columns(ours=ours)
    if rows["name"].null_count():
        raise GroundswellError("A row of `themes` has no name. Name it, or delete the row.")
    groups = rows.group_by(pl.col("name").str.to_uppercase().alias("key"), maintain_order=True)
    if not 0 < (names := rows["name"].str.to_uppercase().n_unique()) <= MOST_OWN_THEMES:
        raise GroundswellError(f"`themes` has {names:,} names. Give it from 1 to {MOST_OWN_THEMES}.")
    themes, numbers = [], set()
    spare = count(max(rows["theme"].drop_nulls(), default=0) + 1)
    for _, group in groups:
        name, mine = group["name"][0], group.filter(~pl.col("ours"))
        subjects = [_listed(part) for cell in group.filter("ours")["words"] for part in cell.split(";")]
        if len(mine):
            subjects += _described(name, mine["words"].drop_nulls(), mine["example"].drop_nulls())
        if not any(subjects):
            raise GroundswellError(
                f'The theme "{name}" has no word to go by. Add some in a "words" column, or delete its row: '
                "a post that fits no theme gets none."
            )
        number = next((own for own in group["theme"].drop_nulls() if own not in numbers), None)
        numbers.add(number := next(spare) if number is None else number)
        themes.append((number, name, [subject for subject in subjects if subject]))
    return pl.DataFrame(themes, _SCHEMA, orient="row").sort("theme")


def written(themes: Themes | None) -> pl.DataFrame:
    """`theme`, `name`, and `words` as the cell that `read_themes` reads."""
    table = themes.table if themes else pl.DataFrame(schema=_SCHEMA)
    return table.with_columns(pl.col("words").list.eval(pl.element().list.join(", ")).list.join("; "))


def _listed(cell: str) -> list[str]:
    return [word for word in terms_in(cell) if word not in STOP_WORDS]


def _described(name: str, listed: pl.Series, examples: pl.Series) -> list[list[str]]:
    """A user's theme as subjects: its name, each word or phrase listed, and its examples' commonest subject words."""
    vectors = subject_vectors()
    weight = dict(zip(vectors.words.to_list(), vectors.weights.tolist(), strict=True))

    def telling(text: str) -> list[str]:
        """Without fillers and words of feeling, unless there is nothing else."""
        every = _listed(text)
        return [word for word in every if weight.get(word, 1)] or every

    uses = Counter(word for example in examples for word in _listed(example) if weight.get(word, 0) > 0.3)
    shown = sorted(uses, key=lambda word: -uses[word] * weight[word])[:WORDS_IN_A_THEME]
    parts = [part for cell in listed for part in re.split(r"[,;|\n]", cell)]
    named = [telling(part) for part in re.split(r"[,&/]| and | or ", name)]
    return [*named, *map(telling, parts), shown]
