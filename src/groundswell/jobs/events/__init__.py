"""Which posts report a real incident, who was hit, and when."""

from groundswell.jobs.events.evaluate import Evaluation, evaluate_events
from groundswell.jobs.events.job import events
from groundswell.jobs.events.methods.lstm import LstmOptions
from groundswell.jobs.events.result import EventsResult

__all__ = ["Evaluation", "EventsResult", "LstmOptions", "evaluate_events", "events"]
