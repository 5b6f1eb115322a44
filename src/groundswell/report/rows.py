"""Gather the rows that the page holds, in one pass and bounded memory: all of them, or exact totals and a sample.

The sample is a priority sample (Duffield, Lund and Thorup 2007): each row draws a random number, which is divided by
its priority, and the lowest are kept. A kept row's weight is the number of rows that it stands for.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import inf

import numpy as np
import polars as pl

from groundswell.frames import compact
from groundswell.report.cells import shorten
from groundswell.report.facets import Vocabulary, holders
from groundswell.report.page import Texts
from groundswell.report.totals import Totals
from groundswell.threads import in_order

MOST_TEXTS, MOST_BYTES = 200_000, 24_000_000
"""Within both, the page holds every text."""
SAMPLE_TEXTS, SAMPLE_BYTES = 50_000, 10_000_000
LONGEST_TEXT = 20_000
SHOWN = ("id", "title", "text", "date", "url")


@dataclass(frozen=True)
class Rows:
    texts: pl.DataFrame
    """`row`, `period`, the facets as codes, and what is shown. If it is a sample, `weight` too."""
    totals: Totals | None
    """If `texts` is a sample."""
    count: int
    lists: Mapping[str, str | None]
    """From `holders`."""


@dataclass(frozen=True)
class Gathered:
    """What one pass keeps. `rows` cuts it to size."""

    lowest: pl.DataFrame
    """The rows with the lowest draws."""
    threshold: float
    """The lowest draw that was not kept."""
    named: pl.DataFrame
    """The rows that a block names, which are shown there even if the sample lacks them."""
    totals: Totals
    lists: Mapping[str, str | None]
    dates: pl.Series
    """The first and last date that has a period."""

    def rows(self, room: float = 1) -> Rows:
        """The rows that fit when every limit is multiplied by `room`."""
        count = int(self.totals.texts["weight"].sum())
        if room == 1 and self.threshold == inf:
            return Rows(self.lowest, None, count, self.lists)
        cut = _cut(self, int(room * SAMPLE_TEXTS), int(room * SAMPLE_BYTES))
        sample = cut.lowest.with_columns(weight=(1 / (pl.col("priority") * cut.threshold)).clip(lower_bound=1))
        extra = self.named.join(sample, "row", "anti", maintain_order="left").with_columns(weight=0.0)
        extra = extra.filter(pl.col("bytes").cum_sum() <= room * SAMPLE_BYTES / 4)
        return Rows(pl.concat([sample, extra]).sort("row"), self.totals.added(room), count, self.lists)


def gather(texts: Texts, vocabularies: Mapping[str, Vocabulary], named: pl.Series) -> Gathered:
    """Read each batch once. The result does not depend on where the batches begin."""
    kept, first = None, 0

    def coded(read: Callable[[], pl.DataFrame]) -> tuple[pl.DataFrame, pl.DataFrame, Totals, dict[str, str | None]]:
        lists = holders((batch := read()).schema, list(vocabularies))
        return batch, (codes := _codes(batch, vocabularies, lists)), Totals.of(codes, lists), lists

    batches = [texts.rows.clone] if isinstance(texts.rows, pl.DataFrame) else texts.rows
    for batch, codes, totals, lists in in_order(coded, batches):
        shown = [name for name in dict.fromkeys([*SHOWN, "spans", *texts.details]) if name in batch]
        rows = pl.concat([_draws(batch, first), codes, batch.select(shown).drop(lists, strict=False)], how="horizontal")
        dates = rows.filter(pl.col("period").is_not_null()).get_column("date", default=pl.Series("date"))
        new = Gathered(
            lowest=_shortened(compact(rows.filter(pl.col("draw") < kept.threshold)) if kept else rows),
            threshold=inf,
            named=_shortened(compact(rows.filter(pl.col("row").is_in(named.implode())))),
            totals=totals,
            lists=lists,
            dates=_ends(dates),
        )
        kept = _joined(kept, new) if kept else new
        if kept.threshold < inf or len(kept.lowest) > MOST_TEXTS or kept.lowest["bytes"].sum() > MOST_BYTES:
            kept = _cut(kept, SAMPLE_TEXTS, SAMPLE_BYTES)
        first += batch.height
    if kept is None:
        raise ValueError("The texts have no batch.")
    return kept


def _codes(
    batch: pl.DataFrame, vocabularies: Mapping[str, Vocabulary], lists: Mapping[str, str | None]
) -> pl.DataFrame:
    """`period`, a column of codes for each facet with one value, and a list of structs of codes for the others."""
    columns = {"period": pl.col("period") if "period" in batch else pl.repeat(None, pl.len(), dtype=pl.Date)}
    columns |= {name: vocabularies[name].code(pl.col(name)) for name, within in lists.items() if within is None}
    for column in dict.fromkeys(filter(None, lists.values())):
        fields = [name for name, within in lists.items() if within == column]
        codes = [vocabularies[name].code(pl.element().struct.field(name)).alias(name) for name in fields]
        columns[column] = pl.col(column).list.eval(pl.struct(codes))
    return batch.with_columns(**columns).select(list(columns))


def _draws(batch: pl.DataFrame, first: int) -> pl.DataFrame:
    # SplitMix64 of its number, so that a row draws the same whatever batch it is in.
    mixed = np.arange(first + 1, first + 1 + batch.height, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> shift)) * np.uint64(factor)
    random = mixed / 2.0**64
    priority = batch["priority"].cast(pl.Float64) if "priority" in batch else pl.Series(np.ones(batch.height))
    frame = pl.DataFrame({"priority": priority, "draw": random / priority.to_numpy()})
    return frame.with_row_index("row", first)


def _shortened(rows: pl.DataFrame) -> pl.DataFrame:
    text = pl.col("text").cast(pl.String)
    if (rows["text"].cast(pl.String).str.len_bytes() > LONGEST_TEXT).any():
        rows = rows.with_columns(shorten(text, LONGEST_TEXT))
    return rows.with_columns(bytes=pl.sum_horizontal(text.str.len_bytes().cast(pl.Int64), _others(rows)))


def _others(rows: pl.DataFrame) -> pl.Expr:
    names = [name for name, kind in rows.schema.items() if kind == pl.String and name != "text"]
    return pl.sum_horizontal(pl.lit(0, pl.Int64), *(pl.col(name).str.len_bytes() for name in names))


def _ends(dates: pl.Series) -> pl.Series:
    dates = dates.drop_nulls()
    return dates.gather([dates.arg_min() or 0, dates.arg_max() or 0]) if dates.len() else dates


def _joined(earlier: Gathered, later: Gathered) -> Gathered:
    return replace(
        earlier,
        lowest=pl.concat([earlier.lowest, later.lowest]),
        named=pl.concat([earlier.named, later.named]),
        totals=earlier.totals.plus(later.totals),
        dates=_ends(pl.concat([earlier.dates, later.dates])),
    )


def _cut(kept: Gathered, most_texts: int, most_bytes: int) -> Gathered:
    order = kept.lowest.select("draw", "bytes").sort("draw")
    dropped = order.filter((pl.int_range(pl.len()) >= most_texts) | (pl.col("bytes").cum_sum() > most_bytes))
    threshold = dropped["draw"][0] if dropped.height else kept.threshold
    return replace(kept, lowest=kept.lowest.filter(pl.col("draw") < threshold), threshold=threshold)
