"""The default extractor: a span tagger reads each title and abstract together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.jobs.ideas.spans import ASPECTS, Located, span_frame
from groundswell.jobs.ideas.wording import TOKEN, phrases_in
from groundswell.progress import Progress, silent
from groundswell.text.model_folder import SHIPPED, ModelFolder
from groundswell.text.tagger import SpanTagger, Tagged

KIND = "aspects"
STOCK_PHRASES = 300
"""The tagger seldom marks a stock phrase, and the rarer ones ("classification") are ideas where it does."""
_STAGE = "Finding phrases"
_SHARE_TO_CONTINUE = 0.6


def load_tagger(folder: str | Path | None = None) -> ModelFolder:
    return ModelFolder.load(Path(folder).expanduser() if folder else SHIPPED / KIND, KIND)


def opening(title: str) -> str:
    """What the tagger reads before the abstract: the title, as a sentence."""
    return f"{title} " if not title or title.endswith((".", "?", "!")) else f"{title}. "


def tag_papers(papers: pl.DataFrame, model: ModelFolder, progress: Progress = silent) -> Iterator[Tagged]:
    texts = [opening(title) + abstract for title, abstract in papers.select("title", "abstract").iter_rows()]
    progress(_STAGE, 0, len(texts))
    return SpanTagger(model).tag(texts, stage=_STAGE, progress=progress)


def tagged_spans(papers: pl.DataFrame, tagged: Iterable[Tagged], thresholds: Sequence[float]) -> pl.DataFrame:
    def spans() -> Iterator[Located]:
        texts = papers.select("title", "abstract").iter_rows()
        for row, ((title, abstract), words) in enumerate(zip(texts, tagged, strict=True)):
            for field, text, offset in (("title", title, 0), ("abstract", abstract, len(opening(title)))):
                for aspect, start, end in _phrases(text, offset, words, thresholds):
                    yield row, aspect, field, start, end

    return span_frame(spans())


def _phrases(text: str, offset: int, words: Tagged, thresholds: Sequence[float]) -> Iterator[tuple[str, int, int]]:
    tokens = list(TOKEN.finditer(text))
    if not tokens:
        return
    # A hyphenated word is several words to the tagger. It is taken or left whole, by their mean.
    first, last = np.searchsorted(words.starts, np.array([token.span() for token in tokens]).T + offset)
    totals = np.vstack([np.zeros(len(ASPECTS)), words.probabilities.cumsum(axis=0, dtype=float)])
    strengths = (totals[last] - totals[first]) / (last - first).clip(1)[:, None] / thresholds
    for aspect, strength in zip(ASPECTS, strengths.T, strict=True):
        # A phrase needs one word at the threshold. Less will do for its other words, which keeps it whole.
        likely = np.flatnonzero(strength >= _SHARE_TO_CONTINUE).tolist()
        for _, group in groupby(enumerate(likely), lambda pair: pair[1] - pair[0]):
            run = [position for _, position in group]
            sure = [tokens[position].start() for position in run if strength[position] >= 1]
            for start, end in phrases_in([tokens[position] for position in run]) if sure else ():
                if any(start <= place < end for place in sure):
                    yield aspect, start, end
