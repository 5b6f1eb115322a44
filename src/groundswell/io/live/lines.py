"""Bytes that may be cut anywhere, as whole records: JSON Lines, a table with a header, or a post on each line."""

import codecs
import csv
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from groundswell.errors import GroundswellError
from groundswell.io import limits
from groundswell.io.chunk import Chunk
from groundswell.io.columns.names import find_all
from groundswell.io.columns.post_columns import EXPECTED
from groundswell.io.formats.detection import holds_lines
from groundswell.io.formats.json_files import json_chunks
from groundswell.io.formats.json_values import is_json, line_values
from groundswell.io.formats.tables.delimited import delimited_chunks, end_of_records, read_lines, table_layout
from groundswell.io.live.posts import Arrivals, PostReader
from groundswell.io.options import ReadOptions, expected_keys

_OPENING_BYTES = _LONGEST_OPEN_RECORD = 2**16
_LINES_TO_JUDGE, _SAMPLED = 5, 30
_OPENING_QUOTE = re.compile(rb'(?:.*[,;\t|] ?)?"')
_DATE_CELL = re.compile(r"\s*(?:\d+[-/.]\d+[-/.]\d+|\d{9})")


def can_grow(path: Path) -> bool:
    """Whether a `LineReader` can follow this file. Any other must be read whole."""
    if path.is_dir():
        return False
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES).lstrip(b"\0").removeprefix(codecs.BOM_UTF8)
    is_list = path.suffix.lower() == ".json" and opening.lstrip().startswith(b"[")
    has_old_line_ends = b"\n" not in opening and b"\r" in opening[:-1]
    return not is_list and not has_old_line_ends and holds_lines(path.name, opening)


class LineReader:
    """`saved` is what an earlier reader of the same input learnt. `prefilter` may drop JSON lines before parsing."""

    def __init__(
        self,
        name: str,
        options: ReadOptions,
        notify: Callable[[str], None],
        saved: dict[str, Any] | None = None,
        prefilter: Callable[[bytes], bytes] = bytes,
    ) -> None:
        saved = saved or {}
        self._name, self._prefilter, self._encoding = name, prefilter, options.encoding or "utf-8"
        try:
            keeps_line_ends = b"\n".decode(self._encoding, "ignore") == "\n"
        except LookupError:
            keeps_line_ends = False
        if not keeps_line_ends:
            raise GroundswellError(
                f"A stream cannot be read as \"{self._encoding}\". Try `encoding='cp1252'`, or UTF-8."
            )
        self._expected = expected_keys(options, EXPECTED)
        options = replace(options, date_order=options.date_order or saved.get("date_order"))
        self._posts = PostReader(name, options, notify, saved.get("count", 0))
        self._is_json: bool = saved.get("is_json", False)
        self._header: bytes = saved.get("header", "").encode()
        self._at_start: bool = saved.get("is_fresh", True)
        self._is_overlong: bool = saved.get("is_overlong", False)
        self._unfinished = self._json_sample = b""

    def saved(self) -> dict[str, Any]:
        """What a later reader needs, with no content of any record. It must get the last `unfinished` bytes again."""
        return {
            "count": self._posts.count,
            "date_order": self._posts.options.date_order,
            "header": self._header.decode(),
            "is_json": self._is_json,
            "is_fresh": self._at_start,
            "is_overlong": self._is_overlong,
            "unfinished": len(self._unfinished),
        }

    def start_next_file(self) -> Arrivals:
        """Returns the last posts of the old file. The new one may have a header and columns of its own."""
        last = self.read(b"", final=True)
        self._at_start, self._is_overlong, self._json_sample, self._posts.columns = True, False, b"", None
        return last

    def read(self, data: bytes, *, final: bool = False) -> Arrivals:
        """The records that are now whole. An unfinished one waits for the next call, unless this is the last."""
        if self._is_overlong:
            _, ending, data = data.partition(b"\n")
            self._is_overlong = not ending
        data = self._unfinished + data
        if self._at_start:
            data = data.removeprefix(codecs.BOM_UTF8)
            # A header cannot be told from a post until a line follows it.
            is_enough = final or data.lstrip().count(b"\n") >= 2 or len(data) > _OPENING_BYTES
            if not is_enough and not self._is_json_record(data.partition(b"\n")[0]):
                self._unfinished = data
                return Arrivals()
            data = self._below_header(data)
        end = len(data) if final else self._end_of_records(data)
        try:
            arrivals = self._read_whole(data[:end])
        except GroundswellError as error:
            # The first few records may be notices, and not posts.
            if final or data.count(b"\n") >= _LINES_TO_JUDGE:
                raise
            self._posts.note_once(f"{error} Waiting for more lines.", "columns")
            arrivals, end = Arrivals(), 0
        self._unfinished = data[end:]
        if len(self._unfinished) > limits.RECORD_BYTES:
            self._unfinished, self._is_overlong = b"", True
            self._posts.note_damage("an overlong line")
            return replace(arrivals, damaged=arrivals.damaged + 1)
        return arrivals

    def _below_header(self, data: bytes) -> bytes:
        """Learn the format from a file's opening, and return the file without its header, if it has one."""
        if not holds_lines(self._name, data[:_OPENING_BYTES]):
            raise GroundswellError(
                f"{self._name}: not a record a line, in UTF-8. Unpack or convert it, or name its file."
            )
        self._at_start = False
        opening = self._utf8(data[: data.rfind(b"\n", 0, _OPENING_BYTES) + 1], "replace")
        if self._is_json or not opening.strip() or is_json(self._name, opening.decode()):
            return data
        layout = table_layout(self._name, opening, self._expected)
        if not layout or (self._posts.count and not layout.known):  # A rotated file may go on under the old header.
            return data
        self._header = b"".join(line + b"\n" for line in opening.split(b"\n")[: layout.body_line])
        return data.split(b"\n", layout.body_line)[-1]

    def _end_of_records(self, data: bytes) -> int:
        end = data.rfind(b"\n") + 1
        if not self._header:
            # Some writers put the line end before each record. An object that closes is whole without one.
            return len(data) if data.endswith(b"}") and self._is_json_record(data[end:]) else end
        outside_quotes = end_of_records(data)
        is_open = end - outside_quotes < _LONGEST_OPEN_RECORD and _OPENING_QUOTE.match(data, outside_quotes)
        return outside_quotes if is_open and not self._ends_in_rows(data[outside_quotes:]) else end

    def _ends_in_rows(self, data: bytes) -> bool:
        """For a record with an open quote: whether whole rows follow it, which shows that the quote will not close."""
        _, *lines = self._utf8(data, "replace").decode().replace("\r", " ").split("\n")
        layout = table_layout("stream.csv", self._header, self._expected)
        if not layout or len(lines) < 2 or lines.pop():
            return False
        rows = [next(csv.reader([line], delimiter=layout.separator), []) for line in lines[-2:]]
        fit = [len(row) == len(layout.header) for row in rows]
        return fit[-1] and (fit == [True, True] or any(map(_DATE_CELL.match, rows[-1])))

    def _read_whole(self, data: bytes) -> Arrivals:
        try:
            lines, undecodable = self._utf8(data), 0
        except UnicodeError:
            each = [self._utf8(line + b"\n", "ignore") for line in data.split(b"\n") if self._decodes(line)]
            lines, undecodable = b"".join(each), data.count(b"\n") + 1 - len(each)
            self._posts.note_damage(f"a line that is not {self._encoding} text (see `encoding`)")
        if not self._header and not self._is_json:
            self._is_json = is_json(self._name, lines[:_OPENING_BYTES].decode(errors="ignore"))
        arrivals = self._posts.read(self._prefilter(lines) if self._is_json else lines, self._parse)
        return replace(arrivals, damaged=arrivals.damaged + undecodable)

    def _parse(self, lines: bytes) -> Chunk:
        if self._header:
            return list(delimited_chunks(f"{self._name}.csv", self._header, [lines], self._expected))[-1]
        if not self._is_json:
            return read_lines(self._name, lines)
        # The first records that hold a post tell the shape of all. Twice over, as one line would be a whole document.
        try:
            values = islice(line_values(self._name, lines, []), _SAMPLED)
            sample = self._json_sample or b"".join(orjson.dumps(value) + b"\n" for _, value in values) * 2
        except orjson.JSONEncodeError as error:
            raise limits.too_deep(self._name) from error
        if not sample:
            return Chunk(
                self._name, "jsonl", pl.DataFrame(), unlisted=sum(map(bool, map(bytes.strip, lines.splitlines())))
            )
        named = list(chain(*self._posts.options.named_columns().values()))
        chunk = list(json_chunks(self._name, sample, [lines], self._expected, named))[-1]
        if chunk.kind == "posts" or find_all(chunk.table.columns, self._expected):
            self._json_sample = sample
        return chunk

    def _is_json_record(self, line: bytes) -> bool:
        try:
            return any(line_values(self._name, line, []))
        except GroundswellError:
            return False

    def _utf8(self, data: bytes, errors: str = "strict") -> bytes:
        return data.decode(self._encoding, errors).encode().replace(b"\r\n", b"\n")

    def _decodes(self, line: bytes) -> bool:
        return self._utf8(line, "ignore") == self._utf8(line, "replace")
