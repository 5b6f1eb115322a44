"""Recognise a file by its content, and hand it to the reader of its format."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import polars as pl

from groundswell.corpus.files import read_file
from groundswell.corpus.formats import json_records
from groundswell.corpus.formats.delimited import read_delimited
from groundswell.corpus.options import ReadOptions
from groundswell.corpus.sheet import Sheet


@dataclass(frozen=True)
class Reader:
    options: ReadOptions
    expected: frozenset[str]

    def path(self, path: Path) -> Iterator[Sheet]:
        file = read_file(path)
        if file.data.startswith(b"PAR1"):
            yield Sheet(file.name, "parquet", pl.read_parquet(BytesIO(file.data)))
            return
        data = file.utf8(self.options.encoding)
        if not data.strip():
            yield Sheet(file.name, "text", pl.DataFrame())
        elif data.startswith(b"{"):
            unreadable: list[int] = []
            table = json_records.regular_table(file.name, data)
            if table is None:
                table = json_records.table_from_records(
                    file.name, json_records.line_values(file.name, data, unreadable)
                )
            yield Sheet(file.name, "jsonl", table, unreadable=unreadable)
        else:
            yield read_delimited(file.name, data, self.expected)
