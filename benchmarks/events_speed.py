"""Time and peak memory of the command, from a file of distinct real posts to a finished report."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from groundswell.jobs.events.wording import wording
from recipes.common import parser

SOURCES = ("security_accounts/*", "power_outages/*", "crisislex_t6/*.jsonl.gz", "hackernews/*keyword*")


def timed(*arguments: object) -> str:
    started = time.perf_counter()
    process = subprocess.Popen(
        [Path(sys.executable).with_name("groundswell"), *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, processor = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return "failed" if status else f"{seconds:.1f} s ({processor:.0f} s of CPU), {usage.ru_maxrss / 1e6:.2f} GB"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--posts", type=int, nargs="+", default=[1_000, 100_000])
    options.add_argument("--methods", nargs="+", default=["encoder", "lstm"])
    arguments = options.parse_args()
    events = arguments.data / "events"
    schema = dict.fromkeys(("id", "date", "text"), pl.String)
    posts = pl.concat(pl.read_ndjson(path, schema=schema) for source in SOURCES for path in sorted(events.glob(source)))
    posts = posts.filter(wording(pl.col("text")).is_first_distinct())
    for count in arguments.posts:
        with TemporaryDirectory() as folder:
            posts.sample(count, seed=0).write_csv(file := Path(folder, "posts.csv"))
            for method in arguments.methods:
                seeds = events / "incidents/seeds.csv"
                print(
                    f"{method}, {count:,} posts:",
                    timed("events", file, "--seeds", seeds, "--method", method, "-o", Path(folder, method)),
                    flush=True,
                )


if __name__ == "__main__":
    main()
