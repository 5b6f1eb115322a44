"""One input as a table, before its columns are given their roles."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

Kind = Literal["posts", "papers"]
Row = dict[str, Any]

SKIP = "__skip"
"""The column in which a format gives its reason to leave a record out."""

_NOT_TEXT: dict[str, Any] = {"is_repost": pl.Boolean, "references": pl.List(pl.String)}


@dataclass(frozen=True)
class Sheet:
    name: str
    format: str
    table: pl.DataFrame
    kind: Kind | None = None
    """None for a plain table, which may hold either."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """For a format that is mapped onto columns, the fields behind each."""
    unreadable: list[int] = field(default_factory=list)
    """The lines on which damaged records start."""
    notes: list[str] = field(default_factory=list)


def table_of(rows: Iterable[Row]) -> pl.DataFrame:
    """A table from the rows that a format's mapping made."""
    rows = list(rows)
    columns = []
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        if name not in _NOT_TEXT:
            values = [None if value is None or value == "" else str(value) for value in values]
        columns.append(pl.Series(name, values, _NOT_TEXT.get(name, pl.String)))
    return pl.DataFrame(columns)
