"""Which papers of a corpus cite which: by id, by DOI, or by first author, year, and title or volume and page."""

import polars as pl

from groundswell.jobs.ideas.words import spaced

WAYS = ("id", "doi", "title", "volume and page")
_DOI = r"\b(10\.\d{4,9}/[^\s,\]]+)"
_WORDS_OF_A_TELLING_TITLE = 4
_WORDS_OF_A_NAME = 4


def match_references(papers: pl.DataFrame) -> pl.DataFrame:
    """A row for each reference: `citing`, and if exactly one paper fits, `cited` and `matched_by`."""
    papers = papers.with_row_index("cited")
    cites = papers.select(citing="cited", text="references").explode("text").drop_nulls()
    references = cites.select(pl.col("text").unique())
    found = []
    for way, match in zip(WAYS, (_by_id, _by_doi, _by_title, _by_volume_and_page), strict=True):
        fits = match(references, papers).select("text", "cited").unique().filter(pl.col("text").is_unique())
        found.append(fits.with_columns(matched_by=pl.lit(way)))
        if (references := references.join(fits, on="text", how="anti")).is_empty():
            break
    return cites.join(pl.concat(found), on="text", how="left", maintain_order="left").drop("text")


def _by_id(references: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    def bare(identifier: str) -> pl.Expr:
        return (
            pl.col(identifier).cast(pl.String).str.to_lowercase().str.replace(r"^https?://openalex\.org/|^pmid: ?", "")
        )

    ids = pl.concat([papers.select("cited", key=bare(name)) for name in ("id", "pmid") if name in papers])
    return references.with_columns(key=bare("text")).join(ids, on="key")


def _doi(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.extract(_DOI).str.strip_chars_end(".;)")


def _by_doi(references: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    dois = papers.select("cited", doi=_doi(pl.coalesce("doi", "id")))
    return references.with_columns(doi=_doi(pl.col("text"))).join(dois, on="doi")


def _by_title(references: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    words = pl.col("key").str.count_matches(" ") - 1
    titled = papers.with_columns(key=_folded(pl.col("title"))).filter(
        words >= pl.when(pl.col("first_author").is_null()).then(_WORDS_OF_A_TELLING_TITLE).otherwise(1)
    )
    keys = pl.lit(titled["key"].unique().implode())
    found = references.with_columns(key=_folded(pl.col("text")).str.extract_many(keys, overlapping=True)).explode("key")
    return _agreeing(found, titled, ["key"]).filter(words == words.max().over("text"))


def _by_volume_and_page(references: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    number = pl.col("volume")
    numbers = references.with_columns(volume=pl.col("text").str.extract_all(r"\d+")).explode("volume")
    # An issue or a year may stand between the two.
    pairs = pl.concat(
        numbers.with_columns(page=pl.when(pl.col("text") == pl.col("text").shift(-gap)).then(number.shift(-gap)))
        for gap in (1, 2)
    )
    placed = papers.drop_nulls("first_author").with_columns(pl.col("volume", "page").str.extract(r"(\d+)"))
    return _agreeing(pairs, placed, ["volume", "page"])


def _agreeing(references: pl.DataFrame, papers: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """The matches on `keys` whose year and first author agree, and whose DOIs do not differ."""
    years = references.with_columns(year=pl.col("text").str.extract_all(r"(?:1[5-9]|20)\d\d")).explode("year")
    names = _folded(pl.col("first_author").str.replace(r",.*| [A-Z][A-Z.\- ]{0,5}$", "")).str.extract_all(r"\w+")
    papers = papers.select("cited", "doi", *keys, pl.col("year").cast(pl.String), surname=names.list.last())
    leading = _folded(pl.col("text")).str.extract_all(r"\w+").list.head(_WORDS_OF_A_NAME)
    return years.join(papers, on=[*keys, "year"]).filter(
        pl.col("surname").is_null() | leading.list.contains(pl.col("surname")),
        (_doi(pl.col("text")) == _doi(pl.col("doi"))).fill_null(True),
    )


def _folded(text: pl.Expr) -> pl.Expr:
    return spaced(text.str.normalize("NFKD").str.replace_all(r"\p{M}", ""))
