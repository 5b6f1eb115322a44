"""Run a function over the parts of an input, one stage after another."""

import math
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

import polars as pl

from groundswell.engine import keys, receipts, scratch
from groundswell.engine.parts import PARTS_FOLDER, Part, PartStore
from groundswell.errors import GroundswellError
from groundswell.progress import Progress, silent
from groundswell.threads import in_order

Item = TypeVar("Item")
Output = TypeVar("Output")

ROOM = 384 * 2**20
"""The bytes of parts that stay in memory before the rest go to files."""


class DaskClient(Protocol):
    @property
    def scheduler_info(self) -> Any: ...


Cluster = str | DaskClient
"""A Dask scheduler's address, or a client."""
ClusterMap = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


@dataclass(frozen=True)
class _Stage:
    store: PartStore
    name: str
    progress: Progress = silent


_running: ContextVar[_Stage] = ContextVar("the stage of the running task")


def keep(frame: pl.DataFrame, rows_in_a_group: int | None = None) -> Part:
    """Within a task, set aside a frame that is too large to return as it is."""
    stage = _running.get()
    return stage.store.put(frame, stage.name, rows_in_a_group)


def task_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` for a long task to report to. It moves the bar of the whole stage."""
    _running.get().progress(stage, done, total)


class Engine:
    """Runs tasks. With a `folder`, every part is a file there, and a task that an earlier run finished is not rerun.

    A task is a module-level function, or a `partial` of one, whose result depends on its arguments alone. It returns
    frames, parts, JSON values, and lists, tuples, dictionaries or dataclasses of those.
    """

    def __init__(
        self, folder: Path | None = None, progress: Progress = silent, cluster_map: ClusterMap | None = None
    ) -> None:
        self.progress, self._cluster_map, self.resumable = progress, cluster_map, folder is not None
        place = folder.absolute() / PARTS_FOLDER if folder else scratch.new_folder()
        if folder is None:
            weakref.finalize(self, scratch.remove, place)
        self._store = PartStore(place, 0 if self.in_files else ROOM, self.resumable)

    @property
    def on_cluster(self) -> bool:
        return self._cluster_map is not None

    @property
    def in_files(self) -> bool:
        """Whether even the smallest part is a file."""
        return self.resumable or self.on_cluster

    def in_memory(self) -> "Engine":
        """Keep parts in memory where possible: for an input that is held whole anyway, files would save nothing."""
        self._store.room = 0 if self.in_files else math.inf
        return self

    def call(self, function: Callable[..., Output], *arguments: Any) -> Output:
        """Call a function that uses `keep`, in this process and never from the cache."""
        return _within(_Stage(self._store, "driver", self.progress), function, *arguments)

    def keep(self, frame: pl.DataFrame) -> Part:
        return self.call(keep, frame)

    def discard(self, parts: Iterable[Part]) -> None:
        """Free the files of parts that no later stage reads, unless a later run may."""
        for part in () if self.resumable else parts:
            if isinstance(part.place, Path):
                part.place.unlink(missing_ok=True)

    def map(
        self,
        name: str,
        task: Callable[[Item], Output],
        items: Sequence[Item],
        *,
        sizes: Sequence[int] | None = None,
        pace: Literal["brief", "long"] = "brief",
    ) -> list[Output]:
        """Each item's result, in order. In one process, long tasks run one by one and report to `task_progress`."""
        key = keys.key_of(keys.software(), task) if self.resumable else ""
        stage = _Stage(self._store, f"{name.lower().replace(' ', '-')}-{key}")
        sizes = sizes or [1] * len(items)
        keyed = [(keys.key_of(item) if self.resumable else "", item) for item in items]
        results: list[Output] = []
        done, total = 0, sum(sizes)

        def within_task(_: str, steps: int, of: int) -> None:
            self.progress(name, done + sizes[len(results)] * steps // max(of, 1), total)

        if self._cluster_map:
            with self._store.writing(stage.name):
                coming = self._cluster_map(partial(_on_worker, keys.software(), task, stage), keyed)
        elif pace == "long" or len(items) == 1:
            coming = map(partial(_run, task, replace(stage, progress=within_task)), keyed)
        else:
            coming = in_order(partial(_run, task, stage), keyed)
        self.progress(name, 0, total)
        for size, result in zip(sizes, coming, strict=True):
            results.append(result)
            self.progress(name, done := done + size, total)
        return results


@contextmanager
def open_engine(cluster: Cluster | None, parts: str | Path | None, progress: Progress) -> Iterator[Engine]:
    """An engine that uses the cluster, if there is one. Afterwards it and its parts still work, in this process."""
    with ExitStack() as stack:
        cluster_map = None
        if cluster is not None:
            from groundswell.engine.cluster import connected

            cluster_map = stack.enter_context(connected(cluster, progress))
        engine = Engine(None if parts is None else Path(parts).expanduser(), progress, cluster_map)
        yield engine
    engine.progress, engine._cluster_map = silent, None


def _within(stage: _Stage, function: Callable[..., Output], *arguments: Any) -> Output:
    token = _running.set(stage)
    try:
        return function(*arguments)
    finally:
        _running.reset(token)


def _run(task: Callable[[Item], Output], stage: _Stage, keyed: tuple[str, Item]) -> Output:
    key, item = keyed
    make = partial(_within, stage, task, item)
    return receipts.once(stage.store, stage.name, key, make) if key else make()


def _on_worker(software: str, task: Callable[[Item], Output], stage: _Stage, keyed: tuple[str, Item]) -> Output:
    if software != keys.software():
        raise GroundswellError(
            "A worker has other versions of Groundswell or its libraries than this machine, or another kind of "
            "processor. Start the workers from the same environment."
        )
    if not (stage.store.folder / stage.name).is_dir():
        raise GroundswellError(
            f"{stage.store.folder}: a worker cannot see this folder. Name one that every machine shares with `parts`."
        )
    return _run(task, stage, keyed)
