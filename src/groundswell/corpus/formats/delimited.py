"""CSV and its relatives, and plain text with a post on each line."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import islice

import polars as pl

from groundswell.corpus import limits
from groundswell.corpus.files import suffix
from groundswell.corpus.formats.header import ROWS_SEARCHED, find_header, known_names, with_header
from groundswell.corpus.formulas import unguarded
from groundswell.corpus.sheet import Sheet
from groundswell.errors import GroundswellError

_SEPARATORS = ",\t;|"
_SAMPLE_BYTES = 2**18
_REREADS = 10
_TOO_WIDE_FOR_ONE_CELL = 3


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    body_line: int
    """How many lines lie above the first record."""
    spaced: bool
    """Whether a space follows each separator."""
    known: int
    titled: bool
    regular: float
    """The share of sampled records that are as wide as the header."""


def read_delimited(name: str, data: bytes, expected: Collection[str]) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES // 4))
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    layouts = [_layout(sample, separator, expected) for separator in _SEPARATORS]
    layout = max(layouts, key=lambda it: (it.known, (len(it.header) > 1) * it.regular, len(it.header)))
    if suffix(name) not in (".csv", ".tsv") and not _is_table(layout):
        return _read_lines(name, data)
    limits.check_width(name, len(layout.header))
    above = sum(map(len, islice(BytesIO(data), layout.body_line)))
    # A made-up header keeps Polars from judging the width by the first row, or taking the text for an archive.
    body = b"\n".join([layout.separator.join(_schema(layout)).encode(), memoryview(data)[above:]])
    # Web of Science never quotes a cell, so there a quotation mark is always text.
    quoted = not (layout.separator == "\t" and {"PT", "TI", "UT"} <= set(layout.header))
    unreadable: list[int] = []
    table = None if layout.spaced else _read_regular(body, layout, quoted)
    if table is None and layout.separator == "\t" and _has_a_record_a_line(body, layout):
        table = _read_regular(body, layout, quoted=False)
    if table is None:
        rows = list(_mended_rows(name, body.decode().split("\n")[1:], layout, quoted, unreadable))
        table = pl.DataFrame(rows, _schema(layout), orient="row")
    table = pl.DataFrame([unguarded(values) for values in with_header(table, layout.header)])
    return Sheet(name, "tsv" if layout.separator == "\t" else "csv", table, unreadable=unreadable)


def _layout(sample: str, separator: str, expected: Collection[str]) -> _Layout:
    reader = csv.reader(StringIO(sample.replace("\r", " ")), delimiter=separator, skipinitialspace=True)
    rows, ends = zip(*((row, reader.line_num) for row in islice(reader, ROWS_SEARCHED)), strict=True)
    position = find_header(rows, expected)
    header = rows[position] or [""]
    widths = [len(row) >= len(header) and not any(row[len(header) :]) for row in rows[position + 1 :] if row]
    regular = sum(widths) / max(len(widths), 1)
    line = sample.split("\n", ends[position])[ends[position] - 1]
    spaced = line.count(separator + " ") >= len(header) - 1 > 0
    known, titled = known_names(header, expected), any(rows[:position])
    return _Layout(separator, header, ends[position], spaced, known, titled, regular)


def _is_table(layout: _Layout) -> bool:
    """Without a suffix to say so, the content must leave no doubt: prose has commas too."""
    if len(layout.header) == 1:
        return bool(layout.known) and not layout.titled
    bare_names = all(re.fullmatch(r"[^\W\d][\w.-]*|", name) for name in layout.header)
    return layout.known >= 2 or (
        layout.regular >= 0.9 and (bool(layout.known) or bare_names or layout.separator == "\t")
    )


def _read_lines(name: str, data: bytes) -> Sheet:
    lines = pl.Series("text", [data]).cast(pl.String).str.split("\n").explode().to_frame()
    return Sheet(name, "text", lines.filter(pl.col("text").str.strip_chars() != ""), "posts", {"text": "each line"})


def _schema(layout: _Layout) -> dict[str, pl.DataType]:
    return {str(position): pl.String() for position in range(len(layout.header))}


def _read_regular(body: bytes, layout: _Layout, quoted: bool) -> pl.DataFrame | None:
    """Read at full speed, or None if a row is irregular. Polars can join rows at a stray quote without saying so."""
    separator = re.escape(layout.separator) if layout.separator == "|" else layout.separator
    cell = rf'(?:"(?:[^"]|"")*"|[^"\n{separator}]*)'
    well_quoted = rf"\A(?:{cell}[\n{separator}])*{cell}\z"
    if quoted and b'"' in body and not pl.Series([body]).cast(pl.String).str.contains(well_quoted).item():
        return None
    try:
        table = pl.read_csv(
            body,
            separator=layout.separator,
            quote_char='"' if quoted else None,
            infer_schema=False,
            truncate_ragged_lines=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if table.width < _TOO_WIDE_FOR_ONE_CELL:
        return table
    one_cell = pl.first().is_not_null() & pl.all_horizontal(pl.exclude("0").is_null())
    return None if table.select(one_cell.any()).item() else table


def _has_a_record_a_line(body: bytes, layout: _Layout) -> bool:
    lines = pl.read_lines(body).filter(pl.col("line") != "")["line"]
    return (lines.str.count_matches(layout.separator, literal=True) == len(layout.header) - 1).all()


def _mended_rows(
    name: str, lines: list[str], layout: _Layout, quoted: bool, unreadable: list[int]
) -> Iterator[list[str | None]]:
    """Where quoting goes wrong, take that one line as it stands, and start afresh on the next."""
    width = len(layout.header)
    start = read = 0
    after_damage, quote = False, '"' if quoted else None
    while start < len(lines):
        first = start
        rest = (lines[number].replace("\r", " ") + "\n" for number in range(first, len(lines)))
        reader = csv.reader(
            rest, delimiter=layout.separator, quotechar=quote, strict=True, skipinitialspace=layout.spaced
        )
        try:
            for row in reader:
                row = _with_funding_folded(row, layout.header)
                # What follows a damaged line may be the rest of its record.
                too_short = len(row) < width and (after_damage or (len(row) == 1 and width >= _TOO_WIDE_FOR_ONE_CELL))
                if "".join(row if too_short else row[width:]).strip():
                    break
                after_damage = after_damage and len(row) < width
                cells = [cell if cell or width == 1 else None for cell in row[:width]]
                yield cells + [None] * (width - len(row))
                start = first + reader.line_num
            else:
                return
        except csv.Error:
            pass
        read += reader.line_num
        if read > _REREADS * len(lines) + 10_000:
            raise GroundswellError(f"{name}: quotation marks are left open on many lines. Export the file again.")
        as_it_stands = _cells_of_line(lines[start], layout)
        start += 1
        after_damage = len(as_it_stands) != width
        if after_damage:
            unreadable.append(layout.body_line + start)
        else:
            yield [cell or None for cell in as_it_stands]


def _with_funding_folded(row: list[str], header: list[str]) -> list[str]:
    """Scopus adds funding columns as it needs them, so exports joined under one header differ in width there."""
    surplus = len(row) - len(header)
    if surplus <= 0 or "Funding Text 1" not in header:
        return row
    place = header.index("Funding Text 1")
    return [*row[:place], " ".join(row[place : place + surplus + 1]).strip(), *row[place + surplus + 1 :]]


def _cells_of_line(line: str, layout: _Layout) -> list[str]:
    if len(layout.header) == 1:
        return [line]
    cells = line.split(layout.separator)
    if len(cells) == len(layout.header) and (layout.separator == "\t" or not any(map(_meant_as_quoted, cells))):
        return cells
    # Some programs quote a cell and leave the quotes inside it as they are.
    separator = re.escape(layout.separator)
    pattern = rf'(?:^|{separator})(?:"((?:[^"]|"(?!{separator}|$))*+)"|([^"{separator}][^{separator}]*+|))|(.+)'
    found = re.findall(pattern, line)
    return [] if any(rest for _, _, rest in found) else [inside or bare for inside, bare, _ in found]


def _meant_as_quoted(cell: str) -> bool:
    return cell.startswith('"') and (cell.endswith('"') or cell.count('"') % 2 == 1)
