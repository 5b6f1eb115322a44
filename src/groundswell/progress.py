"""How long work reports where it is. The library itself prints nothing."""

from collections.abc import Callable
from threading import Event

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


stopping = Event()
"""Set when the command line is told to stop. A signal reaches only the main thread, which waits for the others."""


def stop_if_asked() -> None:
    """For a worker thread to call between batches."""
    if stopping.is_set():
        raise KeyboardInterrupt
