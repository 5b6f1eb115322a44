"""The model object that says which texts report a real incident."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from groundswell.errors import GroundswellError, options_or_default
from groundswell.jobs.events.detection.adapted import EncoderMethod
from groundswell.jobs.events.detection.articles import judged_wording
from groundswell.jobs.events.detection.encoder import DETAILS, KINDS
from groundswell.jobs.events.detection.keywords import as_keywords
from groundswell.jobs.events.detection.method import KIND, Method
from groundswell.jobs.events.detection.screen import shipped_screen
from groundswell.jobs.events.paper.lstm import LstmMethod, LstmOptions
from groundswell.jobs.events.paper.ngrams import NgramMethod
from groundswell.jobs.events.supervision.examples import answered_examples, shuffled
from groundswell.jobs.events.supervision.labels import as_answers
from groundswell.jobs.events.supervision.objective import Supervision, fit_linear
from groundswell.jobs.events.supervision.questions import most_helpful
from groundswell.model_folder import ModelFolder
from groundswell.models.device import Device
from groundswell.models.estimator import Estimator, Texts, as_texts
from groundswell.models.logistic import expit
from groundswell.models.runtime import on_all_cores
from groundswell.progress import Progress, silent
from groundswell.text.language import is_english
from groundswell.text.matching import find_names
from groundswell.text.words import prepared

THRESHOLD = 0.5
"""From this score on, a text taken alone is a report."""
LEAST_SCORE = 0.1
"""From this score on, a text may still join an incident that it clearly belongs to."""
METHODS: dict[str, type[Method]] = {method.name: method for method in (EncoderMethod, LstmMethod, NgramMethod)}
_SAMPLE_FOR_PRIOR = 2_000
_SAMPLE_FOR_QUESTIONS, _SCREENED_FOR_QUESTIONS = 2_500, 200
_TEXTS_AT_A_TIME, _SCREENED_AT_A_TIME = 20_000, 14_000


@dataclass(frozen=True)
class Sample:
    """Distinct wordings and their features, in a fixed random order, so that the first rows are a fair sample."""

    wordings: pl.Series
    features: pl.DataFrame
    is_english: pl.Series
    screened: pl.DataFrame | None = None
    """The `wording`, `score` and `is_english` of the further posts that the screen kept from the encoder."""

    def __getitem__(self, rows: slice | pl.Series) -> "Sample":
        return Sample(self.wordings[rows], self.features[rows], self.is_english[rows])

    def where(self, wanted: pl.Series) -> "Sample":
        return self[wanted.arg_true()]


class EventDetector(Estimator[Method]):
    """Says of each text whether it reports a specific real incident. It works with no training.

    `model` is a folder that `save` or `events` wrote. Without one, `method` is `encoder`, or the paper's `lstm` or
    `ngrams`, which must be fitted first. `keywords` are saved with the model, and only `ngrams` learns from them.
    `prior` is the share of reports among the unlabelled texts given to `fit`; by default it is estimated.
    """

    classes_ = np.array([False, True])

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        method: str = "encoder",
        keywords: str | Sequence[str] = (),
        prior: float | None = None,
        prior_weight: float | None = None,
        lstm: LstmOptions | None = None,
        device: Device = "auto",
    ) -> None:
        self.model, self.method, self.keywords, self.lstm, self.device = model, method, keywords, lstm, device
        self.prior, self.prior_weight = prior, prior_weight

    def _load(self) -> Method:
        keywords = as_keywords(self.keywords)
        if self.prior is not None and not 0 < self.prior < 1:
            raise GroundswellError("The prior is the share of posts that report an incident. Give one between 0 and 1.")
        if self.prior_weight is not None and not 0 <= self.prior_weight <= 1e6:
            raise GroundswellError("Give a prior weight between 0 and 1,000,000.")
        if self.method not in METHODS:
            raise GroundswellError(f'There is no method "{self.method}". Choose {", ".join(METHODS)}.')
        if self.lstm is not None and self.method != "lstm":
            raise GroundswellError("The LSTM's options apply only to that method. Add `method='lstm'`.")
        if self.model is not None:
            if self.method != "encoder":
                raise GroundswellError("A saved model has its own method. Leave out either `model` or `method`.")
            return _saved_method(Path(self.model).expanduser(), self.device)
        if self.method == "lstm":
            return LstmMethod(keywords, self.device, options_or_default("lstm", self.lstm, LstmOptions))
        method = METHODS[self.method](keywords, self.device)
        if isinstance(method, EncoderMethod) and not keywords:  # Keywords are a first pass of the user's own.
            method.screen = shipped_screen()
        return method

    def predict(self, texts: Texts, *, progress: Progress = silent) -> NDArray[np.bool_]:
        """True or False for each text, in order."""
        return self.predict_proba(texts, progress=progress)[:, 1] >= THRESHOLD

    def predict_proba(self, texts: Texts, *, progress: Progress = silent) -> NDArray[np.float64]:
        """A row for each text: the probabilities of False and of True. A text with no score is surely False."""
        scores = self.analyze(texts, progress=progress)["score"].fill_null(0).to_numpy()
        return np.column_stack([1 - scores, scores])

    def score(self, texts: Texts, labels: Iterable[Any]) -> float:
        """The share of the labelled texts that `predict` gets right."""
        texts = as_texts(texts)
        return float((pl.Series(self.predict(texts)) == as_answers(labels, len(texts))).drop_nulls().to_numpy().mean())

    def analyze(self, texts: Texts, *, progress: Progress = silent) -> pl.DataFrame:
        """A row for each text: `score`, `is_english`, `kind`, `victims` and `attackers`.

        A text that is empty, missing or not in English has no score. Of an article, the title and lead are read.
        """
        given = _wordings(texts).to_frame()
        distinct = given.filter(pl.col("wording") != "").unique(maintain_order=True)["wording"]
        found = []
        for start in range(0, len(distinct) or 1, _TEXTS_AT_A_TIME):

            def overall(stage: str, done: int, _: int, start: int = start) -> None:
                progress(stage, start + done, len(distinct))

            judged = self.judge(self.skim(distinct.slice(start, _TEXTS_AT_A_TIME), overall))
            kind = pl.when(pl.col("score") >= THRESHOLD).then(
                pl.lit(pl.Series(KINDS)).gather(pl.col("kinds").arr.arg_max())
            )
            found.append(judged.select("wording", "score", "is_english", kind.alias("kind"), "victims", "attackers"))
        return given.join(pl.concat(found), "wording", "left", maintain_order="left").drop("wording")

    def fit(self, texts: Texts, labels: Iterable[Any], *, progress: Progress = silent) -> Self:
        """Learn from labels of True or False (or 1 and 0, yes and no). A text labelled None counts toward the prior."""
        wordings = _wordings(texts)
        given = pl.DataFrame({"wording": wordings, "label": as_answers(labels, len(wordings))})
        given = given.filter(pl.col("wording") != "")
        if not given["label"].count():
            raise GroundswellError("No text has a label. Give True or False for at least one.")
        return self.adapt(self.read(given["wording"], progress), answered_examples(given), progress)

    def save(self, folder: str | Path) -> None:
        """Write the model as plain data, for `EventDetector(folder)` or `events(model=folder)`."""
        self._ready().to_folder().save(Path(folder).expanduser())

    # The steps of the above. The job calls them one by one, so that it reads each post only once.

    def read(self, wordings: pl.Series, progress: Progress = silent, *, passed_screen: bool = False) -> Sample:
        """Those that `passed_screen` are known to be English."""
        distinct = shuffled(wordings.unique().sort())
        english = np.ones(len(distinct), bool) if passed_screen or distinct.is_empty() else is_english(distinct)
        return Sample(distinct, self.network.features(distinct.to_list(), progress), pl.Series(english))

    def skim(self, wordings: pl.Series, progress: Progress = silent, *, names: Sequence[str] = ()) -> Sample:
        """As `read`, but only the posts that get past the screen are read in full."""
        screened = self.screened(wordings.unique(maintain_order=True), names)
        rest = wordings.filter(~wordings.is_in(screened["wording"].implode()))
        sample = self.read(rest, progress, passed_screen=bool(self.network.screen))
        return replace(sample, screened=screened) if len(screened) else sample

    def screened(self, wordings: pl.Series, names: Sequence[str] = ()) -> pl.DataFrame:
        """`wording`, `score` and `is_english` of the posts that the encoder need not read.

        They are not in English, or they clearly report nothing and have none of `names`.
        """
        parts = list(wordings.to_frame().iter_slices(_SCREENED_AT_A_TIME)) or [wordings.to_frame()]
        return pl.concat(on_all_cores(lambda part: self._screened(part.to_series(), names), parts))

    def _screened(self, wordings: pl.Series, names: Sequence[str]) -> pl.DataFrame:
        logits, english = np.full(len(wordings), np.nan), np.ones(len(wordings), bool)
        if self.network.screen and len(wordings):
            words = prepared(wordings, split_hashtags=False)
            logits, english = self.network.screen.low_logits(words), is_english(wordings, words)
            if names:
                logits[find_names(wordings, names)["row"].to_numpy()] = np.nan
        scores = pl.Series(np.where(english, expit(logits).round(6), np.nan), nan_to_null=True)
        posts = pl.DataFrame({"wording": wordings, "score": scores, "is_english": english})
        return posts.filter(~english | ~np.isnan(logits))

    def sample_size(self, examples: pl.DataFrame) -> int:
        """How many wordings `adapt` and `questions` use. More would change nothing."""
        learns = len(examples) or self.prior
        unlabelled = self.network.most_unlabelled if learns else _SAMPLE_FOR_PRIOR
        return max(_SAMPLE_FOR_QUESTIONS, len(examples) + unlabelled)

    def adapt(self, sample: Sample, examples: pl.DataFrame, progress: Progress = silent) -> Self:
        """Fit to `examples` and the sample's other posts. With no example or prior, only estimate the prior."""
        method = copy(self.network)
        first = sample[: self.sample_size(examples)]
        rest = first.where(first.is_english & ~first.wordings.is_in(examples["wording"].implode()))
        if sample.screened is None:
            method.prior = self.prior or self._estimated_prior(rest if len(rest.wordings) else first, examples)
        else:
            method.prior = _as_prior(self.judge(sample)["score"].drop_nulls().to_numpy())
        if len(examples) or (self.prior and len(rest.wordings)):
            method.screen = None
            unlabelled = rest.features.head(method.most_unlabelled)
            supervision = Supervision(
                targets=np.concatenate([examples["label"].cast(pl.Float64), np.full(len(unlabelled), np.nan)]),
                weights=np.concatenate([examples["weight"], np.zeros(len(unlabelled))]),
                prior=method.prior,
                prior_weight=method.prior_weight if self.prior_weight is None else self.prior_weight,
            )
            labelled = [method.features(examples[method.learns_from].to_list(), progress)] if len(examples) else []
            method.fit(pl.concat([*labelled, unlabelled]), supervision, progress)
        return self._use(method)

    def judge(self, sample: Sample, answers: pl.DataFrame | None = None, progress: Progress = silent) -> pl.DataFrame:
        """`wording`, `score`, `is_english`, DETAILS and the verdict `as_shipped`. `answers` overrule the scores."""
        method = self._ready()
        scores = expit(method.logits(sample.features)).round(6)
        judged = pl.DataFrame({"wording": sample.wordings, "score": scores, "is_english": sample.is_english})
        judged = judged.with_columns(score=pl.when("is_english").then("score"))
        if answers is not None:
            judged = judged.update(answers.select("wording", score=pl.col("label").cast(pl.Float64)), on="wording")
        # The other methods do not need the encoder, so with them it reads only the likely reports.
        is_encoder = isinstance(method, EncoderMethod)
        read = sample.where(judged["score"] >= (0 if is_encoder else LEAST_SCORE))
        encoded = method.encoded(read.wordings, read.features, progress)
        details = encoded.select(*DETAILS, wording="text", as_shipped=pl.when(is_encoder).then(pl.col("logit") >= 0))
        judged = judged.join(details, "wording", "left", maintain_order="left")
        if sample.screened is not None:
            judged = pl.concat([judged, sample.screened.with_columns(as_shipped=False)], how="diagonal")
        return judged.with_columns(pl.col("victims", "attackers").fill_null([]))

    def questions(self, sample: Sample, answers: pl.DataFrame) -> pl.Series:
        """The wordings whose labels would help most, best first."""
        others = sample.wordings.clear() if sample.screened is None else sample.screened.filter("is_english")["wording"]
        if len(every := pl.concat([sample.wordings.filter(sample.is_english), others])) < 2:  # There is no choice.
            return every.filter(~every.is_in(answers["wording"].implode()))
        if len(others):  # The user may mean a kind of event that the screen does not know.
            others = shuffled(others).head(_SCREENED_FOR_QUESTIONS)
            read = sample[: _SAMPLE_FOR_QUESTIONS - len(others)]
            more = self.read(others, passed_screen=True)
            sample = Sample(
                pl.concat([read.wordings, more.wordings]),
                pl.concat([read.features, more.features]),
                pl.concat([read.is_english, more.is_english]),
            )
        some = sample[:_SAMPLE_FOR_QUESTIONS]
        if not len((some := some.where(some.is_english)).wordings):
            return some.wordings
        encoded = self.network.encoded(some.wordings, some.features, silent)
        blocks = EncoderMethod((), self.device).fit_blocks(encoded)
        answered = some.wordings.is_in(answers["wording"].implode()).to_numpy()
        return some.wordings.gather(most_helpful(blocks, expit(self._ready().logits(some.features)), answered))

    def _estimated_prior(self, sample: Sample, examples: pl.DataFrame) -> float:
        """The share of reports that the shipped encoder expects, shifted as far as the user's answers disagree."""
        some = sample[:_SAMPLE_FOR_PRIOR]
        logits = self.network.encoded(some.wordings, some.features, silent)["logit"].to_numpy()
        if len(answers := examples.filter("answered")):
            judged = EncoderMethod((), self.device).features(answers["wording"].to_list(), silent)["logit"].to_numpy()
            truth = Supervision(answers["label"].cast(pl.Float64).to_numpy(), np.ones(len(answers)), 0.5, 0)
            logits = logits + fit_linear([np.ones((len(answers), 1), np.float32)], truth, judged)[0]
        return _as_prior(expit(logits))

    def _ready(self) -> Method:
        if not self.network.is_ready:
            raise GroundswellError(f"The {self.method} method learns only from examples. Call fit first.")
        return self.network


def _as_prior(scores: NDArray[np.floating]) -> float:
    return round(float(np.clip(scores.sum() / max(1, len(scores)), 0.01, 0.99)), 3)


def _wordings(texts: Texts) -> pl.Series:
    return as_texts(texts).to_frame().select(wording=judged_wording(pl.col("text"))).to_series()


def _saved_method(path: Path, device: Device) -> Method:
    folder = ModelFolder.load(path, KIND)
    try:
        return METHODS[folder.settings["method"]].from_folder(folder, device)
    except (KeyError, TypeError, ValueError) as error:
        raise GroundswellError(f"{path}: the model's settings are damaged. Copy or train it again.") from error
