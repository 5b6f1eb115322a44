"""Frames that tasks hand to each other: in memory while they are few, and Parquet files beyond that."""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from groundswell.errors import GroundswellError

PARTS_FOLDER = "groundswell-parts"
"""Within the folder that the user names. Its name keeps the parts from being read as an input."""
_BYTES_FOR_A_STRING = 16
"""Beside its characters. Polars leaves them out of a frame's size."""


@dataclass(frozen=True, eq=False)
class Part:
    place: pl.DataFrame | Path
    height: int
    size: int
    """In bytes, once loaded."""
    checksum: str = ""
    """Of the file, in a run that can be resumed."""

    def scan(self) -> pl.LazyFrame:
        if isinstance(self.place, pl.DataFrame):
            return self.place.lazy()
        return pl.scan_parquet(self.place, glob=False, hive_partitioning=False)

    def read(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        wanted = pl.all() if columns is None else pl.selectors.by_name(columns)
        if isinstance(self.place, pl.DataFrame):
            return self.place if columns is None else self.place.select(wanted)
        with readable([self]):
            return self.scan().select(wanted).collect(engine="in-memory")


@contextmanager
def readable(parts: Sequence[Part]) -> Iterator[None]:
    """Turn a failure to read the files of `parts` into an error for the user."""
    try:
        yield
    except (OSError, pl.exceptions.ComputeError) as error:
        files = [part.place for part in parts if isinstance(part.place, Path)]
        if not files:
            raise
        raise GroundswellError(
            f"{files[0].parents[1]}: a part of this run is missing or damaged. Remove the folder, and run it again."
        ) from error


@dataclass
class PartStore:
    """Where new parts go: a folder with a subfolder for each stage."""

    folder: Path
    room: float
    """How many more bytes may stay in memory."""
    resumable: bool

    def put(self, frame: pl.DataFrame, stage: str, rows_in_a_group: int | None = None) -> Part:
        size = int(frame.estimated_size())
        held = size + _BYTES_FOR_A_STRING * frame.height * frame.dtypes.count(pl.String())
        if held < self.room:
            self.room -= held
            return Part(frame, frame.height, size)
        self.room = 0  # A few rows cut from a large frame keep all of it in memory.
        # A name of its own for each attempt, since a worker that was given up for dead may still be writing.
        path = self.folder / stage / f"{uuid.uuid4().hex}.parquet"
        with self.writing(stage):
            # Packing takes three times as long as writing, which pays only for parts that stay.
            packing: Literal["lz4", "uncompressed"] = "lz4" if self.resumable else "uncompressed"
            frame.write_parquet(
                path, compression=packing, statistics=bool(rows_in_a_group), row_group_size=rows_in_a_group
            )
            checksum = hashlib.sha256(path.read_bytes()).hexdigest() if self.resumable else ""
        return Part(path, frame.height, size, checksum)

    @contextmanager
    def writing(self, stage: str) -> Iterator[None]:
        """Make the stage's folder, and turn a failure to write there into an error for the user."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.folder / stage).mkdir(exist_ok=True)
            yield
        except (OSError, pl.exceptions.ComputeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise GroundswellError(
                f"{self.folder}: cannot keep the run's parts here ({reason}). Make room, or name a folder with `parts`."
            ) from error
