"""Choose which texts go into the page, so that it stays small and every mark still has something to show."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from groundswell.report.cells import (
    heading,
    json_array,
    json_object,
    json_rows,
    json_value,
    plain,
    running_bytes,
    shorten,
)
from groundswell.report.page import Texts

TEXTS_PER_MARK = 50
TEXT_BYTES = 8_000_000
"""For all texts together. Once half is spent, further texts are cut to excerpts."""

_LONGEST, _EXCERPT = 4_000, 320  # Characters.
_MOST_TEXTS = 30_000
_MOST_LINKS = 250_000
_MOST_SPANS = 100
_FIRST_TEXT_ADVANTAGE = 10


@dataclass(frozen=True)
class Evidence:
    """As JSON: the texts kept, and for each block the places among them that each mark opens."""

    texts: str
    lists: list[str]


def gather(texts: Texts, marks: Sequence[pl.Series]) -> Evidence:
    """`marks` has one series for each block, with a list of row numbers for each of its rows."""
    links = pl.concat([_links(lists, block) for block, lists in enumerate(marks)])
    if isinstance(texts.frame, pl.DataFrame) and (links["row"] >= texts.frame.height).any():
        raise ValueError("Evidence names a row that is not among the page's texts.")
    wanted = _by_priority(links)["row"].unique(maintain_order=True).head(_MOST_TEXTS)
    rows = _text_rows(texts, wanted)
    rows = rows.filter(running_bytes(rows) <= TEXT_BYTES)

    # A mark also shows those of its texts that are in the page for another mark's sake.
    slots = wanted.head(rows.len()).to_frame().with_row_index("slot")
    shown = _by_priority(links.join(slots, "row", maintain_order="left"))
    shown = shown.head(_MOST_LINKS).group_by("block", "mark", maintain_order=True).agg("slot")
    lists: list[list[list[int]]] = [[[] for _ in range(block.len())] for block in marks]
    for block, mark, opened in shown.iter_rows():
        lists[block][mark] = opened

    kinds = [] if texts.spans is None else texts.spans["kind"].cast(pl.String).drop_nulls().unique().sort().to_list()
    about = {"noun": texts.noun, "details": [heading(name) for name in texts.details], "kinds": kinds}
    return Evidence(
        json_object(about=json_value(about), rows=json_array(rows.to_list())), [json_value(block) for block in lists]
    )


def _links(lists: pl.Series, block: int) -> pl.DataFrame:
    marks = lists.alias("row").to_frame().with_row_index("mark").filter(pl.col("row").list.len() > 0)
    return marks.explode("row").drop_nulls().with_columns(block=pl.lit(block, pl.UInt16))


def _by_priority(links: pl.DataFrame) -> pl.DataFrame:
    """Blocks take turns; in each, every mark gets a text before any gets another. First texts jump the queue."""
    starts_mark = (pl.col("mark") != pl.col("mark").shift()) | (pl.col("block") != pl.col("block").shift())
    place = pl.int_range(pl.len(), dtype=pl.UInt32)
    turn = pl.int_range(pl.len()).over("block")
    return (
        links.with_columns(rank=place - pl.when(starts_mark.fill_null(True)).then(place).forward_fill())
        .filter(pl.col("rank") < TEXTS_PER_MARK)
        .sort("rank", maintain_order=True)
        .sort(pl.when(pl.col("rank") == 0).then(turn).otherwise(turn * _FIRST_TEXT_ADVANTAGE), maintain_order=True)
    )


def _text_rows(texts: Texts, wanted: pl.Series) -> pl.Series:
    """Each as [text, title, date, link, spans, details...]."""
    frame = texts.frame[wanted] if isinstance(texts.frame, pl.DataFrame) else texts.frame(wanted)

    def column(name: str) -> pl.Series:
        if name not in frame:
            return pl.repeat(None, wanted.len(), dtype=pl.String, eager=True).alias(name)
        return frame[name]

    text = pl.col("text").cast(pl.String)
    spent = text.str.len_bytes().fill_null(0).clip(upper_bound=_LONGEST).cum_sum()
    limit = pl.when(spent <= TEXT_BYTES // 2).then(_LONGEST).otherwise(_EXCERPT)
    cut = column("text").to_frame().select(shorten(text, limit).alias("text"), limit=limit, row=wanted)
    return json_rows(
        [
            cut["text"],
            plain(column("title")),
            plain(column("date")).cast(pl.String),
            plain(column("url"), 2_000),
            _spans(texts.spans, cut.select("row", "limit")),
            *(plain(frame[name], 200) for name in texts.details),
        ]
    )


def _spans(spans: pl.DataFrame | None, shown: pl.DataFrame) -> pl.Series:
    """For each text, [start, end, the kind's number in alphabetical order, 1 if in the title] for each highlight."""
    if spans is None:
        return pl.repeat(None, shown.height, dtype=pl.String, eager=True)
    in_title = pl.col("field").cast(pl.String).eq_missing("title") if "field" in spans else pl.lit(False)
    parts = ("start", "end", "kind", "in_title")
    by_row = (
        spans.select(
            pl.col("row", "start", "end").cast(pl.Int64),
            kind=pl.col("kind").cast(pl.String).rank("dense").cast(pl.Int64) - 1,
            in_title=in_title.cast(pl.Int64),
        )
        .drop_nulls()
        .join(shown.cast(pl.Int64), on="row")
        .filter(pl.col("start") < pl.col("limit"))
        .sort(parts)
        .group_by("row")
        .agg(spans=pl.concat_list(parts).head(_MOST_SPANS))
    )
    return shown.cast(pl.Int64).join(by_row, on="row", how="left", maintain_order="left")["spans"]
