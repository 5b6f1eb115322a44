"""The phrases that set some posts apart from others, and those that drove each shift."""

import polars as pl

from groundswell.jobs.sentiment.shifts import stretches
from groundswell.jobs.sentiment.topics import mentions
from groundswell.text.stop_words import STOP_WORDS
from groundswell.text.words import plain

MOST_POSTS = 20_000
"""Of each side. More are sampled."""
PHRASES_OF_A_SHIFT = 6
_FEWEST_POSTS, _LEAST_Z, _LONGEST, _CANDIDATES = 3, 2.0, 3, 60
_FILLERS = sorted({*STOP_WORDS, "get", "got", "u", "ur", "im", "now", "out", "up", "one", "not", "no", "off"})
_SCHEMA = {"phrase": pl.String(), "share": pl.Float64(), "elsewhere": pl.Float64(), "rows": pl.List(pl.UInt32)}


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


def telling_phrases(own: pl.DataFrame, others: pl.DataFrame, label: str, topics: list[str], most: int) -> pl.DataFrame:
    """Phrases commoner in `own` than in `others`, with the rows that hold each, surest of `label` first.

    A phrase is counted only in posts whose `counts` is true, but its share is of all the frame's posts.
    """
    own, others = (side.sample(MOST_POSTS, seed=0) if len(side) > MOST_POSTS else side for side in (own, others))
    found = _phrases(own.filter("counts").sort(label, descending=True, maintain_order=True))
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
    for entry in ranked.select(*_SCHEMA).iter_rows(named=True):
        rows = set(entry["rows"])
        repeats = any(len(rows & earlier) > 0.6 * min(len(rows), len(earlier)) for earlier in covered)
        if len(chosen) < most and not repeats and not any(mentions(entry["phrase"], topic) for topic in topics):
            chosen.append(entry)
            covered.append(rows)
    return pl.DataFrame(chosen, _SCHEMA)


def drivers(shifts: pl.DataFrame, members: pl.DataFrame, topics: list[str]) -> pl.DataFrame:
    """For each shift, the phrases that came (or went) with the posts of its label, and the rows that hold them."""
    by_series = members.filter(pl.col("series").is_in(shifts["series"].implode())).partition_by("series", as_dict=True)
    parts = [
        pl.DataFrame(
            schema={
                "shift": pl.UInt32(),
                "phrase": pl.String(),
                "before": pl.Float64(),
                "after": pl.Float64(),
                "rows": _SCHEMA["rows"],
            }
        )
    ]
    for shift in shifts.iter_rows(named=True):
        posts = by_series[shift["series"],].with_columns(counts=pl.col("label") == shift["label"])
        sides = {side: posts.filter(within) for side, within in stretches(shift).items()}
        more, fewer = sorted(sides, key=lambda side: -shift[side])
        found = telling_phrases(sides[more], sides[fewer], shift["label"], topics, PHRASES_OF_A_SHIFT)
        parts.append(
            found.rename({"share": more, "elsewhere": fewer}).with_columns(shift=pl.lit(shift["shift"], pl.UInt32))
        )
    return pl.concat(parts, how="diagonal").with_columns(pl.col("before", "after").round(6))
