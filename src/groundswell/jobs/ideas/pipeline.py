"""The ideas job, from papers to a result."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Literal, Self, TypeVar

import polars as pl

from groundswell.engine import Cluster, Engine, Part, keep, open_engine, task_progress
from groundswell.errors import GroundswellError
from groundswell.io import ReadOptions, Source, read_papers, read_table
from groundswell.jobs.ideas.analysis import Settings, analyse, find_communities
from groundswell.jobs.ideas.canonical.merging import with_canonical
from groundswell.jobs.ideas.communities.membership import from_column
from groundswell.jobs.ideas.extraction.language import english_only
from groundswell.jobs.ideas.extraction.notices import research_text
from groundswell.jobs.ideas.extraction.spans import FIELDS
from groundswell.jobs.ideas.extraction.tagger import STAGE, PhraseTagger
from groundswell.jobs.ideas.extractors import Extraction, Extractor, ExtractorName
from groundswell.jobs.ideas.groundwork import Groundwork
from groundswell.jobs.ideas.paper.noun_phrases import noun_phrase_spans
from groundswell.jobs.ideas.paper.parsing import parse
from groundswell.jobs.ideas.paper.patterns import IMPROVED, PUBLISHED, Bootstrap, read_patterns
from groundswell.jobs.ideas.paper.trees import Forest
from groundswell.jobs.ideas.result import IdeasResult
from groundswell.jobs.ideas.trends.movers import Periods, Years
from groundswell.jobs.ideas.trends.roles import comparable_years
from groundswell.models import syntax
from groundswell.models.device import Device, checked_device
from groundswell.progress import Progress, silent
from groundswell.result import run_record

MOST_COMMUNITIES = 500
SEEDS, MOST_SEEDS = 3, 20
PAPERS_IN_A_PART = 256
Output = TypeVar("Output")


def ideas(
    source: Source,
    *,
    extractor: ExtractorName = "tagger",
    method: Literal["graph", "paper"] = "graph",
    communities: int | None = None,
    community_column: str | None = None,
    names: Source | Mapping[str, str] | None = None,
    synonyms: Source | Mapping[str, str] | None = None,
    stop_phrases: str | Path | Iterable[str] = (),
    uncited_weight: float = 0.5,
    earlier: Years | None = None,
    later: Years | None = None,
    lda_seeds: int | None = None,
    model: str | Path | None = None,
    patterns: Source | None = None,
    rounds: int | None = None,
    as_published: bool = False,
    read: ReadOptions | None = None,
    cluster: Cluster | None = None,
    parts: str | Path | None = None,
    device: Device = "auto",
    progress: Progress = silent,
) -> IdeasResult:
    """Find each paper's focus, techniques and domain, and how techniques spread between communities.

    `method="paper"` takes Gupta and Manning's LDA and formula for communities and influence, and so does a number of
    `lda_seeds`. `names` maps communities to names, and `synonyms` phrases to canonical ones; each is a mapping or a
    table. `stop_phrases` is a list, or a file with one a line. `uncited_weight` is the paper's lambda. `earlier` and
    `later` are the periods that `movers` compares, such as (2010, 2019) or "2010-2019". `cluster` is a Dask client or
    a scheduler's address. `parts` is a folder for the run's parts, from which the same call resumes.
    """
    if not isinstance(stop_phrases, str | Path):
        stop_phrases = list(stop_phrases)
    options = {
        name: value for name, value in locals().items() if name not in ("source", "cluster", "parts", "progress")
    }
    if method not in ("graph", "paper"):
        raise GroundswellError(f'There is no method "{method}". Choose graph or paper.')
    seeds = SEEDS if lda_seeds is None and method == "paper" else lda_seeds
    finder = Extractor(extractor, model, patterns, rounds, as_published, read, checked_device(device))
    with open_engine(cluster, parts, progress) as engine, _Background() as background:
        corpus = read_papers(source, read, engine)
        _check(corpus.read, communities, community_column, uncited_weight, seeds)
        wanted = communities if community_column is None else from_column(corpus.column(community_column))
        new_names = _mapping(names, {"community": ["id"], "name": ["label"]}, read)
        merges = _mapping(
            synonyms, {"phrase": ["synonym", "label", "from"], "canonical": ["name", "replace by", "to"]}, read
        )
        stopped = stop_phrases if isinstance(stop_phrases, list) else _lines(Path(stop_phrases))

        papers = english_only(research_text(corpus.frame))
        periods = Periods.of(comparable_years(papers), earlier, later)
        settings = Settings(wanted, new_names, uncited_weight, seeds, periods)
        coming = background.start(partial(Groundwork.of, papers))
        extraction = extract(papers, finder, progress, engine)
        progress("Merging phrases", 0, 0)
        groundwork = coming()
        # Merging phrases keeps to one core, and leaves the others to Leiden. LDA is long enough to show its progress.
        find = partial(find_communities, papers, groundwork, settings)
        grouping = partial(find, progress) if seeds else background.start(find)
        phrases = with_canonical(extraction.phrases, papers, groundwork, merges, stopped)
        analysis = analyse(papers, phrases, groundwork, grouping, settings, progress)
    options["method"] = "paper" if seeds else "graph"
    run = run_record("ideas", corpus, options, method=extractor, periods=periods, **asdict(analysis.counts))
    return IdeasResult.of(run, corpus, analysis, extraction.bootstrap.table() if extraction.bootstrap else None)


class _Background:
    """A thread for work that runs beside the caller's. On leaving, that work is cancelled as it next reports."""

    def __enter__(self) -> Self:
        self._thread, self._has_left = ThreadPoolExecutor(1), False
        return self

    def start(self, work: Callable[[Progress], Output]) -> Callable[[], Output]:
        """Returns a function that waits for the output."""
        return self._thread.submit(work, self._progress).result

    def _progress(self, stage: str, done: int, total: int) -> None:
        if self._has_left:
            raise CancelledError

    def __exit__(self, *_: object) -> None:
        self._has_left = True
        self._thread.shutdown()


def extract(
    papers: pl.DataFrame, extractor: Extractor, progress: Progress = silent, engine: Engine | None = None
) -> Extraction:
    """The phrases of a frame of `title` and `abstract`. Tagging and parsing, the slow steps, run as tasks."""
    engine = (engine or Engine(progress=progress)).in_memory()
    if extractor.name == "tagger":
        tagger = PhraseTagger(extractor.model, device=extractor.device)
        return Extraction(pl.concat(_in_parts(engine, STAGE, tagger.phrases, papers)))
    seeds = read_patterns(extractor.patterns, extractor.read)
    version = syntax.pipeline(exclude=["ner"]).meta["version"] if engine.resumable else ""
    parts = _in_parts(engine, "Parsing", partial(_parse, version), papers)
    firsts = accumulate(map(len, parts), initial=0)
    tokens = pl.concat(part.with_columns(pl.col("head") + first) for part, first in zip(parts, firsts, strict=False))
    forest = Forest(tokens, papers)
    if extractor.name == "noun-phrases":
        return Extraction.of(noun_phrase_spans(forest), papers)
    rules = PUBLISHED if extractor.as_published else IMPROVED
    learnt = Bootstrap(forest, seeds, rules, rules.rounds if extractor.rounds is None else extractor.rounds, progress)
    return Extraction.of(learnt.spans(), papers, learnt)


_Step = Callable[[pl.DataFrame, Progress], pl.DataFrame]
"""From papers to a table whose `row` points into them."""


def _parse(version: str, papers: pl.DataFrame, progress: Progress) -> pl.DataFrame:
    """The parser's `version` is an argument so that it is part of the task's key."""
    return parse(papers, progress)


def _in_parts(engine: Engine, stage: str, step: _Step, papers: pl.DataFrame) -> list[pl.DataFrame]:
    size = PAPERS_IN_A_PART if engine.in_files else papers.height
    slices = [(first, papers.select(FIELDS).slice(first, size)) for first in range(0, papers.height, size)]
    worded = [it for it in slices if any(texts.str.contains(r"\S").any() for texts in it[1])] or slices[:1]
    stored = [(first, engine.keep(some)) for first, some in worded]
    made = engine.map(stage, partial(_run_step, step), stored, sizes=[some.height for _, some in stored], pace="long")
    return [part.read() for part in made]


def _run_step(step: _Step, item: tuple[int, Part]) -> Part:
    first, papers = item
    return keep(step(papers.read(), task_progress).with_columns(pl.col("row") + first))


def _check(papers: int, communities: int | None, column: str | None, uncited_weight: float, seeds: int | None) -> None:
    if communities is not None and column is not None:
        raise GroundswellError("Give `communities` or `community_column`, not both.")
    most = min(papers, MOST_COMMUNITIES)
    if communities is not None and not 1 <= communities <= most:
        raise GroundswellError(f"With {papers:,} papers, `communities` must be from 1 to {most}.")
    if not 0 <= uncited_weight <= 1:
        raise GroundswellError(
            "`uncited_weight` must be from 0 (only citations count) to 1 (citations make no difference)."
        )
    if seeds is not None and not 1 <= seeds <= MOST_SEEDS:
        raise GroundswellError(f"`lda_seeds` must be from 1 to {MOST_SEEDS}.")


def _mapping(
    source: Source | Mapping[str, str] | None, columns: dict[str, list[str]], read: ReadOptions | None
) -> dict[str, str]:
    if source is None or isinstance(source, Mapping):
        return {str(key): value for key, value in (source or {}).items()}
    table: pl.DataFrame = read_table(source, columns, options=read)
    return dict(table.drop_nulls().iter_rows())


def _lines(path: Path) -> list[str]:
    try:
        return [line.strip() for line in path.expanduser().read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except (OSError, UnicodeError) as error:
        raise GroundswellError(f"{path}: cannot be read. Name a UTF-8 file with one phrase a line.") from error
