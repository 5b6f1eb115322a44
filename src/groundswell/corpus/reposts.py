"""Give a repost that was cut short the text of its original, where the same input has it."""

import polars as pl

REPOST = r"^RT @\w+:"
_CUT = r"(?s)^(?<lead>RT @(?<handle>\w+): )(?<start>.+?)\s*(?:…|\.\.\.)$"


def completed(posts: pl.DataFrame) -> pl.DataFrame:
    reposts = posts.select("text", "is_repost").with_row_index("row").filter("is_repost")
    cut = reposts.select("row", pl.col("text").str.extract_groups(_CUT).struct.unnest()).drop_nulls()
    if cut.is_empty():
        return posts
    # An original counts if it is by the account named, or if the input does not say whose it is.
    handle = pl.col("author").str.extract(r"^@?(\w*[A-Za-z_]\w*)$").str.to_lowercase().fill_null("")
    originals = posts.filter(~pl.col("is_repost")).select(handle + " " + pl.col("text")).to_series()
    originals = originals.drop_nulls().unique().sort()
    found = _only_match(originals, cut["handle"].str.to_lowercase() + " " + cut["start"])
    found = found.fill_null(_only_match(originals, " " + cut["start"]))
    whole = cut.select("row", text=pl.col("lead") + found.str.replace(r"^\w* ", "")).drop_nulls()
    return posts.with_columns(posts["text"].clone().scatter(whole["row"], whole["text"]))


def _only_match(ordered: pl.Series, starts: pl.Series) -> pl.Series:
    """For each start, the one text that begins so; null if none does, or several."""
    position = ordered.search_sorted(starts, side="left")
    padded = ordered.extend_constant(None, 2)
    first, second = padded.gather(position), padded.gather(position + 1)
    fits, also_fits = (pl.lit(texts).str.starts_with(pl.lit(starts)).fill_null(False) for texts in (first, second))
    return pl.select(pl.when(fits & ~also_fits).then(first)).to_series()
