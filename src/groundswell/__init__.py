"""Events, sentiment and ideas from dated text."""

import os
from typing import TYPE_CHECKING, Any

from groundswell.errors import GroundswellError
from groundswell.public import public_name

if TYPE_CHECKING:
    from groundswell.io import ReadOptions, inspect
    from groundswell.jobs.events.detection.detector import EventDetector
    from groundswell.jobs.events.evaluate import evaluate_events
    from groundswell.jobs.events.paper.lstm import LstmOptions
    from groundswell.jobs.events.pipeline.job import events
    from groundswell.jobs.events.result import EventsResult
    from groundswell.jobs.ideas.extraction.tagger import PhraseTagger
    from groundswell.jobs.ideas.labelled import evaluate_ideas, train_tagger
    from groundswell.jobs.ideas.pipeline import ideas
    from groundswell.jobs.ideas.result import IdeasResult
    from groundswell.jobs.sentiment.classifier.estimator import SentimentClassifier
    from groundswell.jobs.sentiment.evaluation import evaluate_sentiment
    from groundswell.jobs.sentiment.labelled import LabelOptions
    from groundswell.jobs.sentiment.paper.options import GruOptions
    from groundswell.jobs.sentiment.pipeline import sentiment
    from groundswell.jobs.sentiment.result import SentimentResult
    from groundswell.jobs.sentiment.training import train_sentiment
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


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    return public_name(__name__, name)
