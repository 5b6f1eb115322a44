"""What recipes and benchmarks share: where the data is, how it is read, and progress lines."""

import argparse
import gzip
import json
import sys
import time
from pathlib import Path
from typing import Any

from groundswell.progress import Progress

Row = dict[str, Any]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    arguments.add_argument("--work", type=Path, default=Path("work"), help="a folder for checkpoints")
    return arguments


def read_rows(*paths: Path) -> list[Row]:
    return [json.loads(line) for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()]


def progress_lines(seconds: float = 20) -> Progress:
    """Progress for a log file: a line on standard error every so often."""
    started = shown = time.monotonic()

    def show(stage: str, done: int, total: int) -> None:
        nonlocal shown
        if done == total or time.monotonic() - shown > seconds:
            shown = time.monotonic()
            print(f"{shown - started:6.0f} s  {stage}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    return show
