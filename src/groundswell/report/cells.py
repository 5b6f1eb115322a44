"""Frames as the page holds them: plain values, in JSON that is safe inside a script element."""

import json
from collections.abc import Iterable

import polars as pl

_EXACT_IN_A_BROWSER = 2**53


def shorten(text: pl.Expr, limit: int | pl.Expr) -> pl.Expr:
    return pl.when(text.str.len_chars() > limit).then(text.str.head(limit) + "…").otherwise(text)


def plain(values: pl.Series, limit: int = 400) -> pl.Series:
    """A column of any type as finite numbers, or as text of at most `limit` characters that sorts sensibly."""
    kind, cell = values.dtype, pl.first()
    if kind.is_float() or kind.is_decimal():
        number = cell.cast(pl.Float64)
        rounded = pl.when(number.abs() >= 1000).then(number.round(2)).otherwise(number.round_sig_figs(5))
        cell = pl.when(number.is_finite()).then(rounded)
    elif kind == pl.Boolean:
        cell = pl.when(cell).then(pl.lit("yes")).when(~cell).then(pl.lit("no"))
    elif isinstance(kind, pl.Datetime):
        clock = " %H:%M %Z" if kind.time_zone else " %H:%M"
        cell = cell.dt.strftime("%Y-%m-%d" + ("" if at_midnight(values) else clock))
    elif kind == pl.List:
        cell = shorten(cell.cast(pl.List(pl.String)).list.join(", "), limit)
    elif not kind.is_integer() or (values.cast(pl.Float64).abs() >= _EXACT_IN_A_BROWSER).any():
        cell = shorten(cell.cast(pl.String), limit)
    return values.to_frame().select(cell).to_series().alias(values.name)


def at_midnight(times: pl.Series) -> bool:
    return (times.dt.time().cast(pl.Int64) == 0).all()


def heading(name: str) -> str:
    """`first_seen` as "First seen"."""
    return (name[:1].upper() + name[1:]).replace("_", " ")


def json_value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def json_rows(columns: Iterable[pl.Series]) -> pl.Series:
    """Each row as a JSON array. These very bytes go into the page, so size limits can be exact."""
    frame = pl.DataFrame([column.alias(str(number)) for number, column in enumerate(columns)])
    cells = [
        pl.struct(v=name).struct.json_encode().str.strip_prefix('{"v":').str.head(-1).alias(name)
        for name in frame.columns
    ]
    row = "[" + pl.concat_str(cells, separator=",").str.replace_all("<", r"\u003c", literal=True) + "]"
    return frame.select(row.alias("json")).to_series()


def json_array(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def json_object(**members: str) -> str:
    return "{" + ",".join(f'"{name}":{member}' for name, member in members.items()) + "}"


def running_bytes(rows: pl.Series) -> pl.Series:
    """The size of the JSON array that ends at each row."""
    return (rows.str.len_bytes().cast(pl.Int64) + 1).cum_sum()
