"""What the job asks of a method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import polars as pl

from groundswell.jobs.events.objective import Numbers, Supervision
from groundswell.progress import Progress
from groundswell.text.model_folder import ModelFolder


class Method(ABC):
    name: ClassVar[str]
    prior_weight: ClassVar[float]
    """The default lambda_U, as a multiple of the weight of the labelled posts."""
    most_unlabelled: ClassVar[int] = 100_000
    """How many unlabelled posts training samples."""

    @abstractmethod
    def describe(self, texts: Sequence[str], progress: Progress) -> pl.DataFrame:
        """The slow part, done once a text: a row that `fit` and `logits` can work from."""

    @abstractmethod
    def fit(self, described: pl.DataFrame, supervision: Supervision, progress: Progress) -> None: ...

    @abstractmethod
    def logits(self, described: pl.DataFrame) -> Numbers: ...

    @abstractmethod
    def stored(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """Settings and files for a model folder."""

    @classmethod
    @abstractmethod
    def restore(cls, model: ModelFolder) -> Self: ...
