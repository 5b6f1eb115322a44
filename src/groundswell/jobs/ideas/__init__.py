"""Which methods spread, from which field to which."""

from groundswell.jobs.ideas.job import ideas
from groundswell.jobs.ideas.labelled import evaluate_ideas, train_tagger
from groundswell.jobs.ideas.result import IdeasResult

__all__ = ["IdeasResult", "evaluate_ideas", "ideas", "train_tagger"]
