"""Turn each block's frame into what the page draws, and cut the blocks to fit."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import polars as pl

from groundswell.report.cells import at_midnight, heading, json_rows, plain, running_bytes
from groundswell.report.page import Bars, Block, Matrix, Scatter, Table, Timeline

BLOCK_BYTES = 3_500_000
"""For the rows of all blocks together."""

_MOST_ROWS = {Timeline: 30_000, Bars: 200, Matrix: 3_600, Scatter: 2_000, Table: 5_000}  # In one pick.
_MOST_PICKS = 2_000
_NEEDED = {
    Timeline: ("period", "value"),
    Bars: ("label", "value"),
    Matrix: ("row", "column", "value"),
    Scatter: ("label", "x", "value"),
    Table: (),
}
_OPTIONAL = ("series", "low", "high", "mark")
_NAMES = ("pick", "label", "series", "row", "column", "mark", "note")
_NOT_CELLS = ("evidence", "evidence_total", "highlight", "pick")


@dataclass(frozen=True)
class Packed:
    """A block on its way into the page."""

    block: Block
    settings: dict[str, Any]
    rows: pl.DataFrame
    """`json`, `evidence`, `place` (the row's number in the block) and `turn` (its pick's), first to be kept first."""


def pack(blocks: Sequence[Block]) -> list[Packed]:
    """Small blocks stay whole, and the large ones share the room that is left."""
    packed = [_prepare(block) for block in blocks]
    sizes = [running_bytes(one.rows["json"]) for one in packed]
    room = BLOCK_BYTES
    for done, number in enumerate(sorted(range(len(packed)), key=lambda number: _last(sizes[number]))):
        fits = sizes[number].filter(sizes[number] <= room // (len(packed) - done))
        packed[number] = _cut(packed[number], fits.len())
        room -= _last(fits)
    return packed


def _last(sizes: pl.Series) -> int:
    return int(sizes[-1]) if sizes.len() else 0


def _prepare(block: Block) -> Packed:
    data = _first_rows(block)
    settings: dict[str, Any] = {item.name: getattr(block, item.name) for item in fields(block) if item.name != "data"}
    settings["kind"] = type(block).__name__.lower()
    columns = {name: _chart_column(data[name]) for name in ("pick", "note") if name in data}
    if isinstance(block, Table):
        shown = [plain(data[name]) for name in block.data.columns if name not in _NOT_CELLS]
        columns |= {f"cell{number}": column for number, column in enumerate(shown)}
        settings["headings"] = [{"name": heading(column.name), "style": _style(column, block)} for column in shown]
        del settings["percent"]
    else:
        names = [*_NEEDED[type(block)], *(name for name in _OPTIONAL if name in data)]
        columns |= {name: _chart_column(data[name]) for name in names}
    if isinstance(block, Timeline):
        settings["unit"], columns["period"], columns["label"] = _periods(data["period"])
    if "highlight" in data:
        words = data.select(pl.concat_list("highlight")).to_series()
        columns["highlight"] = words.cast(pl.List(pl.String)).list.head(20)
    evidence = data.get_column("evidence", default=pl.Series([None] * data.height)).cast(pl.List(pl.UInt32))
    columns["total"] = data.get_column("evidence_total", default=evidence.list.len())
    settings["columns"] = list(columns)
    rows = pl.DataFrame(
        {"json": json_rows(columns.values()), "evidence": evidence, "place": data["_place"], "turn": data["_turn"]}
    )
    return Packed(block, settings, rows)


def _first_rows(block: Block) -> pl.DataFrame:
    """The rows that a reader could take in, in the order in which they deserve room."""
    data = block.data.with_row_index("_place")
    if missing := [name for name in _NEEDED[type(block)] if name not in data]:
        raise ValueError(f'The block "{block.title}" lacks the columns {missing}.')
    first_place = pl.col("_place").min().over("pick") if "pick" in data else pl.col("_place") * 0
    data = data.with_columns(_turn=first_place.rank("dense") - 1).filter(pl.col("_turn") < _MOST_PICKS)
    if isinstance(block, Timeline):
        data = data.drop_nulls("period").sort("period", descending=True, maintain_order=True)
    data = data.filter(pl.int_range(pl.len()).over("_turn") < _MOST_ROWS[type(block)])
    return data.sort("_turn", maintain_order=True)


def _cut(packed: Packed, count: int) -> Packed:
    """Keep `count` rows, or fewer if that would leave part of a pick, and say what is missing."""
    rows, data = packed.rows.head(count), packed.block.data
    if count < packed.rows.height and (torn := packed.rows["turn"][count]):
        rows = rows.filter(pl.col("turn") < torn)
    if isinstance(packed.block, Timeline):
        data = data.drop_nulls("period")
    remarks = []
    if "pick" in data:
        picks = data["pick"].unique(maintain_order=True)
        if (kept := rows["turn"].n_unique()) < picks.len():
            remarks.append(f"The first {kept:,} of {picks.len():,} choices are in this report.")
            data = data.filter(pl.col("pick").is_in(picks.head(kept).implode(), nulls_equal=True))
    if rows.height < data.height:
        which, what = ("latest", "points") if isinstance(packed.block, Timeline) else ("first", "rows")
        remarks.append(f"The {which} {rows.height:,} of {data.height:,} {what} are in this report.")
    return replace(packed, rows=rows.sort("place"), settings=packed.settings | {"cut": " ".join(remarks)})


def _chart_column(values: pl.Series) -> pl.Series:
    return plain(values, 600).cast(pl.String) if values.name in _NAMES else plain(values)


def _style(column: pl.Series, table: Table) -> str:
    if not column.dtype.is_numeric():
        return "link" if column.name == "url" else "text"
    if column.name in table.percent:
        return "percent"
    if column.dtype.is_float():
        return "decimal"
    is_year_or_id = column.name == "id" or column.cast(pl.Int64).is_between(1800, 2100).all()
    return "digits" if is_year_or_id else "count"


def _periods(periods: pl.Series) -> tuple[str, pl.Series, pl.Series]:
    """The unit, each period's place on the axis (a year, or milliseconds on the local clock), and its label."""
    if periods.dtype.is_numeric() or periods.is_empty():
        return "year", periods, periods.cast(pl.String)
    if periods.dtype == pl.Datetime and not at_midnight(periods):
        # One offset for the whole axis, so that the hour repeated when clocks go back keeps a place of its own.
        instants = periods.dt.epoch("ms")
        offset = periods.dt.replace_time_zone(None).dt.epoch("ms")[0] - instants[0]
        return "hour", instants + offset, periods.dt.strftime("%-d %b %Y, %H:%M")
    days = periods.dt.date()
    if days.n_unique() > 1 and (days.dt.ordinal_day() == 1).all():
        return _periods(days.dt.year())
    # A few days can all be Mondays by chance, and a few months can all open quarters.
    many = days.n_unique() > 4
    if days.n_unique() > 1 and (days.dt.day() == 1).all():
        unit, label = ("quarter", "Q%q %Y") if many and (days.dt.month() % 3 == 1).all() else ("month", "%B %Y")
    else:
        unit, label = "day", "Week of %-d %b %Y" if many and (days.dt.weekday() == 1).all() else "%-d %b %Y"
    return unit, days.dt.epoch("ms"), days.dt.strftime(label)
