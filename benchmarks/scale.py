"""Time and peak memory of a job, from a large file of distinct posts to a finished report, stage by stage."""

import compileall
import json
import lzma
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import groundswell
from groundswell.io import write_table
from groundswell.io.sources.files import zstd
from recipes.common import parser

FORMATS = ("csv", "jsonl", "parquet", "reddit.zst")
_BATCH, _DAY, _START = 250_000, 86_400, 1_600_000_000

# The command itself, with a note of when each stage begins.
_TIMED_COMMAND = """
import contextlib, json, resource, sys, time
from groundswell.cli import console, main

stages = [("Starting", time.perf_counter())]
console.progress = lambda: contextlib.nullcontext(lambda stage, *_: stages.append((stage, time.perf_counter())))

try:
    main()
finally:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    stages.append(("", time.perf_counter()))
    print(json.dumps([stages, usage.ru_utime + usage.ru_stime, usage.ru_maxrss]))
"""


def tweets(data: Path) -> pl.DataFrame:
    """The distinct tweets of Sentiment140, each with whether its emoticon was a frown."""
    files = sorted(data.glob("sentiment/pool/sentiment140-*.tsv.xz"))
    lines = pl.concat(pl.read_lines(lzma.decompress(path.read_bytes())) for path in files)
    line = pl.col("line")
    posts = lines.select(text=line.str.replace(r"^\w+\t", ""), frown=line.str.starts_with("negative"))
    return posts.unique("text", keep="first", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)


def batch(pool: pl.DataFrame, count: int, first: int) -> pl.DataFrame:
    """Posts over 90 days. Each reuse of a tweet adds its own number, and one week draws more frowns, to make shifts."""
    number = pl.int_range(first, min(first + _BATCH, count), eager=True)
    posts = pool[number % len(pool)].with_columns(number=number, reuse=number // len(pool))
    place = pl.col("number")
    moved = pl.col("frown") & (place % 10 == 0)
    second = pl.when(moved).then(40 * _DAY + place * 7 * _DAY // count).otherwise(place * 90 * _DAY // count)
    return posts.select(
        id=(place + 10**17).cast(pl.String),
        date=pl.from_epoch(_START + second).dt.replace_time_zone("UTC"),
        text=pl.when(pl.col("reuse") > 0).then(pl.format("{} {}", "text", "reuse")).otherwise("text"),
        author=pl.format("user{}", place * 7919 % 100_003),
    )


def write_posts(data: Path, count: int, path: Path) -> None:
    pool = tweets(data)
    batches = [partial(batch, pool, count, first) for first in range(0, count, _BATCH)]
    if path.suffix != ".zst":
        write_table(batches, path)
        return
    with zstd.ZstdFile(path, "w") as file:
        for load in batches:
            comments = load().select(
                "id", "author", body="text", created_utc=pl.col("date").dt.epoch("s"), subreddit=pl.lit("all"), score=1
            )
            file.write(comments.write_ndjson().encode())


def measured(*arguments: object) -> str:
    started = time.perf_counter()
    command = [sys.executable, "-c", _TIMED_COMMAND, *map(str, arguments)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    seconds = time.perf_counter() - started
    marks, processor, kilobytes = json.loads(output.splitlines()[-1])
    stages: Counter[str] = Counter()
    for (stage, start), (_, end) in pairwise(marks):
        stages[stage] += end - start
    parts = ", ".join(f"{stage} {spent:.1f}" for stage, spent in stages.items() if spent >= 0.05)
    return f"{seconds:.2f} s ({processor:.1f} s of CPU), {kilobytes * 1024 / 1e9:.2f} GB. {parts}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--posts", type=int, nargs="+", default=[10_000_000])
    options.add_argument("--formats", nargs="+", choices=FORMATS, default=["csv"])
    options.add_argument("--job", default="sentiment --model fast", help="the command and its options")
    arguments = options.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(Path(groundswell.__file__).parent, quiet=2)  # As an installation does.
    for count in arguments.posts:
        for format in arguments.formats:
            if not (path := arguments.work / f"posts-{count}.{format}").exists():
                # In a process of its own, since a child's peak memory starts from its parent's.
                with get_context("spawn").Pool(1) as pool:
                    pool.apply(write_posts, (arguments.data, count, aside := path.with_name(f"new-{path.name}")))
                aside.replace(path)
            with TemporaryDirectory(dir=arguments.work) as folder:
                figures = measured(*arguments.job.split(), path, "-o", folder)
                report = Path(folder, "report.html").stat().st_size
            sizes = f"{path.stat().st_size / 1e6:,.0f} MB; report {report / 1e6:.1f} MB"
            print(f"{count:,} posts, {format} ({sizes}): {figures}", flush=True)


if __name__ == "__main__":
    main()
