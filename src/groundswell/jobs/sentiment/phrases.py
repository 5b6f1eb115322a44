"""The phrases that set some posts apart from others."""

import polars as pl

from groundswell.jobs.sentiment.topics import mentions
from groundswell.text.stop_words import STOP_WORDS
from groundswell.text.words import plain

MOST_POSTS = 20_000
"""Of each side. More are sampled."""
_FEWEST_POSTS, _LEAST_Z, _LONGEST, _CANDIDATES = 3, 2.0, 3, 60
_FILLERS = sorted({*STOP_WORDS, "get", "got", "u", "ur", "im", "now", "out", "up", "one", "not", "no", "off"})
PHRASE_SCHEMA = {"phrase": pl.String(), "share": pl.Float64(), "elsewhere": pl.Float64(), "rows": pl.List(pl.UInt32)}


def _phrases(posts: pl.DataFrame) -> pl.DataFrame:
    """`row` and `phrase`, once each. A phrase crosses no punctuation, and has no filler at an end."""
    text = plain(posts["text"].str.head(2000)).str.to_lowercase().str.replace_all(r"https?://\S+|@\w+", ".")
    word = pl.col("word")
    tokens = posts.select("row", word=text.str.extract_all(r"#?\w+(?:'\w+)?|[^\w\s]")).explode("word")
    tokens = tokens.with_columns(pl.when(word.str.contains(r"\w")).then(word))
    weighty = ~word.str.replace("'.*", "").is_in(_FILLERS) & word.str.contains(r"\pL\w") & ~word.str.ends_with("n't")
    opens = weighty | word.is_in(["no", "not"]) | word.str.ends_with("n't")
    grams = []
    for extra in range(_LONGEST):
        phrase = pl.concat_str([word.shift(-step) for step in range(extra + 1)], separator=" ")
        whole = opens & weighty.shift(-extra) & (pl.col("row").shift(-extra) == pl.col("row"))
        grams.append(tokens.select("row", phrase=pl.when(whole).then(phrase)).drop_nulls())
    return pl.concat(grams).unique(maintain_order=True)


def telling_phrases(own: pl.DataFrame, others: pl.DataFrame, topics: list[str], most: int) -> pl.DataFrame:
    """Phrases commoner in `own` than in `others`, with the rows that hold each, in the order of `own`.

    A phrase is counted only in posts whose `counts` is true, but its share is of all the frame's posts.
    """
    found = _phrases(own.filter("counts"))
    found = found.group_by("phrase").agg(rows="row", own=pl.len()).filter(pl.col("own") >= _FEWEST_POSTS)
    usual = _phrases(others.filter("counts")).group_by("phrase").agg(others=pl.len())
    sizes = max(len(own), 1), max(len(others), 1)
    table = found.join(usual, "phrase", "left").with_columns(pl.col("others").fill_null(0))
    table = table.with_columns(share=pl.col("own") / sizes[0], elsewhere=pl.col("others") / sizes[1])
    # The arcsine puts rare and common phrases on one scale of noise.
    gap = pl.col("share").sqrt().arcsin() - pl.col("elsewhere").sqrt().arcsin()
    z = 2 * gap / (1 / sizes[0] + 1 / sizes[1]) ** 0.5
    # Among phrases that stand out alike, a fuller one says more, and a commoner one explains more.
    worth = 1.25 ** pl.col("phrase").str.count_matches(" ") * pl.col("share") ** 0.25
    ranked = table.filter(z >= _LEAST_Z).sort(-z * worth, "phrase").head(_CANDIDATES)
    chosen: list[dict[str, object]] = []
    covered: list[set[int]] = []
    for entry in ranked.select(*PHRASE_SCHEMA).iter_rows(named=True):
        rows = set(entry["rows"])
        repeats = any(len(rows & earlier) > 0.6 * min(len(rows), len(earlier)) for earlier in covered)
        if len(chosen) < most and not repeats and not any(mentions(entry["phrase"], topic) for topic in topics):
            chosen.append(entry)
            covered.append(rows)
    return pl.DataFrame(chosen, PHRASE_SCHEMA)
