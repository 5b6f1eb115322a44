"""Threads that outlast their work. A new one learns Polars's patterns again, and leaves another heap behind."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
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
