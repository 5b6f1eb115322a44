"""Time reading a million posts, beside Polars merely parsing the same file."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

from groundswell.corpus import read_posts
from recipes.common import parser

POSTS = 1_000_000


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    started = time.process_time()
    read(path)
    return time.process_time() - started


def main() -> None:
    tweets = pl.read_ndjson(parser(__doc__).parse_args().data / "sentiment/airline/test.jsonl.gz")
    number = pl.int_range(POSTS)
    posts = tweets.sample(POSTS, with_replacement=True, seed=0).select(
        id=(number + 10**17).cast(pl.String),
        date=pl.from_epoch(1_500_000_000 + 10 * number).dt.to_string("%Y-%m-%dT%H:%M:%SZ"),
        text="text",
        topic="topic",
    )
    formats = {"csv": (posts.write_csv, pl.read_csv), "jsonl": (posts.write_ndjson, pl.read_ndjson)}
    with tempfile.TemporaryDirectory() as folder:
        for format, (write, parse) in formats.items():
            write(path := Path(folder, f"posts.{format}"))
            ours, bare = (min(cpu_seconds(read, path) for _ in range(2)) for read in (read_posts, parse))
            print(f"{format}: {path.stat().st_size / 1e6:.0f} MB, {ours:.1f} CPU seconds; Polars alone {bare:.1f}")


if __name__ == "__main__":
    main()
