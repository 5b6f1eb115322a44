"""CSV and its relatives, and plain text with a post on each line."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import chain, islice, pairwise

import numpy as np
import polars as pl

from groundswell.errors import GroundswellError
from groundswell.io import limits
from groundswell.io.chunk import Chunk
from groundswell.io.formats.tables.header import ROWS_SEARCHED, find_header, known_names, with_header
from groundswell.io.output.formulas import unguarded
from groundswell.io.sources.files import suffix

_SEPARATORS = ",\t;|"
SAMPLE_BYTES = 2**18
_REREADS = 10
_RECORDS_AWAITED = 2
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
    zone: str | None


def table_layout(name: str, opening: bytes, expected: Collection[str]) -> _Layout | None:
    """The separator and header that fit a file's opening best. None if it is plain text."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES // 4))
    sample = opening[:SAMPLE_BYTES].decode(errors="ignore")
    layouts = [_layout(sample, separator, expected) for separator in _SEPARATORS]
    layout = max(layouts, key=lambda it: (it.known, (len(it.header) > 1) * it.regular, len(it.header)))
    return layout if suffix(name) in (".csv", ".tsv") or _is_table(layout) else None


def delimited_chunks(name: str, opening: bytes, rest: Iterable[bytes], expected: Collection[str]) -> Iterator[Chunk]:
    """A chunk for each block of lines. The opening tells the layout."""
    if not (layout := table_layout(name, opening, expected)):
        yield from (read_lines(name, block) for block in chain([opening], rest))
        return
    limits.check_width(name, len(layout.header))
    above = sum(map(len, islice(BytesIO(opening), layout.body_line)))
    body = _Body(name, layout)
    for block, following in pairwise(chain([opening[above:]], rest, [None])):
        yield body.read(block or b"", last=following is None)


class _Body:
    """The records below a header, block by block. One that is still open at a block's end waits for the next."""

    def __init__(self, name: str, layout: _Layout) -> None:
        self._name, self._layout = name, layout
        # Web of Science never quotes a cell, so there a quotation mark is always text.
        self._quoted = not (layout.separator == "\t" and {"PT", "TI", "UT"} <= set(layout.header))
        self._waiting, self._above = b"", layout.body_line
        self._after_damage = self._a_record_a_line = False

    def read(self, block: bytes, *, last: bool) -> Chunk:
        data, layout = self._waiting + block, self._layout
        unreadable: list[int] = []
        table, end = (None, 0) if self._after_damage else self._at_full_speed(data, last)
        if table is None:
            lines = data.decode().split("\n")
            rows, used = self._mended_rows(lines if last else lines[:-1], last, unreadable)
            table = pl.DataFrame(rows, _schema(layout), orient="row")
            end = len(data) - len("\n".join(lines[used:]).encode())
        self._waiting, self._above = data[end:], self._above + data.count(b"\n", 0, end)
        table = pl.DataFrame([unguarded(values) for values in with_header(table, layout.header)])
        format = "tsv" if layout.separator == "\t" else "csv"
        return Chunk(self._name, format, table, unreadable=unreadable, zone=layout.zone)

    def _at_full_speed(self, data: bytes, last: bool) -> tuple[pl.DataFrame | None, int]:
        """The table, unless a row is irregular, and how many bytes went into it."""
        layout = self._layout
        if not layout.spaced and not self._a_record_a_line:
            end = len(data) if last or not self._quoted else end_of_records(data)
            if (end or not data) and (table := _read_regular(data[:end], layout, self._quoted)) is not None:
                return table, end
        self._a_record_a_line = layout.separator == "\t" and _has_a_record_a_line(data, layout)
        return _read_regular(data, layout, quoted=False) if self._a_record_a_line else None, len(data)

    def _mended_rows(self, lines: list[str], last: bool, unreadable: list[int]) -> tuple[list[list[str | None]], int]:
        """Where quoting goes wrong, take that one line as it stands, and start afresh on the next.

        Returns the rows, and how many lines they used.
        """
        layout, width = self._layout, len(self._layout.header)
        rows: list[list[str | None]] = []
        start = read = 0
        while start < len(lines):
            first = start
            rest = (lines[number].replace("\r", " ") + "\n" for number in range(first, len(lines)))
            quote = '"' if self._quoted else None
            reader = csv.reader(
                rest, delimiter=layout.separator, quotechar=quote, strict=True, skipinitialspace=layout.spaced
            )
            try:
                for row in reader:
                    row = _with_funding_folded(row, layout.header)
                    # What follows a damaged line may be the rest of its record.
                    lone = len(row) == 1 and width >= _TOO_WIDE_FOR_ONE_CELL
                    too_short = len(row) < width and (self._after_damage or lone)
                    if "".join(row if too_short else row[width:]).strip():
                        break
                    self._after_damage = self._after_damage and len(row) < width
                    cells = [cell if cell or width == 1 else None for cell in row[:width]]
                    rows.append(cells + [None] * (width - len(row)))
                    start = first + reader.line_num
                else:
                    break
            except csv.Error:
                # A quote that no block closes within a record's length or two was never meant as one.
                open_at_the_end = not last and first + reader.line_num == len(lines)
                if open_at_the_end and sum(map(len, lines[start:])) <= _RECORDS_AWAITED * limits.RECORD_BYTES:
                    break
            read += reader.line_num
            if read > _REREADS * len(lines) + 10_000:
                raise GroundswellError(
                    f"{self._name}: quotation marks are left open on many lines. Export the file again."
                )
            as_it_stands = _cells_of_line(lines[start], layout)
            start += 1
            self._after_damage = len(as_it_stands) != width
            if self._after_damage:
                unreadable.append(self._above + start)
            else:
                rows.append([cell or None for cell in as_it_stands])
        return rows, start


def end_of_records(data: bytes) -> int:
    """Just past the last line end that lies outside quotes, if they are regular. `data` starts with a record."""
    end = data.rfind(b"\n") + 1
    quotes = data.count(b'"', 0, end)
    while quotes % 2:
        start = data.rfind(b"\n", 0, data.rfind(b'"', 0, end)) + 1
        quotes, end = quotes - data.count(b'"', start, end), start
    return end


def _layout(sample: str, separator: str, expected: Collection[str]) -> _Layout:
    reader = csv.reader(StringIO(sample.replace("\r", " ")), delimiter=separator, skipinitialspace=True)
    rows, ends = zip(*((row, reader.line_num) for row in islice(reader, ROWS_SEARCHED)), strict=True)
    found = find_header(rows, expected)
    header = found.names or [""]
    widths = [len(row) >= len(header) and not any(row[len(header) :]) for row in rows[found.body :] if row]
    regular = sum(widths) / max(len(widths), 1)
    line = sample.split("\n", ends[found.row])[ends[found.row] - 1]
    spaced = line.count(separator + " ") >= len(header) - 1 > 0
    known, titled = known_names(header, expected), any(rows[: found.row])
    return _Layout(separator, header, (0, *ends)[found.body], spaced, known, titled, regular, found.zone)


def _is_table(layout: _Layout) -> bool:
    """Without a suffix to say so, the content must leave no doubt: prose has commas too."""
    if len(layout.header) == 1:
        return bool(layout.known) and not layout.titled
    bare_names = any(layout.header) and all(re.fullmatch(r"[^\W\d][\w.-]*|", name) for name in layout.header)
    return layout.known >= 2 or (
        layout.regular >= 0.9 and (bool(layout.known) or bare_names or layout.separator == "\t")
    )


def read_lines(name: str, data: bytes) -> Chunk:
    lines = pl.Series("text", [data]).cast(pl.String).str.split("\n").explode().to_frame()
    return Chunk(name, "text", lines.filter(pl.col("text").str.strip_chars() != ""), "posts", {"text": "each line"})


def _schema(layout: _Layout) -> dict[str, pl.DataType]:
    return {str(position): pl.String() for position in range(len(layout.header))}


def _read_regular(records: bytes, layout: _Layout, quoted: bool) -> pl.DataFrame | None:
    """Read at full speed, or None if a row is irregular. Polars can join rows at a stray quote without saying so."""
    # A made-up header keeps Polars from judging the width by the first row, or taking the text for an archive.
    body = b"\n".join([layout.separator.join(_schema(layout)).encode(), records])
    if quoted and not _is_well_quoted(records, layout.separator):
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


def _is_well_quoted(records: bytes, separator: str) -> bool:
    """Whether quotation marks come in pairs that open and close a cell, or are doubled within one."""
    codes = np.frombuffer(b"\n%b\n" % records, np.uint8)
    marks = np.flatnonzero(codes == ord('"'))
    outside = np.append(codes[marks[::2] - 1], codes[marks[1::2] + 1])
    return len(marks) % 2 == 0 and not outside.tobytes().translate(None, f'"\n{separator}'.encode())


def _has_a_record_a_line(records: bytes, layout: _Layout) -> bool:
    lines = pl.read_lines(b"\n" + records).filter(pl.col("line") != "")["line"]
    return (lines.str.count_matches(layout.separator, literal=True) == len(layout.header) - 1).all()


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
