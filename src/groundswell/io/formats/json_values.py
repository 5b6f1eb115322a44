"""JSON text to values, and records of no known shape to a table."""

import json
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice
from typing import Any

import orjson
import polars as pl

from groundswell.errors import GroundswellError
from groundswell.io import limits
from groundswell.io.columns.names import key
from groundswell.io.columns.values import continued
from groundswell.io.sources.files import suffix

_BRACKETS_SAFE_FOR_POLARS = 200
_NOT_SPACE = re.compile(r"\S")
_ESCAPE = re.compile(r"\\(?:x([0-9A-Fa-f]{2})|\\)")
_BYTES_TO_INFER = 2**16
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def is_json(name: str, head: str) -> bool:
    # A stream that was joined midway starts with half a record.
    starts = re.match(r'\s*(?:\{\s*["}]|\[\s*(?:\[(?![A-Za-z])|[{\]"]|null))|.*\n\{".*\}\n', head)
    return bool(starts and suffix(name) not in (".csv", ".tsv")) or bool(
        re.match(r'\s*\[?\s*\{\s*"', head) or (suffix(name) in (".json", ".jsonl", ".ndjson") and "{" in head)
    )


def parse(name: str, data: bytes) -> Any:
    """One value. Raises ValueError for anything else."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # Real exports hold NaN, and halves of emoji where a post was cut.
        try:
            return _mended(_LENIENT.decode(data.decode()))
        except RecursionError:
            raise limits.too_deep(name) from None


def _mended(value: Any) -> Any:
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def is_json_lines(name: str, data: bytes) -> bool:
    """Whether records stand one on a line, judged by the first few, of which some may be damaged."""
    lines = list(islice(filter(None, map(bytes.strip, BytesIO(data))), 20))
    if len(lines) < 2:
        return False
    if any(line_values(name, lines[0], [])):
        return True
    opens_a_document = lines[0].startswith(b"[") or lines[0] == b"{" or lines[0].endswith((b"[", b"{", b","))
    return not opens_a_document and any(line_values(name, b"\n".join(lines), []))


def line_values(name: str, data: bytes, unreadable: list[int], first: int = 1) -> Iterator[tuple[int, Any]]:
    """Each line's number and value. The numbers of damaged lines go to `unreadable`."""
    for number, line in enumerate(BytesIO(data), first):
        limits.check_record(name, len(line))
        if line.isspace():
            continue
        try:
            value = parse(name, line.removeprefix(b"\xef\xbb\xbf").rstrip(b", \t\n"))
        except ValueError:
            value = None
        if isinstance(value, dict | list):
            yield number, value
        else:
            unreadable.append(number)


def document_values(name: str, data: bytes) -> list[Any]:
    """The values of a document, of which there may be several in a row."""
    try:
        return [orjson.loads(data)]
    except orjson.JSONDecodeError:
        # Telegram writes control characters as \x0B.
        text, values = _ESCAPE.sub(lambda it: rf"\u00{it[1]}" if it[1] else it[0], data.decode()), []
        position = len(text) - len(text.lstrip())
    try:
        while position < len(text):
            value, end = _LENIENT.raw_decode(text, position)
            values.append(_mended(value))
            position = match.start() if (match := _NOT_SPACE.search(text, end)) else len(text)
    except RecursionError:
        raise limits.too_deep(name) from None
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        raise GroundswellError(f"{name}: the JSON is cut short or damaged at line {line}. Export it again.") from error
    return values


def regular_table(name: str, data: bytes) -> pl.DataFrame | None:
    """Read JSON Lines at full speed, or None if a line needs a closer look."""
    line = pl.col("line")
    size, brackets = (
        pl.read_lines(data)
        .select(
            size=line.str.len_bytes().max(),
            brackets=line.filter(line.str.len_bytes() > _BRACKETS_SAFE_FOR_POLARS).str.count_matches(r"[\[{]").max(),
        )
        .row(0)
    )
    limits.check_record(name, size or 0)
    if (brackets or 0) > _BRACKETS_SAFE_FOR_POLARS:
        return None
    try:
        return _table(name, data)
    except pl.exceptions.PolarsError:
        return None


def table_from_records(name: str, records: Iterable[dict[str, Any]]) -> pl.DataFrame:
    try:
        lines = [orjson.dumps({field: _shallow(value) for field, value in record.items()}) for record in records]
    except orjson.JSONEncodeError:
        raise limits.too_deep(name) from None
    if not lines:
        return pl.DataFrame()
    try:
        return _table(name, b"\n".join(lines))
    except pl.exceptions.PolarsError:  # A field holds lists in some records and single values in others.
        fields = dict.fromkeys(field for line in lines for field in orjson.loads(line))
        limits.check_width(name, len(fields))
        return pl.read_ndjson(b"\n".join(lines), schema=dict.fromkeys(fields, pl.String))


def _shallow(value: Any) -> Any:
    nested = isinstance(value, dict) or (isinstance(value, list) and any(isinstance(it, dict | list) for it in value))
    if isinstance(value, int) and value.bit_length() > 63:
        return str(value)
    return orjson.dumps(value).decode() if nested else value


def _schema(name: str, data: bytes) -> dict[str, pl.DataType]:
    """Objects stay JSON text, because each key in any of them would otherwise become a column."""
    kinds: dict[str, set[pl.DataType]] = {}
    start = 0
    # Polars takes time by the square of the number of different keys, so it gets few lines at once.
    while start < len(data):
        end = data.find(b"\n", start + _BYTES_TO_INFER) + 1 or len(data)
        lines, start = data[start:end], end
        if lines.isspace():
            continue
        for field, dtype in pl.scan_ndjson(lines, infer_schema_length=None).collect_schema().items():
            inner = dtype.inner if isinstance(dtype, pl.List) else dtype
            kinds.setdefault(field, set()).add(pl.String() if inner.is_nested() or dtype == pl.Int128 else dtype)
        limits.check_width(name, len(kinds))
    empty = {field: [pl.Series("a", dtype=it).to_frame() for it in found] for field, found in kinds.items()}
    schema = {field: continued(frames).dtypes[0] for field, frames in empty.items()}
    # One id written as 1.29E+18 must not round the others.
    return schema | {it: pl.String() for it in schema if schema[it].is_float() and key(it).endswith(("id", "idstr"))}


def _table(name: str, data: bytes) -> pl.DataFrame:
    schema = _schema(name, data)
    limits.check_cells(name, len(schema) * data.count(b"\n"))
    table = pl.read_ndjson(data, schema=schema)
    # Polars reads half an emoji as NUL, which would spoil a CSV file.
    return table.with_columns(pl.col(pl.String).str.replace_all("\0", "?", literal=True)) if b"\\ud" in data else table
