"""Events, sentiment and ideas from dated text."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from groundswell.errors import GroundswellError

if TYPE_CHECKING:
    from groundswell.io import ReadOptions, inspect
    from groundswell.jobs.events import EventDetector, EventsResult, LstmOptions, evaluate_events, events
    from groundswell.jobs.ideas import IdeasResult, PhraseTagger, evaluate_ideas, ideas, train_tagger
    from groundswell.jobs.sentiment import (
        GruOptions,
        LabelOptions,
        SentimentClassifier,
        SentimentResult,
        evaluate_sentiment,
        sentiment,
        train_sentiment,
    )
    from groundswell.watching import Alert, AlertPost, Watch, watch

# ONNX Runtime and the Hugging Face client read these as they load. Otherwise they report on their use, and the first
# stores a device id in the home folder.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"
__all__ = [
    "Alert",
    "AlertPost",
    "EventDetector",
    "EventsResult",
    "GroundswellError",
    "GruOptions",
    "IdeasResult",
    "LabelOptions",
    "LstmOptions",
    "PhraseTagger",
    "ReadOptions",
    "SentimentClassifier",
    "SentimentResult",
    "Watch",
    "evaluate_events",
    "evaluate_ideas",
    "evaluate_sentiment",
    "events",
    "ideas",
    "inspect",
    "sentiment",
    "train_sentiment",
    "train_tagger",
    "watch",
]

# Loaded on first use, so that `--help` and each job pay only for their own imports.
_HOMES = {
    "io": ("ReadOptions", "inspect"),
    "jobs.events": ("EventDetector", "EventsResult", "LstmOptions", "evaluate_events", "events"),
    "jobs.ideas": ("IdeasResult", "PhraseTagger", "evaluate_ideas", "ideas", "train_tagger"),
    "jobs.sentiment": (
        "GruOptions",
        "LabelOptions",
        "SentimentClassifier",
        "SentimentResult",
        "evaluate_sentiment",
        "sentiment",
        "train_sentiment",
    ),
    "watching": ("Alert", "AlertPost", "Watch", "watch"),
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"groundswell.{home}"), name)
    raise AttributeError(f"module 'groundswell' has no attribute {name!r}")
