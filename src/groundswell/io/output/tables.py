"""Tables to files, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from groundswell.errors import GroundswellError
from groundswell.io.columns.values import as_text, holds, storable
from groundswell.io.output.formulas import guarded
from groundswell.progress import Progress, silent
from groundswell.threads import in_order

_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_EXACT_IN_A_SHEET = 10**15


Batches = Sequence[Callable[[], pl.DataFrame]]
"""A table too large to hold: for each batch of its rows, a function that loads it. There is at least one."""
_Numbered = Iterable[tuple[int, Callable[[], pl.DataFrame]]]


def loaded(table: Batches) -> pl.DataFrame:
    return pl.concat(load() for load in table)


def write_table(table: pl.DataFrame | Batches, path: Path, progress: Progress = silent) -> None:
    """Write in the format that the suffix names."""
    batches = [table.clone] if isinstance(table, pl.DataFrame) else table

    def numbered() -> Iterator[tuple[int, Callable[[], pl.DataFrame]]]:
        for number, batch in enumerate(batches):
            progress("Writing", number, len(batches))
            yield number, partial(_storable, batch)

    _WRITERS[check_format(path.suffix.removeprefix("."))](numbered(), path)


def _storable(load: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    return storable(load())


def check_format(format: str) -> str:
    if format not in _WRITERS:
        raise GroundswellError(f'"{format}" is not a table format. Use one of {", ".join(_WRITERS)}.')
    return format


def _flat(values: pl.Series) -> pl.Series:
    """A column as a cell can hold it, without its name, which Polars may take for a pattern."""
    values = values.alias("")
    plain = values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Date, pl.Datetime, pl.Time)
    return values if plain else as_text(values)


def _write_csv(batches: _Numbered, path: Path) -> None:
    with path.open("wb") as file:
        for number, table in enumerate(in_order(lambda batch: _for_csv(batch[1]()), batches)):
            # Excel reads UTF-8 only after a byte-order mark.
            table.write_csv(file, include_bom=number == 0, include_header=number == 0)


def _write_json_lines(batches: _Numbered, path: Path) -> None:
    with path.open("wb") as file:
        for table in in_order(lambda batch: batch[1](), batches):
            table.with_columns([as_text(it) for it in table if holds(it.dtype, pl.Binary)]).write_ndjson(file)


def _write_parquet(batches: _Numbered, path: Path) -> None:
    frames = (load() for _, load in batches)
    first = next(frames)
    source = register_io_source(lambda *_: chain([first], frames), schema=first.schema)
    source.sink_parquet(path)


def _for_csv(table: pl.DataFrame) -> pl.DataFrame:
    columns = []
    for name, values in zip(guarded(pl.Series(table.columns, dtype=pl.String)), map(_flat, table), strict=True):
        if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
            values = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
        elif values.dtype == pl.String:
            values = guarded(values, is_id=name.casefold() == "id")
        columns.append(values.alias(name))
    return pl.DataFrame(columns)


def _for_sheet(values: pl.Series, path: Path) -> pl.Series:
    name, values = values.name, _flat(values)
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        return values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if values.dtype.is_float():
        return values.cast(pl.String).cast(pl.Float64).fill_nan(None)  # Keeps a 32-bit 0.1 from growing digits.
    if values.dtype.is_integer() and (values.cast(pl.Float64).abs() >= _EXACT_IN_A_SHEET).any():
        return as_text(values)
    if values.dtype == pl.String and (_utf16_length(values) > _CELL_CHARACTERS).any():
        raise GroundswellError(
            f'{path.name}: "{name}" has text over the {_CELL_CHARACTERS:,} characters that a cell can hold, '
            "where an emoji counts as two. "
            "Use `format='csv'` or `format='parquet'`."
        )
    return values


def _utf16_length(texts: pl.Series) -> pl.Series:
    return texts.str.len_chars() + texts.str.count_matches("[\U00010000-\U0010ffff]")


def _write_xlsx(batches: _Numbered, path: Path) -> None:
    from xlsxwriter import Workbook

    table = pl.DataFrame()
    for number, load in batches:
        table = table.vstack(load()) if number else load()
        if table.height > _SHEET_ROWS:
            raise GroundswellError(
                f"{path.name}: over {_SHEET_ROWS:,} rows are more than a sheet can hold. "
                "Use `format='csv'` or `format='parquet'`."
            )
    columns = [_for_sheet(values, path) for values in table]
    content = BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True, "use_zip64": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same table gives the same bytes.
        sheet = book.add_worksheet(path.stem[:31])
        # Left to itself, the library turns some strings into formulas and links.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        shown_as = {pl.String: "@", pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
        for number, values in enumerate(columns):
            style = book.add_format({"num_format": shown_as.get(values.dtype.base_type(), "General")})
            longest = max(map(len, [table.columns[number], *as_text(values.head(100)).drop_nulls()]))
            sheet.set_column(number, number, min(longest + 2, 80), style)
            sheet.write_column(1, number, values.to_list())
    path.write_bytes(content.getvalue())


_WRITERS: dict[str, Callable[[_Numbered, Path], None]] = {
    "csv": _write_csv,
    "parquet": _write_parquet,
    "jsonl": _write_json_lines,
    "xlsx": _write_xlsx,
}
