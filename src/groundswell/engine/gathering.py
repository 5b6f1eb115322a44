"""What the driver takes from many parts, without holding them all."""

from collections.abc import Callable, Iterable, Sequence

import polars as pl

from groundswell.engine.parts import Part
from groundswell.frames import compact
from groundswell.threads import in_order

_ROWS_TO_FOLD = 500_000


def fold(parts: Iterable[Part], combine: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """`combine` of all the parts' rows, in order. It must give the same when some were combined beforehand."""
    held: list[pl.DataFrame] = []
    added = 0
    for part in parts:
        held.append(part.read())
        if (added := added + part.height) > max(_ROWS_TO_FOLD, 2 * len(held[0])):
            held, added = [combine(pl.concat(held))], 0
    return combine(pl.concat(held))


def take_rows(
    rows: pl.Series, firsts: Sequence[int], readers: Sequence[Callable[[pl.Series], pl.DataFrame]]
) -> pl.DataFrame:
    """Some rows of a table in batches, in the order asked for. Each batch has its first row's number, and a reader."""
    wanted = rows.to_frame("row").with_columns(batch=pl.Series(firsts).search_sorted(rows, "right") - 1)
    groups = wanted.with_row_index("turn").partition_by("batch")
    if not groups:
        return readers[0](rows)

    def read(group: pl.DataFrame) -> pl.DataFrame:
        return compact(readers[group["batch"][0]](group["row"]))

    return pl.concat(in_order(read, groups))[pl.concat(groups)["turn"].arg_sort()]
