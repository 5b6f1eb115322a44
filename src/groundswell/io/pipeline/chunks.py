"""The first stage of reading: each input, from front to back, into stored chunks of a bounded size."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import polars as pl

from groundswell.engine import KEY, Engine, Part, keep, sorted_run, task_progress
from groundswell.errors import GroundswellError
from groundswell.io import limits
from groundswell.io.chunk import LINES_LISTED, Chunk
from groundswell.io.columns.post_columns import check_for_text
from groundswell.io.columns.sample import sample_of
from groundswell.io.columns.values import continued, storable
from groundswell.io.formats.detection import Chunks, Input
from groundswell.io.options import ReadOptions
from groundswell.io.sources import files
from groundswell.io.sources.inputs import Source, inputs_of
from groundswell.threads import in_order

BATCH_ROWS = 120_000
_BLOCKS_IN_A_BATCH = 5
_ROWS_TO_JUDGE = 20

Item = TypeVar("Item")


@dataclass(frozen=True)
class StoredInput:
    sample: Chunk
    """What is true of the whole input. Its table has every column, but only a few rows."""
    chunks: list[Part]
    revisions: list[Part]
    """Sorted runs of the input's revisions, whose KEY is a hash of `post`."""
    origin: str
    """Unique in a run, even if a file is named twice."""

    @property
    def records(self) -> int:
        return sum(chunk.height for chunk in self.chunks)

    def whole(self) -> Chunk:
        table = continued([self.sample.table.clear(), *(chunk.read() for chunk in self.chunks)])
        return replace(self.sample, table=table)


@dataclass(frozen=True)
class Sampling:
    """How the rows are picked by which the columns of posts will be chosen."""

    options: ReadOptions
    must_be_posts: bool = False


def read_whole(
    source: Source, options: ReadOptions, expected: Collection[str], engine: Engine | None = None
) -> list[Chunk]:
    """Each file, frame or list as one chunk. `expected` are the column names by which a header is told from a title."""
    engine = (engine or Engine()).in_memory()
    return [input.whole() for input in stored_inputs(inputs_of(source, options, expected), engine, None)]


def stored_inputs(inputs: Sequence[Input], engine: Engine, sampling: Sampling | None) -> list[StoredInput]:
    """Workers read the files. Standard input and frames are read here."""
    if all(input.held for input in inputs):
        engine.in_memory()
    task = partial(_stored, sampling)
    named = [(number, input) for number, input in enumerate(inputs) if input.paths]
    from_files = iter(engine.map("Reading", task, named, pace="long"))
    stored: list[StoredInput] = []
    for number, input in enumerate(inputs):
        stored += next(from_files) if input.paths else engine.call(task, (number, input))
    limits.check_records(sum(input.records for input in stored))
    return stored


def in_batches(
    items: Iterable[Item], measure: Callable[[Item], tuple[int, int]], most_rows: int | None = None
) -> Iterator[list[Item]]:
    """Group neighbouring items into tasks of a bounded size. `measure` gives rows and bytes. There is always one."""
    batch: list[Item] = []
    rows = size = 0
    for item in items:
        height, added = measure(item)
        if batch and (
            rows + height > (most_rows or BATCH_ROWS) or size + added > _BLOCKS_IN_A_BATCH * files.BLOCK_BYTES
        ):
            yield batch
            batch, rows, size = [], 0, 0
        batch.append(item)
        rows, size = rows + height, size + added
    yield batch


def _stored(sampling: Sampling | None, numbered: tuple[int, Input]) -> list[StoredInput]:
    number, input = numbered
    return [_stored_file(chunks, f"{number}/{member}", sampling) for member, chunks in enumerate(input.files())]


def _stored_file(chunks: Chunks, origin: str, sampling: Sampling | None) -> StoredInput:
    def sampled(table: pl.DataFrame) -> pl.DataFrame:
        return sample_of(table, sampling.options.named_columns().get("date", ())) if sampling else table.clear()

    def store(chunk: Chunk) -> tuple[Chunk, list[Part]]:
        table = storable(chunk.table)
        for values in table:
            if values.dtype == pl.String:
                limits.check_record(
                    chunk.name, values.to_frame("cell").select(pl.first().str.len_bytes().max()).item() or 0
                )
        return replace(chunk, table=sampled(table)), [keep(rows) for rows in _bounded(table)]

    sample: Chunk | None = None
    kept: list[Part] = []
    unreadable: list[int] = []
    revisions, damaged, records = [], 0, 0
    unchecked = sampling if sampling and sampling.must_be_posts else None
    # One chunk is sampled and written while the next is parsed.
    for chunk, parts in in_order(store, chunks):
        if unchecked and sample and records > _ROWS_TO_JUDGE:
            check_for_text(sample, unchecked.options)  # Without a text, the rest of a long file need not be read.
            unchecked = None
        sample = replace(chunk, table=sampled(continued([sample.table, chunk.table]))) if sample else chunk
        if chunk.revisions is not None:
            placed = chunk.revisions.with_columns(pl.col("row").cast(pl.Int64) + records, origin=pl.lit(origin))
            revisions.append(sorted_run(placed.with_columns(pl.col("post").hash().alias(KEY))))
        kept += parts
        records += sum(part.height for part in parts)
        unreadable = (unreadable + chunk.unreadable)[:LINES_LISTED]
        damaged += chunk.damaged
        limits.check_width(chunk.name, sample.table.width)
        limits.check_records(records)
        task_progress("Reading", 0, 0)
    assert sample is not None
    if damaged > max(records, 2):
        raise GroundswellError(
            f"{sample.name}: {damaged:,} of its {damaged + records:,} records are damaged, the first at {sample.unit} "
            f"{unreadable[0]}. The rest would not stand for the file, so mend it or export it again."
        )
    sample = replace(sample, revisions=None, unreadable=unreadable, unlisted=damaged - len(unreadable))
    return StoredInput(sample, kept, revisions, origin)


def _bounded(table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    count = max(-(-table.height // BATCH_ROWS), round(table.estimated_size() / files.BLOCK_BYTES), 1)
    return table.iter_slices(-(-table.height // count) or 1)
