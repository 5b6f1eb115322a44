"""Keep a spreadsheet from running a CSV cell, in a way that reading undoes."""

import polars as pl

_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-](?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?%?$"
# Real ids start with a dash or an at sign. Without these characters they can call and fetch nothing.
_ACTIVE_ID = r"[=＝(|!]"


def _running(cells: pl.Series, is_id: bool) -> pl.Series:
    """The positions of the cells that would run."""
    # Comparing is far quicker than searching, and only a mark, a space or what lies beyond ASCII can open a formula.
    may_run = (cells < "0") | ((cells >= "=") & (cells < "A")) | (cells >= "\x7f")
    if not may_run.any():
        return pl.Series(dtype=pl.UInt32)
    rows = may_run.arg_true()
    rows = rows.filter(cells.gather(rows).str.contains(_FORMULA))
    likely = cells.gather(rows)
    runs = ~likely.str.contains(_NUMBER)
    return rows.filter(runs & likely.str.contains(_ACTIVE_ID) if is_id else runs)


def guarded(values: pl.Series, *, is_id: bool = False) -> pl.Series:
    """Put an apostrophe before each cell that would run."""
    rows = _running(values, is_id)
    return values.clone().scatter(rows, "'" + values.gather(rows)) if len(rows) else values


def unguarded(values: pl.Series) -> pl.Series:
    cells = values.alias("")  # Polars takes some names for patterns.
    if (rows := cells.str.starts_with("'").arg_true()).is_empty():
        return values
    rest = cells.gather(rows).str.strip_prefix("'")
    running = _running(rest, values.name.casefold() == "id")
    return cells.scatter(rows.gather(running), rest.gather(running)).alias(values.name)
