"""Where each public name lives. It is loaded on first use, so that `--help` and each job pay only for their imports."""

from importlib import import_module
from typing import Any

_HOMES = {
    "io": ("ReadOptions", "inspect"),
    "jobs.events.detection.detector": ("EventDetector",),
    "jobs.events.evaluate": ("evaluate_events",),
    "jobs.events.paper.lstm": ("LstmOptions",),
    "jobs.events.pipeline.job": ("events",),
    "jobs.events.result": ("EventsResult",),
    "jobs.ideas.extraction.tagger": ("PhraseTagger",),
    "jobs.ideas.labelled": ("evaluate_ideas", "train_tagger"),
    "jobs.ideas.pipeline": ("ideas",),
    "jobs.ideas.result": ("IdeasResult",),
    "jobs.sentiment.classifier.estimator": ("SentimentClassifier",),
    "jobs.sentiment.evaluation": ("evaluate_sentiment",),
    "jobs.sentiment.labelled": ("LabelOptions",),
    "jobs.sentiment.paper.options": ("GruOptions",),
    "jobs.sentiment.pipeline": ("sentiment",),
    "jobs.sentiment.result": ("SentimentResult",),
    "jobs.sentiment.training": ("train_sentiment",),
    "watching": ("Alert", "AlertPost", "Watch", "watch"),
}


def public_name(package: str, name: str) -> Any:
    """Each package above a name's home offers it."""
    for home, names in _HOMES.items():
        if name in names and f"groundswell.{home}".startswith(package):
            return getattr(import_module(f"groundswell.{home}"), name)
    raise AttributeError(f"module {package!r} has no attribute {name!r}")
