"""All that the command line prints: progress, summaries and errors."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from groundswell.cli.options import Output
from groundswell.errors import GroundswellError
from groundswell.progress import Progress, silent

if TYPE_CHECKING:
    from groundswell.result import Result

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def say(line: str = "", *, aside: bool = False) -> None:
    """Print one line, to standard error if `aside`. Users' text cannot steer the terminal."""
    typer.echo(_CONTROL.sub(" ", line), err=aside)


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on standard error that follows the current stage, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn()
    with bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        bar.add_task("Reading", total=None)

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description:
                bar.remove_task(bar.task_ids[0])
                bar.add_task(stage, total=None)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield show


def save(result: "Result", output: Output) -> None:
    """Save a result, then print its summary and where its report is."""
    from groundswell.result import REPORT

    with progress() as show:
        show("Writing", 0, 0)
        paths = result.save_files(output.folder, format=output.format, keep=output.keep)
    for note in result.run["reading_notes"]:
        say(note, aside=True)
    if skipped := result.run["skipped"]:
        say(f"Skipped: {counts(skipped)}.", aside=True)
    for line in result.summary():
        say(line)
    for name, path in paths.items():
        if path.name != name:
            say(f"{output.folder / name} is an input or holds your own work, so it stays. The new one is {path}.")
    say(f"Report: {paths[REPORT]}")


def counts(by_reason: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in by_reason.items())


@contextmanager
def plain_endings() -> Iterator[None]:
    """End without a traceback on a user's error, an interrupt or a closed pipe."""
    # As an exit, a polite kill lets half-written results be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except GroundswellError as error:
        say(str(error), aside=True)
        sys.exit(1)
    except MemoryError:
        say("There is not enough memory for this input. Split it, or close other programs.", aside=True)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more on its way out.
        sys.exit(1)
