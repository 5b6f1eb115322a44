"""Putting the mentions table together, a batch at a time, once the reports are grouped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl

from groundswell.engine import (
    Engine,
    Part,
    fold,
    keep,
    take_rows,
)
from groundswell.io import carry
from groundswell.io.assembly.corpus import repeated
from groundswell.jobs.events.incidents.listing import Listing
from groundswell.jobs.events.incidents.naming import best_spellings
from groundswell.jobs.events.mentions import Mentions, Timeline, posts_by_day
from groundswell.jobs.events.pipeline.candidates import GIVEN, Candidates
from groundswell.jobs.events.pipeline.judging import SCORES, Scored

_COLUMNS = ["id", "date", "text", "score", "is_event", "entity", "incident", "is_repost", "seed", "url", "is_english"]


@dataclass(frozen=True)
class _Listed:
    """What a batch adds to the mentions table, once its reports are grouped."""

    added: Part
    repeated: list[str]
    """The user's columns that only repeat one of ours."""


def tabulate(engine: Engine, candidates: Sequence[Candidates], scored: Sequence[Scored], listing: Listing) -> Mentions:
    """The candidates, and then the stored reports that are not among them."""
    count, earlier = sum(batch.height for batch in candidates), listing.earlier
    earlier = earlier.with_columns(name=pl.col("victims").list.first(), seed=pl.lit(None, pl.String), is_english=True)
    names = [*(batch.names for batch in scored), engine.keep(earlier["name"].drop_nulls().value_counts())]
    spellings = best_spellings(fold(names, lambda names: names.group_by("name").sum())).select("name", entity="best")
    days = pl.concat([*(batch.days for batch in scored), posts_by_day(earlier)])
    timeline = Timeline.of(days)

    batches = [(batch, it.scores) for batch, it in zip(candidates, scored, strict=True)]
    if len(earlier) or not batches:
        own = candidates[0].own_columns().clear(len(earlier)) if candidates else pl.DataFrame()
        stored = Candidates([engine.keep(earlier[GIVEN])], [engine.keep(own)] if own.width else [], count)
        batches.append((stored, engine.keep(earlier[SCORES])))
    task = partial(_listed, engine.keep(spellings), engine.keep(listing.placed))
    listed = engine.map("Listing mentions", task, batches)
    leave = [name for name in listed[0].repeated if all(name in it.repeated for it in listed[: len(candidates)])]
    tables = [_Table(engine, batch, it.added, leave) for (batch, _), it in zip(batches, listed, strict=True)]
    changes = [batch.changed for batch in scored if batch.changed is not None]
    firsts = [table.candidates.first for table in tables]
    return Mentions(
        batches=[table.whole for table in tables],
        firsts=firsts,
        some=partial(take_rows, firsts=firsts, readers=[it.some for it in tables]),
        reports=listing.reports,
        timeline=timeline,
        count=count,
        earlier=len(earlier),
        older=listing.news["older"] if listing.news else 0,
        undated=int(days.filter(pl.col("day").is_null())["posts"].sum()),
        not_english=sum(batch.not_english for batch in scored),
        changed=sum(changes) if changes else None,
    )


def _listed(spellings: Part, placed: Part, item: tuple[Candidates, Part]) -> _Listed:
    batch, scores = item
    posts = batch.read(GIVEN).hstack(scores.read())
    for table, on in ((spellings, "name"), (placed, "row")):
        posts = posts.join(table.read(), on, "left", maintain_order="left")
    posts = posts.with_columns(pl.col("is_event").fill_null(False))
    return _Listed(
        added=keep(posts["score", "is_event", "entity", "incident", "seed", "is_english"]),
        repeated=repeated(posts[_COLUMNS], batch.own_columns()),
    )


@dataclass(frozen=True)
class _Table:
    """A batch of the mentions table."""

    engine: Engine
    """The parts last as long as this does."""
    candidates: Candidates
    added: Part
    leave: Sequence[str]

    def ours(self) -> pl.DataFrame:
        return self.candidates.read(GIVEN).hstack(self.added.read())[_COLUMNS]

    def whole(self) -> pl.DataFrame:
        return carry(self.ours(), self.candidates.own_columns(), self.leave)

    def some(self, rows: pl.Series) -> pl.DataFrame:
        return self.ours()[rows - self.candidates.first]
