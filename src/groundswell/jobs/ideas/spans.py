"""What every extractor returns: where in a paper each phrase stands, and in which aspect."""

from collections.abc import Iterable

import polars as pl

from groundswell.errors import GroundswellError

ASPECTS = ("focus", "technique", "domain")
FIELDS = ("title", "abstract")

Located = tuple[int, str, str, int, int]
"""A paper's row number, an aspect, a field, and the start and end in that field's characters."""

_SCHEMA = {"row": pl.UInt32, "aspect": pl.String, "field": pl.String, "start": pl.Int64, "end": pl.Int64}


def span_frame(spans: Iterable[Located]) -> pl.DataFrame:
    return pl.DataFrame(list(spans), schema=_SCHEMA, orient="row")


def field_text(papers: pl.DataFrame) -> pl.Expr:
    """The text that each span's offsets point into."""
    title, abstract = (pl.lit(papers[field]).gather(pl.col("row")) for field in FIELDS)
    return pl.when(pl.col("field") == "title").then(title).otherwise(abstract)


def with_phrases(spans: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    """The distinct spans in reading order, each with its `phrase` as written."""
    return (
        spans.select(pl.col(name).cast(kind) for name, kind in _SCHEMA.items())
        .unique()
        .sort("row", pl.col("field") != "title", "start", "end", pl.col("aspect").cast(pl.Enum(ASPECTS)))
        .with_columns(phrase=field_text(papers).str.slice(pl.col("start"), pl.col("end") - pl.col("start")))
    )


def aspect_names(names: pl.Series) -> pl.Series:
    """Aspects as a user's file gives them, in any case."""
    names = names.fill_null("").str.strip_chars().str.to_lowercase()
    if unknown := names.filter(~names.is_in(ASPECTS)).to_list():
        raise GroundswellError(f'"{unknown[0]}" is no aspect. Write focus, technique or domain.')
    return names
