"""Runs a job as tasks over parts of its input, in this process or on a cluster. It knows no job and no format."""

from groundswell.engine.gathering import fold, take_rows
from groundswell.engine.parts import PARTS_FOLDER, Part
from groundswell.engine.shuffle import KEY, Partition, hash_edges, repartition, sorted_run
from groundswell.engine.tasks import Cluster, Engine, keep, open_engine, task_progress

__all__ = [
    "KEY",
    "PARTS_FOLDER",
    "Cluster",
    "Engine",
    "Part",
    "Partition",
    "fold",
    "hash_edges",
    "keep",
    "open_engine",
    "repartition",
    "sorted_run",
    "take_rows",
    "task_progress",
]
