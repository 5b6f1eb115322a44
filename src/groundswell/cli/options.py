"""The options that commands share, declared once.

    @app.command()
    @shared_options("posts")
    def job(posts: Posts, *, output: Output, read: "ReadOptions") -> None:
        with console.progress() as progress:
            result = groundswell.job(posts, read=read, progress=progress)
        console.save(result, output)

A parameter called `output` stands for -o, --format, --title, --cluster and --parts, one called `read` for the
reading options, and one called `device` for --device. Import ReadOptions only under TYPE_CHECKING, so that
--help stays quick.
"""

import functools
import inspect
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from groundswell.cli.flags import command_line
from groundswell.cli.start_up import defer_numpy_tools

Posts = Annotated[
    list[Path], typer.Argument(metavar="POSTS...", help="Files or folders of posts; - is standard input.")
]
Papers = Annotated[
    list[Path], typer.Argument(metavar="PAPERS...", help="Files or folders of papers; - is standard input.")
]
_SHARED = ("output", "read", "device")
Command = Callable[..., None]


@dataclass(frozen=True)
class Output:
    """Where results go. The folder has been checked, and no other run can write to it."""

    folder: Path
    format: str = "csv"
    keep: tuple[Path, ...] = ()
    """The paths that the command was given, which saving must leave alone."""
    cluster: str | None = None
    parts: Path | None = None
    title: str | None = None
    command: str = ""
    """What to type to run the job again."""


def _option(name: str, kind: Any, default: Any, *flags: str, **settings: Any) -> inspect.Parameter:
    annotation = Annotated[kind, typer.Option(*flags, **settings)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _reading(name: str, help: str, kind: Any = str | None, default: Any = None, **settings: Any) -> inspect.Parameter:
    return _option(name, kind, default, "--" + name.replace("_", "-"), help=help, rich_help_panel="Reading", **settings)


def _column(role: str, holds: str) -> inspect.Parameter:
    return _reading(f"{role}_column", f"The column that holds {holds}.", metavar="COL")


def _large(name: str, kind: Any, metavar: str, help: str) -> inspect.Parameter:
    return _option(name, kind, None, f"--{name}", metavar=metavar, help=help, rich_help_panel="Large inputs")


_OUTPUT = [
    _option("output", Path, inspect.Parameter.empty, "-o", "--output", metavar="DIR", help="The folder for results."),
    _option("format", Literal["csv", "parquet", "jsonl", "xlsx"], "csv", "--format", help="The format of the tables."),
    _option("title", str | None, None, "--title", metavar="TEXT", help="The report's title."),
    _large("cluster", str | None, "ADDRESS", "Spread the work over the Dask scheduler at this address."),
    _large(
        "parts",
        Path | None,
        "DIR",
        "Keep the run's parts here, so that the same command resumes. With --cluster, the default is inside -o.",
    ),
]
_DEVICE = _option(
    "device",
    Literal["auto", "cpu", "cuda"],
    "auto",
    "--device",
    help="Where networks run. auto trains on a GPU if there is one, and scores on the processor.",
)
_READING = {
    "posts": [
        _reading(
            "text_column", "The column that holds the text. Repeat it to join several.", list[str] | None, metavar="COL"
        ),
        _column("date", "the date"),
        _column("author", "the author"),
        _reading("date_zone", "The zone of times written without one, such as Europe/Paris.", metavar="ZONE"),
        _reading("include_private", "Also read private and direct posts.", bool, False),
    ],
    "papers": [
        _column("title", "the title"),
        _column("abstract", "the abstract"),
        _column("year", "the year"),
        _column("references", "the references"),
    ],
}
_READING_ANYTHING = [
    _column("id", "the id"),
    _reading("date_order", "How to read a date such as 03/04/2021.", Literal["dmy", "mdy", "ymd"] | None),
    _reading("encoding", "The encoding of all the files, if not UTF-8, such as cp1252.", metavar="NAME"),
    _reading("sheet", "The sheet of a workbook to read.", metavar="NAME"),
]


def shared_options(*kinds: Literal["posts", "papers"]) -> Callable[[Command], Command]:
    """Give a command the shared options. `kinds` says what it reads; with none, it gets the options for both."""
    reading = [option for kind in kinds or _READING for option in _READING[kind]] + _READING_ANYTHING

    def decorate(command: Command) -> Command:
        declared = inspect.signature(command).parameters
        parameters = [it.replace(kind=it.KEYWORD_ONLY) for it in declared.values() if it.name not in _SHARED]
        parameters += (_OUTPUT if "output" in declared else []) + (reading if "read" in declared else [])
        parameters += [_DEVICE] if "device" in declared else []
        parameters += [inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)]

        @functools.wraps(command)
        def run(context: typer.Context, **given: Any) -> None:
            from groundswell.io import ReadOptions
            from groundswell.io.output.folder import reserved

            defer_numpy_tools()
            if "output" in declared:
                chosen = {option.name: given.pop(option.name) for option in _OUTPUT}
                given["output"] = _output(given, command_line(context), **chosen)
            if "read" in declared:
                given["read"] = ReadOptions(**{option.name: given.pop(option.name) for option in reading})
            with reserved(given["output"].folder) if "output" in declared else nullcontext():
                command(**given)

        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _output(
    arguments: dict[str, Any],
    command: str,
    output: Path,
    format: str,
    title: str | None,
    cluster: str | None,
    parts: Path | None,
) -> Output:
    from groundswell.io.output.folder import PARTS, paths_in

    output = output.expanduser()
    parts = output / PARTS if parts is None and cluster is not None else parts
    return Output(output, format, tuple(paths_in(arguments)), cluster, parts, title, command)
