"""The command line. Importing a command's module registers it."""

import atexit
import gc
import os
import sys

from groundswell.cli import demo, events, ideas, inspect, sentiment, watch  # noqa: F401
from groundswell.cli.app import app, only
from groundswell.cli.console import plain_endings

__all__ = ["app", "main"]


def main() -> None:
    # Searching the libraries' many objects for garbage, while they load, costs a fifth of a short run.
    gc.set_threshold(200_000)
    # A thread that returns from a model otherwise waits 5 ms for one that runs Python, and its core stands idle.
    sys.setswitchinterval(0.0005)
    status: list[object] = []
    atexit.register(_leave, status)  # It runs after those that libraries go on to register.
    # Idle BLAS threads otherwise spin for a tenth of a second after each product, on the cores that the models need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    try:
        with plain_endings():
            only("".join(sys.argv[1:2]))(prog_name="groundswell")
    except SystemExit as ending:
        status.append(ending.code)
        raise


def _leave(status: list[object]) -> None:
    """After a run that went well, skip the freeing of every module and model, which the system does at once."""
    if status == [0]:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
