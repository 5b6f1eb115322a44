"""Running ONNX graphs on every core."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from groundswell.errors import GroundswellError
from groundswell.threads import pool_for

Batch = TypeVar("Batch")
Output = TypeVar("Output")
BLOCK_ROWS = 32


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """A session that keeps to its caller's thread: a batch on each core beats one batch split across cores."""
    onnxruntime.disable_telemetry_events()  # Some builds for Windows ignore the variable that the package sets.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        # The fused add-and-normalise kernel is several times slower than its two parts.
        return onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise GroundswellError("The model's network is damaged. Copy or train the model again.") from error


def equal_length_batches(lengths: Sequence[int], steps: int) -> list[list[int]]:
    """Group positions by length, about `steps` steps a batch, so that nothing is padded."""
    by_length = defaultdict(list)
    for position, length in enumerate(lengths):
        by_length[length].append(position)
    batches = []
    for length, positions in by_length.items():
        size = max(1, steps // max(1, length))
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    return batches


def product(rows: NDArray[np.float32], matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """`rows @ matrix`, in blocks too small to wake BLAS's threads, which would then spin on the cores that we need."""
    whole = len(rows) // BLOCK_ROWS * BLOCK_ROWS
    blocks = rows[:whole].reshape(-1, BLOCK_ROWS, len(matrix)) @ matrix
    return np.concatenate([blocks.reshape(whole, matrix.shape[1]), rows[whole:] @ matrix])


def on_all_cores(work: Callable[[Batch], Output], batches: Sequence[Batch]) -> Iterator[Output]:
    """Map `work` over `batches` in order, a thread to a core."""
    if len(batches) == 1:  # Starting a thread would take as long as a short text does.
        yield work(batches[0])
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with pool_for("cores", cores or 1) as pool:
        yield from pool.map(work, batches)
