"""The distinct wordings of the candidate posts, or a sample of them: each is read once, then learnt from and scored."""

import numpy as np
import polars as pl
from scipy.special import expit

from groundswell.jobs.events.known import sample
from groundswell.jobs.events.labels import most_helpful
from groundswell.jobs.events.methods.base import Method
from groundswell.jobs.events.methods.encoder import EncoderMethod
from groundswell.jobs.events.objective import Supervision, fit_linear
from groundswell.jobs.events.reader import shipped_reader
from groundswell.progress import Progress, silent

_SAMPLE_FOR_PRIOR = 2_000
_SAMPLE_FOR_QUESTIONS = 2_500


def sample_size(method: Method, known: pl.DataFrame, learning: bool) -> int:
    """From the first so many wordings by lot, `Candidates` learns and asks just what it would from all."""
    return max(_SAMPLE_FOR_QUESTIONS, len(known) + (method.most_unlabelled if learning else _SAMPLE_FOR_PRIOR))


class Candidates:
    def __init__(self, wordings: pl.Series, method: Method, progress: Progress = silent) -> None:
        texts = wordings.unique().sort()
        # In a fixed random order, any first part is a fair sample, and the input's order plays no part.
        self._texts = texts.gather(sample(texts, len(texts)))
        self._method, self._progress = method, progress
        self._described = method.describe(self._texts.to_list(), progress)

    def learn(self, known: pl.DataFrame, prior: float | None = None, prior_weight: float | None = None) -> float:
        """Fit the method, and return the prior that it was held to. With nothing to learn from, it stays as shipped."""
        method = self._method
        unlabelled = (~self._texts.is_in(known["wording"].implode())).arg_true()
        if prior is None and known.is_empty():
            return self._estimated_prior(unlabelled, known)
        prior = prior or self._estimated_prior(unlabelled, known)
        texts = known[method.learns_from].to_list()
        rest = self._described[unlabelled.head(method.most_unlabelled)]
        supervision = Supervision(
            targets=np.concatenate([known["label"].cast(pl.Float64), np.full(len(rest), np.nan)]),
            weights=np.concatenate([known["weight"], np.zeros(len(rest))]),
            prior=prior,
            prior_weight=method.prior_weight if prior_weight is None else prior_weight,
        )
        training = pl.concat([method.describe(texts, self._progress), rest]) if texts else rest
        method.fit(training, supervision, self._progress)
        return prior

    def _estimated_prior(self, unlabelled: pl.Series, known: pl.DataFrame) -> float:
        """The share of reports that the shipped encoder expects, shifted as far as the user's answers disagree."""
        rows = unlabelled if len(unlabelled) else self._first(len(self._texts))
        logits = self._readings(rows.head(_SAMPLE_FOR_PRIOR))["logit"].to_numpy()
        if len(answers := known.filter("answered")):
            judged = shipped_reader().read(answers["wording"].to_list())["logit"].to_numpy()
            truth = Supervision(answers["label"].cast(pl.Float64).to_numpy(), np.ones(len(answers)), 0.5, 0)
            logits = logits + fit_linear([np.ones((len(answers), 1), np.float32)], truth, judged)[0]
        return round(float(expit(logits).mean().clip(0.01, 0.99)), 3)

    def scores(self, known: pl.DataFrame) -> pl.DataFrame:
        return self._method.scores(self._texts, self._described, known.filter("answered"), self._progress)

    def to_label(self, known: pl.DataFrame) -> pl.DataFrame:
        """The wordings to ask about, most helpful first."""
        size = _SAMPLE_FOR_QUESTIONS
        answered = self._texts.head(size).is_in(known.filter("answered")["wording"].implode()).to_numpy()
        features = EncoderMethod().fit_features(self._readings(self._first(size)))
        probabilities = expit(self._method.logits(self._described.head(size)))
        return self._texts.gather(most_helpful(features, probabilities, answered)).to_frame("wording")

    def _first(self, count: int) -> pl.Series:
        return pl.int_range(min(count, len(self._texts)), eager=True)

    def _readings(self, rows: pl.Series) -> pl.DataFrame:
        return self._method.readings(self._texts.gather(rows), self._described[rows], self._progress)
