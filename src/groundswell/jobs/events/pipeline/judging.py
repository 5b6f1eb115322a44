"""Teaching the detector, and scoring each distinct wording once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from groundswell.engine import (
    KEY,
    Engine,
    Part,
    Partition,
    fold,
    keep,
    repartition,
    sorted_run,
    task_progress,
)
from groundswell.errors import GroundswellError
from groundswell.jobs.events.detection.detector import LEAST_SCORE, THRESHOLD, EventDetector
from groundswell.jobs.events.detection.encoder import DETAILS, shipped_encoder
from groundswell.jobs.events.mentions import posts_by_day
from groundswell.jobs.events.pipeline.candidates import GIVEN, Candidates
from groundswell.jobs.events.supervision import seeds as seeding
from groundswell.jobs.events.supervision.examples import shuffle_keys, training_examples
from groundswell.jobs.events.supervision.labels import attach, posts_meant

POSTS_IN_A_PARTITION, _MORE_IF_SCREENED = 4096, 8
SCORES = ["score", "name", "seed", "is_english"]
_NO_MATCHES = pl.DataFrame(schema={"seed": pl.UInt32, "row": pl.UInt32, "entity": pl.String, "wording": pl.String})


@dataclass(frozen=True)
class Scored:
    """What a batch's scores come to, before its reports are grouped."""

    scores: Part
    reports: Part
    names: Part
    """How often each victim's name is written so."""
    days: pl.DataFrame
    not_english: int
    changed: int | None


@dataclass(frozen=True)
class Judged:
    seeds: pl.DataFrame
    asked: pl.Series
    """The rows that are most worth labelling."""
    scored: Sequence[Scored] = ()
    examples: int = 0
    answered: pl.DataFrame | None = None
    labels_unmatched: int = 0

    @classmethod
    def of_no_posts(cls, seeds: pl.DataFrame) -> "Judged":
        return cls(seeding.with_matches(seeds.clear(), _NO_MATCHES, ()), pl.Series(dtype=pl.UInt32))


def judge(
    engine: Engine,
    candidates: Sequence[Candidates],
    detector: EventDetector,
    seeds: pl.DataFrame,
    labels: pl.DataFrame | None,
    moved: list[str],
    watched: list[str],
) -> Judged:
    """Teach the detector, unless it is a saved one, and score the candidates. `moved` are ids that corrections name."""
    answers = None if labels is None else _match_labels(engine, candidates, labels)
    matched, seeded = _match_seeds(engine, candidates, seeds)
    examples = training_examples(seeded, answers)
    answered = examples.filter("answered")

    is_screened = detector.network.screen and not len(examples) and not detector.prior
    size = POSTS_IN_A_PARTITION * (_MORE_IF_SCREENED if is_screened else 1)
    sampled, rest = _distinct_wordings(engine, candidates, detector.sample_size(examples), size)
    read = partial(detector.skim, names=watched) if is_screened else detector.read
    sample = read(sampled["wording"], engine.progress)
    if detector.model is None:
        detector.adapt(sample, examples, engine.progress)
    questions = detector.questions(sample, answered).to_frame("wording")
    asked = questions.join(sampled, "wording", maintain_order="left")["rows"].list.min()
    scores = [
        engine.call(_by_row, sampled, detector.judge(sample, answered, engine.progress)),
        *engine.map("Reading posts", partial(_judged, detector, answered, watched), rest, pace="long"),
    ]
    by_batch = repartition(engine, "Gathering scores", scores, [batch.first for batch in candidates[1:]])

    first = seeded.unique("row", keep="first", maintain_order=True)
    seed_of_row = seeds.select("role", seed="entity")[first["seed"]].with_columns(first["row"])
    task = partial(_scored, engine.keep(seed_of_row), moved)
    scored = engine.map("Naming victims", task, list(zip(candidates, by_batch, strict=True)))
    unmatched = 0 if answers is None else answers["wording"].null_count()
    return Judged(matched, asked, scored, len(examples), answered, unmatched)


def _match_labels(engine: Engine, candidates: Sequence[Candidates], labels: pl.DataFrame) -> pl.DataFrame:
    return attach(labels, pl.concat(engine.map("Matching labels", partial(_labelled, labels), candidates)))


def _labelled(labels: pl.DataFrame, batch: Candidates) -> pl.DataFrame:
    return posts_meant(labels, batch.read(["id", "wording"]))


def _match_seeds(
    engine: Engine, candidates: Sequence[Candidates], seeds: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The seeds with their counts of matches, and the matches themselves."""
    if seeds.is_empty():
        return seeding.with_matches(seeds, _NO_MATCHES, ()), _NO_MATCHES
    found = engine.map("Matching seeds", partial(_seeded, seeds), candidates)
    matches = pl.concat(part.read() for part, _ in found).sort("seed", "day", "row")
    if matches.is_empty():
        clues = fold(engine.map("Matching seeds", partial(_clues, seeds), candidates), pl.DataFrame.unique)
        raise GroundswellError(seeding.why_none_match(seeds, clues.sort("date")))
    return seeding.with_matches(seeds, matches, {seed for _, near in found for seed in near}), matches


def _seeded(seeds: pl.DataFrame, batch: Candidates) -> tuple[Part, list[int]]:
    posts = batch.read(["date", "wording"])
    return keep(seeding.match_seeds(seeds, posts)), seeding.near_posts(seeds, posts).to_list()


def _clues(seeds: pl.DataFrame, batch: Candidates) -> Part:
    return keep(seeding.clues(seeds, batch.read(["date", "wording"])))


def _distinct_wordings(
    engine: Engine, candidates: Sequence[Candidates], sampled: int, size: int
) -> tuple[pl.DataFrame, list[Partition]]:
    """A fair sample of at least `sampled` wordings, each with the `rows` that have it; and the other wordings."""
    count = sum(batch.height for batch in candidates) // size + 1
    edges = [2**32 * number // count for number in range(1, count)]
    partitions = repartition(engine, "Finding copies", engine.map("Finding copies", _wordings, candidates), edges)
    sample: list[pl.DataFrame] = []
    while len(sample) < len(partitions) and sum(map(len, sample)) < sampled:
        sample.append(_distinct(partitions[len(sample)]))
    return pl.concat(sample), partitions[len(sample) :]


def _wordings(batch: Candidates) -> Part:
    copies = batch.read(["wording"]).group_by("wording").agg(rows="row")
    return sorted_run(copies.with_columns(shuffle_keys(copies["wording"]).alias(KEY)))


def _distinct(partition: Partition) -> pl.DataFrame:
    return partition.read().group_by("wording").agg(pl.col("rows").explode()).sort("wording")


def _judged(detector: EventDetector, answers: pl.DataFrame, watched: list[str], partition: Partition) -> Part:
    texts = _distinct(partition)
    return _by_row(texts, detector.judge(detector.skim(texts["wording"], task_progress, names=watched), answers))


def _by_row(texts: pl.DataFrame, judged: pl.DataFrame) -> Part:
    return sorted_run(texts.join(judged, "wording").drop("wording").explode("rows").rename({"rows": KEY}))


def _scored(seed_of_row: Part, moved: list[str], item: tuple[Candidates, Partition]) -> Scored:
    batch, scores = item
    posts = batch.read([*GIVEN, "wording"]).hstack(scores.read().sort(KEY).drop(KEY))
    posts = seeding.named_by_seed(posts.join(seed_of_row.read(), "row", "left", maintain_order="left"))
    posts, score = posts.with_columns(name=pl.col("victims").list.first()), posts["score"]
    reports = posts.filter((score >= LEAST_SCORE) | pl.col("id").is_in(moved))
    reports = reports["row", *GIVEN, "wording", "score", *DETAILS]
    if len(unread := reports.filter(pl.col("kinds").is_null())):  # A moved post may not have reached the encoder.
        details = shipped_encoder("cpu").encode(unread["wording"].to_list())[DETAILS]
        reports = pl.concat([reports.filter(pl.col("kinds").is_not_null()), unread.with_columns(details)]).sort("row")
    return Scored(
        scores=keep(posts[SCORES]),
        reports=keep(reports),
        names=keep(posts["name"].drop_nulls().value_counts()),
        days=posts_by_day(posts),
        not_english=int((~posts["is_english"]).sum()),
        changed=int((posts["as_shipped"] != (score >= THRESHOLD)).sum()) if posts["as_shipped"].count() else None,
    )
