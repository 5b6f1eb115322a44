"""Keep a spreadsheet from running a CSV cell, in a way that reading undoes."""

import polars as pl

_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?%?$"
# Real ids start with a dash or an at sign. Without these characters they can call and fetch nothing.
_ACTIVE_ID = r"[=＝(|!]"


def _needs_guard(cells: pl.Expr, name: str) -> pl.Expr:
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return runs & cells.str.contains(_ACTIVE_ID) if name.casefold() == "id" else runs


def guarded(values: pl.Series) -> pl.Series:
    """Put an apostrophe before each cell that would run."""
    cells = pl.first()
    guard = pl.when(_needs_guard(cells, values.name)).then("'" + cells).otherwise(cells)
    return values.to_frame().select(guard).to_series().alias(values.name)


def unguarded(values: pl.Series) -> pl.Series:
    if not values.str.starts_with("'").any():
        return values
    rest = pl.first().str.strip_prefix("'")
    restore = pl.when(_needs_guard(rest, values.name)).then(rest).otherwise(pl.first())
    return values.to_frame().select(restore).to_series().alias(values.name)
