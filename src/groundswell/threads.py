"""Threads that outlast their work. A new one learns Polars's patterns again, and leaves another heap behind."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from threading import current_thread
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_AT_A_TIME = 2
"""Polars spreads each task over the cores. A second one fills the gaps, and more would only take memory."""
_idle: defaultdict[tuple[int, str, int], list[ThreadPoolExecutor]] = defaultdict(list)


@contextmanager
def pool_for(purpose: str, threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that nobody else is using. The caller waits for all that it submits, unless it raises."""
    idle = _idle[os.getpid(), purpose, threads]  # A forked process has none of its parent's threads.
    try:
        pool = idle.pop()
    except IndexError:
        pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    except BaseException:
        pool.shutdown(cancel_futures=True)
        raise
    idle.append(pool)


def shared_map(function: Callable[[Item], Output], items: Sequence[Item], threads: int) -> Iterator[Output]:
    """Map in threads that all callers share, so that two at once take no more memory than one."""
    if len(items) < 2 or current_thread().name.startswith(__name__):  # One of them must not wait for the others.
        return map(function, items)
    return _shared(os.getpid(), threads).map(function, items)


@cache
def _shared(_process: int, threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, __name__)


def in_order(function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """Map in threads, never more than a few items ahead of the caller."""
    if isinstance(items, Sized) and len(items) == 1:
        yield from map(function, items)
        return
    waiting: deque[Future[Output]] = deque()
    with pool_for("batches", _AT_A_TIME) as pool:
        for item in items:
            waiting.append(pool.submit(copy_context().run, function, item))
            if len(waiting) > _AT_A_TIME:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
