"""How people feel, about what, and when it changed."""

from groundswell.jobs.sentiment.evaluation import Evaluation, evaluate_sentiment
from groundswell.jobs.sentiment.job import SentimentResult, sentiment
from groundswell.jobs.sentiment.labelled import LabelOptions
from groundswell.jobs.sentiment.options import GruOptions
from groundswell.jobs.sentiment.training import Trained, train_sentiment

__all__ = [
    "Evaluation",
    "GruOptions",
    "LabelOptions",
    "SentimentResult",
    "Trained",
    "evaluate_sentiment",
    "sentiment",
    "train_sentiment",
]
