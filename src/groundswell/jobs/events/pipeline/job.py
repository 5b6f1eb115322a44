"""The events job, from posts to ranked incidents."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.engine import (
    Cluster,
    Engine,
    open_engine,
)
from groundswell.errors import GroundswellError
from groundswell.io import Posts, ReadOptions, Source, stream_posts
from groundswell.io.assembly.corpus import Account
from groundswell.jobs.events.detection.detector import EventDetector
from groundswell.jobs.events.detection.keywords import as_keywords, why_no_candidates
from groundswell.jobs.events.incidents.corrections import moved_posts
from groundswell.jobs.events.incidents.listing import Listing, ListOptions, list_once
from groundswell.jobs.events.paper.lstm import LstmOptions
from groundswell.jobs.events.pipeline.candidates import GIVEN, Candidates, find_candidates
from groundswell.jobs.events.pipeline.judging import Judged, judge
from groundswell.jobs.events.pipeline.tabulating import tabulate
from groundswell.jobs.events.result import EventsResult
from groundswell.jobs.events.state.listing import Arrived, list_state, update
from groundswell.jobs.events.state.opening import open_store
from groundswell.jobs.events.state.store import Store
from groundswell.jobs.events.supervision.labels import read_labels
from groundswell.jobs.events.supervision.news import all_seeds
from groundswell.models.device import Device
from groundswell.progress import Progress, silent
from groundswell.result import run_record

_NO_INPUT = Account(kind="posts", read=0, own_columns=[], skipped={}, inputs=[], notes=[], input_names={})


def events(
    posts: Source | None = None,
    *,
    keywords: str | Sequence[str] = (),
    seeds: Source | None = None,
    news: Source | None = None,
    labels: Source | None = None,
    watchlist: Source | None = None,
    kinds: str | Sequence[str] = (),
    state: str | Path | None = None,
    since: str | date | None = None,
    corrections: Source | None = None,
    export: str | Sequence[str] = (),
    mark_seen: bool = True,
    method: str = "encoder",
    prior: float | None = None,
    prior_weight: float | None = None,
    lstm: LstmOptions | None = None,
    model: str | Path | None = None,
    device: Device = "auto",
    read: ReadOptions | None = None,
    cluster: Cluster | None = None,
    parts: str | Path | None = None,
    progress: Progress = silent,
) -> EventsResult:
    """Find the posts that report a real incident, and group them into incidents.

    The posts with one of the `keywords` are the candidates. `seeds` (entity, date), `news` (dated articles) and
    `labels` (a filled-in `to_label`) each teach the model which events are meant. `model` applies a saved one instead.
    `kinds` keeps only the incidents of those kinds, and `since` those reported from then on. `corrections` is a table
    of changes to the list. `export` names what else to save: "stix", "misp" or both.

    `state` is a file in which incidents last from run to run. With no posts it is only listed. What is new in this run
    is old in the next; with `mark_seen=False`, only once you call the result's `mark_seen`.

    `cluster` is a Dask client or a scheduler's address. `parts` is a folder for the run's parts, from which the same
    call resumes.
    """
    teaching = {"seeds": seeds, "news": news, "labels": labels, "prior": prior, "prior_weight": prior_weight}
    _check(method, model, teaching)
    if posts is None and state is None:
        raise GroundswellError("Give the posts to read, or a `state` to list.")
    wishes = ListOptions.read(watchlist, kinds, since, corrections, export, read, has_state=state is not None)
    detector = EventDetector(
        model, method=method, keywords=keywords, prior=prior, prior_weight=prior_weight, lstm=lstm, device=device
    )
    keywords = as_keywords(keywords) or detector.network.keywords
    method = detector.network.name
    given = None if labels is None else read_labels(labels, read)
    wanted = all_seeds(seeds, news, keywords, read, device, progress)
    to_write = posts is not None or bool(wishes.corrections)
    with (
        nullcontext()
        if state is None
        else open_store(state, device, to_write=to_write, to_start=posts is not None) as store,
        open_engine(cluster, parts, progress) as engine,
    ):
        stream = None if posts is None else stream_posts(posts, read, engine, or_deletions=bool(store))
        candidates = find_candidates(engine, stream, keywords, wishes.watchlist, bool(store)) if stream else []
        if stream and not candidates and not store:
            raise GroundswellError(why_no_candidates(keywords, stream.read))
        judged = Judged.of_no_posts(wanted)
        if candidates:
            moved = moved_posts(wishes.corrections)
            judged = judge(engine, candidates, detector, wanted, given, moved, wishes.watchlist.names)
        listing = _list_incidents(engine, stream, candidates, judged, store, wishes)
        mentions = tabulate(engine, candidates, judged.scored, listing)
    corpus = stream or _NO_INPUT
    options: dict[str, Any] = {
        "keywords": keywords,
        **teaching,
        "watchlist": watchlist,
        "kinds": wishes.kinds,
        "lstm": lstm,
    }
    options |= {"state": state, "since": since, "corrections": corrections, "export": wishes.exports}
    run = run_record(
        "events",
        corpus,
        options | {"model": model, "method": method},
        model=method
        + (", saved" if model is not None else ", adapted" if judged.examples or prior else ", as shipped"),
        prior=detector.network.prior,
        prior_is="saved" if model is not None else "estimated" if prior is None else "given",
        candidates=mentions.count,
        without_keyword=corpus.read - mentions.count,
        undated=mentions.undated,
        not_english=mentions.not_english,
        watchlist_incidents=listing.incidents["watchlist"].count(),
        state=listing.news,
        labels_used=0 if judged.answered is None else len(judged.answered),
        labels_unmatched=judged.labels_unmatched,
        changed_by_teaching=mentions.changed if judged.examples else None,
    )
    result = EventsResult(
        run,
        incidents=listing.incidents,
        seeds=judged.seeds.drop("rows"),
        to_label=mentions.some(judged.asked).select("id", "date", "text", label=pl.lit(None, pl.String)),
        model=detector,
        _seed_rows=judged.seeds["rows"],
        _mentions=mentions,
        _exported=listing.exported,
        _mark_seen=listing.mark_seen,
    )
    if mark_seen:
        result.mark_seen()
    return result


def _check(method: str, model: str | Path | None, teaching: dict[str, Any]) -> None:
    given = [name for name, value in teaching.items() if value is not None]
    if model is not None and given:
        raise GroundswellError(f"`model` applies a saved model as it is. Leave out either `model` or `{given[0]}`.")
    if model is None and method in ("lstm", "ngrams") and not {"seeds", "news", "labels"} & set(given):
        raise GroundswellError(f"The {method} method learns only from examples. Give it `seeds`, `news` or `labels`.")


def _list_incidents(
    engine: Engine,
    stream: Posts | None,
    candidates: Sequence[Candidates],
    judged: Judged,
    store: Store | None,
    options: ListOptions,
) -> Listing:
    """Only the likely reports are gathered in one place."""
    reports = pl.concat(batch.reports.read() for batch in judged.scored) if judged.scored else None
    if store is None:
        assert reports is not None
        return list_once(reports, options, engine.progress)
    if stream or options.corrections:
        deletions = stream.deletions() if stream else None
        update(store, reports, deletions, judged.answered, options.corrections, engine.progress)
    arrived = Arrived((batch.read(GIVEN) for batch in candidates), sum(batch.height for batch in candidates))
    return list_state(store, arrived if stream else None, options)
