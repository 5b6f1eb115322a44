"""Tables to files."""

from collections.abc import Callable
from datetime import datetime
from io import BytesIO
from pathlib import Path

import polars as pl

from groundswell.corpus.formulas import guarded
from groundswell.corpus.values import as_text
from groundswell.errors import GroundswellError

_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_EXACT_IN_A_SHEET = 10**15


def write_table(table: pl.DataFrame, path: Path) -> None:
    """Write in the format that the suffix names."""
    _WRITERS[check_format(path.suffix.removeprefix("."))](table, path)


def check_format(format: str) -> str:
    if format not in _WRITERS:
        raise GroundswellError(f'"{format}" is not a table format. Use one of {", ".join(_WRITERS)}.')
    return format


def _flat(values: pl.Series) -> pl.Series:
    """A column as a cell can hold it."""
    plain = values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Date, pl.Datetime, pl.Time)
    return values if plain else as_text(values)


def _write_csv(table: pl.DataFrame, path: Path) -> None:
    columns = []
    for name, values in zip(guarded(pl.Series(table.columns, dtype=pl.String)), map(_flat, table), strict=True):
        if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
            values = values.dt.convert_time_zone("UTC").dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
        elif values.dtype == pl.String:
            values = guarded(values)
        columns.append(values.alias(name))
    # Excel reads UTF-8 only after a byte-order mark.
    pl.DataFrame(columns).write_csv(path, include_bom=True)


def _for_sheet(values: pl.Series, path: Path) -> pl.Series:
    values = _flat(values)
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        return values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if values.dtype.is_float():
        return values.cast(pl.String).cast(pl.Float64).fill_nan(None)  # Keeps a 32-bit 0.1 from growing digits.
    if values.dtype.is_integer() and (values.cast(pl.Float64).abs() >= _EXACT_IN_A_SHEET).any():
        return as_text(values)
    if values.dtype == pl.String and (values.str.len_chars() > _CELL_CHARACTERS).any():
        raise GroundswellError(
            f'{path.name}: "{values.name}" has text over the {_CELL_CHARACTERS:,} characters that a cell can hold. '
            "Use --format csv or --format parquet."
        )
    return values


def _write_xlsx(table: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if table.height > _SHEET_ROWS:
        raise GroundswellError(
            f"{path.name}: {table.height:,} rows are more than a sheet can hold. Use --format csv or --format parquet."
        )
    table = pl.DataFrame([_for_sheet(values, path) for values in table])
    content = BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True, "use_zip64": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same table gives the same bytes.
        sheet = book.add_worksheet(path.stem[:31])
        # Left to itself, the library turns some strings into formulas and links.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        shown_as = {pl.String: "@", pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
        for number, values in enumerate(table):
            style = book.add_format({"num_format": shown_as.get(values.dtype.base_type(), "General")})
            longest = max(map(len, [values.name, *as_text(values.head(100)).drop_nulls()]))
            sheet.set_column(number, number, min(longest + 2, 80), style)
            sheet.write_column(1, number, values.to_list())
    path.write_bytes(content.getvalue())


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    "csv": _write_csv,
    "parquet": lambda table, path: table.write_parquet(path),
    "jsonl": lambda table, path: table.write_ndjson(path),
    "xlsx": _write_xlsx,
}
