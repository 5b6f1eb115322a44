"""Events, sentiment and ideas from dated text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from groundswell.errors import GroundswellError

if TYPE_CHECKING:
    from groundswell.corpus import ReadOptions, inspect
    from groundswell.jobs.events import EventsResult, LstmOptions, evaluate_events, events
    from groundswell.jobs.ideas import IdeasResult, ideas
    from groundswell.jobs.sentiment import SentimentResult, sentiment

__all__ = [
    "EventsResult",
    "GroundswellError",
    "IdeasResult",
    "LstmOptions",
    "ReadOptions",
    "SentimentResult",
    "evaluate_events",
    "events",
    "ideas",
    "inspect",
    "sentiment",
]

# Loaded on first use, so that `--help` and each job pay only for their own imports.
_HOMES = {
    "ReadOptions": "corpus",
    "inspect": "corpus",
    "EventsResult": "jobs.events",
    "LstmOptions": "jobs.events",
    "evaluate_events": "jobs.events",
    "events": "jobs.events",
    "IdeasResult": "jobs.ideas",
    "ideas": "jobs.ideas",
    "SentimentResult": "jobs.sentiment",
    "sentiment": "jobs.sentiment",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'groundswell' has no attribute {name!r}")
    return getattr(import_module(f"groundswell.{_HOMES[name]}"), name)
