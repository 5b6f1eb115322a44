"""What the results of all jobs share: the record of the run, saving, and showing in a notebook."""

import html
import json
import platform
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, is_dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from groundswell import report
from groundswell.io import write_table
from groundswell.io.assembly.corpus import Account
from groundswell.io.output.folder import REPORT, paths_in, publish
from groundswell.io.output.tables import Batches, check_format
from groundswell.progress import Progress, silent

_PACKAGES = ("groundswell", "polars", "numpy", "onnxruntime")


def run_record(job: str, corpus: Account, options: Mapping[str, Any], **facts: Any) -> dict[str, Any]:
    """The content of run.json. Put every file that the job read in `options`: saving never replaces those."""
    versions = {"python": platform.python_version(), **{name: import_module(name).__version__ for name in _PACKAGES}}
    record = {"job": job, **corpus.account(), "options": dict(options), **facts, "versions": versions}
    return dict(json.loads(json.dumps(record, default=_plain)))


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, pl.DataFrame) or hasattr(value, "iloc"):
        return f"a frame of {len(value)} rows"
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


@dataclass(frozen=True)
class Result(ABC):
    """Each job's result adds its tables as fields."""

    run: dict[str, Any]

    @abstractmethod
    def tables(self) -> dict[str, pl.DataFrame]:
        """The tables to write, by name."""

    def tables_to_write(self) -> Mapping[str, pl.DataFrame | Batches]:
        """The same, but a table that may not fit in memory comes in batches."""
        return self.tables()

    @abstractmethod
    def page(self) -> report.Page:
        """What the report shows."""

    @abstractmethod
    def summary(self) -> list[str]:
        """The main findings, a line each."""

    def write_extras(self, folder: Path) -> None:  # noqa: B027
        """Write whatever else belongs to the result, such as a model, into an empty folder."""

    def save(self, folder: str | Path, *, format: str = "csv", title: str | None = None) -> Path:
        """Write the tables, report.html and run.json, and return the report's path. `title` heads the report."""
        return self.save_files(folder, format=format, title=title)[REPORT]

    def save_files(
        self,
        folder: str | Path,
        *,
        format: str = "csv",
        title: str | None = None,
        command: str = "",
        keep: Collection[Path] = (),
        progress: Progress = silent,
    ) -> dict[str, Path]:
        """Save, and return where each file went.

        This job's earlier results are replaced. Inputs, paths in `keep`, other jobs' results, and files that were
        changed or are not ours all stay. A new file that would take the name of one is numbered, as in to_label-2.csv.
        `command` is the command line that the report shows, for running the job again with the reader's answers.
        """
        check_format(format)
        folder = Path(folder).expanduser()

        def write(aside: Path) -> None:
            for name, table in self.tables_to_write().items():
                write_table(table, aside / f"{name}.{format}", progress)
            progress("Writing the report", 0, 0)
            page = self.page()
            page = replace(page, title=title or page.title, command=command)
            (aside / REPORT).write_text(report.render(page), encoding="utf-8", newline="\n")
            self.write_extras(aside)

        inputs = [*keep, *paths_in([[entry["name"] for entry in self.run["inputs"]], self.run["options"]])]
        return {name: folder / given for name, given in publish(folder, write, self.run, inputs).items()}

    def _repr_html_(self) -> str:
        page = html.escape(report.render(self.page()))
        allowed = "allow-scripts allow-popups allow-popups-to-escape-sandbox allow-downloads"
        style = "width:100%;height:720px;border:0"
        return f'<iframe srcdoc="{page}" sandbox="{allowed}" title="Groundswell report" style="{style}"></iframe>'
